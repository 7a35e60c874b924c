"""What a package says of its job: the other packages, and the recipe's files as they were.

`publish` tells from this whether a job is whole and still matches its recipe, wherever the files
have been copied to.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.project import Recipe
from feedstock_gen.tools.files import folder_files, sha256_of

KEY = "feedstock_gen"
"""Where it stands under `extra` in about.json."""
_DIGITS = 12


@dataclass(frozen=True)
class JobRecord:
    packages: list[str] = field(default_factory=list)
    """The job's packages, by their paths in a channel."""
    recipe_files: dict[str, str] = field(default_factory=dict)
    """A short hash of each file that people write, by its path in the recipe's folder."""
    release: str = ""
    build_number: int = 0

    @classmethod
    def of(cls, package: PackageFile) -> "JobRecord":
        """It is empty for a package of an earlier release, or of another builder."""
        try:
            return TypeAdapter(cls).validate_python(package.info("about.json")["extra"][KEY])
        except (KeyError, TypeError, ValidationError):
            return cls()

    def changed_files(self, recipe: Recipe) -> list[str]:
        # `bump` lowers the number for a new release, which says nothing of this one.
        is_raised = self.recipe_files and recipe.feedstock.build_number > self.build_number
        return [
            name
            for name, digest in self.recipe_files.items()
            if _digest(recipe, name, self.release) != digest
            or (is_raised and name == Path(recipe.settings_path).name)
        ]

    def is_of_another_state(self, other: "JobRecord") -> bool:
        """Tells whether the two were built from different texts of the recipe."""
        return any(
            other.recipe_files.get(n, digest) != digest for n, digest in self.recipe_files.items()
        )


def _digest(recipe: Recipe, name: str, release: str) -> str | None:
    if name != Path(recipe.settings_path).name:
        path = recipe.folder / name
        return sha256_of(path)[:_DIGITS] if path.is_file() else None
    # That file also speaks of other releases, of costs and of promises, which change no package.
    feedstock = recipe.feedstock
    if not (entry := feedstock.releases.get(release)):
        return None
    facts = [entry.context, {key: source.sha256 for key, source in entry.sources.items()}]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:_DIGITS]


def recipe_files(
    recipe: Recipe, release: str, is_left_out: Callable[[Path], bool]
) -> dict[str, str]:
    """Hashes the recipe, and the other files of its folder that are not hidden or left out."""
    folder, names = recipe.folder.resolve(), {Path(recipe.template_path).name}
    for path in folder_files(folder):
        name = path.relative_to(folder)
        places = (folder / each for each in (name, *name.parents[:-1]))
        if not any(place.name.startswith(".") or is_left_out(place) for place in places):
            names.add(name.as_posix())
    return {name: digest for name in sorted(names) if (digest := _digest(recipe, name, release))}
