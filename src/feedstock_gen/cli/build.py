"""The `build` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from feedstock_gen.cli import options
from feedstock_gen.model.errors import InputError

_AFTER = "What goes with the build"
_COMPILE = "Compiling"

WithDeps = Annotated[
    bool,
    typer.Option(
        "--with-deps",
        help="First build the dependencies that are missing or out of date.",
        rich_help_panel=_AFTER,
    ),
]
AcceptLicense = Annotated[
    bool,
    typer.Option(
        "--accept-license", help="Accept the licenses that the plan names.", rich_help_panel=_AFTER
    ),
]
Install = Annotated[
    Path | None,
    typer.Option(
        "--install",
        metavar="ENV",
        help="Install the packages into this environment, made if absent, and verify it.",
        rich_help_panel=_AFTER,
    ),
]
RequireTests = Annotated[
    bool,
    typer.Option("--require-tests", help="Fail if a test cannot run here.", rich_help_panel=_AFTER),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", metavar="N", min=1, help="Compilers to run at once.", rich_help_panel=_COMPILE
    ),
]
ShardText = Annotated[
    str | None,
    typer.Option(
        "--shard",
        metavar="K/N",
        help="Only compile share K of N into the compiler cache, and make no package.",
        rich_help_panel=_COMPILE,
    ),
]
NoTuning = Annotated[
    bool,
    typer.Option(
        "--no-tuning",
        help="Compile without this tool's own ways to save time.",
        rich_help_panel=_COMPILE,
    ),
]


def build(
    context: typer.Context,
    recipe: options.RecipeName = None,
    *,
    variant: options.Variants = None,
    machine: options.ForMachines = None,
    platform: options.Platforms = None,
    python: options.Pythons = None,
    release: options.Release = None,
    tensorrt: options.TensorRT = None,
    pin: options.Pins = None,
    prebuilt: options.Prebuilt = False,
    source: options.Sources = None,
    arch: options.Archs = None,
    channel: options.ExtraChannels = None,
    output_dir: options.OutputDir = None,
    cache_dir: options.CacheDir = None,
    with_deps: WithDeps = False,
    accept_license: AcceptLicense = False,
    install: Install = None,
    more: options.MoreSpecs = None,
    require_tests: RequireTests = False,
    jobs: Jobs = None,
    shard: ShardText = None,
    no_tuning: NoTuning = False,
    force: Annotated[bool, typer.Option("--force", help="Build an unchanged job again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan and stop.")] = False,
    as_json: options.Json = False,
) -> None:
    """Build a variant, test it, and put its packages into the output channel."""
    from feedstock_gen.build.session import Session
    from feedstock_gen.cli import build_flow, selecting

    project = options.open_project(context)
    selection = options.selection_of(variant, platform, python, release, tensorrt, arch, pin)
    given = replace(
        options.build_options(context, project, output_dir, cache_dir, channel, source),
        jobs=jobs,
        force=force,
        require_tests=require_tests,
        tuning=not no_tuning,
        shard=None if shard is None else options.shard_of(shard),
        with_deps=with_deps,
        install=install and install.expanduser().resolve(),
        more_specs=options.more_specs(more),
    )
    if more and not install:
        raise InputError("--with adds to an environment, so it needs --install ENV")
    named = project.recipe(recipe, prebuilt=prebuilt)
    if given.install:
        selection = selecting.with_python_of(given.install, project, named, selection)
    selected = selecting.for_machines(project, named, selection, machine, given)
    parts = [
        selecting.for_build(project, *part, one_python=bool(install)) for part in selected.parts
    ]
    for job in (job for _, planned in parts for job in planned):
        if given.shard and not job.compiles:
            raise InputError(f"--shard: {job.recipe} compiles nothing", "Leave out --shard.")
    if given.shard and (require_tests or install):
        other = "--install" if install else "--require-tests"
        raise InputError(f"--shard makes no package, so it cannot go with {other}")
    requests = [(Session(project, each, given), planned) for each, planned in parts]
    if not build_flow.run(
        requests, selected, dry_run=dry_run, accept_license=accept_license, as_json=as_json
    ):
        raise typer.Exit(1)
