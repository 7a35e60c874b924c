"""Loads a model: by asking an ONNX Runtime where one is at hand, and else by imitating it."""

import importlib.util
import json
import os
import re
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import onnx
from onnx import TensorProto

from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import process
from feedstock_gen.verify import gpu
from feedstock_gen.verify.facts import at_least
from feedstock_gen.verify.models.folding import as_loaded
from feedstock_gen.verify.models.graph import Graph, operator_name
from feedstock_gen.verify.models.reading import MOST_KEPT_BYTES, ModelFile, graphs_in, read_model
from feedstock_gen.verify.models.shapes import PLUGIN_DOMAIN, Inference, Unloadable
from feedstock_gen.verify.models.tables import Tables

_SCRIPT = Path(__file__).with_name("fold_model.py")
_TIMEOUT_SECONDS = 600
# A release that is asked in place of an older one must not make nodes which that would not make.
_FIRST_WITH_OPTIMIZER = {
    "GeluFusionL1": "1.20",
    "LayerNormFusionL1": "1.20",
    "WeightBiasQuantization": "1.21",
}
_NARROW_FLOATS = {TensorProto.FLOAT16, TensorProto.BFLOAT16}
_PLAIN_TYPES = {TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL}


@dataclass(frozen=True)
class Answer:
    """What an ONNX Runtime made of a model."""

    version: str
    is_own: bool
    """It is the one that will run the model, and not one beside feedstock-gen."""
    error: str | None = None
    folded: onnx.ModelProto | None = None

    def __str__(self) -> str:
        where = "as installed" if self.is_own else "beside feedstock-gen"
        return f"ONNX Runtime {self.version} ({where})"

    def speaks_for(self, runtime: str) -> bool:
        """Tells whether `runtime` would refuse what this one refused."""
        return self.is_own or at_least(self.version, runtime)


@dataclass(frozen=True)
class Loaded:
    proto: onnx.ModelProto
    inference: Inference
    graph: Graph | None
    fault: Unloadable | None = None
    answer: Answer | None = None


def _ask(file: ModelFile, prefix: Path | None, runtime: str) -> Answer | None:
    """Asks the ONNX Runtime in `prefix`, or with None the one that this Python has."""
    newer = [name for name, first in _FIRST_WITH_OPTIMIZER.items() if not at_least(runtime, first)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        order, result = folder / "order.json", folder / "result.json"
        # Nothing reads the large weights, so their copy goes nowhere.
        (folder / "weights").symlink_to(os.devnull)
        plan = {
            "model": str(file.path.absolute()),
            "folded": str(folder / "folded.onnx"),
            "weights": "weights",
            "large": MOST_KEPT_BYTES,
            "without": [] if prefix else newer,
        }
        order.write_text(json.dumps(plan))
        with suppress(WorkError):  # no such Python, or no end
            if prefix:
                gpu.run_script(_SCRIPT, [order, result], prefix, folder, _TIMEOUT_SECONDS)
            else:
                command: process.Command = [sys.executable, "-BP", _SCRIPT, order, result]
                process.run(command, env={"ORT_DISABLE_TELEMETRY": "1"}, timeout=_TIMEOUT_SECONDS)
        if not result.exists():
            return None
        said = json.loads(result.read_bytes())
        folded = None
        if said.get("folded"):
            folded = read_model(Path(said["folded"]), may_be_empty=True).proto
    error = said["error"] and re.sub(r"^.*Load model from .* failed:", "", said["error"])
    return Answer(said["version"], prefix is not None, error and " ".join(error.split()), folded)


def _is_changed_for_the_cpu(model: onnx.ModelProto, tables: Tables) -> bool:
    """Tells whether ONNX Runtime would hand back what it has adapted to the CPU.

    It widens narrow floats, merges a row of casts, and expands some operators that TensorRT has.
    """
    graphs = list(graphs_in(model.graph))
    nodes = [node for graph in graphs for node in graph.node]
    casts = [node for node in nodes if node.op_type == "Cast"]
    types = {each.i for node in casts for each in node.attribute if each.name == "to"}
    types |= {value.type.tensor_type.elem_type for graph in graphs for value in graph.input}
    types |= {tensor.data_type for graph in graphs for tensor in graph.initializer}
    cast = {name for node in casts for name in node.output}
    is_cast_twice = any(cast.intersection(node.input) for node in casts)
    return bool(
        types & _NARROW_FLOATS
        or (is_cast_twice and types - _PLAIN_TYPES)
        or any(operator_name(node) in tables.expanded for node in nodes)
    )


def _answer(file: ModelFile, tables: Tables, prefix: Path | None, runtime: str) -> Answer | None:
    nodes = [node for graph in graphs_in(file.proto.graph) for node in graph.node]
    # Plugins exist only where the TensorRT provider has started.
    if file.weight_faults or any(node.domain == PLUGIN_DOMAIN for node in nodes):
        return None
    answer = _ask(file, prefix, runtime) if prefix else None
    if not answer and not file.linked_away and importlib.util.find_spec("onnxruntime"):
        answer = _ask(file, None, runtime)
    if answer and answer.error:
        # The CPU lacks some kernels that a GPU has, and `tables` know which opsets are too new.
        is_too_new = not answer.is_own and any(tables.too_new(file.proto, answer.version))
        return None if is_too_new or "NOT_IMPLEMENTED" in answer.error else answer
    if answer and _is_changed_for_the_cpu(file.proto, tables):
        return replace(answer, folded=None)
    return answer


def load(file: ModelFile, tables: Tables, prefix: Path | None, runtime: str) -> Loaded:
    """Loads the model for the ONNX Runtime of version `runtime`, which may be in `prefix`."""
    answer = _answer(file, tables, prefix, runtime)
    proto = (answer and answer.folded) or file.proto
    # ONNX Runtime keeps the shapes that it infers to itself, so they are worked out here.
    inference = Inference(proto, tables, is_known_to_load=bool(answer and not answer.error))
    try:
        return Loaded(proto, inference, as_loaded(proto, inference), answer=answer)
    except Unloadable as fault:
        return Loaded(proto, inference, None, fault, answer)
