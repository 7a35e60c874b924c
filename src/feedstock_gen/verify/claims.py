"""What a package says of itself in its build string, and what the recipes promise for that."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.project import Project, Recipe
from feedstock_gen.model.promises import PromisedLibrary, Promises, Scope, ShapeInference, Waiver
from feedstock_gen.model.versions import in_range
from feedstock_gen.verify.package import Package

CUDA_PINS = ("cuda-version", "cudatoolkit")
# conda-forge also runs the parts together, as in cuda120py311h1234567_200.
_ACCELERATOR = re.compile(r"(cpu|cuda)(\d{2,4})?(?:py\d+)?(?:h[0-9a-f]{7,8})?")


@dataclass(frozen=True)
class Markers:
    accelerator: str | None
    """`cpu`, `cuda`, or None where the build string says neither."""
    cuda: str | None = None
    features: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        first = f"{self.accelerator or 'unmarked'}{(self.cuda or '').replace('.', '')}"
        return "_".join((first, *self.features))


def read_markers(build: str, axes: Iterable[str]) -> Markers:
    words = build.lower().split("_")
    features = tuple(axis for axis in axes if axis in words)
    for match in filter(None, map(_ACCELERATOR.fullmatch, words)):
        digits = match[2] if match[1] == "cuda" else None
        if not digits:
            return Markers(match[1], None, features)
        split = 2 if digits.startswith("1") or len(digits) > 2 else 1
        return Markers("cuda", f"{digits[:split]}.{digits[split:] or 0}", features)
    return Markers(None, None, features)


@dataclass(frozen=True)
class Claims:
    markers: Markers
    cuda: str | None
    """The marker's CUDA, or for a bare `cuda` or no marker that of its dependencies."""
    on: frozenset[str]
    """Its markers as promises name them."""
    recipes: tuple[Recipe, ...]
    """Those that make a package of this name."""
    libraries: tuple[PromisedLibrary, ...]
    foreign: tuple[PromisedLibrary, ...]
    """Those that belong only to markers that it lacks."""
    gpu_scripts: tuple[Path, ...]
    shape_inference: ShapeInference | None
    waivers: tuple[Waiver, ...]

    @property
    def for_gpu(self) -> bool:
        return "cuda" in self.on

    @property
    def lacked_axes(self) -> set[str]:
        """Axes that its build string would name if it had them."""
        return {axis for recipe in self.recipes for axis in recipe.feedstock.axes} - self.on


def lower_bound(specs: Iterable[str]) -> str | None:
    for spec in specs:
        if found := re.search(r"(?:>=?|(?<![<!])=|^\S+ ) ?(\d+(?:\.\d+)*)", spec):
            return found[1]
    return None


def _mistakes(project: Project, recipe: Recipe, promises: Promises) -> Iterator[tuple[str, str]]:
    outputs = [output.name for output in recipe.outputs]
    axes = ["cuda", *project.variants.axes]
    for scope in (*promises.libraries, *promises.gpu_tests, *promises.waivers):
        for name in (name for name in scope.packages if name not in outputs):
            yield f"the recipe has no output {name!r}", suggest(name, outputs)
        for name in (name for name in (*scope.markers, *scope.without) if name not in axes):
            yield f"unknown axis {name!r}", suggest(name, axes)
    for test in promises.gpu_tests:
        if not (recipe.folder / test.script).is_file():
            yield f"there is no script {test.script}", "Add it, or mend its name."


def promises_of(project: Project, recipe: Recipe) -> Promises:
    """A promise with a mistyped name would never apply, and so never fail."""
    promises = recipe.feedstock.promises or Promises()
    for cause, hint in _mistakes(project, recipe, promises):
        raise InputError(f"recipes/{recipe.name}/feedstock.yaml: promises: {cause}", hint)
    return promises


def claims_of(project: Project, package: Package) -> Claims:
    index = package.index
    markers = read_markers(index.build, project.variants.axes)
    pins = [spec for name in CUDA_PINS for spec in package.depends.get(name, ())]
    for_gpu = markers.accelerator == "cuda" or (markers.accelerator is None and bool(pins))
    cuda = (markers.cuda or lower_bound(pins)) if for_gpu else None
    on = frozenset((*markers.features, *["cuda"] * for_gpu))

    def concerns(scope: Scope) -> bool:
        return (not scope.packages or index.name in scope.packages) and (
            scope.release is None or in_range(index.version, scope.release)
        )

    def holds(scope: Scope) -> bool:
        return concerns(scope) and on >= set(scope.markers) and on.isdisjoint(scope.without)

    recipes = project.makers_of(index.name)
    promised = [(recipe, promises_of(project, recipe)) for recipe in recipes]
    libraries = [each for _, p in promised for each in p.libraries if concerns(each)]
    allowed = {each.file for each in libraries if on >= set(each.markers)}
    return Claims(
        markers=markers,
        cuda=cuda,
        on=on,
        recipes=recipes,
        libraries=tuple(filter(holds, libraries)),
        foreign=tuple({e.file: e for e in libraries[::-1] if e.file not in allowed}.values()),
        gpu_scripts=tuple(
            recipe.folder / test.script
            for recipe, promises in promised
            for test in filter(holds, promises.gpu_tests)
        ),
        shape_inference=next((p.shape_inference for _, p in promised if p.shape_inference), None),
        waivers=tuple(
            waiver
            for recipe, promises in promised
            if package.recorded is None or package.recorded.get("recipe") == recipe.name
            for waiver in filter(holds, promises.waivers)
        ),
    )
