"""Recipes, and the project that holds them with its catalogs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from feedstock_gen.feedstock.job import Exclusion, Job, Plan, Selection
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.feedstock import Compiled, Feedstock, Release
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.variant_keys import Zipped
from feedstock_gen.model.variants import Variants


@dataclass(frozen=True)
class Recipe(ABC):
    """A recipe's folder, and the way from a selection to its jobs.

    `generate` implements this for a recipe.in.yaml, and `feedstock.existing` for a recipe.yaml.
    """

    name: str
    folder: Path
    feedstock: Feedstock
    """Its feedstock.yaml, with the costs and the promises."""
    template: str
    """The text of the recipe as its author wrote it."""
    outputs: tuple[str, ...]
    """The names of the packages that it can make. What one job makes is in `Job.outputs`."""
    template_path: str
    settings_path: str
    """This and `template_path` are relative to the project, for messages."""
    is_fixed: ClassVar[bool] = False
    """Its jobs are given: a selection cannot choose their CUDA, libraries or architectures."""

    @abstractmethod
    def plan(self, project: "Project", selection: Selection) -> Plan:
        """Turns each selected combination into a job or an exclusion."""

    @abstractmethod
    def variants(self, project: "Project") -> tuple[Variant, ...]:
        """Gives the variants of its matrix."""

    @abstractmethod
    def files(self, project: "Project", job: Job) -> dict[str, str]:
        """Gives the files to lay over the folder, so that rattler-build builds this job alone.

        They include recipe.yaml and conda_build_config.yaml.
        """

    def alternatives(
        self, project: "Project", exclusion: Exclusion, selection: Selection
    ) -> list[str]:
        """Names the options with which an excluded variant can be built after all."""
        return []

    @property
    def compiles(self) -> bool:
        return self.feedstock.origin == "source"

    @property
    def compiled(self) -> Compiled:
        """What the jobs of its own matrix compile."""
        return "all" if self.compiles else "nothing"

    def completes_wheel(self, compiled: Compiled) -> bool:
        """Tells whether a job that compiles this much takes the rest from a wheel."""
        return self.compiles and compiled != "all"


@dataclass(frozen=True)
class Project:
    root: Path
    variants: Variants
    recipes: Mapping[str, Recipe]
    variant_configs: Mapping[str, tuple[Zipped, ...]] = field(default_factory=dict)
    """The keys that the files of `variant_configs` give on each platform."""

    def recipe(self, name: str | None = None, *, prebuilt: bool = False) -> Recipe:
        """Gives the named or default recipe, or with `prebuilt` its sibling made from wheels."""
        if name is None:
            if not self.recipes:
                raise InputError(
                    f"{self.root} has no recipe",
                    "Add a folder under recipes/. For the bundled ones, start a project with "
                    "`feedstock-gen init DIR`, and move your files into its variants/.",
                )
            name = next(iter(self.variants.recipes or self.recipes))
        recipe = self.recipes.get(name.lower())
        if recipe is None:
            raise InputError(
                f"no recipe {name!r} in {self.root / 'recipes'}", suggest(name, self.recipes)
            )
        if not prebuilt or recipe.feedstock.origin == "prebuilt":
            return recipe
        if recipe.feedstock.prebuilt is None:
            raise InputError(
                f"--prebuilt: {recipe.name} has no sibling made from wheels",
                "Leave out --prebuilt to build it from source.",
            )
        return self.recipes[recipe.feedstock.prebuilt]

    def source_sibling(self, recipe: Recipe) -> Recipe | None:
        """Gives the recipe whose --prebuilt this one is."""
        return next((r for r in self.recipes.values() if r.feedstock.prebuilt == recipe.name), None)

    def completer_of(self, recipe: Recipe) -> Recipe | None:
        """Gives the recipe that compiles what the wheels of this one lack."""
        siblings = (r for r in self.recipes.values() if r.feedstock.prebuilt == recipe.name)
        return next((r for r in siblings if r.compiles and r.feedstock.wheel_releases), None)

    def release_of(self, recipe: Recipe, version: str, compiled: Compiled) -> Release:
        """Gives the facts of a release, as they hold for a job that compiles this much of it.

        A job that completes a wheel has the wheel's, and over them those of what it compiles.
        """
        if not recipe.completes_wheel(compiled):
            return recipe.feedstock.releases.get(version, Release())
        wheel = self.recipes[str(recipe.feedstock.prebuilt)].feedstock.releases[version]
        source = recipe.feedstock.wheel_releases[version]
        return source.model_copy(
            update={
                "wheels": wheel.wheels,
                "libraries": wheel.libraries | ({} if compiled == "nothing" else source.libraries),
                "note": source.note if compiled == "core" else wheel.note,
            }
        )

    def release_of_job(self, job: Job) -> Release:
        return self.release_of(self.recipes[job.recipe], job.release, job.compiled)

    def license_of(self, job: Job) -> str | None:
        """Says where to read the license that a job needs to have accepted, if it needs one."""
        recipe = self.recipes[job.recipe]
        if not recipe.feedstock.needs_license:
            return None
        library = self.variants.libraries.get(recipe.feedstock.library or "")
        return (library and library.license_url) or f"`about` in {recipe.folder}/recipe.in.yaml"

    def matrix_recipes(self, name: str | None = None) -> tuple[Recipe, ...]:
        """Gives the named recipe alone, or those that CI builds."""
        names = (name,) if name else self.variants.recipes or tuple(self.recipes)
        return tuple(self.recipe(each) for each in dict.fromkeys(names))

    def makers_of(self, package: str) -> tuple[Recipe, ...]:
        return tuple(recipe for recipe in self.recipes.values() if package in recipe.outputs)

    @property
    def package_names(self) -> frozenset[str]:
        """The packages that its recipes can make."""
        return frozenset(name for recipe in self.recipes.values() for name in recipe.outputs)
