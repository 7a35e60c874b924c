"""What the jobs of one command share, so that each is rendered once and each channel read once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from feedstock_gen.build import recipe_sources
from feedstock_gen.build.fetching import Fetcher
from feedstock_gen.build.job_recipe import JobRecipe
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.channels.solver import Solution, Solver, virtual_packages
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.project import Project
from feedstock_gen.feedstock.rendering import RenderError, render_files
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.versions import version_key


class Session:
    def __init__(self, project: Project, selection: Selection, options: BuildOptions) -> None:
        self.project = project
        self.selection = selection
        """What the user asked of the jobs, and so of those that are built for them."""
        self.options = options
        self.fetcher = Fetcher(options.cache, project.root)
        self._recipes: dict[str, JobRecipe] = {}
        self._solutions: dict[str, Solution] = {}

    @cached_property
    def remote_solver(self) -> Solver:
        """Solves against the channels that come after the output folder."""
        return Solver(self.options.channels.addresses)

    @cached_property
    def solver(self) -> Solver:
        """Solves against the output folder and the other channels."""
        return self.remote_solver.with_first(self.options.output)

    def for_selection(self, selection: Selection) -> "Session":
        """Gives a session for other jobs, to which --source does not apply."""
        other = Session(self.project, selection, replace(self.options, sources=()))
        other.remote_solver = self.remote_solver
        return other

    def reread_output(self) -> None:
        """Forgets what was read of the output folder, which may have changed."""
        self.__dict__.pop("solver", None)
        self._solutions.clear()

    def solve(
        self, job: Job, specs: Sequence[str], platform: str, solver: Solver | None = None
    ) -> Solution:
        """Solves on a machine like the job's target. `solver` takes the place of the session's."""
        # A dependency may need a newer glibc than the job's own floor.
        glibc = max(virtual_packages()["__glibc"], job.glibc, key=version_key)
        virtual = virtual_packages(glibc, job.variant.cuda if job.variant.has_cuda else None)
        buildable = self.project.package_names - {*self.project.recipes[job.recipe].outputs}
        if solver:
            return solver.attempt(specs, platform, virtual, buildable)
        key = repr((specs, platform, virtual, job.recipe))
        if key not in self._solutions:
            self._solutions[key] = self.solver.attempt(specs, platform, virtual, buildable)
        return self._solutions[key]

    def recipe_of(self, job: Job) -> JobRecipe:
        if repr(job) not in self._recipes:
            self._recipes[repr(job)] = self._render(job)
        return self._recipes[repr(job)]

    def _render(self, job: Job) -> JobRecipe:
        recipe = self.project.recipes[job.recipe]
        files = recipe.files(self.project, job)
        try:
            plain = JobRecipe(
                job=job,
                folder=recipe.folder.resolve(),
                files=files,
                outputs=render_files(files, job.platform),
                links={source.file: source.path for source in job.sources if source.path},
            )
            return recipe_sources.with_replaced_sources(plain, self.options.cache)
        except RenderError as error:
            raise WorkError(
                f"rattler-build cannot read the recipe {recipe.name}:\n{error.message}",
                f"Mend {recipe.template_path}.",
            ) from None
