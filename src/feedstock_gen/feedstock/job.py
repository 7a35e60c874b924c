"""A job, and the plan that lists jobs with the reasons for what it leaves out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.model.feedstock import Compiled, ExclusionKind
from feedstock_gen.model.machines import Machine
from feedstock_gen.model.naming import Variant, build_string, is_free_threaded, python_order

GPU_BUILD_NUMBER_BONUS = 200
WHEEL = "wheel"
"""The name of the source that is a release's wheel."""
BUILD_ONLY_PACKAGES = (
    r".*-(dev|devel|headers|static)(_linux-.*)?"
    r"|(gcc|gxx|gfortran|binutils|sysroot|cuda-nvcc|cuda-cccl)([-_].*)?"
)


@dataclass(frozen=True)
class JobSource:
    """An input of one job. The recipe finds it in the work folder under `name`."""

    name: str
    file: str
    sha256: tuple[str, ...]
    url: str | None = None
    index: str | None = None
    python: str | None = None
    """Set where only this Python's package uses it."""
    size: int | None = None
    note: str = ""
    is_folder: bool = False
    path: Path | None = None
    """The file or folder that --source gave for it."""


@dataclass(frozen=True)
class Job:
    """A recipe, a platform and a variant, with all its Pythons."""

    recipe: str
    platform: str
    variant: Variant
    release: str
    origin: str
    build_number: int
    pythons: tuple[str, ...]
    gcc: str
    glibc: str
    compiled: Compiled = "all"
    gpu_archs: tuple[str, ...] = ()
    """As CMake spells them: `80-real` is machine code, and a bare `90` adds PTX."""
    libraries: Mapping[str, str] = field(default_factory=dict)
    """The release picked for each axis that is on and has a catalog."""
    sources: tuple[JobSource, ...] = ()
    warnings: tuple[str, ...] = ()
    outputs: tuple[RenderedOutput, ...] = ()
    per_python: frozenset[int] = frozenset()
    """The positions of the outputs that it builds for each Python, even if none is selected."""
    used_keys: frozenset[str] = frozenset()
    """The variant keys that rattler-build puts into its packages' hashes."""
    config_path: str | None = None
    """The file of `.ci_support/` that has its variant config, relative to the project."""
    replaced_sources: Mapping[str, Path] = field(default_factory=dict)
    """What --source gave under names that are not among `sources`, for the recipe's own."""
    label: str = ""
    """Tells a fleet's job in CI from others of the same recipe, platform and variant."""
    options: tuple[str, ...] = ()
    """For a fleet's job in CI, what `build` needs beside the recipe, platform and variant."""

    @property
    def compiles(self) -> bool:
        return self.compiled != "nothing"

    @property
    def requirements(self) -> frozenset[str]:
        """Names the packages that its outputs ask for and that it does not make itself."""
        wanted = frozenset().union(*(output.requirements for output in self.outputs))
        return wanted - {output.name for output in self.outputs}

    @property
    def positions(self) -> frozenset[int]:
        """Gives the positions of the outputs that the recipe does not skip for this job."""
        return self.per_python | {output.position for output in self.outputs}

    @property
    def name(self) -> str:
        return "_".join(filter(None, (self.recipe, self.platform, self.variant.name, self.label)))

    @property
    def runtime_outputs(self) -> list[RenderedOutput]:
        """Picks what an application installs. A Python package brings all that it needs."""
        needed = [o for o in self.outputs if not re.fullmatch(BUILD_ONLY_PACKAGES, o.name)]
        return [output for output in needed if output.python] or needed or list(self.outputs)

    @property
    def newest_python(self) -> str | None:
        """A free-threaded Python counts only where the job has no other."""
        return max(
            self.pythons, key=lambda p: (not is_free_threaded(p), python_order(p)), default=None
        )

    def owner_of(self, file_name: str) -> str | None:
        """Names the other job that makes this very file, if that job's copy is the one to keep."""
        return next((o.owner for o in self.outputs if fnmatchcase(file_name, o.file_name)), None)

    def build_string(self, python: str | None, digest: str = "*") -> str:
        return build_string(self.variant, python, self.build_number, digest)


@dataclass(frozen=True)
class Exclusion:
    recipe: str
    platform: str
    variant: Variant
    kind: ExclusionKind
    reason: str
    python: str | None = None
    """Set where the job is built, but not for this Python."""


@dataclass(frozen=True)
class Plan:
    jobs: tuple[Job, ...]
    exclusions: tuple[Exclusion, ...]
    stock_jobs: tuple[Job, ...] = ()
    """The jobs of other platforms than ours: they are rendered, and left to stock rattler-build."""

    @property
    def all_jobs(self) -> tuple[Job, ...]:
        return (*self.jobs, *self.stock_jobs)


@dataclass(frozen=True)
class Selection:
    """The command line's choices, as typed. What is left out takes the project's default."""

    variants: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ()
    pythons: tuple[str, ...] = ()
    release: str | None = None
    libraries: Mapping[str, str] = field(default_factory=dict)
    archs: tuple[str, ...] = ()
    prebuilt: bool = False
    """The recipe that is asked for is made from wheels, and so its dependencies should be."""
    machine: Machine | None = None
    """The machine of --for."""
