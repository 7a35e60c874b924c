"""Every file that `render` writes, by its path in the project."""

from importlib.resources import files

from feedstock_gen.ci.workflow import WORKFLOW_PATH, workflow_text
from feedstock_gen.feedstock.planning import plan_matrix, plan_recipe
from feedstock_gen.feedstock.project import Project
from feedstock_gen.generate.write.files import recipe_files
from feedstock_gen.generate.write.variant_config import variant_config

_SCHEMAS = {
    path: files(__package__).joinpath(path).read_text("utf-8")
    for path in ("schemas/variants.schema.json", "schemas/feedstock.schema.json")
}


def project_files(project: Project) -> dict[str, str]:
    rendered = {WORKFLOW_PATH: workflow_text(project, plan_matrix(project).jobs)}
    in_matrix = {recipe.name for recipe in project.matrix_recipes()}
    for recipe in project.recipes.values():
        plan = plan_recipe(project, recipe)
        for path, text in recipe_files(project, recipe, plan).items():
            rendered[f"recipes/{recipe.name}/{path}"] = text
        for job in plan.all_jobs if recipe.name in in_matrix else ():
            rendered[str(job.config_path)] = variant_config(project, recipe, (job,))
    return _SCHEMAS | rendered
