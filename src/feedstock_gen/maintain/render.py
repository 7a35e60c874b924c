"""Every file that `render` writes, by its path in the project."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from feedstock_gen.ci.matrix import matrix_of
from feedstock_gen.ci.workflow import WORKFLOW_PATH, workflow_text
from feedstock_gen.feedstock.job import Plan
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project
from feedstock_gen.feedstock.rendering import CONFIG_FILE, RECIPE_FILE
from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.generate.write.recipe import recipe_files
from feedstock_gen.generate.write.variant_config import variant_config

_SCHEMAS = {
    path: files(__package__).joinpath(path).read_text("utf-8")
    for path in ("schemas/variants.schema.json", "schemas/feedstock.schema.json")
}


def project_files(project: Project) -> dict[str, str]:
    jobs = matrix_of(project).plan.jobs
    rendered = {WORKFLOW_PATH: workflow_text(project, jobs)}
    # A recipe's own recipe.yaml has one release, so a fleet's job of another gets its own pair.
    for job in (job for job in jobs if job.label):
        pair = recipe_files(project, project.recipes[job.recipe], Plan((job,), ()))
        rendered |= {f".ci_support/{job.name}/{n}": pair[n] for n in (RECIPE_FILE, CONFIG_FILE)}
    in_matrix = {recipe.name for recipe in project.matrix_recipes()}
    for recipe in project.recipes.values():
        plan = plan_recipe(project, recipe)
        for path, text in recipe_files(project, recipe, plan).items():
            rendered[f"recipes/{recipe.name}/{path}"] = text
        for job in plan.all_jobs if recipe.name in in_matrix else ():
            rendered[str(job.config_path)] = variant_config(project, recipe, (job,))
    return _SCHEMAS | rendered


def _write_shadow(folder: Path, shadow: Path, writes: Mapping[str, bytes | None]) -> None:
    """Makes `shadow` look like `folder` after `writes`. What does not change is a link."""
    shadow.mkdir()
    touched = {path.partition("/")[0] for path in writes}
    for entry in folder.iterdir() if os.access(folder, os.R_OK) else ():
        if entry.name not in touched:
            (shadow / entry.name).symlink_to(entry)
    for name in touched:
        if name not in writes:
            below = {p.partition("/")[2]: c for p, c in writes.items() if p.startswith(f"{name}/")}
            _write_shadow(folder / name, shadow / name, below)
        elif (content := writes[name]) is not None:
            (shadow / name).write_bytes(content)


@contextmanager
def project_after(root: Path, writes: Mapping[str, bytes | None]) -> Iterator[Project]:
    """Loads a project as it would be with these files, and changes nothing. None removes one."""
    with tempfile.TemporaryDirectory(prefix="feedstock-gen-") as scratch:
        # The parent is shadowed too, since a project may name a file beside its own folder.
        below = {f"{root.name}/{path}": content for path, content in writes.items()}
        _write_shadow(root.parent, Path(scratch, "parent"), below)
        yield load_project(Path(scratch, "parent", root.name))
