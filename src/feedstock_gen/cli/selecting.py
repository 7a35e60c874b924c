"""Turns the selection on the command line of `build` and `check` into jobs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from feedstock_gen.build.environment_state import python_in
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.cli import console
from feedstock_gen.feedstock.job import WHEEL, Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe, plan_request
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.machine import host_platform, machine_named


def with_python_of(
    prefix: Path, project: Project, recipe: Recipe, selection: Selection
) -> Selection:
    """Selects the Python that the environment of --install has, unless the user named one."""
    python = None if selection.pythons else python_in(prefix)
    if python is None or not any(job.pythons for job in plan_recipe(project, recipe).jobs):
        return selection
    console.say(
        f"{prefix} has Python {python} and keeps it, so this builds with --python {python}."
    )
    return replace(selection, pythons=(python,))


def for_machine(
    project: Project,
    recipe: Recipe,
    selection: Selection,
    machine: str | None,
    options: BuildOptions,
) -> tuple[Recipe, Selection, dict[str, Any]]:
    """Completes the selection for the machine of --for, if there is one, and says why.

    The third value has what `--json` tells of the choice.
    """
    if machine is None:
        return recipe, selection, {}
    from feedstock_gen.choose.advice import choose_and_advise

    target = machine_named(machine, project.variants.gpus)
    own_sources = {name for name, _ in options.sources} - {WHEEL, *project.variants.libraries}
    found = choose_and_advise(project, recipe, selection, target, from_source=bool(own_sources))
    # Only a job that compiles can follow these two options.
    if (options.shard or not options.tuning) and not found.compiles:
        found = choose_and_advise(project, recipe, selection, target, from_source=True)
    console.say("\n  ".join(found.reasons))
    if own_sources and found.recipe.feedstock.wheel_releases:
        console.say("  --source asks for a whole build; with --prebuilt it completes a wheel.")
    for warning in found.warnings:
        console.warn(warning)
    choice = {"machine": target.name, "reasons": found.reasons, "warnings": found.warnings}
    return found.recipe, replace(found.selection, machine=target), {"for": choice}


def for_build(
    project: Project, recipe: Recipe, selection: Selection, *, one_python: bool
) -> tuple[Selection, tuple[Job, ...]]:
    """Plans what `build` makes. `one_python` keeps the newest, unless the user named some."""
    if not selection.variants:
        names = dict.fromkeys(job.variant.name for job in plan_recipe(project, recipe).jobs)
        raise InputError("build needs --variant", f"{recipe.name} has: {', '.join(names)}.")
    selection = replace(
        selection,
        platforms=selection.platforms or (host_platform(),),
        prebuilt=recipe.feedstock.origin == "prebuilt",
    )
    plan = plan_request(project, recipe, selection)
    newest = plan.jobs[0].newest_python
    if one_python and newest and not selection.pythons and len(plan.jobs[0].pythons) > 1:
        console.say(f"An environment has one Python, so only {newest} is built (see --python).")
        selection = replace(selection, pythons=(newest,))
        plan = plan_request(project, recipe, selection)
    for reason in dict.fromkeys(exclusion.reason for exclusion in plan.exclusions):
        console.say(f"left out: {reason}")
    wants_cpp = "none" in (python.strip().lower() for python in selection.pythons)
    if wants_cpp and project.completer_of(recipe) and plan.jobs[0].pythons:
        console.say("left out: the package without Python, which takes `--python none` alone.")
    return selection, plan.jobs
