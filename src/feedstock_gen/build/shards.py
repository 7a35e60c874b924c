"""`build --shard`: runs a job's scripts as far as their compile, of which it does one share."""

import json
from collections.abc import Callable
from pathlib import Path

from feedstock_gen.build.log import BuildLog
from feedstock_gen.build.ninja_share import read_times
from feedstock_gen.build.ninja_use import chooses_ninja, has_ninja, why_no_shards
from feedstock_gen.build.options import Shard
from feedstock_gen.build.session import Session
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Recipe
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.versions import spec_name

TIMES_FILE = "compile-times.txt"
_ONLY_NINJA = "--shard works where Ninja drives the compile, as with CMake and Ninja, or meson"
_WITHOUT_NINJA = "compiled-without-ninja"
_WHOLE = "Leave out --shard to build it whole, with the compiler cache."


def folder_of(workspace: Workspace) -> Path:
    return workspace.root / "shard"


def settings(workspace: Workspace) -> dict[str, str]:
    """Gives the variables that ninja_share.py and launch.sh read in a shard."""
    recipe, folder = workspace.session.project.recipes[workspace.job.recipe], folder_of(workspace)
    # A recipe that chooses Ninja may well compile a small dependency with make first.
    is_sure = any(chooses_ninja(recipe, output) for output in workspace.recipe.outputs)
    return {
        "FEEDSTOCK_SHARD_FOLDER": str(folder),
        "FEEDSTOCK_ONLY_NINJA": "" if is_sure else str(folder / _WITHOUT_NINJA),
    }


def _times(recipe: Recipe) -> dict[str, float]:
    try:
        return read_times(recipe.folder / TIMES_FILE)
    except ValueError as error:
        raise InputError(str(error), "Mend that line, or remove the file.") from None


def check_request(session: Session, job: Job) -> None:
    """Refuses a --shard that cannot work, before anything is solved or downloaded."""
    recipe = session.project.recipes[job.recipe]
    if not session.options.tuning:
        raise InputError("--shard fills the compiler cache, which --no-tuning turns off", _WHOLE)
    if reason := why_no_shards(recipe, job):
        raise InputError(f"{_ONLY_NINJA}. {job.name} cannot be sharded: {reason}", _WHOLE)
    _times(recipe)


def _write_task(workspace: Workspace, shard: Shard) -> None:
    """Writes what ninja_share.py reads."""
    folder = folder_of(workspace)
    folder.mkdir(exist_ok=True)
    times = _times(workspace.session.project.recipes[workspace.job.recipe])
    task = {"number": shard.number, "loads": [0] * shard.count, "times": times, "owners": {}}
    (folder / "task.json").write_text(json.dumps(task))
    (folder / "results").write_text("")


def compile_share(
    workspace: Workspace, shard: Shard, build: Callable[[bool], None], log: BuildLog
) -> None:
    """Compiles one shard. It ends each script on purpose, so rattler-build always fails.

    `build` runs rattler-build, and takes whether to go on after an output has failed.
    """
    _write_task(workspace, shard)
    outputs = workspace.recipe.outputs
    staged = (o.specs(kind)[:-1] for o in outputs for kind in ("build", "host"))
    # Each output would start the staging script again, since it never ends well.
    in_staging = any(has_ninja(frozenset(map(spec_name, s))) for parts in staged for s in parts)
    failure = None
    try:
        build(not in_staging)
    except WorkError as error:
        failure = error
    results = set((folder_of(workspace) / "results").read_text().split())
    if results == {"compiled"}:
        return
    if not results and (note := folder_of(workspace) / _WITHOUT_NINJA).exists():
        source = note.read_text("utf-8", "replace").strip()
        raise InputError(
            f"{_ONLY_NINJA}. The build of {workspace.job.recipe} compiles {source} without it",
            f"For CMake or scikit-build, set CMAKE_GENERATOR=Ninja in the script. {_WHOLE}",
        )
    if failure or results:
        raise failure or log.failure(f"a shard of {workspace.job.name} failed")
    if not all((workspace.channel / output.file).exists() for output in outputs):
        build(False)  # Going on, the library keeps an output's error to itself.
    raise InputError(
        f"{_ONLY_NINJA}. The script of {workspace.job.recipe} gave ninja nothing to compile",
        f"With CMake, pass `-G Ninja`. {_WHOLE}",
    )
