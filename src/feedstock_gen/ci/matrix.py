"""The jobs that CI builds: the recipes' matrices, and the fleet's builds with what they need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from feedstock_gen.build import suppliers
from feedstock_gen.choose.fleet import Build, Fleet, choose_for_fleet
from feedstock_gen.feedstock import graph
from feedstock_gen.feedstock.job import Job, Plan, Selection
from feedstock_gen.feedstock.planning import plan_matrix
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.versions import spec_name


@dataclass(frozen=True)
class Matrix:
    plan: Plan
    fleet: Fleet | None
    names: dict[Build, str]
    """The name that each of the fleet's builds has among the plan's jobs."""

    def machines_of(self, job: str) -> list[str]:
        assignments = self.fleet.assignments if self.fleet else ()
        return [each.machine.name for each in assignments if self.names[each.build] == job]


def fleet_of(project: Project) -> Fleet | None:
    """Chooses for the project's fleet, as `build --for fleet` does with no other option."""
    if not (machines := project.variants.machines):
        return None
    return choose_for_fleet(project, project.recipe(), Selection(), machines)


def _dependencies(project: Project, job: Job, selection: Selection) -> Iterator[Job]:
    """Yields the jobs that make what a job needs, as far as the project's recipes tell.

    No channel is asked, so that the same files always give the same workflow.
    """
    kinds = ("host", "run")
    specs = (s for output in job.outputs for k in kinds for part in output.specs(k) for s in part)
    makeable = {name for maker in graph.makers_for(project, job) for name in maker.outputs}
    wanted = [spec for spec in dict.fromkeys(specs) if spec_name(spec) in makeable]
    for maker in suppliers.jobs_making(project, job, wanted, selection)[0]:
        if not suppliers.sources_by_hand(project, maker):
            yield maker


def _options(project: Project, job: Job, recipe: Recipe) -> Iterator[str]:
    yield f"--release={job.release}"
    if recipe.completes_wheel(job.compiled):
        yield "--prebuilt"
    yield from (f"--pin={name}={v}" for name, v in graph.picked_releases(project, job).items())


def _among(project: Project, job: Job, jobs: Sequence[Job], archs: Sequence[str]) -> Job:
    """Gives a fleet's job as it stands in CI, beside `jobs`, which may have it already."""
    if same := next((j for j in jobs if replace(j, label="", options=()) == job), None):
        return same
    options = [*_options(project, job, project.recipes[job.recipe])]
    options += (f"--arch={arch}" for arch in (archs if job.gpu_archs else ()))
    labels = (job.release, "_".join([job.release, *job.libraries.values(), "fleet"]))
    labelled = (replace(job, label=label, options=tuple(options)) for label in labels)
    return next(each for each in labelled if all(each.name != other.name for other in jobs))


def matrix_of(project: Project, recipe: str | None = None) -> Matrix:
    """With a `recipe`, it is that one's own matrix alone."""
    plan, names = plan_matrix(project, recipe), {}
    fleet, jobs = None if recipe else fleet_of(project), list(plan.jobs)
    for build in fleet.builds if fleet else ():
        selection = replace(build.selection, prebuilt=build.job.origin == "prebuilt")
        for job in (*_dependencies(project, build.job, selection), build.job):
            placed = _among(project, job, jobs, selection.archs)
            jobs += [placed] * (placed not in jobs)
        names[build] = placed.name
    return Matrix(replace(plan, jobs=tuple(jobs)), fleet, names)
