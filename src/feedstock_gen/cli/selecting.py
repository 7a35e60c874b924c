"""Turns the selection on the command line of `build` and `check` into jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from feedstock_gen.build.environment_state import python_in
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.cli import console, fleet_report
from feedstock_gen.feedstock.job import WHEEL, Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe, plan_request
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.fields import clean_option
from feedstock_gen.model.machines import FLEET, Machine, together
from feedstock_gen.model.naming import python_version
from feedstock_gen.tools.machine import host_platform, machines_named

if TYPE_CHECKING:
    from feedstock_gen.choose.fleet import Fleet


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


@dataclass(frozen=True)
class Selected:
    parts: list[tuple[Recipe, Selection]]
    """One, or for a fleet one for each of its builds."""
    for_json: dict[str, Any] = field(default_factory=dict)
    """What `--json` tells of the choice for one machine."""
    fleet: "Fleet | None" = None


def is_fleet(typed: Sequence[str], machines: Sequence[Machine]) -> bool:
    return len(machines) > 1 or FLEET in (text.strip().lower() for text in typed)


def _refuse_another_python(asked: Selection, chosen: Selection) -> None:
    """A job for the stable ABI serves later Pythons, but --install gives it only its own."""
    wanted, built = (clean_option("--python", python_version, s.pythons) for s in (asked, chosen))
    if others := [python for python in built if python not in wanted]:
        raise InputError(
            f"--install: the job is built with Python {others[0]}, which the environment would get",
            f"Leave out --install, and install the package from the output with {wanted[0]}.",
        )


def for_machines(
    project: Project,
    recipe: Recipe,
    selection: Selection,
    typed: Sequence[str] | None,
    options: BuildOptions,
) -> Selected:
    """Completes the selection for the machines of --for, if there are any, and says why."""
    if not typed:
        return Selected([(recipe, selection)])
    from feedstock_gen.choose.advice import choose_and_advise
    from feedstock_gen.choose.fleet import choose_for_fleet

    machines = machines_named(typed, project.variants)
    own_sources = {name for name, _ in options.sources} - {WHEEL, *project.variants.libraries}
    # Only a job that compiles can follow these two options.
    must_compile = bool(options.shard) or not options.tuning
    if is_fleet(typed, machines):
        if options.install:
            raise InputError(
                "--install makes an environment for one machine, and --for names a fleet",
                "Name one machine. For all of them, publish, and run `export environment`.",
            )
        from_source = bool(own_sources) or must_compile
        fleet = choose_for_fleet(project, recipe, selection, machines, from_source=from_source)
        fleet_report.say_choice(fleet)
        return Selected([(each.recipe, each.selection) for each in fleet.builds], fleet=fleet)
    (target,) = machines
    found = choose_and_advise(project, recipe, selection, target, from_source=bool(own_sources))
    if must_compile and not found.compiles:
        found = choose_and_advise(project, recipe, selection, target, from_source=True)
    if options.install and found.recipe.is_fixed and selection.pythons:
        _refuse_another_python(selection, found.selection)
    console.say("\n  ".join(found.reasons))
    if own_sources and found.recipe.feedstock.wheel_releases:
        console.say("  --source asks for a whole build; with --prebuilt it completes a wheel.")
    for warning in found.warnings:
        console.warn(warning)
    choice = {"machine": target.name, "reasons": found.reasons, "warnings": found.warnings}
    return Selected([(found.recipe, replace(found.selection, machine=target))], {"for": choice})


def for_one_build(
    project: Project,
    recipe: Recipe,
    selection: Selection,
    typed: Sequence[str] | None,
    options: BuildOptions,
) -> tuple[Recipe, Selection]:
    """Gives the build that the machines of --for share. A name in the fleet gets the fleet's."""
    from feedstock_gen.choose.fleet import choose_for_fleet

    machines, everyone = machines_named(typed or (), project.variants), project.variants.machines
    is_in_fleet = machines and all(machine in everyone for machine in machines)
    if not (is_in_fleet or len(machines) > 1):
        return for_machines(project, recipe, selection, typed, options).parts[0]
    fleet = choose_for_fleet(project, recipe, selection, everyone if is_in_fleet else machines)
    names = [machine.name for machine in machines]
    builds = {each.build for each in fleet.assignments if each.machine.name in names}
    if len(builds) > 1:
        titles = sorted(build.title for build in builds)
        raise InputError(f"these machines get {' and '.join(titles)}", "Export one for each build.")
    (build,) = builds
    console.say(f"For {together(machines).name}: {build.title}.")
    return build.recipe, replace(build.selection, machine=together(machines))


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
