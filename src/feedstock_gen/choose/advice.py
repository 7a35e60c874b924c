"""Says what else a user could ask for: what works after a refusal, and what compiles sooner."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from feedstock_gen.choose.candidates import Candidate, Lister
from feedstock_gen.choose.chooser import Choice, NothingServes, choose
from feedstock_gen.choose.suitability import gpu_name
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import cost_of, plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import (
    LAST_GLIBC_WITH_EXECUTABLE_STACK,
    Machine,
    code_for,
    gpu_of_arch,
)
from feedstock_gen.model.sources import Kernels
from feedstock_gen.model.versions import short, version_key


def _small_changes(
    project: Project, recipe: Recipe, selection: Selection
) -> Iterator[tuple[str, Selection]]:
    """Yields each change of one option, with its name. The nearest releases come first."""
    if asked := selection.release:
        siblings = (recipe, project.recipes.get(recipe.feedstock.prebuilt or "", recipe))
        known = {release for each in siblings for release in each.feedstock.releases}
        ordered = sorted({*known, asked}, key=version_key, reverse=True)
        for release in sorted(ordered, key=lambda r: abs(ordered.index(r) - ordered.index(asked))):
            yield f"--release {release}", replace(selection, release=release)
        yield "without --release", replace(selection, release=None)
    yield "without the pinned libraries", replace(selection, libraries={})
    yield "without --variant", replace(selection, variants=())
    yield "without --arch", replace(selection, archs=())
    yield "without --python", replace(selection, pythons=())


def choose_and_advise(
    project: Project, recipe: Recipe, selection: Selection, machine: Machine, *, from_source: bool
) -> Choice:
    """Chooses as `choose` does, and names the nearest thing that works or the card in the way."""

    def attempt(asked: Selection, target: Machine) -> Choice | None:
        try:
            return choose(project, recipe, asked, target, from_source=from_source)
        except InputError:
            return None

    def nearest() -> str | None:
        slow = None  # a whole build from source is named only where no wheel serves
        for name, changed in _small_changes(project, recipe, selection):
            other = changed != selection and attempt(changed, machine)
            if other and not other.warnings:
                hint = f"The nearest that works is {name}, which gives {other.title}."
                if not other.recipe.compiles:
                    return hint
                slow = slow or hint
        return slow

    def what_forces(title: str | None) -> Iterator[str]:
        if machine.refuses_executable_stack:
            other = attempt(selection, replace(machine, glibc=LAST_GLIBC_WITH_EXECUTABLE_STACK))
            if other and other.title != title:
                yield (
                    f"With an older glibc the machine would get {other.title}. That asks for an "
                    f"executable stack, which glibc {machine.glibc} refuses."
                )
        for gpu in machine.gpus if len(machine.gpus) > 1 else ():
            rest = replace(machine, gpus=tuple(each for each in machine.gpus if each != gpu))
            if (other := attempt(selection, rest)) and other.title != title:
                yield (
                    f"This is forced by {gpu_name(gpu)}. With it hidden by CUDA_VISIBLE_DEVICES, "
                    f"the machine gets {other.title}."
                )

    try:
        choice = choose(project, recipe, selection, machine, from_source=from_source)
    except NothingServes as refusal:
        hints = [nearest() or refusal.hint, *what_forces(None)]
        raise InputError(refusal.message, "\n".join(hints)) from None
    return replace(choice, reasons=(*choice.reasons, *what_forces(choice.title)))


@dataclass(frozen=True)
class Quicker:
    job: Job
    cpu_hours: float
    options: tuple[str, ...]
    """What names it on the command line, in place of the options that named the slow job."""
    differences: tuple[str, ...]
    """How its packages differ from the slow job's, each as the rest of a sentence about it."""


def _hours(project: Project, job: Job) -> float:
    return cost_of(project.recipes[job.recipe], job).cpu_hours or 0


