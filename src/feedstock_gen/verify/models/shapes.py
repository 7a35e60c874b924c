"""Infers the types and shapes of one node's outputs, as ONNX Runtime does.

ONNX's inference of a whole model knows more: it follows values through Shape nodes, and gives a
name to each size that it cannot find. ONNX Runtime does neither, so it is asked node by node.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy

import onnx
from onnx import helper

from feedstock_gen.verify.models.graph import Graph, Node, dims_of
from feedstock_gen.verify.models.tables import Tables

MOST_COMPUTED_ELEMENTS = 4096
PLUGIN_DOMAIN = "trt.plugins"


class Unloadable(Exception):
    """ONNX Runtime would not load the model."""

    def __init__(self, cause: str, remedy: str = "export the model again") -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy


def merged(declared: onnx.TypeProto | None, inferred: onnx.TypeProto | None) -> onnx.TypeProto:
    """Returns what the file declares, with each size that inference found."""
    if declared is None or inferred is None or not inferred.HasField("tensor_type"):
        return inferred or declared or onnx.TypeProto()
    stored, found = dims_of(declared), dims_of(inferred)
    if stored is not None and found is not None and len(stored) == len(found):
        pairs = zip(stored, found, strict=True)
        found = tuple(new if isinstance(new, int) or old is None else old for old, new in pairs)
    element = inferred.tensor_type.elem_type or declared.tensor_type.elem_type
    return helper.make_tensor_type_proto(element, stored if found is None else found)


class Inference:
    def __init__(
        self, model: onnx.ModelProto, tables: Tables, *, is_known_to_load: bool = False
    ) -> None:
        self.tables, self.ir_version = tables, model.ir_version
        self.is_known_to_load = is_known_to_load
        self.opsets: dict[str, int] = {
            "" if each.domain == "ai.onnx" else each.domain: each.version
            for each in model.opset_import
        }
        self.imports = [helper.make_opsetid(*each) for each in self.opsets.items()]

    def schema(self, node: onnx.NodeProto) -> onnx.defs.OpSchema | None:
        domain = "" if node.domain == "ai.onnx" else node.domain
        if domain in self.opsets and onnx.defs.has(node.op_type, self.opsets[domain], domain):
            return onnx.defs.get_schema(node.op_type, self.opsets[domain], domain)
        return None

    def _without_schema(self, node: Node, graph: Graph) -> dict[str, onnx.TypeProto]:
        domain, name = node.proto.domain or "ai.onnx", node.proto.op_type
        if name in self.tables.same_shape.get(domain, ()) and node.input(0) in graph.types:
            graph.guessed.update(node.outputs[0 if node.input(0) in graph.guessed else 1 :])
            return {node.outputs[0]: graph.types[node.input(0)]}
        if domain == PLUGIN_DOMAIN:
            if name in self.tables.plugins:
                return {}
            raise Unloadable(
                f"{name} is no plugin that comes with TensorRT",
                "give its library to the provider as trt_extra_plugin_lib_paths, and list the "
                "plugin under `plugins` in variants/verify/operators.yaml",
            )
        known = (*self.tables.other_shape.get(domain, ()), *self.tables.same_shape.get(domain, ()))
        if name not in known and not self.is_known_to_load:
            opset = self.opsets.get(node.proto.domain)
            where = f" at opset {opset}" if opset and domain == "ai.onnx" else ""
            raise Unloadable(
                f"ONNX Runtime has no operator {node.operator}{where}",
                "export the model without it; TensorRT runs no custom operator but a plugin",
            )
        graph.guessed.update(node.outputs)
        return {}

    def outputs_of(self, node: Node, graph: Graph) -> Mapping[str, onnx.TypeProto]:
        schema = self.schema(node.proto)
        is_defined_by_body = node.operator in self.tables.same_shape.get("ai.onnx", ())
        if schema is None or (
            is_defined_by_body and not schema.has_type_and_shape_inference_function
        ):
            return self._without_schema(node, graph)
        is_guess = not graph.guessed.isdisjoint(node.reads)
        if is_guess:
            graph.guessed.update(node.outputs)
        if not all(map(graph.element_type, node.reads)):
            return {}
        values = {
            name: tensor
            for name in node.reads
            if (tensor := graph.constants.get(name)) is not None
            and math.prod(tensor.dims) <= MOST_COMPUTED_ELEMENTS
        }
        types = {name: graph.types[name] for name in node.reads}
        proto = node.proto
        if proto.domain == "ai.onnx":
            proto = deepcopy(proto)
            proto.domain = ""
        try:
            return onnx.shape_inference.infer_node_outputs(
                schema, proto, types, values, None, self.imports, self.ir_version
            )
        except (
            onnx.shape_inference.InferenceError,
            onnx.checker.ValidationError,
            RuntimeError,
            ValueError,
        ) as error:
            # A body's faults are found when its own nodes are walked.
            if is_guess or node.bodies:
                graph.guessed.update(node.outputs)
            else:
                graph.doubt(node, str(error).strip().partition("\n")[0])
            return {}

    def in_need_of_ranks(self, nodes: Sequence[Node], graph: Graph) -> Iterator[Node]:
        """Yields the nodes that fail where each input of `nodes` that has no shape is a scalar.

        That is what TensorRT's parser takes such an input for.
        """
        view = Graph(types=graph.types.new_child(), constants=graph.constants)
        made = {name for node in nodes for name in node.outputs}
        changed = view.types.maps[0]
        for name in (name for node in nodes for name in node.reads if name not in made):
            if graph.lacks_rank(name) and name not in graph.guessed:
                element = graph.types[name].tensor_type.elem_type
                changed[name] = helper.make_tensor_type_proto(element, ())
        for node in (node for node in nodes if not changed.keys().isdisjoint(node.reads)):
            changed.update(self.outputs_of(node, view))
            if node.outputs[0] in view.doubts and node.outputs[0] not in graph.doubts:
                yield node
