"""Writes the context key that turns an axis on, with its variant key and its skip."""

import re
from dataclasses import dataclass
from typing import Any

from feedstock_gen.axis.builds import Build, Draft
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.variant_keys import CUDA_KEY
from feedstock_gen.tools.yaml_text import YamlText


@dataclass(frozen=True, kw_only=True)
class Gate:
    axis: str
    variant_key: str
    cuda: str

    @property
    def flag(self) -> str:
        """Names the context key."""
        return f"{self.axis}_enabled"

    def is_new(self, build: Build) -> bool:
        return build.variant.get(self.variant_key) is True and build.cuda == self.cuda

    def only(self, items: list[Any]) -> dict[str, Any]:
        """Gives a list's entry that holds `items` where the axis is on."""
        return {"if": self.flag, "then": items}

    def text_if_on(self, text: str) -> str:
        return f'${{{{ "{text}" if {self.flag} }}}}'

    def _expression(self, cudas: list[str]) -> str:
        quoted = ", ".join(f'"{cuda}"' for cuda in cudas)
        test = f"== {quoted}" if len(cudas) == 1 else f"in [{quoted}]"
        # `linux` comes first, as the key is not defined elsewhere.
        return f"${{{{ linux and {CUDA_KEY} {test} and {self.variant_key} == true }}}}"

    def cudas_in(self, recipe: YamlText) -> list[str]:
        """Lists the CUDA versions to which an earlier run gated the axis."""
        path = ("context", self.flag)
        if not recipe.has(path):
            return []
        written = recipe.scalar(path) or ""
        cudas = re.findall(r'"(\d+\.\d+)"', written)
        if written != self._expression(cudas):
            raise InputError(
                f"recipe/recipe.yaml:{recipe.line(path)}: the recipe has a {self.flag} of its own",
                f"Edit that line to change which builds get {self.axis}.",
            )
        return cudas

    def widened(self, draft: Draft) -> Draft:
        cudas = [*self.cudas_in(draft.recipe), self.cuda]
        recipe = draft.recipe.with_value(("context", self.flag), self._expression(cudas))
        return draft.with_recipe(recipe)

    def added(self, draft: Draft) -> Draft:
        key = self.variant_key
        if draft.config_file.name == "variants.yaml":
            rows = f"{key}:\n  - false\n  - if: linux\n    then: true\n"
        else:
            lines = (f"{key}:", "  - false", "  - true")
            width = max(map(len, lines))
            rows = "".join(f"{line:{width}}  # [linux]\n" for line in lines)
        above = draft.config.removesuffix("\n") + "\n\n" if draft.config.strip() else ""
        inert = f"linux and {key} == true and not {self.flag}"
        recipe = self.widened(draft).recipe.with_items(("build", "skip"), [inert])
        return Draft(recipe=recipe, config_file=draft.config_file, config=above + rows)
