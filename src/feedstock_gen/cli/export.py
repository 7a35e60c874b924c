"""`export feedstock` and `export container`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache

app = typer.Typer(help="Write a conda-forge feedstock or a container.", no_args_is_help=True)

Target = Annotated[
    Path, typer.Option("--to", metavar="DIR", help="A new folder, or that of an earlier export.")
]


@app.command()
def feedstock(
    context: typer.Context,
    to: Target,
    recipe: options.RecipeName = None,
    release: options.Release = None,
    maintainer: Annotated[
        list[str] | None,
        typer.Option("--maintainer", metavar="NAME", help="A GitHub user who maintains it."),
    ] = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Write a conda-forge feedstock of one release, and run conda-smithy's rerender and lint."""
    from feedstock_gen.export.feedstock import export_feedstock

    project = options.open_project(context)
    chosen = project.recipe(recipe)
    if chosen.is_fixed:
        raise InputError(
            f"{project.root} is a feedstock already",
            "Name a project with -C DIR to export from it.",
        )
    with progress() as reporter:
        exported = export_feedstock(
            project,
            chosen,
            to,
            release=release,
            maintainers=[name.removeprefix("@") for name in maintainer or ()],
            cache=Cache.at(cache_dir),
            reporter=reporter,
        )
    jobs = len(exported.plan.all_jobs)
    print(f"Wrote the feedstock of {chosen.name}, for {jobs} jobs of the plan, to {to}")
    for lint in exported.lints:
        console.warn(f"conda-smithy lint: {lint}")
    if not exported.lints:
        print("conda-smithy lint finds nothing against it.")
    if not (maintainer or "recipe-maintainers" in chosen.template):
        print(f"Its maintainer is the team conda-forge/{chosen.name}; --maintainer names people.")


@app.command()
def container(
    context: typer.Context,
    to: Target,
    variant: Annotated[str, typer.Option("--variant", metavar="V", help="Such as cuda130.")],
    recipe: options.RecipeName = None,
    devel: Annotated[bool, typer.Option("--devel", help="Add the headers and compilers.")] = False,
    base: Annotated[
        str, typer.Option("--base", metavar="IMAGE", help="The default of the argument BASE_IMAGE.")
    ] = "debian:13-slim",
    platform: options.Platforms = None,
    python: options.Pythons = None,
    release: options.Release = None,
    prebuilt: options.Prebuilt = False,
    channel: options.ExtraChannels = None,
    output_dir: options.OutputDir = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Write a multi-stage Dockerfile for one variant, with what its build needs."""
    from feedstock_gen.export.container import export_container
    from feedstock_gen.feedstock.planning import plan_request
    from feedstock_gen.tools.machine import host_platform

    project = options.open_project(context)
    platform = platform or [host_platform()]
    selection = options.selection_of([variant], platform, python, release, None, None)
    job, *others = plan_request(project, project.recipe(recipe, prebuilt=prebuilt), selection).jobs
    if others or len(selection.pythons) > 1:
        raise InputError("an image has one variant, one platform and one Python", "Export each.")
    given = options.build_options(context, project, output_dir, cache_dir, channel)
    with progress() as reporter:
        image = export_container(project, job, given, to, base, devel, reporter)

    tag = f"{job.recipe}:{job.release}-{job.variant.name}{'-devel' * devel}"
    words = ["docker", "build", "--tag", tag]
    words += ["--secret", "id=auth,src=authentication.json"] * image.needs_credentials
    print(f"Wrote {to / 'Dockerfile'}. Build it with:\n  {shlex.join([*words, str(to)])}")
