"""Cuts a graph into engines, as ONNX Runtime's TensorRT provider does.

The provider gives the parser all nodes in one order. The parser marks the operators that it lacks
and the first node that it cannot import. Each run of nodes between the marks is then tried on its
own, and only then does the provider demand a shape for every input of the run.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from feedstock_gen.verify.facts import at_least
from feedstock_gen.verify.models.graph import Graph, Node, in_depth_first_order, in_file_order
from feedstock_gen.verify.models.operators import QUANTIZERS, Parser

_FIRST_RUNTIME_IN_FILE_ORDER = "1.18"


@dataclass
class Partition:
    engines: int = 0
    inside: list[tuple[Node, Graph]] = field(default_factory=list)
    outside: list[tuple[Node, str]] = field(default_factory=list)
    """Each node that TensorRT does not run, and why."""
    shapeless: dict[str, None] = field(default_factory=dict)
    """The tensors at a cut that lack a shape, or a size in it."""
    uncertain: dict[str, None] = field(default_factory=dict)
    """The tensors at a cut whose shapes only ONNX Runtime's own rules can tell."""
    inner_uint8: dict[str, None] = field(default_factory=dict)
    """The uint8 tensors that the parser lets through and the builder then refuses."""
    has_float_engine: bool = False
    """It has several engines, of which one has no QuantizeLinear or DequantizeLinear."""

    def add(self, other: "Partition") -> None:
        self.engines += other.engines
        self.inside += other.inside
        self.outside += other.outside
        self.shapeless |= other.shapeless
        self.uncertain |= other.uncertain
        self.inner_uint8 |= other.inner_uint8


class _Cutter:
    def __init__(self, graph: Graph, parser: Parser, runtime: str) -> None:
        self.graph, self.parser, self.runtime = graph, parser, runtime
        self.result = Partition()
        self.pieces: list[list[Node]] = []

    def ordered(self) -> list[Node]:
        if at_least(self.runtime, _FIRST_RUNTIME_IN_FILE_ORDER):
            return in_file_order(self.graph.nodes, lambda node: node.operator in ("Shape", "Size"))
        return in_depth_first_order(self.graph.nodes)

    def is_uint8(self, name: str) -> bool:
        return self.graph.element_type(name) == "uint8" and name not in self.graph.constants

    def refusal(self, node: Node, read_in_run: set[str]) -> str | None:
        if reason := self.parser.refuses(node, self.graph):
            return reason
        # The parser widens uint8 weights, so what is taken from them is no uint8 to it.
        if node.operator in QUANTIZERS or node.input(0) in self.graph.constants:
            return None
        inner = [name for name in node.outputs if self.is_uint8(name) and name in read_in_run]
        if inner and self.parser.is_from(self.parser.tables.changes.inner_uint8_falls_outside):
            return "uint8 may only be an input or an output"
        if node.operator not in ("Cast", "Identity", "Shape"):
            inner += filter(self.is_uint8, node.reads)
        self.result.inner_uint8 |= dict.fromkeys(inner)
        return None

    def cut(self, nodes: Sequence[Node]) -> None:
        """Cuts the nodes that the provider gives to the parser at once."""
        is_whole, is_first_try = True, True
        entering: list[str] = []
        read_anywhere = {name for node in nodes for name in node.reads}
        for reason, group in groupby(nodes, self.parser.lacks_operator):
            run = list(group)
            if reason:
                is_whole = is_first_try = False
                for node in run:
                    if node.operator in self.parser.tables.expanded:
                        self.pieces.append([node])
                    else:
                        self.result.outside.append((node, reason))
                continue
            read_in_run = {name for node in run for name in node.reads}
            made: set[str] = set()
            self.pieces.append([])
            for node in run:
                reason = self.refusal(node, read_anywhere if is_first_try else read_in_run)
                if not (reason and is_first_try):
                    entering += (name for name in node.reads if name not in made)
                if reason:
                    is_whole = is_first_try = False
                    self.result.outside.append((node, reason))
                    self.pieces.append([])
                    made.clear()
                else:
                    self.pieces[-1].append(node)
                    made.update(node.outputs)
        if not is_whole:
            self.demand_shapes(entering)

    def demand_shapes(self, names: Sequence[str]) -> None:
        for name in (name for name in names if name not in self.graph.constants):
            dims = self.graph.dims(name)
            if dims is None or None in dims:
                is_guess = name in self.graph.guessed
                (self.result.uncertain if is_guess else self.result.shapeless)[name] = None

    def count_engines(self, nodes: Sequence[Node], inside: set[Node]) -> int:
        """Counts the engines: pieces join, unless a path leaves TensorRT and comes back."""
        count = sum(map(bool, self.pieces))
        from_inside: set[str] = set()
        has_left: set[str] = set()
        for node in nodes:
            if node in inside:
                if not has_left.isdisjoint(node.reads):
                    return count
                from_inside.update(node.outputs)
            elif any(name in from_inside or name in has_left for name in node.reads):
                has_left.update(node.outputs)
        return min(count, 1)

    def run(self) -> Partition:
        nodes, result = self.ordered(), self.result
        # Bodies are cut first. One that TensorRT cannot take whole keeps its node outside.
        kept_out = set()
        for node in (node for node in nodes if node.bodies):
            parts = [partition(body, self.parser, self.runtime) for body in node.bodies]
            if any(part.outside for part in parts) or self.parser.refuses(node, self.graph):
                kept_out.add(node)
            for part in parts:
                part.engines *= node in kept_out
                result.add(part)
        for is_kept_out, group in groupby(nodes, kept_out.__contains__):
            if is_kept_out:
                result.outside += [(node, "TensorRT cannot take its body") for node in group]
            else:
                self.cut(list(group))
        inside = [node for piece in self.pieces for node in piece]
        result.inside += [(node, self.graph) for node in inside]
        engines = self.count_engines(nodes, set(inside))
        result.engines += engines
        result.has_float_engine = engines > 1 and any(
            piece and all(node.operator not in QUANTIZERS for node in piece)
            for piece in self.pieces
        )
        return result


def partition(graph: Graph, parser: Parser, runtime: str) -> Partition:
    """Cuts the graph as ONNX Runtime does, whose version is `runtime`."""
    return _Cutter(graph, parser, runtime).run()
