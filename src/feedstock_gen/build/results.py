"""What becomes of a job in `build`."""

from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import WorkError

INSTALLABLE = "installable"
"""The check that a package carries only if it could not be installed when it was built."""


def sbom_name(package_file: str) -> str:
    return f"{package_file.removesuffix('.conda').removesuffix('.tar.bz2')}.cdx.json"


@dataclass(frozen=True)
class Package:
    file: str
    """Relative to the output folder."""
    size: int
    sha256: str
    tests: tuple[Check, ...]
    checks: tuple[Check, ...] = ()
    """Those of `verify`."""


@dataclass(frozen=True)
class Replaced:
    """A package that gave way to a new build. Both paths are relative to the output folder."""

    file: str
    moved_to: str


@dataclass(frozen=True)
class CacheUse:
    hits: int
    misses: int


@dataclass(frozen=True)
class Uncached:
    """The compiles that went past the compiler cache."""

    count: int | None
    """None where they could not be seen."""
    examples: tuple[str, ...] = ()
    """The names of a few of their sources or objects."""

    @property
    def text(self) -> str:
        if self.count is None:
            return "all that Bazel compiled"
        more = ", ..." * (self.count > len(self.examples))
        return f"{self.count} compile{'s' * (self.count > 1)} ({', '.join(self.examples)}{more})"


@dataclass(frozen=True, kw_only=True)
class Result:
    job: Job
    packages: tuple[Package, ...] = ()
    up_to_date: bool = False
    log: Path | None = None
    compiler_cache: CacheUse | None = None
    uncached: Uncached | None = None
    replaced: tuple[Replaced, ...] = ()
    error: WorkError | None = None
