"""Gives the new builds their host requirements, CMake flags, a test and a lower priority."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.markers import as_expression
from feedstock_gen.axis.outputs import Output
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.variants import Addition
from feedstock_gen.tools.yaml_reader import KeyPath
from feedstock_gen.tools.yaml_text import YamlText

# The interpreter that rattler-build takes for a script file when the recipe names none.
_INTERPRETERS = {".sh": "bash", ".bat": "cmd", ".nu": "nushell", ".py": "python", ".pl": "perl"}


def _names_a_file(script: Any, recipe_folder: Path, platform: str) -> bool:
    # rattler-build takes a one-line script for a file if that exists, and else runs it.
    if not isinstance(script, str) or "\n" in script:
        return False
    ending = "" if Path(script).suffix else ".bat" if platform.startswith("win-") else ".sh"
    return os.path.isfile(recipe_folder / f"{script}{ending}")


def script_parts(script: Any, recipe_folder: Path, platform: str = "linux-64") -> dict[str, Any]:
    """Gives a rendered script as a mapping, whichever of its short forms the recipe uses."""
    if not isinstance(script, dict):
        script = {"file" if _names_a_file(script, recipe_folder, platform) else "content": script}
    implied = {"interpreter": _INTERPRETERS.get(PurePosixPath(script.get("file", "")).suffix)}
    return {key: value for key, value in (implied | script).items() if value}


@dataclass(frozen=True, kw_only=True)
class Contents:
    gate: Gate
    addition: Addition
    project: Project
    recipe_folder: Path

    def script_of(self, output: Output) -> dict[str, Any]:
        return script_parts(output.rendered.get("build", {}).get("script"), self.recipe_folder)

    def flags_path(self, recipe: YamlText, output: Output) -> KeyPath:
        return (*output.place_of(recipe, "script"), "env", self.flags_variable)

    @property
    def flags_variable(self) -> str:
        return f"{self.gate.axis.upper()}_CMAKE_ARGS"

    def flags_for(self, packages: Iterable[str]) -> tuple[str, ...]:
        makers = [maker.name for name in sorted(packages) for maker in self.project.makers_of(name)]
        return next(filter(None, map(self.addition.cmake_args.get, makers)), ())

    def files_of(self, packages: Iterable[str]) -> list[str]:
        """Gives globs for the libraries that the axis's marker promises in these packages."""
        files = {
            library.file
            for name in packages
            for maker in self.project.makers_of(name)
            if maker.feedstock.promises
            for library in maker.feedstock.promises.libraries
            if self.gate.axis in library.markers
            and set(library.markers) <= {"cuda", self.gate.axis}
            and name in (library.packages or (name,))
        }
        return [str(PurePosixPath("**", file)) for file in sorted(files)]

    def with_host(self, recipe: YamlText, output: Output) -> YamlText:
        entry = self.gate.only(list(self.addition.host))
        return recipe.with_items((*output.path, "requirements", "host"), [entry])

    def with_flags(self, recipe: YamlText, output: Output) -> YamlText:
        path, variable = output.place_of(recipe, "script"), self.flags_path(recipe, output)
        if not (flags := self.flags_for(output.packages)) or recipe.has(variable):
            return recipe
        if recipe.has(path) and not recipe.is_mapping(path):
            is_file = "file" in self.script_of(output)
            if is_file and not recipe.scalar(path):
                # A list that picks a file can have no `env`, so the script's line gets the flags.
                return recipe
            recipe = recipe.nested(path, "file" if is_file else "content")
        return recipe.with_value(variable, self.gate.text_if_on(" ".join(flags)))

    def with_test(self, recipe: YamlText, output: Output) -> YamlText:
        if not (files := self.files_of(output.packages)):
            return recipe
        test = self.gate.only([{"package_contents": {"files": files}}])
        return recipe.with_items((*output.path, "tests"), [test])

    def with_lower_priority(self, recipe: YamlText, output: Output) -> YamlText:
        """Lowers the new build's priority, or the solver would pick between the two by chance."""
        path, flag = (
            (*output.place_of(recipe, "variant"), "down_prioritize_variant"),
            self.gate.flag,
        )
        if (written := recipe.scalar(path)) is None:
            return recipe.with_value(path, f"${{{{ 1 if {flag} else 0 }}}}")
        if flag in written:  # it shares the value with an earlier output
            return recipe
        # rattler-build takes the size of the number, whatever its sign.
        sign = "-" if priority_of(output.rendered) < 0 else "+"
        present = as_expression(written)
        if " if " in present and " else " not in present:
            present = f"({present} or 0)"
        return recipe.with_value(path, f"${{{{ {present} {sign} (1 if {flag} else 0) }}}}")


def priority_of(rendered: dict[str, Any]) -> int:
    return int(rendered["build"].get("variant", {}).get("down_prioritize_variant") or 0)
