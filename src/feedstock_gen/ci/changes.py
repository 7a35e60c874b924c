"""`--changed-since`: which jobs have other inputs than they had at a commit."""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from feedstock_gen.ci.matrix import matrix_of
from feedstock_gen.ci.schedule import ScheduledJob
from feedstock_gen.feedstock.job import Job, Plan
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.generate.write.recipe import recipe_files
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import git
from feedstock_gen.tools.files import recipe_hashes

# These also speak of other jobs, so they count through what is rendered from them for this one.
_SHARED_FILES = [f"{stem}.{end}" for stem in ("feedstock", "recipe.in") for end in ("yaml", "yml")]
# A path that leaves the recipe's folder, up to its first part that is computed or a pattern.
_PATH_ABOVE = re.compile(r"(?<![\w.])\.\.(?![\w.])(?:/[\w.+-]+(?=[/\s\"',\]}]|$))*")


def _reads_changed_files(recipe: Recipe, commit: str) -> bool:
    # A recipe may take its sources from beside its folder, as with `path: ../../src`.
    paths = _PATH_ABOVE.findall(recipe.template)
    return bool(paths) and git.differ(recipe.folder, commit, paths)


def _inputs(project: Project, job: Job) -> object:
    recipe = project.recipes[job.recipe]
    rendered = recipe_files(project, recipe, Plan((job,), ()))
    return (
        rendered,
        recipe_hashes(recipe.folder, leave_out=[*rendered, *_SHARED_FILES]),
        recipe.feedstock.promises,
        project.variants.channels,
        project.variants.ci.install,
    )


def _generator_changed(old: Project, new: Project, name: str) -> bool:
    # The same data with other generated files means another feedstock-gen.
    before, now = (
        recipe_files(each, each.recipes[name], plan_recipe(each, each.recipes[name]))
        for each in (old, new)
    )
    pairs = [
        (old.recipes[name].folder / file, new.recipes[name].folder / file)
        for file in now
        if before[file] == now[file]
    ]
    return any(a.is_file() and b.is_file() and a.read_bytes() != b.read_bytes() for a, b in pairs)


def _unchanged(old: Project, new: Project, jobs: Sequence[Job], recipe: str | None) -> set[str]:
    earlier = {job.name: job for job in matrix_of(old, recipe).plan.jobs}
    same = [
        j for j in jobs if j.name in earlier and _inputs(old, earlier[j.name]) == _inputs(new, j)
    ]
    regenerated = {name for name in {j.recipe for j in same} if _generator_changed(old, new, name)}
    return {job.name for job in same if job.recipe not in regenerated}


def changed_since(
    project: Project,
    scheduled: Sequence[ScheduledJob],
    ref: str,
    recipe: str | None,
    warn: Callable[[str], None],
) -> list[ScheduledJob]:
    """Returns the changed jobs, those that build against them, and what any of these needs."""
    commit = git.commit_of(project.root, ref)
    unchanged: set[str] = set()
    with tempfile.TemporaryDirectory(prefix="feedstock-gen-") as folder:
        try:
            if not git.extract(project.root, commit, ("variants", "recipes"), Path(folder)):
                raise InputError("it has no variants/ and recipes/")
            for name in project.variants.variant_configs:
                # One that the commit lacks is reported by the loader, if it was listed then.
                git.extract(project.root, commit, (name,), Path(folder))
            recipes = {placed.job.recipe for placed in scheduled}
            edited = {n for n in recipes if _reads_changed_files(project.recipes[n], commit)}
            jobs = [placed.job for placed in scheduled if placed.job.recipe not in edited]
            unchanged = _unchanged(load_project(Path(folder)), project, jobs, recipe)
        except InputError as error:
            cause = error.message.splitlines()[0]
            warn(f"every job counts as changed, as the project at {ref} cannot be read: {cause}")
    wanted: set[str] = set()
    for placed in scheduled:
        names = {job.name for job in (placed.job, *placed.needs)}
        if not names <= unchanged:
            wanted |= names
    return [placed for placed in scheduled if placed.job.name in wanted]
