"""The sizes of a model's inputs that vary, their ranges, and the profiles that cover them."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.verify.models.graph import Dims, Graph
from feedstock_gen.verify.models.loading import Loaded
from feedstock_gen.verify.models.tracing import Conditions, Shapes, trace
from feedstock_gen.verify.results import listing, printable, shortened

PROFILE_OPTIONS = tuple(f"trt_profile_{point}_shapes" for point in ("min", "opt", "max"))


class Span(NamedTuple):
    least: int
    usual: int
    most: int

    def __str__(self) -> str:
        return ":".join(map(str, self))


_BATCH, _LENGTH, _PAST = Span(1, 1, 8), Span(1, 128, 512), Span(0, 128, 512)
_SIDE, _CHANNELS = Span(32, 224, 640), Span(3, 3, 3)
_BY_NAME = {
    "batch|^(?-i:N|B|b)$": _BATCH,
    "past": _PAST,
    "seq|len|token|time|frame|^t$": _LENGTH,
    "height|width": _SIDE,
}
# Networks for images halve a side up to five times.
_STEPS = {_SIDE: 32}
# Broadcasting lets a few tiny lengths through a model that was made for one long one.
_SHORTEST_LIMIT = 8
_MOST_ELEMENTS = 2**31 - 1
_SUM = re.compile(r"\+|total", re.IGNORECASE)


def parse_spans(typed: Iterable[str]) -> dict[str, Span]:
    spans: dict[str, Span] = {}
    for text in typed:
        if not (found := re.fullmatch(r"(.+)=\s*([0-9]{1,9}):([0-9]{1,9}):([0-9]{1,9})\s*", text)):
            raise InputError(
                printable(f"--shape {text!r}: expected NAME=MIN:OPT:MAX, as in batch_size=1:4:32")
            )
        name, span = found[1].strip(), Span(*map(int, found.groups()[1:]))
        if not (span.least <= span.usual <= span.most and span.most):
            raise InputError(
                printable(f"--shape {text!r}: expected MIN <= OPT <= MAX, and a MAX above 0")
            )
        if spans.setdefault(name, span) != span:
            raise InputError(printable(f"--shape gives {name} twice: {spans[name]} and {span}"))
    return spans


def _by_weights(graph: Graph, name: str, axis: int, rank: int) -> int | None:
    """Returns a size that the weights of the first layer fix, though the file leaves it open."""
    for node in (node for node in graph.nodes if node.input(0) == name):
        weights = graph.sizes(node.input(1)) or ()
        if node.operator == "Conv" and axis == 1 and len(weights) > 1:
            return int(weights[1] * (node.attribute("group") or 1))
        if node.operator == "MatMul" and axis == rank - 1 and len(weights) > 1:
            return weights[-2]
        if node.operator == "Gemm" and axis == 1 and weights and not node.attribute("transA"):
            return weights[-1 if node.attribute("transB") else 0]
    return None


def _guess(graph: Graph, name: str, dims: Dims, axis: int) -> Span:
    if fixed := _by_weights(graph, name, axis, len(dims)):
        return Span(fixed, fixed, fixed)
    for words, span in _BY_NAME.items():
        if re.search(words, str(dims[axis]), re.IGNORECASE):
            return span
    if axis == 0:
        return _BATCH
    is_open = [not isinstance(size, int) for size in dims]
    if len(dims) == 4 and all(is_open[2:]):
        return _CHANNELS if axis == 1 else _SIDE
    return _SIDE if len(dims) == 4 and dims[3] in (1, 3, 4) and all(is_open[1:3]) else _LENGTH


@dataclass
class Sizes:
    """A size with no name of its own is called INPUT:AXIS."""

    loaded: Loaded
    graph: Graph
    given: Mapping[str, Span]
    inputs: dict[str, tuple[int | str, ...]] = field(default_factory=dict)
    spans: dict[str, Span] = field(default_factory=dict)
    """The range of each size, but for one such as `past + new`, which follows from its terms."""
    sums: dict[str, list[str]] = field(default_factory=dict)
    """The terms of each such sum."""
    bad_guess: str | None = None
    """Why the model does not take the ranges that were guessed."""
    misfit: str | None = None
    """Why it does not take those that the user gave."""

    def __post_init__(self) -> None:
        for name in self.graph.inputs:
            if (dims := self.graph.dims(name)) is not None:
                sizes = [f"{name}:{n}" if s is None or s == "?" else s for n, s in enumerate(dims)]
                self.inputs[name] = tuple(sizes)
                for axis, size in enumerate(sizes):
                    if isinstance(size, str):
                        self.spans.setdefault(size, _guess(self.graph, name, dims, axis))
        for name in self.given.keys() - self.spans.keys():
            hint = suggest(name, self.spans) if self.spans else "All its inputs have fixed sizes."
            raise InputError(printable(f"--shape: no input has a size {name!r}"), printable(hint))
        self.sums = {n: t for n in self.spans if n not in self.given and (t := self._terms(n))}
        self.spans = {n: s for n, s in self.spans.items() if n not in self.sums} | dict(self.given)

    def _terms(self, name: str) -> list[str] | None:
        if not _SUM.search(name):
            return None
        plain = {each: span for each, span in self.spans.items() if not _SUM.search(each)}
        # Exporters call a decoder's whole length `total`, or `past + 1` however many are new.
        past, new = ([n for n, span in plain.items() if span == kind] for kind in (_PAST, _LENGTH))
        if len(past) == len(new) == 1:
            return past + new
        terms = [term.strip() for term in name.split("+")]
        return terms if all(term in plain or term.isdecimal() for term in terms) else None

    def shapes(self, values: Mapping[str, int]) -> Shapes:
        def value(size: int | str) -> int:
            if isinstance(size, int):
                return size
            return sum(values[t] if t in values else int(t) for t in self.sums.get(size, [size]))

        return {name: tuple(map(value, dims)) for name, dims in self.inputs.items()}

    def at(self, point: int) -> dict[str, int]:
        return {name: span[point] for name, span in self.spans.items()}

    @property
    def usual(self) -> Shapes:
        return self.shapes(self.at(1))

    @property
    def telling(self) -> Shapes:
        """Shapes with no size of 1 that could be larger, since that would hide a difference."""
        return self.shapes({n: max(s.usual, min(3, s.most)) for n, s in self.spans.items()})

    def _objection(self, values: Mapping[str, int]) -> str | None:
        shapes = self.shapes(values)
        doubts = trace(self.loaded.proto, self.loaded.inference, Conditions(shapes)).doubts
        causes = [text for name, text in doubts.items() if name not in self.graph.doubts]
        causes += (f"{n} is too large" for n, s in shapes.items() if math.prod(s) > _MOST_ELEMENTS)
        sizes = listing((f"{shortened(name)}={value}" for name, value in values.items()), most=6)
        return f"with {sizes}, {shortened(causes[0], 160)}" if causes else None

    def _limit(self, anchor: Mapping[str, int], names: list[str], outward: range) -> int:
        """Returns the last value of `outward` that the model takes. It takes the first."""

        def is_refused(value: int) -> bool:
            return bool(self._objection({**anchor, **dict.fromkeys(names, value)}))

        if not is_refused(outward[-1]):
            return outward[-1]
        return outward[bisect_left(outward, True, lo=1, key=is_refused) - 1]

    def _guesses(self, point: int) -> dict[str, int]:
        return self.at(point) | {name: span.usual for name, span in self.given.items()}

    def _narrowed(self, anchor: Mapping[str, int], names: list[str]) -> Span:
        kind = self.spans[names[0]]
        start, step = anchor[names[0]], _STEPS.get(kind, 1)
        least = self._limit(anchor, names, range(start, kind.least - 1, -step))
        most = self._limit(anchor, names, range(start, kind.most + 1, step))
        if most < min(_SHORTEST_LIMIT, kind.usual):
            return kind
        return Span(least, min(kind.usual, most), most)

    def narrow(self) -> None:
        """Narrows the guessed ranges to what the model takes. Sizes of a kind move together."""
        if self.obstacle():
            return

        def objection() -> str | None:
            return self._objection(self._guesses(2)) or self._objection(self._guesses(0))

        guessed = {name: span for name, span in self.spans.items() if name not in self.given}
        self.bad_guess = objection() if guessed else None
        anchors = (self._guesses(point) for point in (1, 0))
        if self.bad_guess and (
            anchor := next((a for a in anchors if not self._objection(a)), None)
        ):
            for kind in dict.fromkeys(guessed.values()):
                names = [name for name, span in guessed.items() if span == kind]
                self.spans |= dict.fromkeys(names, self._narrowed(anchor, names))
            self.bad_guess = objection()
        if self.given and not self.bad_guess:
            self.misfit = self._objection(self.at(2)) or self._objection(self.at(0))

    def cover(self, shapes: Shapes) -> None:
        """Makes the sizes of real inputs the usual ones."""
        for name, dims in self.inputs.items():
            for size, real in zip(dims, shapes[name], strict=True):
                if isinstance(size, int) or not (span := self.spans.get(size)):
                    continue
                if size not in self.given:
                    self.spans[size] = Span(min(span.least, real), real, max(span.most, real))
                elif not span.least <= real <= span.most:
                    raise InputError(
                        printable(f"--inputs: {name} has a {size} of {real}, outside {span}"),
                        "Widen --shape, or give other inputs.",
                    )

    def obstacle(self) -> str | None:
        """Says why no profiles can be given."""
        graph = self.graph
        if sizing := [name for name in graph.inputs if name in graph.deciding_sizes]:
            return f"the values of {shortened(sizing[0])} decide a size"
        if any("," in name for name in self.inputs):
            return "an input has a comma in its name"
        return self.bad_guess and f"its sizes need --shape, since {self.bad_guess}"

    def profiles(self) -> dict[str, str]:
        """Returns the three options, which must each name every dynamic input."""
        return {
            option: ",".join(
                f"{name}:{'x'.join(map(str, shape))}"
                for name, shape in self.shapes(self.at(point)).items()
                if not self.graph.is_static(name)
            )
            for point, option in enumerate(PROFILE_OPTIONS)
            if self.spans
        }
