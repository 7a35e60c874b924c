"""What a package says of itself in its build string, and what the recipes promise for that."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.naming import NO_CUDA, SOME_CUDA, Variant, read_build_string
from feedstock_gen.model.promises import PromisedLibrary, Promises, Scope, ShapeInference, Waiver
from feedstock_gen.model.versions import in_range, major
from feedstock_gen.verify import wheels
from feedstock_gen.verify.libraries import Libraries, stem_of
from feedstock_gen.verify.package import Package
from feedstock_gen.verify.results import listing

CUDA_PINS = ("cuda-version", "cudatoolkit")


@dataclass(frozen=True)
class Claims:
    known: Libraries
    markers: Variant
    cuda: str | None
    """The marker's CUDA, or for a bare `cuda` or no marker that of its dependencies."""
    on: frozenset[str]
    """Its markers as promises name them."""
    recipes: tuple[Recipe, ...]
    """Those that make a package of this name."""
    libraries: tuple[PromisedLibrary, ...]
    foreign: tuple[PromisedLibrary, ...]
    """Those that belong only to markers that it lacks."""
    opens_late: tuple[tuple[str, str], ...]
    """Each file that opens a library at run time, with that library. It holds for wheels too."""
    gpu_scripts: tuple[Path, ...]
    shape_inference: ShapeInference | None
    waivers: tuple[Waiver, ...]
    uses_gpu: bool
    """It is for a GPU, or has a part that is, such as an optional plugin."""
    needs_driver: bool
    """False where its own project lets its CUDA builds install without `__cuda`."""
    keepers: tuple[Package, ...] = ()
    """The exactly pinned siblings that have what it lacks."""
    unseen: tuple[str, ...] = ()
    """Its exact pins of siblings that may have what it lacks, and that were not to be had."""
    unsettled: tuple[PromisedLibrary, ...] = ()
    """The promises that only those can keep. They are not among `libraries`."""

    @property
    def files(self) -> list[str]:
        return [file for each in self.libraries for file in (each.file, each.loaded_after) if file]

    def left_open(self, name: str, what: str = "") -> Check:
        """Gives the result of a check that cannot pass without the unseen siblings."""
        what = what or listing(each.file for each in self.unsettled)
        detail = f"{what} may come with {listing(map(repr, self.unseen))}, which was not found"
        return Check(name, "skipped", detail, remedy="Give that package too, or its --channel.")

    @property
    def for_gpu(self) -> bool:
        return "cuda" in self.on

    @property
    def lacked_axes(self) -> set[str]:
        """Axes that its build string would name if it had them."""
        return {axis for recipe in self.recipes for axis in recipe.feedstock.axes} - self.on


@dataclass(frozen=True, eq=False)
class Build:
    package: Package
    claims: Claims

    @cached_property
    def whole(self) -> Package:
        """The package together with the siblings that keep its promises."""
        return self.package.joined(self.claims.keepers)

    @property
    def release(self) -> tuple[str, str]:
        return self.package.index.name, self.package.index.version

    @property
    def variant(self) -> str:
        return self.claims.markers.name

    @property
    def cuda_major(self) -> int:
        return major(self.claims.cuda or "0")


def lower_bound(specs: Iterable[str]) -> str | None:
    for spec in specs:
        if found := re.search(r"(?:>=?|(?<![<!])=|^\S+ ) ?(\d+(?:\.\d+)*)", spec):
            return found[1]
    return None


def _mistakes(project: Project, recipe: Recipe, promises: Promises) -> Iterator[tuple[str, str]]:
    outputs = recipe.outputs
    axes = ["cuda", *project.variants.markers_of()]
    for scope in (*promises.libraries, *promises.gpu_tests, *promises.waivers):
        for name in (name for name in scope.packages if name not in outputs):
            yield f"the recipe has no output {name!r}", suggest(name, outputs)
        for name in (name for name in (*scope.markers, *scope.without) if name not in axes):
            yield f"unknown axis {name!r}", suggest(name, axes)
    for test in promises.gpu_tests:
        if not (recipe.folder / test.script).is_file():
            yield f"there is no script {test.script}", "Add it, or mend its name."


def promises_of(project: Project, recipe: Recipe) -> Promises:
    """Returns a recipe's promises, and refuses a mistyped name, which would never apply."""
    promises = recipe.feedstock.promises or Promises()
    for cause, hint in _mistakes(project, recipe, promises):
        raise InputError(f"{recipe.settings_path}: promises: {cause}", hint)
    return promises