def _differences(project: Project, job: Job, other: Job, wheel: Candidate) -> Iterator[str]:
    names = {output.name for output in job.outputs} - {output.name for output in other.outputs}
    pythons = [f"Python {python}" for python in job.pythons if python not in other.pythons]
    if lost := [*sorted(names), *pythons]:
        yield f"leaves out {' and '.join(lost)}"
    kernels = wheel.kernels or Kernels()
    gpus = (gpu_of_arch(arch, project.variants.gpus) for arch in job.gpu_archs)
    if unserved := [g.arch for g in gpus if not code_for(g, kernels.machine_code, kernels.ptx)]:
        yield f"has no code for architecture {' or '.join(unserved)}"
    for axis, version in other.libraries.items():
        if version != job.libraries.get(axis):
            library = project.variants.libraries[project.variants.axes[axis].library or axis]
            yield f"uses {library.title} {short(version)}"


def _from_wheels(
    project: Project, job: Job, selection: Selection, machine: Machine | None
) -> Iterator[Quicker]:
    """Yields the same variant from each wheel that serves the GPUs which the user named."""
    recipe = project.recipes[job.recipe]
    sibling = project.recipes.get(recipe.feedstock.prebuilt or "")
    if job.origin != "source" or recipe.is_fixed or not sibling or sibling.feedstock.library:
        return
    if not set(job.variant.features) <= set(project.variants.markers_of(sibling.feedstock.axes)):
        return
    named = tuple(gpu_of_arch(arch, project.variants.gpus) for arch in selection.archs)
    machine = machine or Machine(name="", gpus=named)
    asked = Selection(pythons=selection.pythons, libraries=selection.libraries)
    lister = Lister(project, machine, job.platform, replace(asked, release=selection.release))
    for each in lister.candidates(sibling, [job.variant]):
        whole = replace(
            asked, variants=(job.variant.name,), platforms=(job.platform,), release=each.release
        )
        plan = None if each.obstacles else plan_recipe(project, sibling, whole)
        if not (plan and plan.jobs) or (selection.pythons and plan.exclusions):
            continue
        other = plan.jobs[0]
        if machine.has_glibc(other.glibc):
            options = ("--prebuilt", "--variant", job.variant.name, "--release", other.release)
            differences = tuple(_differences(project, job, other, each))
            yield Quicker(other, _hours(project, other), options, differences)


def _with_opt_in(project: Project, job: Job, selection: Selection) -> Iterator[Quicker]:
    """Yields the job with each axis, such as slim, that is off unless it is asked for."""
    recipe = project.recipes[job.recipe]
    for name, axis in project.variants.axes_of(recipe.feedstock.axes).items():
        if job.origin == "source" and axis.opt_in and not (axis.values or job.variant.has(name)):
            variant = f"{job.variant.name}_{name}"
            asked = replace(selection, variants=(variant,), platforms=(job.platform,))
            for other in plan_recipe(project, recipe, asked).jobs:
                options = ("--variant", other.variant.name)
                yield Quicker(other, _hours(project, other), options, (f"is {axis.summary}",))


def quicker_than(
    project: Project, job: Job, selection: Selection, machine: Machine | None
) -> Quicker | None:
    """Gives the nearest job to this one that takes less than half its time."""
    ways = chain(
        _from_wheels(project, job, selection, machine), _with_opt_in(project, job, selection)
    )
    limit = _hours(project, job) / 2
    return next((way for way in ways if way.cpu_hours < limit), None)


def with_compiled_provider(
    project: Project, job: Job, library: str, machine: Machine | None
) -> tuple[Job, str] | None:
    """Gives the job that compiles a wheel's provider for the source's default release of a library,
    and that release. It is None unless `job` takes the wheel's own, which links another."""
    recipe = project.recipes[job.recipe]
    wheels = project.recipes[recipe.feedstock.prebuilt] if recipe.feedstock.prebuilt else recipe
    completer = project.completer_of(wheels)
    source = completer and completer.feedstock.wheel_releases.get(job.release)
    need = source.libraries.get(library) if source else None
    if job.compiles or not (need and need.default):
        return None
    asked = Selection(
        variants=(job.variant.name,),
        platforms=(job.platform,),
        pythons=job.pythons or ("none",),
        release=job.release,
        libraries={library: need.default},
    )
    lister = Lister(project, machine or Machine(name="", gpus=()), job.platform, asked)
    if lister.examine(wheels, job.release, job.variant).obstacles:
        return None
    others = (each for each in plan_recipe(project, wheels, asked).jobs if each.compiles)
    return next(((each, need.default) for each in others), None)
