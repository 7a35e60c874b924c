"""run_model.py TRIAL.json RESULT.json: runs a model under one provider, and reads its profile.

It is run by the Python of the environment under test, which may be old, and which has only
onnxruntime and NumPy.
"""

import importlib
import json
import os
import statistics
import sys
import time
from typing import Any

import numpy as np

WARM_UP_RUNS, FEWEST_RUNS, MOST_RUNS, SECONDS = 3, 5, 100, 3.0


def median_milliseconds(session: Any, feed: Any) -> float:
    times: list[float] = []
    while len(times) < WARM_UP_RUNS + FEWEST_RUNS or (
        len(times) < WARM_UP_RUNS + MOST_RUNS and sum(times) < SECONDS
    ):
        start = time.perf_counter()
        session.run(None, feed)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[WARM_UP_RUNS:])


def nodes_by_provider(profile: str) -> Any:
    """Counts each node once, though a loop may run it often. Copies are no work of the model."""
    with open(profile) as file:
        events = [event for event in json.load(file) if event.get("args", {}).get("provider")]
    nodes = {(e["args"]["provider"], e["args"]["op_name"], e["name"]) for e in events}
    found: Any = {}
    for provider, operator, _ in sorted(nodes):
        if not operator.startswith("Memcpy"):
            counts = found.setdefault(provider, {})
            counts[operator] = counts.get(operator, 0) + 1
    return found


def measure(trial: Any) -> Any:
    onnxruntime = importlib.import_module("onnxruntime")
    available = onnxruntime.get_available_providers()
    providers = [each for each in trial["providers"] if each[0] in available]
    wanted = trial["providers"][0][0]
    if wanted not in available:
        return {"absent": f"this onnxruntime has no {wanted}"}
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    with np.load("inputs.npz") as stored:
        feed = {name: stored[f"arr_{number}"] for number, name in enumerate(trial["inputs"])}
    start = time.perf_counter()
    session = onnxruntime.InferenceSession(
        trial["model"], options, providers=list(map(tuple, providers)), enable_fallback=0
    )
    if wanted not in session.get_providers():
        return {}  # it has printed why
    session.disable_fallback()
    # Without profiles, it is the first run that builds the engine.
    outputs = session.run(None, feed)
    seconds = time.perf_counter() - start
    ran = nodes_by_provider(session.end_profiling())
    tensors = [each for each in outputs if isinstance(each, np.ndarray) and each.dtype != object]
    np.savez(trial["outputs"], *tensors)
    return {
        "ran": ran,
        "start_seconds": seconds,
        "milliseconds": median_milliseconds(session, feed),
    }


if __name__ == "__main__":
    with open(sys.argv[1]) as given:
        try:
            answer = measure(json.load(given))
        except Exception as error:
            # Older releases try again with other providers, and that error hides the first.
            first: BaseException = error
            while first.__context__:
                first = first.__context__
            answer = {"error": str(first)}
    with open(sys.argv[2], "w") as result:
        json.dump(answer, result)
    # What the providers do as they shut down has no bearing on the result.
    os._exit(0)
