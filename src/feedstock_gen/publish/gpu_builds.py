"""Finds the releases whose CPU build would reach a channel ahead of their GPU builds.

The solver prefers the newest version, so such a release moves GPU users to the CPU build.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import rattler

from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.naming import NO_CUDA, python_of_build_string, read_build_string

Entries = Mapping[str, Sequence[Mapping[str, Any]]]
"""The entries of an index, by subdir."""


def _maker(project: Project, package: PackageFile) -> Recipe | None:
    recorded = project.recipes.get(package.recipe or "")
    if recorded and recorded.feedstock.prebuilt and package.recorded.get("origin") == "prebuilt":
        return project.recipes[recorded.feedstock.prebuilt]  # it completes that one's wheel
    return recorded or next(iter(project.makers_of(package.name)), None)


def _gpu_jobs(project: Project, recipe: Recipe, version: str) -> list[Job]:
    selection = Selection(release=version if version in recipe.feedstock.releases else None)
    jobs = plan_recipe(project, recipe, selection).jobs
    return [job for job in jobs if job.variant.has_cuda]


def _lacking(
    project: Project, cpu: PackageFile, jobs: Sequence[Job], usable: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    """Yields the planned builds that differ from `cpu` only in CUDA, and are not there."""
    python, markers = python_of_build_string(cpu.build), project.variants.markers_of()
    features = read_build_string(cpu.build, markers).features
    there = {
        read_build_string(record["build"], markers)
        for record in usable
        if (record.get("name"), record.get("version")) == (cpu.name, cpu.version)
        and python_of_build_string(record["build"]) == python
    }
    for job in jobs:
        planned = any((o.name, o.python) == (cpu.name, python) for o in job.outputs)
        is_sibling = (job.platform, job.variant.features) == (cpu.subdir, features)
        if planned and is_sibling and job.variant not in there:
            yield f"{job.variant.name} for {job.platform}"


def _gpu_versions(cpu: PackageFile, entries: Entries) -> list[rattler.Version]:
    """Lists the versions of the GPU builds that have this package's name, platform and Python."""
    return [
        rattler.Version(record["version"])
        for record in entries[cpu.subdir]
        if record.get("name") == cpu.name
        and python_of_build_string(record["build"]) == python_of_build_string(cpu.build)
        and read_build_string(record["build"]).has_cuda
    ]


def _harms(cpu: PackageFile, before: Entries, after: Entries) -> bool:
    """Tells whether those who get a GPU build now would get this package."""
    if not (cpu.recipe and _gpu_versions(cpu, before)):
        return False
    return max(_gpu_versions(cpu, after)) < rattler.Version(cpu.version)


def incomplete_releases(
    project: Project,
    new: Iterable[PackageFile],
    usable: Entries,
    listed: Entries | None = None,
) -> dict[PackageFile, str]:
    """Gives the reason for each new package of a recipe's version that lacks a GPU build.

    `usable` has, for each subdir, the index entries that users could install after publishing.
    With `listed`, the entries that the channel has now, a release counts only if it would take
    the users of one of those off the GPU.
    """
    releases: dict[tuple[str, str], list[PackageFile]] = {}
    for package in new:
        if recipe := _maker(project, package):
            releases.setdefault((recipe.name, package.version), []).append(package)
    reasons: dict[PackageFile, str] = {}
    for (name, version), packages in releases.items():
        jobs = _gpu_jobs(project, project.recipes[name], version)
        lacking = {
            lack
            for package in packages
            if read_build_string(package.build).cuda == NO_CUDA
            if listed is None or _harms(package, listed, usable)
            for lack in _lacking(project, package, jobs, usable[package.subdir])
        }
        if lacking:
            reason = f"{name} {version} lacks its GPU builds: {', '.join(sorted(lacking))}"
            reasons |= dict.fromkeys(packages, reason)
    return reasons
