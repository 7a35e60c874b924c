"""The `export` commands."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache

app = typer.Typer(
    help="Write an environment, pins for pip, a container, a feedstock or its workflow.",
    no_args_is_help=True,
)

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
def workflow(
    context: typer.Context, shards: options.Shards = None, cache_dir: options.CacheDir = None
) -> None:
    """Write a GitHub workflow that builds an existing feedstock's Linux jobs in your fork."""
    from feedstock_gen.ci import feedstock_workflow, schedule
    from feedstock_gen.ci.workflow import feedstock_workflow_text
    from feedstock_gen.ci.workflow_rows import Rows
    from feedstock_gen.feedstock.planning import plan_matrix
    from feedstock_gen.maintain.own_install import own_install

    project = options.open_project(context)
    if not project.recipe().is_fixed:
        raise InputError(
            "export workflow is for an existing feedstock, which has a recipe/recipe.yaml",
            "Name one with -C DIR. In a project, `feedstock-gen render` writes the workflow.",
        )
    scheduled = schedule.schedule(project, plan_matrix(project).jobs, shards=shards)
    whole = {each.job.name: each.why_no_shards for each in scheduled if each.why_no_shards}
    if (shards or 1) > 1 and len(whole) == len(scheduled):
        raise InputError(
            f"--shards: {project.recipe().name} cannot be sharded: {scheduled[0].why_no_shards}",
            "Leave out --shards. A job that runs out of time keeps its compiler cache, and a rerun "
            "goes on from there.",
        )
    rows = Rows(project, scheduled, lambda _: [])
    for stage in (rows.jobs(), rows.shards()):
        schedule.refuse_too_many(stage)
    install = own_install(feedstock_workflow.WHEEL_FOLDER)
    text = feedstock_workflow_text(project, scheduled, install.requirement, shards)
    written = feedstock_workflow.write(project.root, text, install.files, console.say)

    for warning in schedule.warnings(project, scheduled):
        console.warn(warning)
    for name, reason in whole.items() if shards else ():
        console.warn(f"{name} has no shards, as {reason}")
    print(
        f"Wrote {' and '.join(written)}.\n"
        f"Jobs: {len(scheduled)}. Shards: {len(rows.shards())}. `matrix` lists them.\n"
        "Push it to a branch of your fork. conda-smithy's .gitignore covers it, so in "
        f"{project.root}:\n"
        f"  git add --force {shlex.join(written)}\n"
        "Keep it out of the pull request, since conda-forge's linter refuses other workflows."
    )


