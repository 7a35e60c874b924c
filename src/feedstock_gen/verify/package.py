"""A package as the checks see it, whether it was read from an archive or an environment."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated

import rattler
from pydantic import BaseModel, ConfigDict, FailFast, Field, field_validator
from rattler.exceptions import InvalidMatchSpecError, InvalidVersionError

from feedstock_gen.model.fields import matching
from feedstock_gen.model.versions import spec_name, version_key
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.verify.elf import Elf

# These become parts of file names and of match specs.
_Part = Annotated[str, matching(r"\w[\w.+!-]*", "a part of a package's file name")]


class Index(BaseModel):
    """info/index.json, or the same keys of a record in conda-meta/."""

    model_config = ConfigDict(extra="allow")

    name: _Part
    version: _Part
    build: _Part
    build_number: int = 0
    subdir: _Part
    depends: tuple[str, ...] = ()
    constrains: tuple[str, ...] = ()

    @field_validator("version")
    @classmethod
    def _is_version(cls, version: str) -> str:
        try:
            rattler.Version(version)
        except InvalidVersionError as error:
            raise ValueError(str(error)) from None
        return version

    @field_validator("depends", "constrains")
    @classmethod
    def _are_specs(cls, specs: tuple[str, ...]) -> tuple[str, ...]:
        for spec in specs:
            try:
                rattler.MatchSpec(spec)
            except InvalidMatchSpecError:
                raise ValueError(f"{spec[:80]!r} is not a match spec") from None
        return specs

    @property
    def stem(self) -> str:
        return f"{self.name}-{self.version}-{self.build}"


class Listed(BaseModel):
    """An entry of info/paths.json."""

    path: str = Field(alias="_path")
    path_type: str = "hardlink"
    sha256: str | None = None
    size_in_bytes: int | None = None
    prefix_placeholder: str | None = None


class Paths(BaseModel):
    paths: Annotated[tuple[Listed, ...], FailFast()] = ()


@dataclass(frozen=True, slots=True)
class Member:
    size: int = 0
    sha256: str = ""
    link: str | None = None
    elf: Elf | None = None
    executable: bool = False
    build_paths: tuple[str, ...] = ()
    """The folders of a build that a text file names."""


@dataclass(frozen=True)
class Pin:
    """A dependency that admits one build of one version, as `a ==1.0 h1234567_0` does."""

    spec: str
    name: str
    version: str
    build: str

    @classmethod
    def of(cls, spec: str) -> "Pin | None":
        parsed = rattler.MatchSpec(spec)
        version = re.fullmatch(r"==([\w.+!]+)", parsed.version or "")
        if version and re.fullmatch(r"[\w.+]+", parsed.build or ""):
            return cls(spec, spec_name(spec), version[1], str(parsed.build))
        return None

    def names(self, package: "Package", asker: "Package") -> bool:
        """Tells whether `package` is the one that `asker` gets by this pin."""
        index, subdirs = package.index, {package.index.subdir, asker.index.subdir}
        return (
            (index.name, index.build) == (self.name, self.build)
            and version_key(index.version) == version_key(self.version)
            and len(subdirs - {"noarch"}) <= 1
        )


@dataclass(frozen=True)
class Package:
    path: Path
    """The archive, the record in conda-meta/, or a wheel's .dist-info."""
    index: Index
    members: Mapping[str, Member]
    listed: Mapping[str, Listed] | None
    recorded: Mapping[str, str] | None
    """What feedstock-gen wrote into about.json. None where that file is no longer to be had."""
    prefix: Path | None = None
    """Set for a package that is installed."""
    installer: str | None = None
    """Set for a wheel: pip, uv or whatever installed it."""
    archive_sha256: str | None = None
    """For an installed package, the hash of the archive that it came from."""
    overwritten: tuple[str, ...] = ()
    """For an installed package, each wheel that took its files, with the remedy."""

    @property
    def file(self) -> str:
        """The path that its archive must have in a channel."""
        suffix = ".conda" if self.path.suffix == ".conda" else ".tar.bz2"
        return f"{self.index.subdir}/{self.index.stem}{suffix}"

    @cached_property
    def sha256(self) -> str:
        return sha256_of(self.path)

    @cached_property
    def elves(self) -> dict[str, Elf]:
        return {path: member.elf for path, member in self.members.items() if member.elf}

    @cached_property
    def depends(self) -> dict[str, list[str]]:
        """Its specs, by the name that each asks for."""
        return _by_name(self.index.depends)

    @cached_property
    def constrains(self) -> dict[str, list[str]]:
        return _by_name(self.index.constrains)

    @property
    def pins(self) -> list[Pin]:
        return list(filter(None, map(Pin.of, self.index.depends)))

    def joined(self, others: Sequence["Package"]) -> "Package":
        """Gives it with the files and the requirements of `others`, as they are once installed."""
        if not others:
            return self
        parts = (self, *others)
        specs = {
            "depends": tuple(spec for part in parts for spec in part.index.depends),
            "constrains": tuple(spec for part in parts for spec in part.index.constrains),
        }
        # A noarch package runs wherever its sibling does.
        subdir = next((p.index.subdir for p in parts if p.index.subdir != "noarch"), "noarch")
        return replace(
            self,
            index=self.index.model_copy(update={**specs, "subdir": subdir}),
            members={path: each for part in parts[::-1] for path, each in part.members.items()},
            recorded={k: v for part in parts[::-1] for k, v in (part.recorded or {}).items()},
        )

    def binaries(self, pattern: str) -> dict[str, Elf]:
        """Returns the ELF files with such a name, or to which a link with such a name leads."""
        named = (path for path in self.members if fnmatchcase(base_name(path), pattern))
        real = (resolve(path, self.members) for path in named)
        return {path: self.elves[path] for path in real if path and path in self.elves}


def _by_name(specs: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for spec in specs:
        found.setdefault(spec_name(spec), []).append(spec)
    return found


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def resolve(path: str, members: Mapping[str, Member]) -> str | None:
    """Follows `path` through the package's links. Returns None if it leads out or circles."""
    done: list[str] = []
    left = path.split("/")[::-1]
    hops = 0
    while left:
        part = left.pop()
        if part == "..":
            if not done:
                return None
            done.pop()
        elif part not in ("", "."):
            member = members.get("/".join((*done, part)))
            if member is None or member.link is None:
                done.append(part)
            elif member.link.startswith("/") or (hops := hops + 1) > 40:
                return None
            else:
                left += member.link.split("/")[::-1]
    return "/".join(done)
