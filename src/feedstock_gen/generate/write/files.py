"""The files that are generated inside a recipe's folder."""

from collections.abc import Mapping

from feedstock_gen.feedstock import toolchain
from feedstock_gen.feedstock.job import Plan
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.feedstock.rendering import CONFIG_FILE, RECIPE_FILE
from feedstock_gen.generate.write.recipe import recipe_text
from feedstock_gen.generate.write.text import header
from feedstock_gen.generate.write.variant_config import variant_config


def recipe_files(
    project: Project,
    recipe: Recipe,
    plan: Plan,
    *,
    local_sources: bool = False,
    record: Mapping[str, str] | None = None,
) -> dict[str, str]:
    text = recipe_text(project, recipe, plan, local_sources=local_sources, record=record)
    config = variant_config(project, recipe, plan.all_jobs)
    scripts = toolchain.FILES if recipe.compiles else {}
    return {RECIPE_FILE: text, CONFIG_FILE: config} | {
        path: header("its own copy") + script for path, script in scripts.items()
    }
