"""Finds the packages whose job is not whole, or no longer matches its recipe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from feedstock_gen.build.job_record import JobRecord
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.project import Recipe

_SHOWN = 3


@dataclass(frozen=True)
class Recipes:
    own: Mapping[str, Recipe] = field(default_factory=dict)
    """The user's own, which their packages must still match."""
    known: Collection[str] | None = None
    """Names all that the project has, where the folder is the one into which it builds."""


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more


def _against_recipe(package: PackageFile, record: JobRecord, recipes: Recipes) -> str | None:
    if record.packages and recipes.known is not None and package.recipe not in recipes.known:
        return f"the project no longer has the recipe {package.recipe}"
    if (recipe := recipes.own.get(package.recipe or "")) is None:
        return None
    if package.name not in recipe.outputs:
        return f"{recipe.template_path} no longer has the output {package.name}"
    if changed := record.changed_files(recipe):
        return f"the recipe has changed since it was built, in {_some(changed)}"
    return None


def faults(
    packages: Sequence[PackageFile], recipes: Recipes, published: Collection[str]
) -> dict[PackageFile, str]:
    """Says why each package that must not go out must not. `published` has the channel's files."""
    records = {package.file: JobRecord.of(package) for package in packages}
    own = {p.file: _against_recipe(p, records[p.file], recipes) for p in packages}

    def against_siblings(record: JobRecord) -> str | None:
        if lacking := [f for f in record.packages if f not in records and f not in published]:
            return f"its job is not whole without {_some(lacking)}"
        for file in (file for file in record.packages if file in records):
            if own[file] or record.is_of_another_state(records[file]):
                return f"{file}, of the same job, comes from another state of the recipe"
        return None

    return {
        package: fault
        for package in packages
        if (fault := own[package.file] or against_siblings(records[package.file]))
    }
