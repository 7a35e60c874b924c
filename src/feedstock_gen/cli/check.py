"""The `check` command."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.model.checks import Check


def _rows(checks: Sequence[Check]) -> list[tuple[str, str]]:
    # What passed shares one line, unless --verbose was given.
    if console.verbose():
        return list(map(console.check_row, checks))
    passed = ", ".join(each.name for each in checks if each.status == "passed")
    return [("passed", passed), *(console.check_row(c) for c in checks if c.status != "passed")]


def check(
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
    as_json: options.Json = False,
) -> None:
    """Find out in seconds whether jobs can be built. With no selection, the whole matrix."""
    from feedstock_gen.build import preflight, sources
    from feedstock_gen.build.session import Session
    from feedstock_gen.cli import fleet_report, selecting
    from feedstock_gen.feedstock.planning import plan_matrix, plan_request
    from feedstock_gen.tools.machine import host_platform

    project = options.open_project(context)
    selection = options.selection_of(variant, platform, python, release, tensorrt, arch, pin)
    given = options.build_options(context, project, output_dir, cache_dir, channel, source)
    more: dict[str, Any] = {}
    # Platforms and Pythons alone cut down the whole matrix. Any other option is about one recipe.
    if any((recipe, prebuilt, machine, variant, release, tensorrt, pin, arch, source)):
        named = project.recipe(recipe, prebuilt=prebuilt)
        selected = selecting.for_machines(project, named, selection, machine, given)
        more, plans = dict(selected.for_json), []
        for chosen, part in selected.parts:
            if part.variants and not part.platforms:
                part = replace(part, platforms=(host_platform(),))
            plans.append((Session(project, part, given), plan_request(project, chosen, part)))
        if selected.fleet:
            more["fleet"] = fleet_report.as_json(selected.fleet, range(len(plans)))
    else:
        plans = [(Session(project, selection, given), plan_matrix(project, selection=selection))]
    results = []
    with progress() as reporter:
        jobs = [(s, sources.with_given_sources(s, job)) for s, plan in plans for job in plan.jobs]
        sources.refuse_unused(plans[0][0], [job for _, job in jobs], reporter)
        reporter.step(f"checking {len(jobs)} jobs")
        for session, job in jobs:
            results.append((job, preflight.examine(session, job, probe_urls=True)))
            reporter.count(len(results), len(jobs))
    failed = sum(any(c.status == "failed" for c in checks) for _, checks in results)
    if as_json:
        entries = [
            {"recipe": job.recipe, "platform": job.platform, "variant": job.variant.name}
            | {"release": job.release, "checks": [each.as_json() for each in checks]}
            for job, checks in results
        ]
        console.print_json({"jobs": entries} | more)
    else:
        for job, checks in results:
            print(f"{job.recipe} {job.release} {job.platform} {job.variant.name}")
            console.print_table((), _rows(checks), indent="  ")
        print(f"\n{len(results) - failed} of {len(results)} jobs can be built here.")
    if failed:
        raise typer.Exit(1)
