"""`export feedstock`: writes the feedstock, and has conda-smithy rerender it."""

import shutil
from pathlib import Path

from feedstock_gen.build.reporter import Reporter
from feedstock_gen.engine.planner import plan_request
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.plan import Plan, Selection
from feedstock_gen.model.project import Project, Recipe
from feedstock_gen.render.feedstock import feedstock_files
from feedstock_gen.ship.export_folder import copy_file, exporting
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.channels import Channels, local_folder
from feedstock_gen.tools.conda_smithy import CondaSmithy
from feedstock_gen.tools.files import folder_files

_INPUTS = ("feedstock", "recipe.in")


def _refuse_local_sources(project: Project, recipe: Recipe, plan: Plan) -> None:
    if files := [source.file for job in plan.jobs for source in job.sources if not source.url]:
        sibling = project.source_sibling(recipe)
        raise InputError(
            f"{recipe.name} cannot be a feedstock: its source {files[0]} has no url, and only "
            "feedstock-gen can get it",
            f"Export {sibling.name} instead." if sibling else "Give it a url in feedstock.yaml.",
        )


def _copy_recipe_folder(recipe: Recipe, target: Path) -> None:
    for file in folder_files(recipe.folder):
        if file.is_dir():
            shutil.copytree(file, target / file.relative_to(recipe.folder))
        elif file.parent != recipe.folder or file.stem not in _INPUTS:
            copy_file(file, target / file.relative_to(recipe.folder))


def export_feedstock(
    project: Project, recipe: Recipe, target: Path, cache: Cache, reporter: Reporter
) -> Plan:
    if target.resolve().is_relative_to(recipe.folder.resolve()):
        raise InputError(f"--to: {target} is inside the recipe", "Choose a folder outside it.")
    plan = plan_request(project, recipe, Selection())
    _refuse_local_sources(project, recipe, plan)
    channels = Channels.of((project.variants.channels, project.root)).public
    for channel in filter(local_folder, channels):
        reporter.warn(f"the feedstock's CI cannot reach the channel {channel}, so it is left out")
    remote = [channel for channel in channels if not local_folder(channel)] or ["conda-forge"]

    with exporting(target, "feedstock", f"{recipe.name}-feedstock") as staged:
        _copy_recipe_folder(recipe, staged / "recipe")
        for name, text in feedstock_files(project, recipe, plan, remote).items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_text(text, encoding="utf-8")
        smithy = CondaSmithy.find(cache, reporter.note)
        reporter.step("running conda-smithy rerender")
        smithy.rerender(staged)
    return plan
