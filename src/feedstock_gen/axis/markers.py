"""Puts an axis's marker into build strings, and into the pins that spell them.

A build string can be any Jinja, so nothing here reads it. Each place where the marker could go is
tried in turn, and the first whose render is the wanted string is kept.
"""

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
_ACCELERATOR = r"(?:cuda(?:\d+(?:\.\d+)*|_\d+\.\d+)?|cu\d+|gpu)"


def as_expression(template: str) -> str:
    """Turns a value of the recipe into an operand for Jinja."""
    whole = _JINJA.fullmatch(template.strip())
    return f"({whole[1].strip()})" if whole and whole[1] else template


def broken_pins(before: Sequence[Build], after: Sequence[Build]) -> set[tuple[str, str]]:
    """Finds the outputs' pins on each other whose build glob fits `before` and not `after`."""
    return {(name, spec) for name, spec, fits in _pins(after) if not fits} - {
        (name, spec) for name, spec, fits in _pins(before) if not fits
    }


def _pins(builds: Sequence[Build]) -> Iterator[tuple[str, str, bool]]:
    for build in builds:
        for spec, name, glob in build.build_pins:
            siblings = [other for other in builds if other.name == name]
            if siblings:
                yield build.name, spec, any(fnmatchcase(each.build, glob) for each in siblings)


@dataclass(frozen=True, kw_only=True)
class Marking:
    gate: Gate
    earlier_axes: Sequence[str]
    """The markers that stand before this one in a variant's name."""
    renderer: Renderer

    def wanted(self, string: str) -> str:
        """Adds the marker: `cuda130_py310_h0_200` becomes `cuda130_tensorrt_py310_h0_200`."""
        if not (word := self._accelerator(string)):
            return f"cuda{self.gate.cuda.replace('.', '')}_{self.gate.axis}_{string}"
        rest = string[word.end() :].removeprefix("_")
        return "_".join(filter(None, [string[: word.end()], self.gate.axis, rest]))

    def _accelerator(self, string: str) -> re.Match[str] | None:
        markers = "".join(f"(?:_{axis})?" for axis in self.earlier_axes)
        return re.search(_ACCELERATOR + markers, string)

    def _new_builds(self, draft: Draft) -> list[Build]:
        return [build for build in self.renderer.render(draft) if self.gate.is_new(build)]

    def _candidates(self, template: str, rendered: str) -> Iterator[str]:
        axis, flag = self.gate.axis, self.gate.flag
        if not (word := self._accelerator(rendered)):
            version = f'({CUDA_KEY} | replace(".", ""))'
            yield f'${{{{ "cuda" ~ {version} ~ "_{axis}_" if {flag} }}}}{template}'
            return
        parts = list(_JINJA.finditer(template))
        literal = _JINJA.sub(lambda part: " " * len(part[0]), template)
        places = {found.end() for found in (*parts, *re.finditer(_ACCELERATOR, literal))}
        for text in (f"_{axis}", f"{axis}_", f"_{axis}_"):
            for place in sorted(places):
                yield template[:place] + self.gate.text_if_on(text) + template[place:]
        # The place is inside what one expression gives.
        for part in filter(lambda part: part[1], parts):
            for text in (f"_{axis}", f"_{axis}_"):
                swap = f'replace("{word[0]}", "{word[0]}{text}" if {flag} else "{word[0]}")'
                mended = f"${{{{ {as_expression(part[0])} | {swap} }}}}"
                yield template[: part.start()] + mended + template[part.end() :]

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

        wanted = set(map(self.wanted, strings(plain)))
        if strings(self._new_builds(draft)) == wanted:  # it shares a string that is marked already
            return draft
        path, rendered = output.place_of(draft.recipe, "string"), min(strings(plain))
        written = draft.recipe.scalar(path)
        templates = [written] if written else self._default_strings(draft.recipe, output, rendered)
        for template in templates:
            for candidate in self._candidates(template, rendered):
                tried = draft.with_recipe(draft.recipe.with_value(path, candidate))
                if strings(self._new_builds(tried)) == wanted:
                    return tried
        raise InputError(
            f"found no place for {self.gate.axis} in the build string of {min(output.packages)}",
            "Give it a build string that starts as `cuda130_` does, and run add-axis again.",
        )

    def _pins_in(self, recipe: YamlText, output: Output) -> list[KeyPath]:
        below = recipe.walk((*output.path, "requirements"))
        return [path for path in below if "*" in (recipe.scalar(path) or "") and path[-1] != "if"]

    def _mend_pins(self, draft: Draft, output: Output, plain: Sequence[Build]) -> Draft:
        def broken(each: Draft) -> list[str]:
            found = broken_pins(plain, self._new_builds(each))
            return sorted(spec for name, spec in found if name in output.packages)

        left = broken(draft)
        for path in self._pins_in(draft.recipe, output):
            if not left:
                break
            for candidate in self._candidates(draft.recipe.scalar(path) or "", left[0]):
                tried = draft.with_recipe(draft.recipe.with_value(path, candidate))
                if self.renderer.accepts(tried) and set(still := broken(tried)) < set(left):
                    draft, left = tried, still
                    break
        return draft

    def marked(self, draft: Draft, outputs: Sequence[Output]) -> Draft:
        plain = self._new_builds(draft)
        for output in outputs:
            draft = self._mark_string(draft, output, plain)
        for output in outputs:
            draft = self._mend_pins(draft, output, plain)
        return draft
