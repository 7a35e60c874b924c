"""`check`: finds in seconds what would stop a job hours in."""

import math
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from feedstock_gen.build import recipe_sources, suppliers
from feedstock_gen.build.job_recipe import JobRecipe
from feedstock_gen.build.recipe_scripts import Scripts
from feedstock_gen.build.requirements import Requirements, requirements_of
from feedstock_gen.build.session import Session
from feedstock_gen.channels import indexing
from feedstock_gen.channels.solver import ChannelUnreachable, Solution
from feedstock_gen.feedstock.job import Job, JobSource
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.planning import cost_of
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import machine


def parallel_jobs(session: Session, job: Job) -> tuple[int, str]:
    """Returns how many compilers to run at once, and why."""
    if session.options.jobs:
        return session.options.jobs, "set by --jobs"
    each = cost_of(session.project.recipes[job.recipe], job).memory_per_compiler_gb or 1
    cores, free = machine.cores(), machine.free_memory() / machine.GB
    if free // each >= cores:
        return cores, "one for each core"
    reason = f"limited by memory: {free:.0f} GB free, {each:g} GB a compiler, {cores} cores"
    return max(int(free // each), 1), reason


def _size_of(source: JobSource) -> int | None:
    """Measures a file or folder of --source, and takes the catalog's word for any other."""
    path = source.path
    if path is None:
        return source.size
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    return sum(file.lstat().st_size for file in files) if path.is_dir() else path.stat().st_size


def _resources(session: Session, job: Job) -> Iterator[Check]:
    options = session.options
    cost = cost_of(session.project.recipes[job.recipe], job)
    disk, memory = cost.disk_gb or 0, cost.memory_per_compiler_gb or 0
    sizes = list(map(_size_of, job.sources))
    if cost.disk_times_sources and sizes and all(sizes):
        disk = math.ceil(cost.disk_times_sources * sum(filter(None, sizes)) / machine.GB)
    free = machine.free_disk(options.cache.work) / machine.GB
    detail = f"needs about {disk:g} GB, and {options.cache.work} has {free:.0f} GB"
    if free >= disk:
        yield Check("disk", "passed", detail)
    else:
        yield Check("disk", "failed", f"{detail}. Run `feedstock-gen clean`, or move --cache-dir.")
    free = machine.free_memory() / machine.GB
    detail = f"needs {memory:g} GB a compiler, and {free:.0f} GB are free"
    if free >= memory:
        yield Check("memory", "passed", detail)
    else:
        status: Literal["warning", "failed"] = "warning" if options.jobs else "failed"
        yield Check("memory", status, f"{detail}. `build --jobs 1` tries all the same.")


def agreement(job: Job, outputs: list[RenderedOutput]) -> Check:
    """Compares the plan with the render, which drops duplicates and skips in silence."""
    found = [output.file_name for output in outputs]
    missing, extra = list(job.outputs), []
    for index, name in enumerate(found):
        planned = next((each for each in missing if fnmatchcase(name, each.file_name)), None)
        if planned and name not in found[:index]:
            missing.remove(planned)
        else:
            extra.append(name)
    differences = [f"lacks {each.file_name}" for each in missing]
    differences += [f"adds {name}" for name in extra]
    if found and not differences:
        return Check("plan", "passed", f"rattler-build gives the same {len(found)} packages")
    return Check("plan", "failed", f"rattler-build {'; '.join(differences) or 'skips it all'}")


def _solution(session: Session, job: Job, wanted: Requirements) -> Solution:
    solution = session.solve(job, wanted.specs, wanted.platform)
    if not (solution.conflict and wanted.own):
        return solution
    # A channel's package may depend on one that this job has yet to build.
    entries = {
        each.file: {"name": each.name, "version": each.version, "build": each.build}
        | {"build_number": 0, "subdir": each.subdir}
        for each in wanted.own
    }
    with TemporaryDirectory() as folder:
        indexing.write_index(Path(folder), entries, [wanted.platform])
        solver = session.solver.with_first(Path(folder))
        return session.solve(job, wanted.specs, wanted.platform, solver)


def _solves(session: Session, job: Job, kind: str) -> Check:
    name, causes = f"{kind} requirements", {}
    for each in requirements_of(session, job, kind):
        try:
            solution = _solution(session, job, each)
        except ChannelUnreachable as error:
            return Check(name, "failed", " ".join(str(error).split()))
        if solution.cause:
            # One of the solver's long explanations is enough.
            causes[solution.missing] = solution.cause
    if not causes:
        return Check(name, "passed")
    missing = list(dict.fromkeys(spec for specs in causes for spec in specs))
    remedy = suppliers.remedy(session.project, job, missing)
    return Check(name, "failed", "\n".join(causes.values()), remedy=remedy)


def _sources(session: Session, job: Job, recipe: JobRecipe | None, *, probe: bool) -> Check:
    fetcher = session.fetcher

    def is_served(url: str) -> bool:
        return not probe or fetcher.is_served(url)

    problems = recipe_sources.problems(recipe, is_served) if recipe else []
    for source in fetcher.lacking(job):
        try:
            url = fetcher.locate(source)
        except WorkError as error:
            problems.append(" ".join(str(error).split()))
            continue
        if not (fetcher.is_listed(source) or is_served(url)):
            problems.append(
                f"{url} does not answer. Pass the file with --source {source.name}=PATH."
            )
    return Check("sources", "failed" if problems else "passed", "\n".join(problems))


def examine(session: Session, job: Job, *, probe_urls: bool) -> list[Check]:
    """Runs every check. A build leaves the URLs unprobed, as it is about to download them."""
    recipe = None
    try:
        recipe = session.recipe_of(job)
    except WorkError as error:
        checks = [Check("plan", "failed", str(error))]
    if recipe:
        checks = [
            agreement(job, recipe.outputs),
            *Scripts(recipe.folder, recipe.outputs).failed_checks(),
        ]
        checks += [_solves(session, job, kind) for kind in ("build", "host", "run")]
    checks += [_sources(session, job, recipe, probe=probe_urls), *_resources(session, job)]
    return checks + [Check("catalogue", "warning", warning) for warning in job.warnings]
