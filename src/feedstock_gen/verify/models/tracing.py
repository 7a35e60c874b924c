"""Follows inputs of given sizes through a model, as TensorRT's builder does."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import TensorProto, helper

from feedstock_gen.verify.models.folding import Walk
from feedstock_gen.verify.models.graph import ENDLESS, Graph, Node
from feedstock_gen.verify.models.shapes import Inference

Shapes = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True)
class Conditions:
    inputs: Shapes
    both_branches: Container[str] = ()
    """The first output of each If of which both branches are followed, whatever its condition."""
    round_shape: tuple[int, ...] = ()
    """The shape of a Loop's count of its rounds."""


def _is_too_small(node: Node, graph: Graph) -> bool:
    """Tells whether a window is wider than its padded input."""
    window = node.attribute("kernel_shape") or (graph.sizes(node.input(1)) or ())[2:]
    sides = (graph.sizes(node.input(0)) or ())[2:]
    pads = node.attribute("pads") or [0, 0] * len(window)
    dilations = node.attribute("dilations") or [1] * len(window)
    is_padded_to_fit = (node.attribute("auto_pad") or b"").startswith(b"SAME")
    return not is_padded_to_fit and any(
        side + before + after <= dilation * (width - 1)
        for side, width, dilation, before, after in zip(
            sides, window, dilations, pads, pads[len(window) :], strict=False
        )
    )


def _misfit(node: Node, graph: Graph) -> str | None:
    """Finds the wrong sizes that ONNX's inference lets pass."""
    given, made = graph.sizes(node.input(0)), graph.sizes(node.outputs[0])
    if given is None:
        return None
    if node.operator == "Reshape" and made is not None and math.prod(given) != math.prod(made):
        return f"it cannot make {list(made)} of {list(given)}"
    if (node.operator == "Conv" or node.operator.endswith("Pool")) and _is_too_small(node, graph):
        return f"its input {list(given)} is too small"
    if node.operator == "Gather" and (indices := graph.value(node.input(1))) is not None:
        axis = node.attribute("axis") or 0
        if -len(given) <= axis < len(given) and np.any(indices >= given[axis]):
            return f"it has only {given[axis]} entries"
    return None


class _Trace(Walk):
    conditions: Conditions

    def within(self) -> "_Trace":
        inner = _Trace(self.inference, self)
        inner.conditions = self.conditions
        return inner

    def declare(self, proto: onnx.GraphProto) -> None:
        """What the file declares holds for ONNX's rules, and may not hold for TensorRT's."""

    def keeps_branches(self, node: Node) -> bool:
        return node.outputs[0] in self.conditions.both_branches

    def body_input(self, node: Node, number: int, declared: onnx.TypeProto) -> onnx.TypeProto:
        if node.operator != "Loop":
            return super().body_input(node, number, declared)
        if number == 0:
            return helper.make_tensor_type_proto(TensorProto.INT64, self.conditions.round_shape)
        if number == 1:
            return helper.make_tensor_type_proto(TensorProto.BOOL, ())
        return self.graph.types.get(node.input(number), declared)

    def infer(self, node: Node) -> Mapping[str, onnx.TypeProto]:
        if node.operator not in ("If", "Loop"):
            return super().infer(node)
        # TensorRT demands one shape of both branches and of every round, so any gives it.
        body = node.bodies[0]
        made = [body.types[name] for name in body.outputs]
        if node.operator == "Loop":
            carried = [body.types[name] for name in body.inputs[2:]]
            rounds = self.graph.rounds_of(node)
            gathered = [
                helper.make_tensor_type_proto(
                    body.types[name].tensor_type.elem_type,
                    None
                    if (dims := body.dims(name)) is None
                    else (None if rounds == ENDLESS else rounds, *dims),
                )
                for name in body.outputs[1 + len(carried) :]
            ]
            made = carried + gathered
        return dict(zip(node.proto.output, made, strict=False))

    def store_types(self, node: Node, inferred: Mapping[str, onnx.TypeProto]) -> None:
        super().store_types(node, inferred)
        if cause := _misfit(node, self.graph):
            self.graph.doubt(node, cause)


def trace(model: onnx.ModelProto, inference: Inference, conditions: Conditions) -> Graph:
    """The graph's `doubts` name the nodes that cannot take the sizes that reach them."""
    walk = _Trace(inference)
    walk.conditions = conditions
    walk.graph.types.update({value.name: value.type for value in model.graph.input})
    for name, shape in conditions.inputs.items():
        element = walk.graph.types[name].tensor_type.elem_type
        walk.graph.types[name] = helper.make_tensor_type_proto(element, shape)
    return walk.run(model.graph)
