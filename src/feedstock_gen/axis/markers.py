"""Puts an axis's marker into build strings, and into the pins that spell them.

A build string can be any Jinja, so nothing here reads it. Each place where the marker could go is
tried in turn, and the first whose render is the wanted string is kept.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from feedstock_gen.axis.builds import HASH, Build, Draft, Renderer
from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.outputs import Output
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.variant_keys import CUDA_KEY
from feedstock_gen.tools.yaml_reader import KeyPath
from feedstock_gen.tools.yaml_text import YamlText

_JINJA = re.compile(r"\$\{\{(.*?)\}\}|\{%.*?%\}", re.DOTALL)
_CUDA_MARKER = re.compile(
    r"cu(?:da)?_?1\d_\d(?!\d)|cuda_(?:\d+\.\d+|1\d\d?(?!\d))|cuda[\d.]*|cu\d+|gpu", re.IGNORECASE
)
# The word with which what rattler-build would write by itself starts: np2py312h1a2b3c4_0.
_USUAL_PART = re.compile(rf"(?:^|_)(?:np\d|py\d|(?:py)?h?{HASH})")


def as_expression(template: str) -> str:
    """Turns a value of the recipe into an operand for Jinja."""
    whole = _JINJA.fullmatch(template.strip())
    return f"({whole[1].strip()})" if whole and whole[1] else template


def place_in(string: str) -> int:
    """Says where a marker goes, so that the recipe's own markers and their selectors stay whole.

    It ends the markers that lead the string, as in cuda130_mkl_|py312_h1a2b3c4_0. Otherwise it
    follows the hash, which no selector spells: h1a2b3c4|_0_cuda130 and cuda_130h1a2b3c4|_0.
    """
    cuda = _CUDA_MARKER.search(string)
    start, end = cuda.span() if cuda else (0, 0)
    if usual := _USUAL_PART.search(string, end):
        return usual.start()
    if HASH in string[:-1]:
        return string.index(HASH) + len(HASH)
    gaps = [at for at, letter in enumerate(string) if letter == "_" and not start <= at < end]
    return max(gaps, default=start if start and end == len(string) else len(string))


def _pins(builds: Sequence[Build]) -> set[tuple[str, str, str]]:
    """Gives each pin on the build string of a sibling, as the package, the sibling and the glob."""
    names = {build.name for build in builds}
    return {(b.name, name, glob) for b in builds for name, glob in b.build_pins if name in names}


def _fits(name: str, glob: str, builds: Sequence[Build]) -> bool:
    return any(build.name == name and fnmatchcase(build.build, glob) for build in builds)


def broken_pins(plain: Sequence[Build], marked: Sequence[Build]) -> set[tuple[str, str, str]]:
    """Finds the pins that the marker has left with no build to fit."""
    broken_before = {pin for pin in _pins(plain) if not _fits(*pin[1:], plain)}
    return {pin for pin in _pins(marked) if not _fits(*pin[1:], marked)} - broken_before


def loose_pins(plain: Sequence[Build], marked: Sequence[Build]) -> set[tuple[str, str, str]]:
    """Finds the pins that admit a sibling without the axis, which the solver would prefer."""
    return {
        (owner, name, glob)
        for owner, name, glob in _pins(marked)
        if owner != name and glob.strip("*") and _fits(name, glob, plain)
    }


@dataclass(frozen=True, kw_only=True)
class Marking:
    gate: Gate
    axes: Sequence[str]
    """The known axes, in the order in which their markers stand."""
    renderer: Renderer

    def _wanted(self, string: str, *, with_cuda: bool) -> str:
        """Adds the marker: `cuda130_py310_h0_200` becomes `cuda130_tensorrt_py310_h0_200`."""
        axis, place = self.gate.axis, place_in(string)
        left = string[:place].removesuffix("_").split("_") if place else []
        right = string[place:].removeprefix("_").split("_")
        if with_cuda:
            return "_".join([*left, f"cuda{self.gate.cuda.replace('.', '')}", axis, *right])
        rank = self.axes.index(axis) if axis in self.axes else len(self.axes)
        while left and left[-1] in self.axes[rank:]:
            right.insert(0, left.pop())
        while right[1:] and right[0] in self.axes[:rank]:
            left.append(right.pop(0))
        return "_".join([*left, axis, *right])

    def _new_builds(self, draft: Draft) -> list[Build]:
        return [build for build in self.renderer.render(draft) if self.gate.is_new(build)]

    def _candidates(self, template: str, rendered: str, texts: Sequence[str]) -> Iterator[str]:
        """Yields the template with one of `texts` at each place. They are Jinja expressions."""
        flag, parts = self.gate.flag, list(_JINJA.finditer(template))
        literal = _JINJA.sub(lambda part: "\0" * len(part[0]), template)
        edges = (*parts, *re.finditer(r"[_*]|\Z|\A", literal), *_CUDA_MARKER.finditer(literal))
        for text in texts:
            for place in sorted({place for edge in edges for place in edge.span()}):
                yield f"{template[:place]}${{{{ {text} if {flag} }}}}{template[place:]}"
        # The place is inside what one expression gives.
        words = ("_np", "_py", "_h", "_cu", "_", *_CUDA_MARKER.findall(rendered))
        anchors = [json.dumps(word) for word in words if word in rendered]
        anchors += ["hash"] * (HASH in rendered)
        for part in filter(lambda part: part[1], parts):
            for anchor, text in ((anchor, text) for anchor in anchors for text in texts):
                for joined in (f"{text} ~ {anchor}", f"{anchor} ~ {text}"):
                    new = joined.replace('" ~ "', "")
                    swap = f"replace({anchor}, {new} if {flag} else {anchor})"
                    mended = f"${{{{ {as_expression(part[0])} | {swap} }}}}"
                    yield template[: part.start()] + mended + template[part.end() :]

    def _texts(self, *, with_cuda: bool) -> list[str]:
        marker = self.gate.axis
        if with_cuda:
            marker = f'cuda" ~ ({CUDA_KEY} | version_to_buildstring) ~ "_{marker}'
        return [f'"_{marker}"', f'"{marker}_"', f'"_{marker}_"']

    def _default_strings(self, recipe: YamlText, output: Output, rendered: str) -> list[str]:
        """Lists ways to spell the string that rattler-build gives an output which has none."""
        prefix = rendered.partition(f"h{HASH}")[0]
        for letters, key in (("np", "numpy"), ("py", "python")):
            spelled = f"{letters}${{{{ {key} | version_to_buildstring }}}}"
            prefix = re.sub(rf"{letters}\d+", spelled, prefix)
        # A context key of that name can hide rattler-build's own `build_number`.
        numbers = ["${{ build_number }}", recipe.scalar(output.place_of(recipe, "number"))]
        return [f"{prefix}h${{{{ hash }}}}_{number}" for number in numbers if number]

    def _mark_string(self, draft: Draft, output: Output, plain: Sequence[Build]) -> Draft:
        def strings(builds: Sequence[Build]) -> set[str]:
            return {build.string_form for build in builds if build.name in output.packages}

        # Without a CUDA marker, nothing would hold the package to the axis's promises.
        with_cuda = not all(map(_CUDA_MARKER.search, strings(plain)))
        wanted = {self._wanted(string, with_cuda=with_cuda) for string in strings(plain)}
        if strings(self._new_builds(draft)) == wanted:  # it shares a string that is marked already
            return draft
        path, rendered = output.place_of(draft.recipe, "string"), min(strings(plain))
        written = draft.recipe.scalar(path)
        templates = [written] if written else self._default_strings(draft.recipe, output, rendered)
        for template in templates:
            for candidate in self._candidates(template, rendered, self._texts(with_cuda=with_cuda)):
                tried = draft.with_recipe(draft.recipe.with_value(path, candidate))
                if self.renderer.accepts(tried) and strings(self._new_builds(tried)) == wanted:
                    return tried
        raise InputError(
            f"found no place for {self.gate.axis} in the build string of {output.name}",
            "Give it a build string that starts as `cuda130_` does, and run add-axis again.",
        )

    def _pins_in(self, recipe: YamlText, output: Output) -> list[KeyPath]:
        below = recipe.walk((*output.path, "requirements"))
        return [path for path in below if "*" in (recipe.scalar(path) or "") and path[-1] != "if"]

    def _mend_pins(self, draft: Draft, output: Output, plain: Sequence[Build]) -> Draft:
        def faulty(builds: Sequence[Build]) -> set[tuple[str, str, str]]:
            found = broken_pins(plain, builds) | loose_pins(plain, builds)
            return {pin for pin in found if pin[0] in output.packages}

        def pinned(builds: Sequence[Build]) -> set[tuple[str, str]]:
            return {pin[:2] for pin in _pins(builds)}

        left = faulty(self._new_builds(draft))
        texts = [*self._texts(with_cuda=False), f'"_{self.gate.axis}_*"']
        for path in self._pins_in(draft.recipe, output):
            if not left:
                break
            for candidate in self._candidates(draft.recipe.scalar(path) or "", min(left)[2], texts):
                tried = draft.with_recipe(draft.recipe.with_value(path, candidate))
                builds = self._new_builds(tried) if self.renderer.accepts(tried) else []
                if pinned(builds) == pinned(plain) and faulty(builds) < left:
                    draft, left = tried, faulty(builds)
                    break
        return draft

    def marked(self, draft: Draft, outputs: Sequence[Output]) -> Draft:
        plain = self._new_builds(draft)
        for output in outputs:
            draft = self._mark_string(draft, output, plain)
        for output in outputs:
            draft = self._mend_pins(draft, output, plain)
        return draft
