"""A recipe.in.yaml with its feedstock.yaml, as a maker of jobs."""

from feedstock_gen.feedstock.job import Exclusion, Job, Plan, Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan import planner
from feedstock_gen.generate.write.recipe import recipe_files
from feedstock_gen.model.naming import Variant


class GeneratedRecipe(Recipe):
    def plan(self, project: Project, selection: Selection) -> Plan:
        return planner.plan_selection(project, self, selection)

    def variants(self, project: Project) -> tuple[Variant, ...]:
        return planner.matrix_variants(project, self)

    def alternatives(
        self, project: Project, exclusion: Exclusion, selection: Selection
    ) -> list[str]:
        return list(planner.ways_that_work(project, self, exclusion, selection))

    def files(self, project: Project, job: Job) -> dict[str, str]:
        record = {"gpu_archs": " ".join(job.gpu_archs)} if job.gpu_archs else {}
        record |= {f"{axis}_version": version for axis, version in job.libraries.items()}
        if self.completes_wheel(job.compiled):
            record["compiled"] = job.compiled
        if sources := [f"{s.file}{'/' * s.is_folder} sha256:{s.sha256[0]}" for s in job.sources]:
            record["sources"] = ", ".join(sources)
        return recipe_files(project, self, Plan((job,), ()), record)
