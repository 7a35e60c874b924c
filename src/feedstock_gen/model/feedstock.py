"""The schema of `recipes/NAME/feedstock.yaml`."""

from typing import Annotated, Literal

from pydantic import Field

from feedstock_gen.model.fields import (
    FORMAT_VERSION,
    AnyPlatform,
    Cuda,
    CudaRange,
    Data,
    Format,
    GpuArch,
    Identifier,
    Many,
    Marker,
    Name,
    Pins,
    Prose,
    Range,
    Version,
    Word,
)
from feedstock_gen.model.promises import Promises
from feedstock_gen.model.sources import Source, Wheels

ExclusionKind = Literal["incompatible", "no-artifact", "policy"]
Compiled = Literal["all", "core", "provider", "nothing"]
"""What a job compiles. Short of `all`, a wheel has the rest.

A provider is the part that links an axis's library, and `core` takes in such providers.
"""
Amount = Annotated[float, Field(gt=0, lt=1e6)]


class Condition(Data):
    """Holds when every part that is given holds."""

    platform: Many[AnyPlatform] = ()
    cuda: CudaRange | None = None
    """A version, a range (which no CPU build is in), or none."""
    markers: Many[Marker] = ()
    """Axes that are on, and values of axes; `cuda` stands for any CUDA."""
    without: Many[Marker] = ()
    """Axes that are off, and values that the variant does not have."""
    compiled: Many[Compiled] = ()
    """What the job compiles: `all` is the whole source build."""


class Rule(Condition):
    python: Range | None = None
    """Leaves out only these Pythons."""
    kind: ExclusionKind
    reason: Annotated[Prose, Field(min_length=1)]


class Cost(Condition):
    """What a job needs. Each figure comes from the last entry that holds and gives it."""

    memory_per_compiler_gb: Amount | None = None
    disk_gb: Amount | None = None
    disk_times_sources: Amount | None = None
    """Where the sources' sizes are known, that many times their size replaces `disk_gb`."""
    cpu_hours: Amount | None = None
    cpu_hours_per_arch: Amount | None = None
    """Added to `cpu_hours` for each GPU architecture that the job compiles for."""
    cached_cpu_hours: Amount | None = None
    """What is left of `cpu_hours` when shards have compiled the objects: links, Pythons, tests."""
    packages_gb: Amount | None = None
    """The size of all the job's packages, which CI keeps as artifacts."""
    same_objects_without: Many[Marker] | None = None
    """The job compiles the same objects as its sibling without these markers, and shares shards."""


class LibraryNeed(Data):
    default: Version | None = None
    """Taken before the catalog's default, where it fits."""
    works: Range | None = None
    """Anything outside is known not to work, and is refused."""
    tested: Range | None = None
    """What upstream tested. Anything outside builds with a warning."""


class ReleaseSource(Source):
    when: Condition = Condition()


class Release(Data):
    sources: dict[Identifier, ReleaseSource] = {}
    """Each is unpacked into the work folder under its name."""
    wheels: Many[Wheels] = ()
    """The job's wheel is put into the work folder's `wheel/`."""
    libraries: dict[Name, LibraryNeed] = {}
    tested_cuda: Range | None = None
    context: dict[Identifier, Word] = {}
    """Added to the recipe's context, as text."""
    exclude: Many[Rule] = ()
    ptx: bool = True
    """Off where the release cannot compile PTX: each architecture is then machine code alone."""
    specific_archs: Many[GpuArch] = ()
    """Architectures that upstream compiles in their `a` form, which runs on no later GPU."""
    note: Prose = ""
    """Printed after a build: what its users should know, such as how to turn telemetry on."""


class Feedstock(Data):
    format: Format = FORMAT_VERSION
    origin: Literal["source", "repackaged", "prebuilt"] = "source"
    """Compiled from source, repackaged from its maker's archive, or made from its wheels."""
    prebuilt: Name | None = None
    """The sibling recipe that --prebuilt takes."""
    axes: Many[Marker] = ()
    """`cuda`, and the axes of `variants/` that this recipe has."""
    cuda: Many[Cuda] = ()
    """The matrix's CUDA versions for this recipe, in place of the project's."""
    build_number: Annotated[int, Field(ge=0, lt=200)] = 0
    default_release: Version | None = None
    """The newest release, if left out."""
    releases: dict[Version, Release] = {}
    wheel_releases: dict[Version, Release] = {}
    """The releases of `prebuilt` for which this recipe can compile what their wheels lack."""
    library: Name | None = None
    """Takes its releases from this catalog, in place of `releases`."""
    needs_license: bool = False
    """Builds only with --accept-license, and is published only where that is allowed."""
    needs_driver: bool = True
    """Off, its CUDA builds do not require `__cuda`, and so install where there is no driver."""
    exclude: Many[Rule] = ()
    pins: Pins = {}
    """Variant keys, as in conda_build_config.yaml. They win over the project's."""
    costs: Many[Cost] = ()
    promises: Promises | None = None
