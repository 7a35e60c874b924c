"""Copies a recipe into its work folder, so that it finds there what it would find at home.

rattler-build reads recipe.yaml from the recipe's own folder, and a job needs a recipe.yaml of its
own. The copy therefore lies as deep as the original, and each folder above it can be filled with
links to what the original's parents hold. `../../LICENSE` then leads to the same file from both.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.job_recipe import SOURCES
from feedstock_gen.build.workspace import Workspace


def _link_entries(original: Path, copy: Path) -> None:
    with suppress(PermissionError):
        for entry in original.iterdir():
            if not os.path.lexists(copy / entry.name):
                (copy / entry.name).symlink_to(entry)


def write(workspace: Workspace, inputs: Inputs, downloads: Mapping[str, Path]) -> None:
    """Copies the recipe for a job, with its links, modes and times as they are."""
    recipe, copy = workspace.recipe, workspace.copy
    is_read_only = not recipe.folder.stat().st_mode & 0o200

    def passed_over(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if inputs.is_left_out(Path(folder, name))]

    def copy_file(source: str, target: str) -> None:
        shutil.copy2(source, target)
        if is_read_only:  # an installed project may be, and patches must still apply
            os.chmod(target, os.stat(target).st_mode | 0o200)

    # These come first, so that none is written through a link of the recipe's.
    for name, text in recipe.files.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(text.encode())
    shutil.copytree(recipe.folder, copy, True, passed_over, copy_file, dirs_exist_ok=True)
    sources = copy.parents[1] / "sources"
    sources.mkdir(exist_ok=True)
    for name, path in {**recipe.links, **downloads}.items():
        (sources / name).parent.mkdir(exist_ok=True)
        (sources / name).symlink_to(path)
    for real, stand_in in zip(recipe.folder.parents, copy.parents, strict=False):
        # rattler-build heeds a .gitignore only inside a repository.
        if (real / ".git").exists():
            (stand_in / ".git").symlink_to(real / ".git")
        if inputs.reach_outside:
            _link_entries(real, stand_in)
    if inputs.reach_outside and (dropped := recipe.real_path(SOURCES)).is_dir():
        _link_entries(dropped, sources)
