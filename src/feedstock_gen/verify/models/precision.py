"""Finds the patterns that are known to overflow in fp16, whose largest number is 65504."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from feedstock_gen.model.checks import counted
from feedstock_gen.verify.models.graph import Graph

NORM_FALLBACK = "trt_layer_norm_fp32_fallback"
_LARGEST = 65504
_SUMS = ("ReduceMean", "ReduceSum")


class Overflow(NamedTuple):
    what: str
    remedy: str
    option: str | None = None
    """The provider option that is the remedy, if one is."""


def _is_too_large(name: str, graph: Graph) -> bool:
    """Tells whether a constant holds a number that fp16 would turn into an infinity."""
    value = graph.value(name) if graph.element_type(name) == "float" else None
    return value is not None and bool(np.any(np.isfinite(value) & (np.abs(value) > _LARGEST)))


def overflows(main: Graph) -> Iterator[Overflow]:
    powers = squares = 0
    large: set[str] = set()
    for graph in main.with_bodies():
        summed = {node.input(0) for node in graph.nodes if node.operator in _SUMS}
        for node in graph.nodes:
            is_summed = node.outputs[0] in summed
            is_square = node.operator == "Mul" and node.input(0) == node.input(1)
            powers += is_summed and node.operator == "Pow"
            squares += (is_summed and is_square) or node.operator in ("ReduceL2", "ReduceSumSquare")
            # A bound that becomes an infinity does no harm.
            if node.operator not in ("Clip", "Min", "Max"):
                large.update(name for name in node.reads if _is_too_large(name, graph))
    if powers:
        what = f"{counted(powers, 'spelled-out layer norm')} (Pow, then a mean)"
        yield Overflow(what, f"give {NORM_FALLBACK}=True", NORM_FALLBACK)
    if squares:
        what = f"the squares that {counted(squares, 'node')} sum"
        yield Overflow(what, "scale the values down first, or export a LayerNormalization")
    if large:
        what = f"{counted(len(large), 'constant')} beyond {_LARGEST}"
        yield Overflow(what, "export it with smaller ones, such as -10000 for a mask")
