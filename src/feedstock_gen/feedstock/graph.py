"""Says which job makes the packages that another job needs.

CI's stages, `build --with-deps` and the advice of `check` all ask here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.versions import version_key


def axes_for(project: Project, user: Recipe, maker: Recipe) -> list[str]:
    """Returns the axes of `user` that stand for the library which `maker` packages."""
    return [
        name
        for name, axis in project.variants.axes.items()
        if name in user.feedstock.axes and maker.feedstock.library == (axis.library or name)
    ]


def picked_releases(project: Project, job: Job) -> dict[str, str]:
    """Returns the release that `job` picked of each library, by the library's name."""
    axes = project.variants.axes
    return {axes[axis].library or axis: release for axis, release in job.libraries.items()}


def picked_release(project: Project, job: Job, maker: Recipe) -> str | None:
    """Returns the release that `job` picked of the library which `maker` packages, if any."""
    return picked_releases(project, job).get(maker.feedstock.library or "")


def makers_for(project: Project, job: Job) -> Iterator[Recipe]:
    """Yields the recipes with a package that `job` may ask for."""
    user, wanted = project.recipes[job.recipe], job.requirements
    for maker in project.recipes.values():
        if not wanted.isdisjoint(maker.outputs):
            axes = axes_for(project, user, maker)
            if not axes or any(map(job.variant.has, axes)):
                yield maker


def suppliers_among(project: Project, job: Job, jobs: Sequence[Job]) -> Iterator[Job]:
    """Yields those of `jobs` whose packages `job` may ask for."""
    for maker in makers_for(project, job):
        theirs = [j for j in jobs if (j.recipe, j.platform) == (maker.name, job.platform)]
        # A fleet brings several releases of a library, of which each job has picked one.
        if release := picked_release(project, job, maker):
            theirs = [j for j in theirs if j.release == release or not (j.label or job.label)]
        same_cuda = [other for other in theirs if other.variant.cuda == job.variant.cuda]
        yield from same_cuda or [other for other in theirs if not other.variant.has_cuda]


def _fitting_variants(project: Project, job: Job, maker: Recipe) -> list[str]:
    """Names the maker's variants: the nearest to the job's, those of its CUDA, then the cpu's."""
    matrix = maker.variants(project)
    markers = project.variants.markers_of(maker.feedstock.axes)
    variants = [
        Variant(job.variant.cuda, tuple(filter(job.variant.has, markers))),
        Variant(job.variant.cuda),
        *(variant for variant in matrix if variant.cuda == job.variant.cuda),
        *(variant for variant in matrix if not variant.has_cuda),
    ]
    return list(dict.fromkeys(variant.name for variant in variants))


def jobs_that_could_make(
    project: Project, job: Job, maker: Recipe, asked: Selection | None = None
) -> Iterator[Job]:
    """Yields the jobs of `maker` that fit `job`, the best first.

    Of a library that `job` has picked, only that release fits. `asked` gives the user's pins and
    GPU architectures.
    """
    asked = asked or Selection()
    pins = {**asked.libraries, **picked_releases(project, job)}
    library = project.variants.libraries.get(maker.feedstock.library or "")
    releases: list[str | None] = [None]  # the pinned release, or else the default one
    if maker.feedstock.library not in pins:
        known = library.releases if library else maker.feedstock.releases
        releases += sorted(known, key=version_key, reverse=True)
    base = Selection(
        platforms=(job.platform,), pythons=job.pythons, libraries=pins, archs=asked.archs
    )
    for release in releases:
        for variant in _fitting_variants(project, job, maker):
            try:
                plan = plan_recipe(
                    project, maker, replace(base, variants=(variant,), release=release)
                )
            except InputError:
                continue  # the maker lacks one of this variant's axes
            yield from plan.jobs
