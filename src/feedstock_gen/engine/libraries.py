"""Picks a library's release from the catalogue, for a CUDA, a platform and a recipe."""

from dataclasses import dataclass

from feedstock_gen.engine.findings import Findings, cuda_in
from feedstock_gen.engine.toolkit import arch_number
from feedstock_gen.model.catalog import Library, LibraryFile, LibraryRelease
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.feedstock import LibraryNeed
from feedstock_gen.model.sources import wheel_tags
from feedstock_gen.model.versions import in_range, major, names_version, short, version_key


def find_release(option: str, wanted: str, releases: list[str], owner: str) -> str:
    """The release of that name, or the newest that starts so."""
    if wanted in releases:
        return wanted
    if found := [release for release in releases if names_version(wanted, release)]:
        return max(found, key=version_key)
    raise InputError(f"{option}: {owner} has no release {wanted!r}", suggest(wanted, releases))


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


@dataclass(frozen=True)
class Picker:
    library: Library
    platform: str
    cuda: str
    need: LibraryNeed
    user: str
    """Who needs it, for messages: `onnxruntime 1.21.0`."""
    archs: tuple[str, ...] = ()
    from_wheels: bool = False

    def _is_available(self, version: str) -> bool:
        release = self.library.releases[version]
        if not self.from_wheels:
            return file_for(release, self.platform, self.cuda) is not None
        return any(
            cuda_in(self.cuda, wheels.cuda) and tags.platform == self.platform
            for wheels in release.wheels
            for tags in filter(None, map(wheel_tags, wheels.files))
        )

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
        floor = self.library.releases[version].min_arch
        if low := [a for a in self.archs if floor and arch_number(a) < arch_number(floor)]:
            findings.refuse(
                "incompatible",
                f"{name} runs on architecture {floor} and up, not on {arch_number(low[0])}",
            )
        return findings

    def _nothing(self) -> str:
        kind = "wheel" if self.from_wheels else "file"
        return f"no {kind} for CUDA {self.cuda} on {self.platform} in the catalogue"

    def _newest_first(self) -> list[str]:
        return sorted(self.library.releases, key=version_key, reverse=True)

    def _last_available(self) -> str:
        last = next(filter(self._is_available, self._newest_first()), None)
        return f"; {short(last)} is the last that has one" if last else ""

    def _is_certain(self, version: str) -> bool:
        file = file_for(self.library.releases[version], self.platform, self.cuda)
        return self.from_wheels or (file is not None and known_to_serve(file, self.cuda))

    def _best(self) -> str | None:
        newest = self._newest_first()
        preferred = [v for v in newest if self.need.default and names_version(self.need.default, v)]
        default = catalog_default(self.library, self.cuda)
        candidates = (
            *preferred,
            *filter(None, [default]),
            *filter(self._is_certain, newest),
            *newest,
        )
        return next((version for version in candidates if not self._examine(version).unmet), None)

    def pick(self, pinned: str | None, findings: Findings) -> str | None:
        """`pinned` is a release of the catalogue. None means that `findings` has the reasons."""
        title = self.library.title
        available = filter(self._is_available, self._newest_first())
        version = pinned or self._best() or min(available, key=self._is_refused, default=None)
        if version is None:
            findings.refuse("no-artifact", f"{title} has {self._nothing()}")
            return None
        if unmet := self._examine(version).unmet:
            findings.unmet += unmet
            if pinned and (best := self._best()):
                findings.refuse(unmet[0][0], f"{title} {short(best)} would fit")
            return None
        if not self._is_certain(version):
            findings.warnings.append(
                f"whether {title} {short(version)} serves CUDA {self.cuda} on {self.platform} "
                "is unknown"
            )
        if self.need.tested and not in_range(version, self.need.tested):
            findings.warnings.append(
                f"upstream tested {self.user} with {title} {self.need.tested}, not {short(version)}"
            )
        return version
