"""The `bump` command."""

from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.tools import writing
from feedstock_gen.tools.cache import Cache


def bump(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(help="A folder of recipes/.")],
    version: Annotated[str, typer.Argument(help="The release to add.")],
    cache_dir: options.CacheDir = None,
) -> None:
    """Add a release with its hashes, and render."""
    from feedstock_gen.cli.opening import own_root
    from feedstock_gen.generate.load.loader import load_project
    from feedstock_gen.maintain import bump as bumping

    root = own_root(context.obj)
    with writing.holding(root, console.say) as has_finished, progress() as reporter:
        project = load_project(root)
        chosen, release = project.recipe(recipe), bumping.version_of(version)
        if has_finished and release in bumping.releases_of(project, chosen):
            print(f"Added {chosen.name} {version}.")
            return
        result = bumping.bump(project, chosen, release, Cache.at(cache_dir), reporter)

    role = "the default" if result.is_default else f"built with --release {version}"
    print(f"Added {chosen.name} {version}, which is {role}.")
    for note in result.notes:
        print(note)
    before, after = (
        [f"{j.release} {j.platform} {j.variant.name} {' '.join(j.pythons)}".strip() for j in jobs]
        for jobs in (result.before, result.after)
    )
    for sign, jobs, others in (("-", before, after), ("+", after, before)):
        for job in (job for job in jobs if job not in others):
            print(f"{sign} {job}")
    changed = {name: pair for name, pair in result.machines.items() if pair[0] != pair[1]}
    for name, (lost, gained) in changed.items():
        print(f"{name} gains {gained}, and loses {lost}.")
    if same := [name for name in result.machines if name not in changed]:
        print(f"These machines keep their builds: {', '.join(same)}.")
