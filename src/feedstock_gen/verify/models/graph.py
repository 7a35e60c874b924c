"""A graph as ONNX Runtime hands it to its providers."""

import heapq
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import onnx

from feedstock_gen.verify.models.reading import bodies_of, type_name

Dims = tuple[int | str | None, ...]
# Exporters give this trip count, or a larger one, to a loop that has none.
ENDLESS = 2**31 - 1
# The inputs whose values give an output its sizes.
_SIZE_INPUTS = {
    "ConstantOfShape": (0,),
    "Range": (0, 1, 2),
    "Resize": (2, 3),
    "Slice": (1, 2, 4),
    **dict.fromkeys(("Expand", "Pad", "Reshape", "Split", "Tile", "TopK"), (1,)),
}


def operator_name(node: onnx.NodeProto) -> str:
    """Names an operator: `Relu` for ONNX's own, and `com.microsoft.Gelu` for another's."""
    return node.op_type if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}"


def names_read(node: onnx.NodeProto) -> list[str]:
    """Returns a node's inputs, and what its bodies take from the graphs around them."""
    names = [name for name in node.input if name]
    for body in bodies_of(node):
        own = {each.name for each in (*body.input, *body.initializer)}
        own.update(name for inner in body.node for name in inner.output)
        read = [name for inner in body.node for name in names_read(inner)]
        names += [name for name in (*read, *(out.name for out in body.output)) if name not in own]
    return names


def dims_of(kind: onnx.TypeProto | None) -> Dims | None:
    """Returns a shape, if there is one. In it, None is a size with no value and no name."""
    if kind is None or not kind.tensor_type.HasField("shape"):
        return None
    dims = kind.tensor_type.shape.dim
    return tuple(
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or None
        for dim in dims
    )


@dataclass(eq=False)
class Node:
    proto: onnx.NodeProto
    reads: list[str]
    bodies: list["Graph"] = field(default_factory=list)

    @property
    def operator(self) -> str:
        return operator_name(self.proto)

    @property
    def outputs(self) -> list[str]:
        return [name for name in self.proto.output if name]

    @property
    def label(self) -> str:
        return f"{self.operator} node {self.proto.name or ', '.join(self.outputs)}"

    @property
    def gathered(self) -> list[str]:
        """The outputs in which a Loop stacks a value of each round."""
        carried = len(self.proto.input) - 2
        return list(filter(None, self.proto.output[carried:])) if self.operator == "Loop" else []

    def input(self, number: int) -> str:
        """Returns the name of an input, which is empty if the node leaves it out."""
        return str(self.proto.input[number]) if number < len(self.proto.input) else ""

    def attribute(self, name: str) -> Any:
        found = (each for each in self.proto.attribute if each.name == name)
        return next(map(onnx.helper.get_attribute_value, found), None)


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    types: ChainMap[str, onnx.TypeProto] = field(default_factory=ChainMap)
    constants: ChainMap[str, onnx.TensorProto | None] = field(default_factory=ChainMap)
    """The value is None for one that is large, or that could not be computed here."""
    guessed: set[str] = field(default_factory=set)
    """Tensors whose shapes ONNX Runtime works out by rules of its own, which we do not have."""
    doubts: dict[str, str] = field(default_factory=dict)
    """What ONNX's checker has against a node, by the node's first output."""

    def doubt(self, node: Node, cause: str) -> None:
        self.doubts.setdefault(node.outputs[0], f"its {node.label} is unsound: {cause}")
        self.guessed.update(node.outputs)

    def dims(self, name: str) -> Dims | None:
        return dims_of(self.types.get(name))

    def sizes(self, name: str) -> tuple[int, ...] | None:
        """Returns a shape if all its sizes are numbers."""
        dims = self.dims(name)
        numbers = tuple(size for size in dims or () if isinstance(size, int))
        return numbers if numbers == dims else None

    def is_static(self, name: str) -> bool:
        return self.sizes(name) is not None

    def lacks_rank(self, name: str) -> bool:
        return self.types[name].HasField("tensor_type") and self.dims(name) is None

    def element_type(self, name: str) -> str | None:
        """Names a value's type in lower case, or its kind if it is no tensor."""
        kind = self.types.get(name)
        if kind is None or not (which := kind.WhichOneof("value")):
            return None
        if which != "tensor_type":
            return str(which).removesuffix("_type")
        return type_name(kind.tensor_type.elem_type) if kind.tensor_type.elem_type else None

    def value(self, name: str) -> Any:
        """Returns a small constant as an array, or None."""
        tensor = self.constants.get(name)
        return None if tensor is None else onnx.numpy_helper.to_array(tensor)

    def rounds_of(self, loop: Node) -> int | None:
        """Returns a Loop's trip count, or None if it is computed."""
        count = self.value(loop.input(0)) if loop.input(0) else ENDLESS
        return None if count is None else int(np.min(count, initial=ENDLESS))

    def with_bodies(self) -> Iterator["Graph"]:
        yield self
        for node in self.nodes:
            for body in node.bodies:
                yield from body.with_bodies()

    def all_nodes(self) -> Iterator[Node]:
        return (node for graph in self.with_bodies() for node in graph.nodes)

    @cached_property
    def deciding_sizes(self) -> dict[str, Node]:
        """The tensors whose values, and not their shapes, decide the sizes of a node's output."""
        found: dict[str, Node] = {}
        for node in reversed(self.nodes):
            user = next((found[name] for name in node.outputs if name in found), None)
            if user and node.operator not in ("Shape", "Size"):
                found |= dict.fromkeys(node.reads, user)
            for body in node.bodies:
                found |= {
                    name: by for name, by in body.deciding_sizes.items() if name in node.reads
                }
            places = (0,) if node.gathered else _SIZE_INPUTS.get(node.operator, ())
            found |= dict.fromkeys(map(node.input, places), node)
        return {name: user for name, user in found.items() if name and name not in self.constants}


def _producers(nodes: Sequence[Node]) -> list[set[int]]:
    maker = {name: number for number, node in enumerate(nodes) for name in node.outputs}
    return [{maker[name] for name in node.reads if name in maker} for node in nodes]


def in_file_order(
    nodes: Sequence[Node], urgent: Callable[[Node], bool] | None = None
) -> list[Node]:
    """Sorts nodes so that the earliest one that is ready comes next. A cycle is left out."""
    waiting = _producers(nodes)
    readers: list[list[int]] = [[] for _ in nodes]
    for number, producers in enumerate(waiting):
        for producer in producers:
            readers[producer].append(number)
    keys = [(not (urgent and urgent(node)), number) for number, node in enumerate(nodes)]
    ready = sorted(key for key in keys if not waiting[key[1]])
    ordered = []
    while ready:
        _, number = heapq.heappop(ready)
        ordered.append(nodes[number])
        for reader in readers[number]:
            waiting[reader].discard(number)
            if not waiting[reader]:
                heapq.heappush(ready, keys[reader])
    return ordered


def in_depth_first_order(nodes: Sequence[Node]) -> list[Node]:
    """Sorts nodes after their producers, walking back from the last leaf, latest first."""
    producers = _producers(nodes)
    has_reader = {number for each in producers for number in each}
    stack = [(number, False) for number in range(len(nodes)) if number not in has_reader]
    ordered, seen = [], set()
    while stack:
        number, is_done = stack.pop()
        if is_done:
            ordered.append(nodes[number])
        elif number not in seen:
            seen.add(number)
            stack.append((number, True))
            stack += [(each, False) for each in sorted(producers[number] - seen)]
    return ordered
