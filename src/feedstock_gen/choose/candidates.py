"""Lists the ways in which a recipe could serve one machine, each with what stands against it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from feedstock_gen.choose import suitability
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan import completion
from feedstock_gen.generate.plan.combination import default_release
from feedstock_gen.gpu import libraries
from feedstock_gen.gpu.findings import Findings, cuda_in
from feedstock_gen.model.feedstock import Compiled, LibraryNeed, Release
from feedstock_gen.model.machines import Machine
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.sources import Kernels
from feedstock_gen.model.versions import names_version, short, version_key


@dataclass(kw_only=True)
class Candidate:
    """A recipe, a release and a variant, which the planner has yet to see."""

    recipe: Recipe
    release: str | None
    """None for a feedstock that we did not generate, which has one version."""
    variant: Variant
    compiled: Compiled
    pins: dict[str, str] = field(default_factory=dict)
    """The release of each library that suits the machine."""
    kernels: Kernels | None = None
    """The GPU code of its wheel."""
    built_with: str | None = None
    """The CUDA version that compiled its wheel."""
    obstacles: list[str] = field(default_factory=list)
    has_advisory: bool = False
    """One of its libraries has a known vulnerability."""
    is_awkward: bool = False
    """One of its libraries has to be fetched by hand, or is older than upstream's."""

    @property
    def from_wheel(self) -> bool:
        return self.recipe.feedstock.origin == "prebuilt"

    @property
    def extras(self) -> int:
        """Counts its markers. An existing feedstock's tell its jobs apart, and add nothing."""
        return 0 if self.recipe.is_fixed else len(self.variant.features)

    @property
    def title(self) -> str:
        name = " ".join(filter(None, (self.recipe.name, self.release)))
        return f"the wheel of {self.release}" if self.from_wheel else name


class _Drawbacks(NamedTuple):
    """What speaks against a library's release that does serve, the gravest first."""

    has_advisory: bool
    is_awkward: bool
    needs_tarball: bool
    """A wheel is half the download, and it is enough for a package that is not compiled."""


class _Offer(NamedTuple):
    """The releases of a library that fit a candidate, on whatever machine."""

    fitting: dict[str, _Drawbacks]
    why_none: list[str]


Offers = dict[tuple[str | None, ...], _Offer]


def _named(wanted: str | None, releases: list[str]) -> list[str]:
    if wanted is None or wanted in releases:
        return releases if wanted is None else [wanted]
    return [release for release in releases if names_version(wanted, release)]