@app.command()
def container(
    context: typer.Context,
    to: Target,
    recipe: options.RecipeName = None,
    variant: options.Variants = None,
    machine: options.ForMachines = None,
    more: options.MoreSpecs = None,
    devel: Annotated[bool, typer.Option("--devel", help="Add the headers and compilers.")] = False,
    base: Annotated[
        str, typer.Option("--base", metavar="IMAGE", help="The default of the argument BASE_IMAGE.")
    ] = "debian:13-slim",
    platform: options.Platforms = None,
    python: options.Pythons = None,
    release: options.Release = None,
    tensorrt: options.TensorRT = None,
    prebuilt: options.Prebuilt = False,
    channel: options.ExtraChannels = None,
    output_dir: options.OutputDir = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Write a multi-stage Dockerfile for one build, with its lock and its local packages."""
    from feedstock_gen.build.session import Session
    from feedstock_gen.cli import selecting
    from feedstock_gen.export.container import export_container
    from feedstock_gen.feedstock.planning import plan_request
    from feedstock_gen.tools.machine import host_platform

    if not (variant or machine):
        raise InputError("export container needs --variant or --for")
    project = options.open_project(context)
    given = options.build_options(context, project, output_dir, cache_dir, channel)
    given = replace(given, more_specs=options.more_specs(more))
    selection = options.selection_of(variant, platform, python, release, tensorrt, None)
    named = project.recipe(recipe, prebuilt=prebuilt)
    chosen, selection = selecting.for_one_build(project, named, selection, machine, given)
    selection = replace(selection, platforms=selection.platforms or (host_platform(),))
    job, *others = plan_request(project, chosen, selection).jobs
    if others or len(selection.pythons) > 1:
        raise InputError("an image has one variant, one platform and one Python", "Export each.")
    with progress() as reporter:
        image = export_container(Session(project, selection, given), job, to, base, devel, reporter)

    tag = f"{job.recipe}:{job.release}-{job.variant.name}{'-devel' * devel}"
    words = ["docker", "build", "--tag", tag]
    words += ["--secret", "id=auth,src=authentication.json"] * image.needs_credentials
    print(f"Wrote {to / 'Dockerfile'}. Build it with:\n  {shlex.join([*words, str(to)])}")


@app.command()
def environment(
    context: typer.Context,
    to: Target,
    channel: Annotated[
        list[str],
        typer.Option("--channel", metavar="C", help="The published channel, then any others."),
    ],
    recipe: options.RecipeName = None,
    machine: options.ForMachines = None,
    more: options.MoreSpecs = None,
    python: Annotated[
        str | None, typer.Option("--python", metavar="X.Y", help="In place of the newest.")
    ] = None,
) -> None:
    """Write a pixi.toml and its lock, with an environment for each machine."""
    from feedstock_gen.export.environment import DEFAULT, export_environment
    from feedstock_gen.feedstock.job import Selection
    from feedstock_gen.feedstock.planning import plan_request
    from feedstock_gen.model.fields import clean_option
    from feedstock_gen.model.machines import FLEET, HERE
    from feedstock_gen.model.naming import python_pin, python_version
    from feedstock_gen.tools.machine import machines_named

    project = options.open_project(context)
    typed = machine or [FLEET if project.variants.fleet else HERE]
    machines, specs = machines_named(typed, project.variants), [*options.more_specs(more)]
    without_python = (python or "").strip().lower() == "none"
    if python and not without_python:
        specs += (
            f"python {python_pin(p)}" for p in clean_option("--python", python_version, [python])
        )
    asked = Selection(pythons=("none",) * without_python)
    package = plan_request(project, project.recipe(recipe), asked).jobs[0].runtime_outputs[0].name
    channels = options.channels_of(project, channel)
    with progress() as reporter:
        reporter.step("solving for each machine")
        locked = export_environment(project, package, machines, channels, specs, to)
    print(f"Wrote {to / 'pixi.toml'} and its lock. On each machine, in that folder:")
    rows = [
        (f"pixi install --locked -e {name}", each.main.file_name.removesuffix(".conda"))
        for name, each in locked.items()
        if name != DEFAULT
    ]
    console.print_table((), rows, indent="  ")
    print(f"With no -e, pixi takes that of {locked[DEFAULT].machine.name}.")
    for warning in dict.fromkeys(text for each in locked.values() for text in each.warnings):
        console.warn(warning)


@app.command()
def requirements(
    context: typer.Context,
    machine: Annotated[
        list[str],
        typer.Option("--for", metavar="MACHINE", help="here, or a machine as h100,driver=580."),
    ],
    recipe: options.RecipeName = None,
    variant: options.Variants = None,
    python: options.Pythons = None,
    release: options.Release = None,
    tensorrt: options.TensorRT = None,
) -> None:
    """Print the wheels that suit a machine, pinned for pip and uv."""
    from feedstock_gen.choose.advice import choose_and_advise
    from feedstock_gen.export.requirements import requirements_text
    from feedstock_gen.feedstock.planning import plan_request
    from feedstock_gen.tools.machine import machines_named

    project = options.open_project(context)
    target, *others = machines_named(machine, project.variants)
    if others:
        raise InputError("a requirements file is for one machine", "Export one for each.")
    selection = options.selection_of(variant, None, python, release, tensorrt, None)
    choice = choose_and_advise(
        project, project.recipe(recipe), selection, target, from_source=False
    )
    job = plan_request(project, choice.recipe, choice.selection).jobs[0]
    text = requirements_text(project, choice, job, target)
    console.say("\n  ".join(choice.reasons))
    for warning in job.warnings:
        console.warn(warning)
    print(text, end="")
