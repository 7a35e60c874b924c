"""Cuts a graph into engines, as ONNX Runtime's TensorRT provider does.

The provider gives the parser all nodes in one order. The parser marks the operators that it lacks
and the first node that it cannot import. Each run of nodes between the marks is then tried on its
own, and only then does the provider demand a shape for every input of the run.
"""

from collections import ChainMap
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from feedstock_gen.verify.facts import at_least
from feedstock_gen.verify.models.graph import Graph, Node, in_depth_first_order, in_file_order
from feedstock_gen.verify.models.operators import QUANTIZERS, Parser
from feedstock_gen.verify.models.shapes import Inference

_FIRST_RUNTIME_TO_SEE_OUTER_VALUES = "1.17"
_FIRST_RUNTIME_TO_CUT_AT_BODIES = "1.21"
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
    unseen: dict[str, None] = field(default_factory=dict)
    """The values from around a body that this ONNX Runtime fails to find."""
    has_float_engine: bool = False
    """It has several engines, of which one has no QuantizeLinear or DequantizeLinear."""

    def add(self, other: "Partition") -> None:
        self.engines += other.engines
        self.inside += other.inside
        self.outside += other.outside
        self.shapeless |= other.shapeless
        self.uncertain |= other.uncertain
        self.inner_uint8 |= other.inner_uint8
        self.unseen |= other.unseen


class _Cutter:
    def __init__(self, graph: Graph, parser: Parser, runtime: str, inference: Inference) -> None:
        self.graph, self.parser, self.runtime, self.inference = graph, parser, runtime, inference
        self.in_need_of_ranks: set[Node] = set()
        looped = (name for node in graph.nodes if node.operator == "Loop" for name in node.outputs)
        self.sized_by_loops = {graph.deciding_sizes.get(name) for name in looped}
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
        if node in self.in_need_of_ranks:
            return "its input has no shape"
        if node in self.sized_by_loops:
            return "a Loop computes its sizes"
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
        self.in_need_of_ranks.update(self.inference.in_need_of_ranks(nodes, self.graph))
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

    def cut_bodies(self, node: Node) -> bool:
        """Cuts a node's bodies, and tells whether they keep it outside.

        The parser first gets each body alone, to which the constants around it are inputs.
        """
        alone = (replace(body, constants=ChainMap(body.constants.maps[0])) for body in node.bodies)
        parts = [_Cutter(body, self.parser, self.runtime, self.inference).run() for body in alone]
        is_whole = all(part.inside and not part.outside for part in parts)
        is_kept_out = not is_whole or bool(self.parser.refuses(node, self.graph))
        for part in parts:
            part.engines *= is_kept_out
            self.result.add(part)
        return is_kept_out

    def drop_pieces_around(self, node: Node) -> None:
        """A piece that both feeds a node outside and reads from it can be no engine."""
        for piece in self.pieces:
            made = {name for each in piece for name in each.outputs}
            read = {name for each in piece for name in each.reads}
            if made.intersection(node.reads) and read.intersection(node.outputs):
                why = f"it lies on both sides of a {node.operator} that is outside"
                self.result.outside += [(each, why) for each in piece]
                piece.clear()

    def note_unseen(self, given: Container[str]) -> None:
        """Notes what only a body reads, which older releases forget to hand to the parser."""
        for piece in (piece for piece in self.pieces if len(piece) > 1):
            seen = {name for node in piece for name in (*node.proto.input, *node.outputs)}
            self.result.unseen |= {
                name: None
                for node in piece
                for name in node.reads
                if not (name in seen or name in given or name in self.graph.constants)
            }

    def run(self, *, is_main: bool = False) -> Partition:
        nodes, result, graph = self.ordered(), self.result, self.graph
        kept_out = [node for node in nodes if node.bodies and self.cut_bodies(node)]
        result.outside += [(node, "TensorRT cannot take its body") for node in kept_out]
        if at_least(self.runtime, _FIRST_RUNTIME_TO_CUT_AT_BODIES):
            for is_kept_out, group in groupby(nodes, kept_out.__contains__):
                self.cut([] if is_kept_out else list(group))
        else:
            self.cut([node for node in nodes if node not in kept_out])
        if not at_least(self.runtime, _FIRST_RUNTIME_TO_SEE_OUTER_VALUES):
            self.note_unseen(graph.inputs if is_main else ())
        for node in kept_out:
            self.drop_pieces_around(node)
        inside = [node for piece in self.pieces for node in piece]
        read = {name for node in inside for name in node.reads}
        entering = (name for node in kept_out for name in node.outputs if name in read)
        self.demand_shapes(list(filter(graph.lacks_rank, entering)))
        result.inside += [(node, graph) for node in inside]
        engines = self.count_engines(nodes, set(inside))
        result.engines += engines
        result.has_float_engine = engines > 1 and any(
            piece and all(node.operator not in QUANTIZERS for node in piece)
            for piece in self.pieces
        )
        return result


def partition(graph: Graph, parser: Parser, runtime: str, inference: Inference) -> Partition:
    """Cuts the graph as ONNX Runtime does, whose version is `runtime`."""
    return _Cutter(graph, parser, runtime, inference).run(is_main=True)
