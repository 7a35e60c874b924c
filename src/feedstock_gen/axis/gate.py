"""Writes the context key that turns an axis on, with its variant key and its skip."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedstock_gen.axis.builds import Build, Draft
from feedstock_gen.axis.request import Request
from feedstock_gen.feedstock.existing.jobs import cuda_of
from feedstock_gen.feedstock.existing.migrations import Migration
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import NO_CUDA
from feedstock_gen.model.variant_keys import CUDA_KEY
from feedstock_gen.model.versions import version_key
from feedstock_gen.tools.yaml_text import YamlText

_HOW_TO_ADD_CUDA = (
    "To add it, copy conda-forge-pinning's migration for it (recipe/migrations/cuda{digits}.yaml) "
    "into .ci_support/migrations/, or where there is none, list it under cuda_compiler_version in "
    "recipe/conda_build_config.yaml with the keys that are zipped with it. Then run "
    "`conda-smithy rerender`."
)


def chosen_cuda(request: Request, builds: Sequence[Build], unapplied: Sequence[Migration]) -> str:
    """Gives the CUDA that gets the axis: the one that was asked for, or the feedstock's newest."""
    found = {b.cuda for b in builds if b.stack.platform.startswith("linux-")} - {NO_CUDA}
    cudas, wanted = sorted(found, key=version_key), request.cuda
    waiting = [each for each in unapplied if each.key == CUDA_KEY]
    if not cudas:
        raise InputError(
            f"{request.axis} needs CUDA, and this feedstock has no CUDA build for Linux",
            "\n".join(map(str, waiting))
            or "Add `${{ compiler('cuda') }}` to the build requirements, under "
            '`if: cuda_compiler_version != "None"`, and run `conda-smithy rerender`.',
        )
    if wanted and wanted not in cudas:
        raise InputError(
            f"--cuda {wanted}: this feedstock is built for CUDA {' and '.join(cudas)} only",
            "\n".join(str(each) for each in waiting if wanted in map(cuda_of, each.values))
            or f"Take --cuda {cudas[-1]}, or add CUDA {wanted} first. "
            + _HOW_TO_ADD_CUDA.format(digits=wanted.replace(".", "")),
        )
    return wanted or cudas[-1]


@dataclass(frozen=True, kw_only=True)
class Gate:
    axis: str
    variant_key: str
    cuda: str

    @staticmethod
    def flag_of(axis: str) -> str:
        return f"{axis}_enabled"

    @property
    def flag(self) -> str:
        """Names the context key."""
        return self.flag_of(self.axis)

    @property
    def selector(self) -> str:
        """Gives the glob for the build strings that have the axis."""
        return f"*_{self.axis}_*"

    def is_on(self, build: Build) -> bool:
        return build.variant.get(self.variant_key) is True

    def is_new(self, build: Build) -> bool:
        return self.is_on(build) and build.cuda == self.cuda

    @property
    def key_is_on(self) -> str:
        """Gives the condition on the variant key alone, which only Linux has."""
        return f"linux and {self.variant_key} == true"

    def _expression(self, cudas: list[str]) -> str:
        quoted = ", ".join(f'"{cuda}"' for cuda in cudas)
        test = f"== {quoted}" if len(cudas) == 1 else f"in [{quoted}]"
        # `linux` comes first, as the key is not defined elsewhere.
        return f"${{{{ linux and {CUDA_KEY} {test} and {self.variant_key} == true }}}}"

    def cudas_in(self, recipe: YamlText) -> list[str]:
        """Lists the CUDA versions to which an earlier run gated the axis."""
        return list(dict.fromkeys(map(cuda_of, self._values_in(recipe))))

    def _values_in(self, recipe: YamlText) -> list[str]:
        path = ("context", self.flag)
        if not recipe.has(path):
            return []
        written = recipe.scalar(path) or ""
        cudas = re.findall(r'"(\d+\.\d+[\d.*]*)"', written)
        if written != self._expression(cudas):
            raise InputError(
                f"recipe/recipe.yaml:{recipe.line(path)}: the recipe has a {self.flag} of its own",
                f"Edit that line to change which builds get {self.axis}.",
            )
        return cudas

    def widened(self, draft: Draft, builds: Sequence[Build]) -> Draft:
        """Lets in the CUDA of these builds as their variant config spells it, such as 12.9.*."""
        spelled = sorted({str(build.variant[CUDA_KEY]) for build in builds})
        cudas = [*self._values_in(draft.recipe), *spelled]
        recipe = draft.recipe.with_value(("context", self.flag), self._expression(cudas))
        return draft.with_recipe(recipe)

    def added(self, draft: Draft, builds: Sequence[Build]) -> Draft:
        key = self.variant_key
        if draft.config_file.name == "variants.yaml":
            rows = f"{key}:\n  - false\n  - if: linux\n    then: true\n"
        else:
            lines = (f"{key}:", "  - false", "  - true")
            width = max(map(len, lines))
            rows = "".join(f"{line:{width}}  # [linux]\n" for line in lines)
        above = draft.config.removesuffix("\n") + "\n\n" if draft.config.strip() else ""
        inert = f"{self.key_is_on} and not {self.flag}"
        recipe = self.widened(draft, builds).recipe.with_items(("build", "skip"), [inert])
        return Draft(recipe=recipe, config_file=draft.config_file, config=above + rows)