def uses_gpu(package: Package, known: Libraries) -> bool:
    elves = package.elves.values()
    return any(elf.has_gpu_code or any(map(known.is_for_gpu, elf.needed)) for elf in elves)


def is_installed(name: str, prefix: Path) -> bool:
    """Tells whether a library is in the environment, or where the loader looks.

    A name without `.so` stands for any release.
    """
    start = name if ".so" in name else f"{name}.so"
    folders = [Path(each) for each in os.environ.get("LD_LIBRARY_PATH", "").split(":") if each]
    folders += [prefix / "lib", *wheels.library_folders(prefix)]
    if any(any(folder.glob(f"{start}*")) for folder in folders):
        return True
    cache = Path("/etc/ld.so.cache")
    return cache.exists() and start.encode() in cache.read_bytes()


def _variant_of_wheel(package: Package, known: Libraries, markers: tuple[str, ...]) -> Variant:
    """Tells a wheel's variant from what it links, since it has no build string.

    A feature such as TensorRT is its user's choice, and counts only if its library is installed.
    """
    if not uses_gpu(package, known):
        return Variant(NO_CUDA)
    cuda, features = SOME_CUDA, set()
    for name in {name for elf in package.elves.values() for name in elf.needed}:
        if family := known.family_of(name):
            if family.numbered_as_cuda and (number := re.search(r"\.so\.(\d+)", name)):
                cuda = f"{number[1]}.0"
            if family.marker in markers and is_installed(stem_of(name), package.prefix or Path()):
                features.add(family.marker)
    return Variant(cuda, tuple(marker for marker in markers if marker in features))


def claims_of(project: Project, package: Package) -> Claims:
    index, known = package.index, Libraries.load(project.root)
    name = index.name
    if package.installer:
        name = known.wheels.get(name, name)
        markers = _variant_of_wheel(package, known, project.variants.markers_of())
    else:
        markers = read_build_string(index.build, project.variants.markers_of(), index.build_number)
    pins = [spec for pin in CUDA_PINS for spec in package.depends.get(pin, ())]
    for_gpu = markers.has_cuda or (not markers.is_marked and bool(pins))
    is_gpu_user = for_gpu or uses_gpu(package, known)
    pins += [spec for pin in CUDA_PINS for spec in package.constrains.get(pin, ())]
    cuda = (markers.cuda_version or lower_bound(pins)) if is_gpu_user else None
    on = frozenset((*markers.features, *["cuda"] * for_gpu))

    def concerns(scope: Scope) -> bool:
        return (not scope.packages or name in scope.packages) and (
            scope.release is None or in_range(index.version, scope.release)
        )

    def holds(scope: Scope) -> bool:
        return concerns(scope) and on >= set(scope.markers) and on.isdisjoint(scope.without)

    def is_own(recipe: Recipe) -> bool:
        return package.recorded is None or package.recorded.get("recipe") == recipe.name

    recipes = project.makers_of(name)
    promised = [(recipe, promises_of(project, recipe)) for recipe in recipes]
    libraries = [each for _, p in promised for each in p.libraries if concerns(each)]
    opens_late = [(each.file, late) for each in filter(holds, libraries) for late in each.loads]
    if package.installer:
        libraries = []  # its maker never made these promises
    allowed = {each.file for each in libraries if on >= set(each.markers)}
    return Claims(
        known=known,
        markers=markers,
        cuda=cuda,
        on=on,
        recipes=recipes,
        libraries=tuple(filter(holds, libraries)),
        foreign=tuple({e.file: e for e in libraries[::-1] if e.file not in allowed}.values()),
        opens_late=tuple(opens_late),
        gpu_scripts=tuple(
            recipe.folder / test.script
            for recipe, promises in promised
            for test in filter(holds, promises.gpu_tests)
        ),
        shape_inference=next((p.shape_inference for _, p in promised if p.shape_inference), None),
        waivers=tuple(
            waiver
            for recipe, promises in promised
            if is_own(recipe)
            for waiver in filter(holds, promises.waivers)
        ),
        uses_gpu=is_gpu_user,
        needs_driver=(package.recorded or {}).get("driver") != "optional"
        and all(recipe.feedstock.needs_driver for recipe in filter(is_own, recipes)),
    )
