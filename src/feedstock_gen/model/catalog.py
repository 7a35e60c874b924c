"""The catalog: facts about CUDA toolkits and the libraries built on them."""

from feedstock_gen.model.fields import (
    Cuda,
    CudaRange,
    Data,
    FileName,
    GpuArch,
    Identifier,
    Many,
    Name,
    PipRequirement,
    Platform,
    Prose,
    Range,
    Url,
    Version,
    Word,
)
from feedstock_gen.model.sources import Source, Wheels
from feedstock_gen.model.versions import in_range, short


class Toolkit(Data):
    """One CUDA release. A fact that is left out is unknown."""

    gcc_min: Version | None = None
    gcc_max: Version | None = None
    glibc: Version | None = None
    min_driver: Version | None = None
    """The oldest driver that runs its machine code."""
    ptx_driver: Version | None = None
    """The oldest driver that compiles its PTX: the one that it was released with."""
    compiler: Name | None = None
    """The conda package with nvcc. Without one, only recipes that compile nothing can use it."""
    runtime: Name = "cuda-cudart"
    """The conda package with libcudart."""
    default_archs: Many[GpuArch] = ()
    source: Prose = ""


class CudaWheels(Data):
    """NVIDIA's wheels of the CUDA libraries and of cuDNN, for `export requirements`."""

    cuda: Range
    pins: Many[PipRequirement]
    source: Prose = ""


class ArchSupport(Data):
    archs: Many[GpuArch]
    cuda: Range
    """The CUDA versions that compile for them."""
    jetson: bool = False
    server_toolkit: Range | None = None
    """The CUDA versions whose Arm server toolkit serves this Jetson, if not all from 13.0."""


class LibraryFile(Source):
    platform: Platform | None = None
    """Left out for source code."""
    built_for_cuda: Many[Cuda] = ()
    serves_cuda: Range | None = None
    """Left out where unknown: any CUDA of the same major is then tried, with a warning."""
    cudnn: Version | None = None
    glibc: Version | None = None
    bytes: int | None = None
    source: Prose = ""


class LibraryRelease(Data):
    """A limit that is left out is taken from the nearest earlier release that gives it."""

    min_arch: GpuArch | None = None
    min_driver: Version | None = None
    """Given where it asks for more than its CUDA does."""
    packaged_for_cuda: Range | None = None
    """For a library that comes from a channel, the CUDA versions that the channel has it for."""
    files: Many[LibraryFile] = ()
    wheels: Many[Wheels] = ()


class DefaultRelease(Data):
    cuda: CudaRange
    release: Version


class DataType(Data):
    onnx: Many[Name]
    """Its names in ONNX's TensorProto, in lower case."""
    name: Name
    """Its name in the library's DataType, in lower case."""
    enum: int
    since: Version | None = None
    """Left out for types that every listed release has."""
    cast_before: bool = False
    """Earlier releases' parsers cast it to another type rather than refuse it."""


class Advisory(Data):
    """A known vulnerability."""

    id: Word
    releases: Range
    """The releases that have it."""
    summary: Prose = ""
    url: Url | None = None


class Library(Data):
    title: Prose
    license_url: Url | None = None
    defaults: Many[DefaultRelease] = ()
    soname: FileName | None = None
    """Its main library, as `libnvinfer`: `bump` reads from a wheel which major it links."""
    first_release_for: dict[GpuArch, Version] = {}
    """The first release that runs on each of the newer GPU architectures."""
    on_jetson: Many[Range] = ()
    """The releases whose Arm server build serves a Jetson, if not all do."""
    releases: dict[Version, LibraryRelease]
    advisories: Many[Advisory] = ()
    data_types: dict[Identifier, DataType] = {}
    source: Prose = ""

    def advisories_for(self, version: str) -> list[str]:
        """Gives a sentence, less its full stop, for each advisory that a release has."""
        return [
            f"{self.title} {short(version)} has {each.id}"
            + (f": {each.summary.removesuffix('.')}" if each.summary else "")
            + (f" ({each.url})" if each.url else "")
            for each in self.advisories
            if in_range(version, each.releases)
        ]