@dataclass(frozen=True)
class Lister:
    project: Project
    machine: Machine
    platform: str
    selection: Selection
    """What the user chose, which every candidate keeps."""
    offers: Offers = field(default_factory=dict)
    """Listers with the same selection may share this."""
    _against: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def releases(self, recipe: Recipe) -> list[str]:
        """Returns the releases that the user's choice admits: the default, then newest first."""
        name = recipe.feedstock.library
        known = (self.project.variants.libraries[name] if name else recipe.feedstock).releases
        wanted = self.selection.release or self.selection.libraries.get(name or "")
        newest = sorted(_named(wanted, list(known)), key=version_key, reverse=True)
        default = None if name or not known else default_release(recipe)
        return sorted(newest, key=lambda release: release != default)

    def cudas(self, recipe: Recipe) -> list[str]:
        """Returns every CUDA version, the best first.

        Those of the recipe's matrix lead, then come those that are no newer than the driver.
        """
        variants = self.project.variants
        in_matrix = recipe.feedstock.cuda or variants.cuda

        def merit(cuda: str) -> tuple[bool, bool]:
            own_driver = variants.toolkits[cuda].ptx_driver
            is_covered = own_driver is not None and self.machine.has_driver(own_driver)
            return cuda in in_matrix, cuda in in_matrix or is_covered

        newest = sorted(variants.toolkits, key=version_key, reverse=True)
        return sorted(newest, key=merit, reverse=True)

    def _picker(self, candidate: Candidate, name: str, need: LibraryNeed) -> libraries.Picker:
        from_wheels = candidate.recipe.feedstock.library == name and candidate.from_wheel
        library, cuda = self.project.variants.libraries[name], candidate.variant.cuda
        return libraries.Picker(
            library, self.platform, cuda, need, candidate.title, from_wheels=from_wheels
        )

    def _offer(self, candidate: Candidate, name: str, need: LibraryNeed) -> _Offer:
        picker = self._picker(candidate, name, need)
        library, cuda = picker.library, picker.cuda
        is_its_own = candidate.recipe.feedstock.library == name
        wanted = (is_its_own and self.selection.release) or self.selection.libraries.get(name)
        admitted = _named(wanted, list(library.releases))

        def drawbacks(version: str) -> _Drawbacks:
            needs_no_headers = candidate.from_wheel and candidate.compiled == "nothing"
            has_wheel = needs_no_headers and picker.has_wheel(version)
            file = libraries.file_for(library.releases[version], self.platform, cuda)
            by_hand = not (has_wheel or (file and (file.url or file.index)))
            return _Drawbacks(
                has_advisory=bool(library.advisories_for(version)),
                is_awkward=by_hand or suitability.is_older_than_tested(library, version, need),
                needs_tarball=not has_wheel,
            )

        fitting = {v: drawbacks(v) for v in picker.fitting() if v in admitted}
        findings = Findings()
        if not fitting:
            picker.pick(max(admitted, key=version_key) if wanted else None, findings)
        return _Offer(fitting, [reason for _, reason in findings.unmet[:1]])

    def _pick_library(self, candidate: Candidate, name: str, need: LibraryNeed) -> None:
        """Pins the library's best release for the machine, or else says why there is none."""
        library = self.project.variants.libraries[name]
        key = (candidate.recipe.name, candidate.release, candidate.compiled, name)
        key_here = (self.platform, candidate.variant.cuda, *key)
        if key_here not in self.offers:
            self.offers[key_here] = self._offer(candidate, name, need)
        fitting, why_none = self.offers[key_here]
        if not (suitable := [version for version in fitting if not self.against(name, version)]):
            candidate.obstacles += self.against(name, next(iter(fitting))) if fitting else why_none
            return
        candidate.pins[name] = best = min(
            suitable,
            key=lambda v: (suitability.is_unpromised(library, self.machine, v), fitting[v]),
        )
        candidate.has_advisory |= fitting[best].has_advisory
        candidate.is_awkward |= fitting[best].is_awkward

    def against(self, name: str, version: str) -> list[str]:
        """Says why a library's release does not serve the machine."""
        if (name, version) not in self._against:
            library = self.project.variants.libraries[name]
            makers = [r for r in self.project.recipes.values() if r.feedstock.library == name]
            title = f"{library.title} {short(version)}"
            self._against[name, version] = [
                *suitability.library_obstacles(library, self.machine, version),
                *suitability.stack_obstacles(makers, self.machine, version, title),
            ]
        return self._against[name, version]

    def _against_cuda(self, cuda: str) -> list[str]:
        if ("cuda", cuda) not in self._against:
            obstacles = suitability.cuda_obstacles(self.project.variants, self.machine, cuda)
            self._against["cuda", cuda] = list(obstacles)
        return self._against["cuda", cuda]

    def _check_wheel(self, candidate: Candidate, release: Release) -> None:
        variants = self.project.variants
        wheels = next(
            libraries.serving(release.wheels, self.platform, candidate.variant.cuda), None
        )
        if wheels is None:
            return  # the planner says so
        candidate.kernels = wheels.kernels.get(self.platform)
        if candidate.kernels is None:
            candidate.obstacles.append(
                f"which GPUs {candidate.title} has code for is unknown, since its entry in "
                f"recipes/{candidate.recipe.name}/feedstock.yaml has no `kernels`"
            )
            return
        served = (cuda for cuda in variants.toolkits if cuda_in(cuda, wheels.cuda))
        candidate.built_with = min(served, key=version_key)
        candidate.obstacles += suitability.code_obstacles(
            variants, self.machine, candidate.kernels, candidate.built_with, candidate.title
        )

    def examine(self, recipe: Recipe, version: str | None, variant: Variant) -> Candidate:
        """Judges a candidate. A wheel is taken as it is if that serves, and is completed if not."""
        own = recipe.feedstock.releases.get(version or "", Release())
        plain = Candidate(recipe=recipe, release=version, variant=variant, compiled=recipe.compiled)
        completer = self.project.completer_of(recipe)
        if not (completer and version and version in completer.feedstock.wheel_releases):
            return self._examined(plain, own)

        def completed(parts: Compiled) -> Candidate:
            candidate = Candidate(recipe=recipe, release=version, variant=variant, compiled=parts)
            return self._examined(candidate, self.project.release_of(completer, version, parts))

        pins = {
            name: libraries.find_release("--pin", wanted, list(library.releases), name)
            for name, library in self.project.variants.libraries.items()
            if (wanted := self.selection.libraries.get(name))
        }
        if parts := completion.lacking(self.project, recipe, own, self.platform, variant, pins):
            return completed(parts)
        if self._examined(plain, own).obstacles and not (other := completed("provider")).obstacles:
            return other  # none of the libraries that the wheel links suits the machine
        return plain

    def _examined(self, candidate: Candidate, release: Release) -> Candidate:
        variants = self.project.variants
        recipe, version, variant = candidate.recipe, candidate.release, candidate.variant
        by_hand = any(not (source.url or source.index) for source in release.sources.values())
        if by_hand and not self.selection.release and version != default_release(recipe):
            candidate.obstacles.append(f"{candidate.title} has to be asked for with --release")
        if version and not recipe.feedstock.library:
            candidate.obstacles += suitability.stack_obstacles(
                [recipe], self.machine, version, candidate.title
            )
        if not variant.has_cuda:
            return candidate
        if variant.cuda_version:
            candidate.obstacles += self._against_cuda(variant.cuda)
        self._check_wheel(candidate, release)
        of_axes = {axis.library: name for name, axis in variants.axes.items() if axis.library}
        for name, library in variants.libraries.items():
            need = release.libraries.get(name, LibraryNeed())
            if name == recipe.feedstock.library:
                own = LibraryNeed(default=recipe.feedstock.default_release)
                self._pick_library(candidate, name, own)
                return replace(candidate, release=candidate.pins.get(name))
            if name in of_axes and variant.has(of_axes[name]):
                self._pick_library(candidate, name, need)
            elif name not in of_axes and name in release.libraries:
                candidate.obstacles += suitability.solved_library_obstacles(
                    library, self.machine, need, variant.cuda, candidate.title
                )
        return candidate

    def candidates(self, recipe: Recipe, variants: list[Variant]) -> Iterator[Candidate]:
        """Yields each release with each of `variants` that it has a file for, the best first."""
        is_listed = bool(recipe.feedstock.releases)
        releases: list[str | None] = [*self.releases(recipe)] if is_listed else [None]
        for version in releases:
            wheels = recipe.feedstock.releases.get(version or "", Release()).wheels
            served = [v for v in variants if any(libraries.serving(wheels, self.platform, v.cuda))]
            # Where no wheel serves any, one candidate stays for the planner to say so.
            for variant in (served or variants[:1]) if wheels else variants:
                yield self.examine(recipe, version, variant)
