"""fold_model.py ORDER.json RESULT.json: has ONNX Runtime load a model, and save it folded.

It is run by the Python that has onnxruntime, which may be old.
"""

import importlib
import json
import sys
from typing import Any

WEIGHTS = "session.optimized_model_external_initializers"


def load(onnxruntime: Any, order: Any, target: str) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = target
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry(f"{WEIGHTS}_file_name", order["weights"])
    options.add_session_config_entry(f"{WEIGHTS}_min_size_in_bytes", str(order["large"]))
    onnxruntime.InferenceSession(
        order["model"],
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=order["without"],
        enable_fallback=0,
    )


def ask(order: Any) -> Any:
    onnxruntime = importlib.import_module("onnxruntime")
    answer = {"version": onnxruntime.__version__}
    # The second try tells a model that does not load from one that could not be saved.
    for target in (order["folded"], ""):
        try:
            load(onnxruntime, order, target)
            return {**answer, "error": None, "folded": target}
        except Exception as error:
            answer["error"] = str(error)
    return answer


if __name__ == "__main__":
    with open(sys.argv[1]) as given:
        found = ask(json.load(given))
    with open(sys.argv[2], "w") as result:
        json.dump(found, result)
