"""`build --shard`: runs a job's scripts as far as their compile, of which it does one share."""

import json
from collections.abc import Callable
from pathlib import Path

from feedstock_gen.build.log import BuildLog
from feedstock_gen.build.ninja_share import read_times
from feedstock_gen.build.options import Shard
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.versions import spec_name

TIMES_FILE = "compile-times.txt"
_ONLY_NINJA = "--shard works for a recipe that builds with CMake and Ninja"
_WHOLE = "Leave out --shard to build it whole."


def folder_of(workspace: Workspace) -> Path:
    return workspace.root / "shard"


def _has_ninja(specs: tuple[str, ...]) -> bool:
    return {"cmake", "ninja"} <= set(map(spec_name, specs))


def _prepare(workspace: Workspace, shard: Shard) -> None:
    """Writes what ninja_share.py reads."""
    if not workspace.options.tuning:
        raise InputError("--shard fills the compiler cache, which --no-tuning turns off", _WHOLE)
    if not any(_has_ninja(specs) for o in workspace.recipe.outputs for specs in o.specs("build")):
        raise InputError(
            f"{_ONLY_NINJA}, and no output of {workspace.job.recipe} has both cmake and ninja in "
            "its build requirements",
            _WHOLE,
        )
    try:
        times = read_times(workspace.recipe.folder / TIMES_FILE)
    except ValueError as error:
        raise InputError(str(error), "Mend that line, or remove the file.") from None
    folder = folder_of(workspace)
    folder.mkdir(exist_ok=True)
    task = {"number": shard.number, "count": shard.count, "times": times, "owners": {}}
    (folder / "task.json").write_text(json.dumps(task))
    (folder / "results").write_text("")


def compile_share(
    workspace: Workspace, shard: Shard, build: Callable[[bool], None], log: BuildLog
) -> None:
    """Compiles one shard. It ends each script on purpose, so rattler-build always fails.

    `build` runs rattler-build, and takes whether to go on after an output has failed.
    """
    _prepare(workspace, shard)
    outputs = workspace.recipe.outputs
    # Each output would start the staging script again, since it never ends well.
    in_staging = any(_has_ninja(specs) for o in outputs for specs in o.specs("build")[:-1])
    failure = None
    try:
        build(not in_staging)
    except WorkError as error:
        failure = error
    results = set((folder_of(workspace) / "results").read_text().split())
    if results == {"compiled"}:
        return
    if failure or results:
        raise failure or log.failure(f"a shard of {workspace.job.name} failed")
    if not all((workspace.channel / output.file).exists() for output in outputs):
        build(False)  # Going on, the library keeps an output's error to itself.
    raise InputError(
        f"{_ONLY_NINJA}, and the script of {workspace.job.recipe} gave ninja nothing to compile",
        f"Pass `-G Ninja` to CMake. {_WHOLE}",
    )
