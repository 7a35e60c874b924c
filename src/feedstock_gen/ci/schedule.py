"""Places the matrix's jobs in CI: on which runner, after which others, and in how many shards."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from feedstock_gen.build.ninja_use import why_no_shards
from feedstock_gen.feedstock.graph import axes_for, suppliers_among
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.planning import cost_of, has_gpu_test
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu.findings import holds
from feedstock_gen.model.ci import HOSTED_RUNNERS, Runner
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.feedstock import Cost

MAX_JOBS = 256
_FEWER_JOBS = (
    "In variants/, list fewer recipes, platforms or CUDA versions, or mark an axis `opt_in: true`. "
    "In a feedstock, give fewer --shards."
)
# Taken from the build's time, so that the compiler cache is saved before the job is ended.
_RESERVED_MINUTES = 20
# Costs are estimates, so a job is planned to leave a third of its runner's time and disk spare.
_PLANNED_SHARE = 2 / 3


@dataclass(frozen=True, kw_only=True)
class ScheduledJob:
    job: Job
    cost: Cost
    runner: Runner
    gpu_runner: Runner | None
    needs: tuple[Job, ...]
    """The jobs whose packages it builds against, directly or not."""
    stage: int
    """Counts from 1. The job starts when the earlier stages have ended."""
    why_no_shards: str | None
    given_shards: int | None
    """The number that --shards sets, in place of the one that follows from the cost."""
    may_fill_disk: bool
    """It is a feedstock's CUDA job, whose toolkit alone takes much of a standard runner's disk."""

    @property
    def job_minutes(self) -> int:
        return int(self.runner.hours * 60)

    @property
    def build_minutes(self) -> int:
        return self.job_minutes - _RESERVED_MINUTES

    @property
    def frees_disk(self) -> bool:
        runner = self.runner
        is_tight = (self.cost.disk_gb or 0) > runner.disk_gb * _PLANNED_SHARE
        return (is_tight or self.may_fill_disk) and runner.most_disk_gb > runner.disk_gb

    def hours_for(self, cpu_hours: float | None) -> float:
        """Gives the time that this much compiling takes on the job's runner."""
        by_memory = self.runner.memory_gb // (self.cost.memory_per_compiler_gb or 1)
        return (cpu_hours or 0) / max(min(self.runner.cores, by_memory), 1)


@dataclass(frozen=True)
class Split:
    """Shards that compile the objects of `compiled`, for each job that has the same objects."""

    compiled: ScheduledJob
    count: int


def _last_that_holds(runners: Iterable[Runner], job: Job) -> Runner | None:
    fitting = [
        runner
        for runner in runners
        if holds(runner, job.platform, job.variant, job.compiled)
        and (not runner.recipes or job.recipe in runner.recipes)
    ]
    return fitting[-1] if fitting else None


def schedule(
    project: Project, jobs: Sequence[Job], *, private: bool = False, shards: int | None = None
) -> list[ScheduledJob]:
    ci = project.variants.ci
    by_name = {job.name: job for job in jobs}
    direct = {job.name: [each.name for each in suppliers_among(project, job, jobs)] for job in jobs}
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
        recipe, gpu_runner = project.recipes[job.recipe], _last_that_holds(ci.gpu_runners, job)
        placed[name] = ScheduledJob(
            job=job,
            cost=cost_of(recipe, job),
            runner=runner.in_private_repository() if private else runner,
            gpu_runner=gpu_runner if gpu_runner and has_gpu_test(project, job) else None,
            needs=tuple(needs.values()),
            stage=1 + max((each.stage for each in before), default=0),
            why_no_shards=why_no_shards(recipe, job),
            given_shards=shards,
            may_fill_disk=recipe.is_fixed and job.variant.has_cuda,
        )
    return [placed[job.name] for job in jobs]


