"""Finds the releases whose CPU build would reach a channel ahead of their GPU builds.

The solver prefers the newest version, so such a release moves GPU users to the CPU build.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.naming import NO_CUDA, python_of_build_string, read_build_string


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


def incomplete_releases(
    project: Project,
    new: Iterable[PackageFile],
    usable: Mapping[str, Sequence[Mapping[str, Any]]],
) -> dict[PackageFile, str]:
    """Gives the reason for each new package of a recipe's version that lacks a GPU build.

    `usable` has, for each subdir, the index entries that users could install after publishing.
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
            for lack in _lacking(project, package, jobs, usable[package.subdir])
        }
        if lacking:
            reason = f"{name} {version} lacks its GPU builds: {', '.join(sorted(lacking))}"
            reasons |= dict.fromkeys(packages, reason)
    return reasons
