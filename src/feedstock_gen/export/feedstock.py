"""`export feedstock`: writes the feedstock, and has conda-smithy rerender it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from feedstock_gen.channels.addresses import Channels, local_folder
from feedstock_gen.export.branch_probe import words_of
from feedstock_gen.export.conda_smithy import CondaSmithy
from feedstock_gen.export.export_folder import copy_file, exporting
from feedstock_gen.export.feedstock_files import feedstock_files
from feedstock_gen.feedstock.job import Plan, Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import files_through_links

_PROJECT_FILES = ("feedstock", "recipe.in", "recipe", "conda_build_config", "variants")
_FOR_OUR_BUILDS = ("toolchain", "tuning", "compile-times.txt", "__pycache__")
_TUNING = re.compile(rb"^ *# begin tuning\b.*?^ *# end tuning\b[^\n]*\n(?:\r?\n)?", re.M | re.S)
_GITHUB_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*(/[\w.-]+)?")


def _refuse_local_sources(project: Project, recipe: Recipe, plan: Plan) -> None:
    if files := [source.file for job in plan.all_jobs for source in job.sources if not source.url]:
        sibling = project.source_sibling(recipe)
        raise InputError(
            f"{recipe.name} cannot be a feedstock: its source {files[0]} has no url, and only "
            "feedstock-gen can get it",
            f"Export {sibling.name} instead." if sibling else "Give it a url in feedstock.yaml.",
        )


def _is_exported(recipe: Recipe, plan: Plan, file: PurePath) -> bool:
    """Tells whether a file of the recipe's folder is of use in a feedstock of this plan."""
    promises = recipe.feedstock.promises
    if promises and any(file == PurePath(test.script) for test in promises.gpu_tests):
        return str(file) in recipe.template
    match file.parts:
        case ("releases", release, _, *_):
            return any(job.release == release for job in plan.all_jobs)
        case ("wheel", _, *_) if recipe.feedstock.wheel_releases:
            return False  # a feedstock compiles everything
        case (name,) if file.suffix in (".yaml", ".yml") and file.stem in _PROJECT_FILES:
            return False
        case (name, *_):
            return name not in _FOR_OUR_BUILDS
    return True


def _copy_recipe_folder(recipe: Recipe, plan: Plan, target: Path) -> set[str]:
    """Returns the words of the files that it copied."""
    words: set[str] = set()
    for file in files_through_links(recipe.folder):
        name = file.relative_to(recipe.folder)
        if _is_exported(recipe, plan, name):
            copy_file(file, target / name)
            data = _TUNING.sub(b"", file.read_bytes())
            (target / name).write_bytes(data)
            words |= words_of(data.decode("utf-8", "replace"))
    return words


@dataclass(frozen=True)
class Exported:
    plan: Plan
    lints: list[str]
    """What `conda-smithy lint` holds against it."""


def export_feedstock(
    project: Project,
    recipe: Recipe,
    target: Path,
    *,
    release: str | None,
    maintainers: Sequence[str],
    cache: Cache,
    reporter: Reporter,
) -> Exported:
    if target.resolve().is_relative_to(recipe.folder.resolve()):
        raise InputError(f"--to: {target} is inside the recipe", "Choose a folder outside it.")
    for name in (name for name in maintainers if not _GITHUB_NAME.fullmatch(name)):
        raise InputError(f"--maintainer {name!r} is not a GitHub user name or ORGANIZATION/TEAM")
    plan = plan_request(project, recipe, Selection(release=release))
    _refuse_local_sources(project, recipe, plan)
    channels = Channels.of((project.variants.channels, project.root)).public
    for channel in filter(local_folder, channels):
        reporter.warn(f"the feedstock's CI cannot reach the channel {channel}, so it is left out")
    remote = [channel for channel in channels if not local_folder(channel)] or ["conda-forge"]

    with exporting(target, "feedstock", f"{recipe.name}-feedstock") as staged:
        smithy = CondaSmithy.find(cache, reporter.note)
        in_files = _copy_recipe_folder(recipe, plan, staged / "recipe")
        reporter.step("writing the recipe")
        files = feedstock_files(
            project,
            recipe,
            plan,
            channels=remote,
            maintainers=maintainers,
            in_files=in_files,
            pinning=smithy.pinning,
        )
        for name, text in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_text(text, encoding="utf-8")
        reporter.step("running conda-smithy rerender")
        smithy.rerender(staged)
        reporter.step("running conda-smithy lint")
        return Exported(plan, smithy.lint(staged))
