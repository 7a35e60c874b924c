"""The `bump` command."""

from typing import Annotated

import typer

from feedstock_gen.cli import options
from feedstock_gen.cli.progress import progress
from feedstock_gen.tools.cache import Cache


def bump(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(help="A folder of recipes/.")],
    version: Annotated[str, typer.Argument(help="The release to add.")],
    cache_dir: options.CacheDir = None,
) -> None:
    """Add a release with its hashes, and render."""
    from feedstock_gen.maintain import bump as bumping

    project = options.open_project(context, or_bundled=False)
    chosen = project.recipe(recipe)
    with progress() as reporter:
        result = bumping.bump(project, chosen, version, Cache.at(cache_dir), reporter)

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