def splits(scheduled: Iterable[ScheduledJob]) -> dict[str, Split]:
    """Gives the shards that each job waits for, by the job's name.

    A job has shards if it is too long for its runner, or if another job has the same objects.
    """
    groups: dict[tuple[object, ...], list[ScheduledJob]] = {}
    for placed in scheduled:
        job, ignored = placed.job, placed.cost.same_objects_without or ()
        markers = (marker for marker in job.variant.features if marker not in ignored)
        if not placed.why_no_shards:
            key = (job.recipe, job.platform, job.variant.cuda, job.label, *markers)
            groups.setdefault(key, []).append(placed)
    found: dict[str, Split] = {}
    for group in groups.values():
        first = min(group, key=lambda each: (each.stage, len(each.job.variant.features)))
        hours = first.hours_for(first.cost.cpu_hours)
        needed = math.ceil(round(hours / (first.runner.hours * _PLANNED_SHARE), 6))
        count = first.given_shards or needed or 1
        if count > 1 or len(group) > 1:
            found |= dict.fromkeys((each.job.name for each in group), Split(first, count))
    return found


def _too_many(count: int) -> str:
    return f"a stage of the workflow has {count} jobs, and GitHub Actions takes at most {MAX_JOBS}"


def refuse_too_many(stage: Sequence[object]) -> None:
    if len(stage) > MAX_JOBS:
        raise InputError(_too_many(len(stage)), _FEWER_JOBS)


def _misfits(placed: ScheduledJob, split: Split | None) -> Iterator[str]:
    runner, cost = placed.runner, placed.cost
    disk, memory = cost.disk_gb or 0, cost.memory_per_compiler_gb or 1
    if disk > runner.most_disk_gb:
        yield f"{disk:g} GB of disk (it has {runner.most_disk_gb:g})"
    if memory > runner.memory_gb:
        yield f"{memory:g} GB of memory a compiler (it has {runner.memory_gb:g})"
    hours = placed.hours_for(cost.cached_cpu_hours if split else cost.cpu_hours)
    minutes, limit = placed.build_minutes, f"(its limit is {runner.hours:g})"
    if hours * 60 > minutes:
        why = f"with no shards, as {placed.why_no_shards or '--shards is 1'}"
        yield f"about {hours:.0f} hours {'after its shards' if split else why} {limit}"
    elif split and (hours := placed.hours_for(cost.cpu_hours) / split.count) * 60 > minutes:
        yield f"about {hours:.0f} hours for each of its {split.count} shards {limit}"


def _troubles(project: Project, placed: ScheduledJob, split: Split | None) -> Iterator[str]:
    job, recipe = placed.job, project.recipes[placed.job.recipe]
    if misfits := list(_misfits(placed, split)):
        yield (
            f"will not fit the runner {', '.join(placed.runner.label)}: a job needs "
            f"{' and '.join(misfits)}."
        ) + " Name a larger one under ci.runners." * (not recipe.is_fixed)
    if recipe.feedstock.needs_license and recipe.name not in project.variants.ci.accept_license:
        yield f"will stop at its license. If you accept it, add {recipe.name} to ci.accept_license."
    for other in placed.needs:
        for axis in axes_for(project, recipe, project.recipes[other.recipe]):
            if (release := job.libraries.get(axis, other.release)) != other.release:
                yield (
                    f"builds against {axis} {release}, while CI builds {other.release}. "
                    f"Set default_release in recipes/{other.recipe}/feedstock.yaml."
                )


def warnings(project: Project, scheduled: Sequence[ScheduledJob]) -> list[str]:
    """Says what would go wrong in CI. Jobs with the same trouble share a line."""
    split_of = splits(scheduled)
    found: dict[tuple[str, str, str], list[str]] = {}
    sizes: Counter[tuple[str, int]] = Counter()
    for placed in scheduled:
        job, split = placed.job, split_of.get(placed.job.name)
        for trouble in _troubles(project, placed, split):
            found.setdefault((job.recipe, job.platform, trouble), []).append(job.variant.name)
        sizes["builds", placed.stage] += 1
        if split and split.compiled is placed:
            sizes["shards", placed.stage] += split.count
    lines = [
        f"in CI, {recipe} {', '.join(variants)} on {platform} {trouble}"
        for (recipe, platform, trouble), variants in found.items()
    ]
    return lines + [f"{_too_many(n)}. {_FEWER_JOBS}" for n in sizes.values() if n > MAX_JOBS]
