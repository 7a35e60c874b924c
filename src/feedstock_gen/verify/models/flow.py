"""TensorRT's rules for If, Loop and Scan, which are stricter than ONNX's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from feedstock_gen.verify.models.graph import ENDLESS, Dims, Graph, Node
from feedstock_gen.verify.models.operators import Parser
from feedstock_gen.verify.models.sizes import Sizes
from feedstock_gen.verify.models.tracing import Conditions, Shapes, trace

_SAME_SHAPE = "give both branches one shape; for a squeeze or a test of a size, export without it"
_FIXED_STATE = "start each carried value in its final shape, and write into it"
_UNROLL = "unroll the loop, or run it in your program around a model of one round"


@dataclass(frozen=True)
class Fault:
    cause: str
    remedy: str = _UNROLL


def _shown(dims: Dims | None) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in dims or ())}]"


def _differ(one: Dims | None, other: Dims | None) -> bool:
    if one is None or other is None:
        return False
    pairs = zip(one, other, strict=False)
    return len(one) != len(other) or any(
        isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs
    )


def _reads(graph: Graph) -> set[str]:
    return {*graph.outputs, *(name for node in graph.nodes for name in node.reads)}


def _may_stop_early(body: Graph) -> bool:
    name, makers = body.outputs[0], {node.outputs[0]: node for node in body.nodes}
    while name in makers and makers[name].operator in ("Identity", "Cast"):
        name = makers[name].input(0)
    value = body.value(name)
    return name != body.inputs[1] and (value is None or not value.all())


class Flow:
    """Judges the nodes with bodies, at the sizes that the model's inputs will have."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes

    def _traced(self, inputs: Shapes, round_shape: tuple[int, ...] = ()) -> dict[str, Node]:
        loaded = self.sizes.loaded
        kept = {node.outputs[0] for node in self.sizes.graph.all_nodes() if node.bodies}
        traced = trace(loaded.proto, loaded.inference, Conditions(inputs, kept, round_shape))
        return {node.outputs[0]: node for node in traced.all_nodes() if node.bodies}

    @cached_property
    def _by_onnx(self) -> dict[str, Node]:
        return self._traced(self.sizes.telling)

    @cached_property
    def _at_least_sizes(self) -> dict[str, Node]:
        """A branch that squeezes a size makes sense only where that is 1."""
        return self._traced(self.sizes.shapes(self.sizes.at(0)))

    @cached_property
    def _with_round_as_vector(self) -> dict[str, Node]:
        return self._traced(self.sizes.telling, (1,))

    def _branch_shapes(self, node: Node) -> Iterator[tuple[Dims | None, Dims | None]]:
        name = node.outputs[0]
        for seen in (node, self._by_onnx.get(name, node), self._at_least_sizes.get(name, node)):
            one, other = (map(body.dims, body.outputs) for body in seen.bodies)
            yield from zip(one, other, strict=False)

    def _branches(self, node: Node, graph: Graph, parser: Parser) -> Iterator[Fault]:
        if shapes := next((pair for pair in self._branch_shapes(node) if _differ(*pair)), None):
            yield Fault(f"has branches that give {' and '.join(map(_shown, shapes))}", _SAME_SHAPE)
        is_allowed = parser.is_from(parser.tables.changes.branches_may_give_sizes)
        if not (is_allowed or graph.deciding_sizes.keys().isdisjoint(node.outputs)):
            yield Fault("computes a size", "compute that size with Where")

    def _rounds(self, node: Node, parser: Parser) -> Iterator[Fault]:
        (body,) = self._by_onnx.get(node.outputs[0], node).bodies
        for before, after in zip(body.inputs[2:], body.outputs[1:], strict=False):
            if _differ(body.dims(before), body.dims(after)):
                shapes = f"from {_shown(body.dims(before))} to {_shown(body.dims(after))}"
                yield Fault(f"carries a value whose shape changes, {shapes}", _FIXED_STATE)
        if parser.is_from(scalar_from := parser.tables.changes.round_is_a_scalar):
            return
        (theirs,) = self._with_round_as_vector.get(node.outputs[0], node).bodies
        made = {name for inner in theirs.all_nodes() for name in inner.outputs}
        if made.intersection(theirs.doubts.keys() - body.doubts.keys()) or any(
            _differ(body.dims(name), theirs.dims(name)) for name in body.outputs[1:]
        ):
            cause = f"needs its round as a scalar, which has the shape [1] before {scalar_from}"
            yield Fault(cause, "reshape the round's number to a scalar first")

    def _loop(self, node: Node, graph: Graph, parser: Parser) -> Iterator[Fault]:
        (body,) = node.bodies
        if len(body.inputs) < 2 or not body.outputs:
            return
        is_counted, read = graph.rounds_of(node) != ENDLESS, _reads(body)
        if not is_counted and body.inputs[0] in read:
            yield Fault("reads its round, and has no trip count", "carry a counter of your own")
        if not node.input(1) and (body.inputs[1] in read or _may_stop_early(body)):
            yield Fault("has no condition as its input", "give it the constant true")
        if _reads(graph).intersection(node.gathered):
            if not is_counted or _may_stop_early(body):
                yield Fault("gathers values over a number of rounds that is not known beforehand")
            elif any(
                graph.deciding_sizes.get(name) is node and "float" in str(graph.element_type(name))
                for name in graph.inputs
            ):
                yield Fault("gathers values over a number of rounds that depends on the data")
        for name in (name for name in body.inputs if name in body.deciding_sizes):
            operator = body.deciding_sizes[name].operator
            yield Fault(f"has a {operator} whose sizes may change from round to round")
        yield from self._rounds(node, parser)

    def faults(self, node: Node, graph: Graph, parser: Parser) -> Iterator[Fault]:
        """Yields why TensorRT cannot build a node that its parser was given with its bodies."""
        if node.operator == "If":
            yield from self._branches(node, graph, parser)
            return
        if node.operator == "Loop":
            yield from self._loop(node, graph, parser)
        elif node.attribute("num_scan_inputs") == len(node.proto.input):
            yield Fault("carries no state", "apply its body to the whole tensor")
        if not parser.is_from(parser.tables.changes.any_operator_in_loops):
            held = {inner.operator for inner in node.bodies[0].all_nodes()}
            for operator in sorted(held.intersection(parser.tables.not_in_loops)):
                yield Fault(f"holds a {operator}, which this release does not run in a loop")
