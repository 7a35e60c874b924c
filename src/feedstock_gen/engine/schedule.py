"""Places the matrix's jobs in CI: on which runner, after which others, and whether they fit."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from feedstock_gen.engine.findings import holds
from feedstock_gen.engine.planner import cost_of
from feedstock_gen.model.ci import HOSTED_RUNNERS, Runner
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.plan import Job
from feedstock_gen.model.project import Project, Recipe

MAX_JOBS = 256
# Taken from the build's time, so that the compiler cache is saved before the job is ended.
_RESERVED_MINUTES = 20


@dataclass(frozen=True)
class ScheduledJob:
    job: Job
    runner: Runner
    gpu_runner: Runner | None
    needs: tuple[Job, ...]
    """The jobs whose packages it builds against, directly or not."""
    stage: int
    """From 1. It starts when the earlier stages have ended."""

    @property
    def job_minutes(self) -> int:
        return int(self.runner.hours * 60)

    @property
    def build_minutes(self) -> int:
        return self.job_minutes - _RESERVED_MINUTES


def _last_that_holds(runners: Iterable[Runner], job: Job) -> Runner | None:
    fitting = [
        runner
        for runner in runners
        if holds(runner, job.platform, job.variant)
        and (not runner.recipes or job.recipe in runner.recipes)
    ]
    return fitting[-1] if fitting else None


def _axes_for(project: Project, user: Recipe, maker: Recipe) -> list[str]:
    """The axes of `user` that stand for the library which `maker` packages."""
    return [
        name
        for name, axis in project.variants.axes.items()
        if name in user.feedstock.axes and maker.feedstock.library == (axis.library or name)
    ]


def _suppliers(project: Project, job: Job, jobs: Sequence[Job]) -> Iterator[Job]:
    user = project.recipes[job.recipe]
    wanted = user.requirements - {output.name for output in user.outputs}
    for maker in project.recipes.values():
        if not any(output.name in wanted for output in maker.outputs):
            continue
        axes = _axes_for(project, user, maker)
        if axes and not any(map(job.variant.has, axes)):
            continue
        theirs = [j for j in jobs if (j.recipe, j.platform) == (maker.name, job.platform)]
        same_cuda = [other for other in theirs if other.variant.cuda == job.variant.cuda]
        yield from same_cuda or [other for other in theirs if not other.variant.has_cuda]


def schedule(project: Project, jobs: Sequence[Job]) -> list[ScheduledJob]:
    ci = project.variants.ci
    by_name = {job.name: job for job in jobs}
    direct = {job.name: [other.name for other in _suppliers(project, job, jobs)] for job in jobs}
    try:
        order = list(TopologicalSorter(direct).static_order())
    except CycleError as error:
        circle = " -> ".join(by_name[name].recipe for name in error.args[1])
        raise InputError(
            f"these recipes need each other's packages, so CI has no order for them: {circle}",
            "Take one out of `recipes` in variants/, or drop the requirement.",
        ) from None
    placed: dict[str, ScheduledJob] = {}
    for name in order:
        job, before = by_name[name], [placed[other] for other in direct[name]]
        needs = {other.name: other for each in before for other in (*each.needs, each.job)}
        runner = _last_that_holds((*HOSTED_RUNNERS, *ci.runners), job)
        assert runner, "every platform has a hosted runner"
        placed[name] = ScheduledJob(
            job,
            runner,
            _last_that_holds(ci.gpu_runners, job) if job.variant.has_cuda else None,
            tuple(needs.values()),
            stage=1 + max((each.stage for each in before), default=0),
        )
    return [placed[job.name] for job in jobs]


def refuse_too_many(jobs: Sequence[object]) -> None:
    if len(jobs) > MAX_JOBS:
        raise InputError(
            f"the matrix has {len(jobs)} jobs, and GitHub Actions takes at most {MAX_JOBS}",
            "In variants/, list fewer recipes, platforms or CUDA versions, or mark an axis "
            "`opt_in: true`.",
        )


def _misfits(project: Project, placed: ScheduledJob) -> Iterator[str]:
    runner, cost = placed.runner, cost_of(project.recipes[placed.job.recipe], placed.job)
    disk, memory = cost.disk_gb or 0, cost.memory_per_compiler_gb or 1
    if disk > runner.disk_gb:
        yield f"{disk:g} GB of disk (it has {runner.disk_gb:g})"
    if memory > runner.memory_gb:
        yield f"{memory:g} GB of memory a compiler (it has {runner.memory_gb:g})"
    compilers = max(min(runner.cores, runner.memory_gb // memory), 1)
    hours = (cost.cpu_hours or 0) / compilers
    if hours * 60 > placed.build_minutes:
        runs = math.ceil(hours * 60 / placed.build_minutes)
        yield f"about {hours:.0f} hours ({runs} runs at its limit of {runner.hours:g})"


def _troubles(project: Project, placed: ScheduledJob) -> Iterator[str]:
    job, recipe = placed.job, project.recipes[placed.job.recipe]
    if misfits := list(_misfits(project, placed)):
        yield (
            f"will not fit the runner {', '.join(placed.runner.label)}: a job needs "
            f"{' and '.join(misfits)}. Name a larger one under ci.runners."
        )
    if recipe.feedstock.needs_license and recipe.name not in project.variants.ci.accept_license:
        yield f"will stop at its licence. If you accept it, add {recipe.name} to ci.accept_license."
    for other in placed.needs:
        for axis in _axes_for(project, recipe, project.recipes[other.recipe]):
            if (release := job.libraries.get(axis, other.release)) != other.release:
                yield (
                    f"builds against {axis} {release}, while CI builds {other.release}. "
                    f"Set default_release in recipes/{other.recipe}/feedstock.yaml."
                )


def warnings(project: Project, scheduled: Iterable[ScheduledJob]) -> list[str]:
    """What would go wrong in CI; jobs with the same trouble share a line."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for placed in scheduled:
        job = placed.job
        for trouble in _troubles(project, placed):
            found.setdefault((job.recipe, job.platform, trouble), []).append(job.variant.name)
    return [
        f"in CI, {recipe} {', '.join(variants)} on {platform} {trouble}"
        for (recipe, platform, trouble), variants in found.items()
    ]
