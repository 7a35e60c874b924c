"""Opens what a command works on: a project, an existing feedstock, or the bundled project."""

from pathlib import Path

from feedstock_gen.cli import console
from feedstock_gen.feedstock.existing.folder import find_feedstock, nearest_root
from feedstock_gen.feedstock.project import Project
from feedstock_gen.generate.load.catalogs import bundled_root
from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.model.errors import FeedstockError, InputError
from feedstock_gen.tools import writing
from feedstock_gen.tools.cache import Cache


def own_root(start: Path) -> Path:
    """Finds the project for a command that writes into it."""
    root = nearest_root(start)
    if root is None:
        raise InputError(
            f"no project here: neither {start.resolve()} nor a folder above it has variants/",
            "Start one with `feedstock-gen init DIR`, or name one with -C DIR.",
        )
    if not (root / "variants").is_dir():
        raise InputError(
            f"{root} is a feedstock that feedstock-gen did not generate, and this command is for "
            "a project of its own",
            "Here, use `matrix`, `check`, `build`, `verify`, `publish`, `add-axis` and "
            "`export workflow`.",
        )
    return root


def any_project(
    start: Path, cache_dir: Path | None, *, needs_jobs: bool, more_channels: bool
) -> Project:
    """Opens what `start` is in. Unless it `needs_jobs`, a faulty feedstock is passed over."""
    root = nearest_root(start)
    if root and (root / writing.JOURNAL).exists():
        with writing.holding(root, console.say):
            pass  # no command reads half of a change
    try:
        if feedstock := find_feedstock(start):
            from feedstock_gen.feedstock.existing.project import open_feedstock

            cache = Cache.at(cache_dir)
            return open_feedstock(
                feedstock,
                load_project(bundled_root()),
                cache,
                console.say,
                more_channels=more_channels,
            )
    except FeedstockError as error:
        if needs_jobs:
            raise
        console.warn(f"{error}\nGoing on with the bundled project.")
        return load_project(bundled_root())
    if root:
        return load_project(root)
    console.say(
        "No project here, so the one bundled with feedstock-gen is used. "
        "`feedstock-gen init DIR` gives you a copy to change."
    )
    return load_project(bundled_root())
