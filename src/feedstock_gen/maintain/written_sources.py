"""Finds the sources that are written in recipe.in.yaml and whose hash a new release outdates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.write.recipe import recipe_files
from feedstock_gen.maintain.release_text import with_version
from feedstock_gen.model.errors import InputError

_PINS = ("sha256", "md5", "expected_commit")
_PLACES = ("url", "path", "git", "tag", "rev", "branch")


@dataclass(frozen=True)
class Outdated:
    url: str
    """Where the new release's file is."""
    sha256: str
    """The hash that the recipe still gives it, which is the old release's."""


def _sources(project: Project, recipe: Recipe, release: str) -> Iterator[dict[str, Any]]:
    """Yields each source of that release as rattler-build renders it, on every platform."""
    plan = plan_recipe(project, recipe, Selection(release=release))
    files = recipe_files(project, recipe, plan)
    for platform in sorted({job.platform for job in plan.jobs}):
        for output in rendering.render_files(files, platform):
            yield from output.sources


def _place(source: dict[str, Any]) -> str:
    """Says where a source comes from. Of several mirrors, the first stands for all."""
    parts = (source[key] for key in _PLACES if source.get(key))
    return " ".join(str(part[0] if isinstance(part, list) else part) for part in parts)


def outdated_sources(project: Project, recipe: Recipe, old: str, new: str) -> set[Outdated]:
    """Returns each source whose URL moved with the version while its sha256 stayed.

    A source that is outdated in any other way is an error, since bump cannot mend it.
    """
    file = f"recipes/{recipe.name}/recipe.in.yaml"
    before = {_place(source): source for source in _sources(project, recipe, old)}
    after = {_place(source): source for source in _sources(project, recipe, new)}
    fixed = [place for place in after if with_version(place, old, new) != place]
    if fixed and after.keys() <= before.keys():
        raise InputError(
            f"{file} takes {fixed[0]}, so release {new} would be built from the source of {old}",
            "Write ${{ version }} there in place of the number.",
        )
    found = set()
    for place in after.keys() - before.keys():
        for key, value in after[place].items():
            if key in _PINS and value and any(value == each.get(key) for each in before.values()):
                if key != "sha256" or "url" not in after[place]:
                    raise InputError(
                        f"{file} gives {place} the {key} of release {old}, and bump renews only "
                        "the sha256 of a URL",
                        "Add this release by hand.",
                    )
                found.add(Outdated(place, value))
    return found
