"""The scripts that a recipe runs: their files, and what they take from outside the recipe."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.model.checks import Check

# rattler-build tries these on a script's name that has no suffix.
_SUFFIXES = ("", ".sh", ".nu", ".py", ".pl", ".rb", ".r", ".R", ".js")
_JINJA = re.compile(r"\$\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
NAMED_VARIABLE = re.compile(r"""\benv\.(?:get|exists)\(\s*["'](\w+)["']\s*[,)]""")
_OTHER_READING = re.compile(r"\b(env|git|load_from_file)\b\s*[.(\[]")
_LEAVES_THE_RECIPE = re.compile(
    r"RECIPE_DIR\W{1,8}(\.\.|parent\b)|dirname\W+(os.environ\W+)?RECIPE_DIR"
)
_DOWNLOAD = re.compile(
    r"^[^#\n]*?(?<![\w.=-])((?:curl|wget)(?= .*(?:://|\$))|git (?:clone|fetch|pull)\b)",
    re.MULTILINE,
)
_ABSOLUTE_PATH = re.compile(r"(?:(?<![\w}./])|(?<=-[IL]))(?:/[\w.+@-]+){2,}")
_NO_FILES = ("/dev/", "/proc/", "/run/", "/sys/")
_SYSTEM_FOLDERS = ("/etc/", "/lib/", "/lib64/", "/usr/", "/var/")


def _lines(script: dict[str, Any]) -> list[str]:
    content = script.get("file") or script.get("content") or "build"
    return [content] if isinstance(content, str) else [str(line) for line in content]


class Scripts:
    """The build and test scripts of a job's outputs."""

    def __init__(self, folder: Path, outputs: Sequence[RenderedOutput]) -> None:
        self._folder = folder
        found = [part.get("build", {}).get("script") for o in outputs for part in o.parts]
        found += [t["script"] for o in outputs for t in o.recipe.get("tests", ()) if "script" in t]
        self._scripts = [each if isinstance(each, dict) else {"content": each} for each in found]
        self._inline = "\n".join(line for script in self._scripts for line in _lines(script))

    def _files_of(self, script: dict[str, Any]) -> Iterator[Path]:
        name, *more = _lines(script)
        if not more and "\n" not in name and "\0" not in name:
            paths = (self._folder / f"{name}{suffix}" for suffix in _SUFFIXES)
            yield from filter(os.path.isfile, paths)

    @property
    def files(self) -> list[Path]:
        return sorted({file for script in self._scripts for file in self._files_of(script)})

    @property
    def secrets(self) -> set[str]:
        return {name for script in self._scripts for name in script.get("secrets", ())}

    @property
    def variables(self) -> set[str]:
        """The variables that inline scripts read in Jinja, which is evaluated only as they run."""
        return set(NAMED_VARIABLE.findall("\n".join(_JINJA.findall(self._inline))))

    @property
    def unknowable_expression(self) -> str | None:
        """An expression of an inline script that reads something other than a named variable."""
        expressions = _JINJA.findall(self._inline)
        return next(
            (e for e in expressions if _OTHER_READING.search(NAMED_VARIABLE.sub("", e))), None
        )

    def _text_with(self, beside: Iterable[Path]) -> str:
        files = sorted({*self.files, *filter(Path.is_file, beside)})
        values = [
            str(value) for script in self._scripts for value in script.get("env", {}).values()
        ]
        return "\n".join([self._inline, *values, *(f.read_text("utf-8", "replace") for f in files)])

    @cached_property
    def _text(self) -> str:
        """Has the scripts, their variables, and the shell scripts beside the recipe."""
        return self._text_with(self._folder.glob("*.sh"))

    @property
    def named_text(self) -> str:
        """Has the scripts, their variables, and only those beside the recipe that they name."""
        own = self._text_with(())
        return self._text_with(file for file in self._folder.glob("*.sh") if file.name in own)

    @property
    def leave_the_recipe(self) -> bool:
        """Tells whether one names a path above $RECIPE_DIR."""
        return bool(_LEAVES_THE_RECIPE.search(self._text))

    @property
    def downloader(self) -> str | None:
        """The command with which one downloads something."""
        return found[1] if (found := _DOWNLOAD.search(self._text)) else None

    @property
    def absolute_paths(self) -> set[str]:
        """Leaves out the system's folders, which would take long to read."""
        return {
            path
            for path in _ABSOLUTE_PATH.findall(self._text)
            if not path.startswith(_NO_FILES)
            and not (path.startswith(_SYSTEM_FOLDERS) and os.path.isdir(path))
        }

    def failed_checks(self) -> list[Check]:
        """Finds scripts with Windows line ends, which bash takes for a part of the last word."""
        faults = [
            f"{file} has Windows line ends (CRLF), which bash would put into file names. Save it "
            "with LF; `*.sh text eol=lf` in .gitattributes keeps it so."
            for file in self.files
            if file.suffix in (".sh", ".bash") and b"\r\n" in file.read_bytes()
        ]
        return [Check("scripts", "failed", "\n".join(faults))] if faults else []
