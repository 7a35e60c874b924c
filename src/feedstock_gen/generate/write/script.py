"""Gives a recipe's build script its variables and the toolchain, and leaves its meaning alone."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from ruamel.yaml.comments import CommentedMap

from feedstock_gen.tools.round_trip import put_first, section

# How rattler-build runs a script file, by its suffix.
_RUNNERS = {
    ".sh": "source",
    ".bash": "source",
    ".py": "python",
    ".nu": "nu",
    ".pl": "perl",
    ".rb": "ruby",
    ".r": "Rscript",
    ".js": "node",
}
_TEMPLATED_FILE = re.compile(r"[\w./-]*(\$\{\{ *\w+ *\}\}[\w.-]*)+\.(sh|py|nu)")


def _script_file(command: Any, folder: Path) -> str | None:
    """Names the file that rattler-build would take this lone command for, if there is one."""
    if not isinstance(command, str) or "\n" in command or len(command) > 255:
        return None
    name = command if PurePath(command).suffix else f"{command}.sh"
    return name if (folder / name).is_file() else None


def _running_files(item: Any, folder: Path) -> Any:
    """Replaces each branch that names a script file with the command that runs that file."""
    if isinstance(item, dict):
        branches = {
            key: _running_files(item[key], folder) for key in ("then", "else") if key in item
        }
        return CommentedMap({**item, **branches})
    if isinstance(item, list):
        # Beside a command that always runs, a name is a command too.
        if len(item) > 1 and any(isinstance(each, str) for each in item):
            return item
        return [_running_files(each, folder) for each in item]
    name = _script_file(item, folder)
    if name and (runner := _RUNNERS.get(PurePath(name).suffix.lower())):
        return f'{runner} "${{RECIPE_DIR}}"/{shlex.quote(name)}'
    return item


def _as_mapping(script: Any, folder: Path) -> CommentedMap:
    # rattler-build takes a lone command for a file's name, but not once it has `env` beside it.
    if script is None:
        return CommentedMap()
    if isinstance(script, CommentedMap) and "if" not in script:
        return script
    lone = script[0] if isinstance(script, list) and len(script) == 1 else script
    if name := _script_file(lone, folder):
        return CommentedMap(file=name)
    if isinstance(lone, str) and _TEMPLATED_FILE.fullmatch(lone):
        return CommentedMap(file=lone)
    content = [script] if isinstance(script, dict) else script
    return CommentedMap(content=_running_files(content, folder))


def add_environment(build: CommentedMap, env: Mapping[str, Any], folder: Path) -> None:
    """Adds `env` to `build.script`. With no script, build.sh runs if `folder` has one."""
    build["script"] = script = _as_mapping(build.get("script"), folder)
    runs_bash = script.get("interpreter", "bash") == "bash"
    if runs_bash and not script.keys() & {"file", "content"} and (folder / "build.sh").is_file():
        script["file"] = "build.sh"
    put_first(section(script, "env"), env)


def add_toolchain(build: CommentedMap, env: Mapping[str, Any], folder: Path) -> None:
    """Adds `env`, and has stock rattler-build run the script with the recipe's toolchain/."""
    add_environment(build, env, folder)
    own = build["script"]["env"]
    if "CMAKE_GENERATOR" in own:
        put_first(own, {"FEEDSTOCK_OWN_GENERATOR": "yes"})
    if "BASH_ENV" not in own:
        # Bash expands the variable itself, so the package records no path.
        put_first(own, {"BASH_ENV": "$RECIPE_DIR/toolchain/activate.sh"})
