"""Picks a library's release from the catalog, for a CUDA, a platform and a recipe."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from feedstock_gen.gpu.findings import Findings, cuda_in
from feedstock_gen.gpu.toolkit import Limit, limit_of
from feedstock_gen.model.catalog import Library, LibraryFile, LibraryRelease
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.feedstock import LibraryNeed
from feedstock_gen.model.machines import arch_number
from feedstock_gen.model.sources import Wheels
from feedstock_gen.model.versions import in_range, major, names_version, short, version_key


def find_release(option: str, wanted: str, releases: list[str], owner: str) -> str:
    """Returns the release of that name, or else the newest whose version starts with it."""
    if wanted in releases:
        return wanted
    if found := [release for release in releases if names_version(wanted, release)]:
        return max(found, key=version_key)
    hint = f"It has {', '.join(sorted(releases, key=version_key))}."
    if close := difflib.get_close_matches(wanted, releases, n=1, cutoff=0.9):
        hint = f"Perhaps you meant '{close[0]}'. {hint}"
    if option == "--release" and re.fullmatch(r"[0-9]+(\.[0-9]+)+", wanted):
        hint += f" `feedstock-gen bump {owner} {wanted}` adds another."
    raise InputError(f"{option}: {owner} has no release {wanted!r}", hint)


def serving(sets: Iterable[Wheels], platform: str, cuda: str) -> Iterator[Wheels]:
    """Yields the sets that have a wheel for this platform and CUDA."""
    return (each for each in sets if cuda_in(cuda, each.cuda) and each.files_for(platform))


def known_to_serve(file: LibraryFile, cuda: str) -> bool:
    return in_range(cuda, file.serves_cuda) if file.serves_cuda else cuda in file.built_for_cuda


def may_serve(file: LibraryFile, cuda: str) -> bool:
    if file.serves_cuda:
        return in_range(cuda, file.serves_cuda)
    return not file.built_for_cuda or major(cuda) in map(major, file.built_for_cuda)


def file_for(release: LibraryRelease, platform: str, cuda: str) -> LibraryFile | None:
    fitting = [f for f in release.files if f.platform in (None, platform) and may_serve(f, cuda)]
    return max(fitting, key=lambda file: known_to_serve(file, cuda), default=None)


def catalog_default(library: Library, cuda: str) -> str | None:
    wanted = next((row.release for row in library.defaults if cuda_in(cuda, row.cuda)), None)
    named = [release for release in library.releases if wanted and names_version(wanted, release)]
    return max(named, key=version_key, default=None)


def lowest_arch(library: Library, version: str) -> Limit | None:
    return limit_of(version, {v: each.min_arch for v, each in library.releases.items()})


def oldest_driver(library: Library, version: str) -> Limit | None:
    return limit_of(version, {v: each.min_driver for v, each in library.releases.items()})


def check_archs(library: Library, version: str, archs: Sequence[str], findings: Findings) -> None:
    """Refuses each GPU architecture that this release does not run on."""
    title = library.title
    name, floor = f"{title} {short(version)}", lowest_arch(library, version)
    if archs and floor and floor.is_assumed:
        findings.warnings.append(floor.warning(f"the lowest architecture of {name}", title))
    for arch in map(arch_number, archs):
        first = library.first_release_for.get(str(arch))
        if floor and arch < arch_number(floor.value):
            findings.refuse(
                "incompatible",
                f"{name} runs on architecture {floor.value} and up, not on {arch}",
            )
        elif first and version_key(version) < version_key(first):
            findings.refuse(
                "incompatible",
                f"{name} does not run on architecture {arch}; {first} is the first that does",
            )


@dataclass(frozen=True)
class Picker:
    """Picks a library's release for one job."""

    library: Library
    platform: str
    cuda: str
    need: LibraryNeed
    user: str
    """Who needs it, for messages: `onnxruntime 1.21.0`."""
    archs: tuple[str, ...] = ()
    from_wheels: bool = False

    def has_wheel(self, version: str) -> bool:
        return any(serving(self.library.releases[version].wheels, self.platform, self.cuda))

    def _is_available(self, version: str) -> bool:
        if self.from_wheels:
            return self.has_wheel(version)
        return file_for(self.library.releases[version], self.platform, self.cuda) is not None

    def _is_refused(self, version: str) -> bool:
        return bool(self.need.works and not in_range(version, self.need.works))

    def _examine(self, version: str) -> Findings:
        findings = Findings()
        name = f"{self.library.title} {short(version)}"
        if self._is_refused(version):
            findings.refuse(
                "incompatible",
                f"{self.user} needs {self.library.title} {self.need.works}, not {short(version)}",
            )
        if not self._is_available(version):
            findings.refuse("no-artifact", f"{name} has {self._nothing()}{self._last_available()}")
        check_archs(self.library, version, self.archs, findings)
        return findings

    def glibc(self, version: str, findings: Findings) -> str | None:
        """Returns the oldest glibc that this release's file runs with."""
        glibcs = {
            each: max(
                (f.glibc for f in release.files if f.glibc and f.platform in (None, self.platform)),
                key=version_key,
                default=None,
            )
            for each, release in self.library.releases.items()
        }
        own = file_for(self.library.releases[version], self.platform, self.cuda)
        limit = limit_of(version, glibcs | {version: (own and own.glibc) or glibcs[version]})
        if limit and limit.is_assumed:
            what = f"the glibc that {self.library.title} {short(version)} needs on {self.platform}"
            findings.warnings.append(limit.warning(what, self.library.title))
        return limit.value if limit else None

    def _nothing(self) -> str:
        kind = "wheel" if self.from_wheels else "file"
        return f"no {kind} for CUDA {self.cuda} on {self.platform} in the catalog"

    def _newest_first(self) -> list[str]:
        return sorted(self.library.releases, key=version_key, reverse=True)

    def _last_available(self) -> str:
        last = next(filter(self._is_available, self._newest_first()), None)
        return f"; {short(last)} is the last that has one" if last else ""

    def _is_certain(self, version: str) -> bool:
        file = file_for(self.library.releases[version], self.platform, self.cuda)
        return self.from_wheels or (file is not None and known_to_serve(file, self.cuda))

    def fitting(self) -> Iterator[str]:
        """Yields each release that fits: the recipe's default, the catalog's, then the newest."""
        newest = self._newest_first()
        preferred = [v for v in newest if self.need.default and names_version(self.need.default, v)]
        default = catalog_default(self.library, self.cuda)
        candidates = (
            *preferred,
            *filter(None, [default]),
            *filter(self._is_certain, newest),
            *newest,
        )
        return (each for each in dict.fromkeys(candidates) if not self._examine(each).unmet)

    def _best(self) -> str | None:
        return next(self.fitting(), None)

    def pick(self, pinned: str | None, findings: Findings) -> str | None:
        """Returns `pinned` or the best release; or None, with the reasons in `findings`."""
        title = self.library.title
        available = filter(self._is_available, self._newest_first())
        # Where nothing fits, the release that comes nearest gives the reasons.
        version = pinned or self._best() or min(available, key=self._is_refused, default=None)
        if version is None:
            findings.refuse("no-artifact", f"{title} has {self._nothing()}")
            return None
        examined = self._examine(version)
        if unmet := examined.unmet:
            findings.unmet += unmet
            if pinned and (best := self._best()):
                findings.refuse(unmet[0][0], f"{title} {short(best)} would fit")
            return None
        findings.warnings += [*self.library.advisories_for(version), *examined.warnings]
        if not (self._is_certain(version) or self.has_wheel(version)):
            findings.warnings.append(
                f"whether {title} {short(version)} serves CUDA {self.cuda} on {self.platform} "
                "is unknown"
            )
        if self.need.tested and not in_range(version, self.need.tested):
            findings.warnings.append(
                f"upstream tested {self.user} with {title} {self.need.tested}, not {short(version)}"
            )
        return version
