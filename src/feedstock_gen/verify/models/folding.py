"""Does to a model what ONNX Runtime does before it asks a provider.

It folds constants, drops nodes that do nothing, and fixes the target of a Reshape where it can.
That decides which operators TensorRT sees, and which sizes are known where the graph is cut.
"""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import onnx
from onnx import helper, numpy_helper

from feedstock_gen.verify.models.graph import Graph, Node, in_file_order, names_read
from feedstock_gen.verify.models.reading import bodies_of
from feedstock_gen.verify.models.shapes import (
    MOST_COMPUTED_ELEMENTS,
    Inference,
    Unloadable,
    merged,
)

_NEVER_FOLDED = ("Random", "Bernoulli", "Multinomial", "Dropout", "DequantizeLinear")
_BODIES = {"If": 2, "Loop": 1, "Scan": 1}


class Walk:
    def __init__(self, inference: Inference, outer: "Walk | None" = None) -> None:
        self.inference, self.graph = inference, Graph()
        self.declared: dict[str, onnx.TypeProto] = {}
        self.makers: dict[str, Node] = {}
        self.read: set[str] = set()
        self.aliases: dict[str, str] = dict(outer.aliases) if outer else {}
        # An initializer that is an input too may be overridden, so it is not folded.
        self.overridable: set[str] = outer.overridable if outer else set()
        if outer:
            self.graph.types = outer.graph.types.new_child()
            self.graph.constants = outer.graph.constants.new_child()
            self.graph.guessed, self.graph.doubts = outer.graph.guessed, outer.graph.doubts

    def within(self) -> "Walk":
        return Walk(self.inference, self)

    def declare(self, proto: onnx.GraphProto) -> None:
        self.declared |= {value.name: value.type for value in (*proto.value_info, *proto.output)}

    def keeps_branches(self, node: Node) -> bool:
        return False

    def infer(self, node: Node) -> Mapping[str, onnx.TypeProto]:
        return self.inference.outputs_of(node, self.graph)

    def body_input(self, node: Node, number: int, declared: onnx.TypeProto) -> onnx.TypeProto:
        given = self.graph.types.get(node.input(number), onnx.TypeProto())
        if given.HasField("sequence_type"):
            return given
        # ONNX lets a Loop change the shapes that it carries, so only a Scan hands them on.
        dims = self.graph.dims(node.input(number)) if node.operator == "Scan" else None
        scanned = node.attribute("num_scan_inputs") or 0
        if dims and (place := number + scanned - len(node.proto.input)) >= 0:
            axis = (node.attribute("scan_input_axes") or [0] * scanned)[place] % len(dims)
            dims = dims[:axis] + dims[axis + 1 :]
        found = helper.make_tensor_type_proto(given.tensor_type.elem_type, dims)
        return merged(declared, found if given.ByteSize() else None)

    def add_constant(self, name: str, tensor: onnx.TensorProto) -> None:
        is_kept = tensor.data_location != onnx.TensorProto.EXTERNAL
        self.graph.constants[name] = tensor if is_kept else None
        self.graph.types[name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)

    def compute(self, node: Node) -> None:
        """Gives the outputs of a node with constant inputs their values, if they are small."""
        from onnx.reference import ReferenceEvaluator

        graph = self.graph
        graph.constants.update(dict.fromkeys(node.outputs))
        feed = {name: graph.value(name) for name in node.reads}
        sizes = [
            math.prod(size for size in graph.dims(name) or () if isinstance(size, int))
            for name in (*node.reads, *node.outputs)
        ]
        if max(sizes) <= MOST_COMPUTED_ELEMENTS and all(v is not None for v in feed.values()):
            # The reference implementation lacks some operators, and raises whatever comes first.
            with suppress(Exception), np.errstate(all="ignore"):
                values = ReferenceEvaluator(node.proto, self.inference.opsets).run(None, feed)
                for name, value in zip(node.proto.output, values, strict=False):
                    element = graph.types[name].tensor_type.elem_type
                    array = np.asarray(value, helper.tensor_dtype_to_np_dtype(element))
                    self.add_constant(name, numpy_helper.from_array(array))
        graph.guessed.update(name for name in node.outputs if not graph.is_static(name))

    def fold(self, node: Node) -> bool:
        graph, operator = self.graph, node.operator
        if operator == "Constant" and (tensor := node.attribute("value")) is not None:
            self.add_constant(node.outputs[0], tensor)
        elif operator == "Shape" and graph.is_static(node.input(0)):
            dims = (graph.dims(node.input(0)) or ())[
                node.attribute("start") : node.attribute("end")
            ]
            self.add_constant(node.outputs[0], numpy_helper.from_array(np.array(dims, np.int64)))
        elif node.bodies or operator.startswith(_NEVER_FOLDED) or "." in operator:
            return False
        elif all(n in graph.constants and n not in self.overridable for n in node.reads):
            if not all(graph.types[name].HasField("tensor_type") for name in node.outputs):
                return False
            self.compute(node)
        else:
            return False
        return True

    def does_nothing(self, node: Node) -> bool:
        graph = self.graph
        if node.outputs[0] in graph.outputs or self.read.intersection(node.outputs[1:]):
            return False
        if node.operator == "Cast":
            kind = graph.element_type(node.input(0))
            return bool(kind) and kind == graph.element_type(node.outputs[0])
        return node.operator == "Identity" or (node.operator == "Dropout" and not node.input(2))

    def copies_size(self, piece: str, data: str, axis: int) -> bool:
        """Tells whether `piece` is Unsqueeze(Gather(Shape(data), axis)), or an equal size."""
        path = []
        for operator in ("Unsqueeze", "Gather", "Shape"):
            if (maker := self.makers.get(piece)) is None or maker.operator != operator:
                return False
            path.append(maker)
            piece = maker.input(0)
        if not np.array_equal(self.graph.value(path[1].input(1)), axis):
            return False
        # A dense layer keeps all sizes but the last.
        layer = [data]
        for operator in ("Add", "MatMul"):
            maker = self.makers.get(layer[-1])
            if maker and maker.operator == operator:
                layer += [name for name in maker.reads if name not in self.graph.constants][:1]
        ours, theirs = ((self.graph.dims(name) or ())[axis : axis + 1] for name in (data, piece))
        return piece in (data, layer[-1]) or (ours == theirs and ours not in ((), (None,)))

    def fix_target(self, node: Node) -> None:
        """Gives a Reshape a constant target, where 0 and -1 can stand for its computed sizes."""
        joined = self.makers.get(node.input(1))
        if joined is None or joined.operator != "Concat" or node.attribute("allowzero"):
            return
        sizes: list[int] = []
        for piece in joined.reads:
            if (value := self.graph.value(piece)) is not None:
                sizes += value.tolist()
            elif self.copies_size(piece, node.input(0), len(sizes)):
                sizes.append(0)
            elif self.graph.dims(piece) == (1,):
                sizes.append(-1)
            else:
                return
        if sizes.count(-1) <= 1:
            name = f"{node.outputs[0]}/target"
            self.add_constant(name, numpy_helper.from_array(np.array(sizes, np.int64)))
            node.proto.input[1] = node.reads[1] = name

    def walk_body(self, node: Node, body: onnx.GraphProto) -> Graph:
        inner = self.within()
        for number, value in enumerate(body.input):
            inner.graph.types[value.name] = self.body_input(node, number, value.type)
        return inner.run(body)

    def take_branch(self, node: Node, condition: bool) -> None:
        branch = node.attribute("then_branch" if condition else "else_branch")
        self.visit_all(branch)
        for result, name in zip(branch.output, node.proto.output, strict=False):
            self.visit(helper.make_node("Identity", [result.name], [name]))

    def visit(self, original: onnx.NodeProto) -> None:
        graph, proto = self.graph, onnx.NodeProto()
        proto.CopyFrom(original)
        proto.input[:] = [self.aliases.get(name, name) for name in proto.input]
        node = Node(proto, [self.aliases.get(name, name) for name in names_read(proto)])
        for name in (name for name in node.reads if name not in graph.types):
            raise Unloadable(f"its {node.operator} node reads {name}, which nothing makes")
        if len(bodies_of(proto)) != _BODIES.get(node.operator, len(bodies_of(proto))):
            raise Unloadable(f"its {node.label} lacks a body")
        if not node.outputs:
            raise Unloadable(f"one of its {node.operator} nodes has no output")
        self.read.update(node.reads)
        may_fold = node.operator == "If" and not self.keeps_branches(node)
        if may_fold and (condition := graph.value(node.input(0))) is not None:
            return self.take_branch(node, bool(condition.all()))
        if node.operator == "Reshape":
            self.fix_target(node)
        node.bodies = [self.walk_body(node, body) for body in bodies_of(proto)]
        # Inference of a body needs the types under the names that the body uses.
        for name in set(names_read(proto)).intersection(self.aliases):
            node.reads.append(name)
        inferred = self.infer(node)
        node.reads = [name for name in node.reads if name not in self.aliases]
        self.store_types(node, inferred)
        if self.fold(node):
            return None
        if self.does_nothing(node):
            source = self.aliases[node.outputs[0]] = node.input(0)
            graph.types[source] = merged(graph.types[node.outputs[0]], graph.types[source])
        else:
            graph.nodes.append(node)
            self.makers.update(dict.fromkeys(node.outputs, node))
        return None

    def store_types(self, node: Node, inferred: Mapping[str, onnx.TypeProto]) -> None:
        for name in node.outputs:
            declared, found = self.declared.get(name), inferred.get(name)
            elements = {each.tensor_type.elem_type for each in (declared, found) if each} - {0}
            if len(elements) > 1 and name not in self.graph.guessed:
                self.graph.doubt(node, f"{name} is declared with another type than it gives")
            self.graph.types[name] = merged(declared, found)

    def visit_all(self, proto: onnx.GraphProto) -> None:
        self.declare(proto)
        for tensor in proto.initializer:
            self.add_constant(tensor.name, tensor)
        for sparse in proto.sparse_initializer:
            self.graph.constants[sparse.values.name] = None
            kind = helper.make_tensor_type_proto(sparse.values.data_type, sparse.dims)
            self.graph.types[sparse.values.name] = kind
        nodes = in_file_order([Node(each, names_read(each)) for each in proto.node])
        if len(nodes) < len(proto.node):
            raise Unloadable("its nodes form a cycle")
        self.read.update(name for node in nodes for name in node.reads)
        for node in nodes:
            self.visit(node.proto)

    def still_needed(self) -> Iterable[Node]:
        """Drops the nodes that folding left unread. Those that nothing ever read stay."""
        needed = set(self.graph.outputs)
        for node in reversed(self.graph.nodes):
            if needed.intersection(node.outputs) or self.read.isdisjoint(node.outputs):
                needed.update(node.reads)
                yield node

    def run(self, proto: onnx.GraphProto) -> Graph:
        graph = self.graph
        graph.outputs = [self.aliases.get(value.name, value.name) for value in proto.output]
        self.read.update(graph.outputs)
        self.visit_all(proto)
        graph.inputs = [value.name for value in proto.input if value.name not in graph.constants]
        for name in (name for name in graph.outputs if name not in graph.types):
            raise Unloadable(f"nothing makes its output {name}")
        graph.nodes = list(self.still_needed())[::-1]
        return graph


def as_loaded(model: onnx.ModelProto, inference: Inference) -> Graph:
    """Raises Unloadable for a model that ONNX Runtime would not load."""
    walk = Walk(inference)
    walk.graph.types.update({value.name: value.type for value in model.graph.input})
    if model.ir_version >= 4:
        walk.overridable.update(value.name for value in model.graph.input)
    return walk.run(model.graph)
