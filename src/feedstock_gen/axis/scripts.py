"""Reads an output's build script, in whichever form the recipe gives it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from feedstock_gen.feedstock.existing.folder import FeedstockFolder

# The interpreter that rattler-build takes for a script file when the recipe names none.
_INTERPRETERS = {".sh": "bash", ".bat": "cmd", ".nu": "nushell", ".py": "python", ".pl": "perl"}
_SOURCED = re.compile(r"""(?:source|\.) +["']?\$\{?RECIPE_DIR\}?["']?/([\w./-]+)""")
_BUILD_TOOL = re.compile(
    r"\bcmake\s+(?!--install|-P|-E|\s)|\b(ninja|make|nvcc|pip|(setup|build)\.py)\b"
)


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
    if isinstance(lines := script.get("content"), list):
        script = script | {"content": "\n".join(lines)}
    return {key: value for key, value in (implied | script).items() if value}


@dataclass(frozen=True, kw_only=True)
class Script:
    name: str
    """What to call it in a message."""
    file: Path | None
    """None where the recipe itself holds the commands."""
    language: str
    code: str
    """Its lines, less those that are comments."""

    @classmethod
    def of(
        cls, rendered: Any, feedstock: FeedstockFolder, output: str, *, has_default: bool
    ) -> "Script | None":
        """Reads a rendered `build.script`. A package among `outputs` has no default one."""
        parts = script_parts(rendered, feedstock.recipe_folder)
        file, text = None, parts.get("content")
        name = f"the script of {output} in recipe/recipe.yaml"
        if text is None:
            if not (has_default or "file" in parts):
                return None
            file = feedstock.recipe_folder / parts.get("file", "build")
            file = file if file.suffix else file.with_suffix(".sh")
            text = file.read_text("utf-8", "replace") if file.is_file() else ""
            name = os.path.relpath(file, feedstock.root)
        # What it sources from beside the recipe runs as a part of it.
        for sourced in _SOURCED.findall(text):
            if (path := feedstock.recipe_folder / sourced).is_file():
                text += f"\n{path.read_text('utf-8', 'replace')}"
        return cls(
            name=name,
            file=file,
            language=parts.get("interpreter", "bash").replace("nushell", "nu"),
            code=re.sub(r"(?m)^\s*#.*", "", text),
        )

    @property
    def runs_a_build_tool(self) -> bool:
        """Tells a script that may compile or link from one that only installs files."""
        return bool(_BUILD_TOOL.search(self.code))

    @property
    def reads_cmake_args(self) -> bool:
        return bool(re.search(r"\bCMAKE_ARGS\b", self.code))

    @property
    def resets_cmake_args(self) -> bool:
        """Tells whether a line gives CMAKE_ARGS a value that leaves out the one it had."""
        return bool(
            re.search(r"unset .*\bCMAKE_ARGS\b|\bCMAKE_ARGS *=(?!.*\bCMAKE_ARGS\b)", self.code)
        )

    def sets(self, variable: str) -> bool:
        """Tells whether it gives CMake this variable itself."""
        return bool(re.search(rf"-D ?{re.escape(variable)}[:=]", self.code))
