"""Where a build's inputs come from."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Self

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from pydantic import field_validator, model_validator

from feedstock_gen.model.fields import (
    CudaRange,
    Data,
    FileName,
    GpuArch,
    Many,
    Name,
    PipRequirement,
    Platform,
    Prose,
    Sha256,
    Url,
    Version,
)
from feedstock_gen.model.naming import is_free_threaded, python_order
from feedstock_gen.model.platforms import BY_MACHINE
from feedstock_gen.model.versions import version_key

_LINUX = re.compile(rf"((?:many)?linux\d*)(?:_(\d+)_(\d+))?_({'|'.join(BY_MACHINE)})")
_LEGACY_GLIBC = {"manylinux2014": "2.17", "manylinux2010": "2.12", "manylinux1": "2.5"}


@dataclass(frozen=True)
class WheelTags:
    platform: str
    python: str | None
    """Its Python version, such as 3.12 or 3.14t, or None if it serves any Python."""
    glibc: str | None
    stable_abi: bool = False
    """It serves every later Python too."""
    build: tuple[()] | tuple[int, str] = ()

    def serves(self, python: str) -> bool:
        if self.python and self.stable_abi:
            # The free-threaded interpreter has no stable ABI.
            is_later = python_order(python) >= python_order(self.python)
            return is_later and not is_free_threaded(python)
        return self.python in (None, python)


@cache
def wheel_tags(file_name: str) -> WheelTags | None:
    """Reads a wheel's file name. Returns None if the wheel is not for Linux and CPython."""
    try:
        _, _, build, tags = parse_wheel_filename(file_name)
    except InvalidWheelFilename:
        return None
    usable = [
        (tag, linux)
        for tag in tags
        if re.fullmatch(r"cp3\d+|py3\d*", tag.interpreter)
        if (linux := _LINUX.fullmatch(tag.platform))
    ]
    if not usable:
        return None
    pythons = [
        f"3.{tag.interpreter[3:]}{'t' if re.fullmatch('cp3[0-9]+t', tag.abi) else ''}"
        for tag, _ in usable
        if re.fullmatch(r"cp3\d+", tag.interpreter)
    ]
    glibcs = [f"{m[2]}.{m[3]}" if m[2] else _LEGACY_GLIBC.get(m[1]) for _, m in usable]
    return WheelTags(
        platform=BY_MACHINE[usable[0][1][4]],
        python=min(pythons, key=python_order, default=None),
        # Of several tags the strictest is the safe one.
        glibc=max(filter(None, glibcs), key=version_key, default=None),
        stable_abi=any(tag.abi == "abi3" for tag, _ in usable),
        build=build,
    )


def url_name(url: str) -> str:
    """Returns the name of the file that a URL serves."""
    return url.partition("?")[0].rstrip("/").rpartition("/")[2]


class Source(Data):
    """One archive or file. With neither `url` nor `index`, the user passes it with --source."""

    url: Url | None = None
    """`{version}` stands for the release."""
    index: Name | None = None
    """The project on the user's Python package index that has `file`."""
    file: FileName | None = None
    sha256: Many[Sha256]
    """The first is the download's; a file given with --source may match any."""
    note: Prose = ""
    """How to get the file, if it cannot be downloaded."""

    def address(self, release: str) -> str | None:
        return self.url and self.url.replace("{version}", release)

    def file_name(self, release: str) -> str:
        return self.file or url_name(self.address(release) or "")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.sha256:
            raise ValueError("a source needs a sha256")
        if self.url is None and self.file is None:
            raise ValueError("a source needs 'url' or 'file'")
        return self


class Kernels(Data):
    """The GPU architectures that a binary holds code for."""

    machine_code: Many[GpuArch] = ()
    ptx: Many[GpuArch] = ()

    @classmethod
    def of_cmake(cls, archs: tuple[str, ...]) -> Self:
        """Reads architectures as CMake spells them: `80-real` is machine code, `90` adds PTX."""
        return cls(
            machine_code=tuple(arch.removesuffix("-real") for arch in archs),
            ptx=tuple(arch for arch in archs if not arch.endswith("-real")),
        )


class Wheels(Data):
    """One project's wheels. Each file's name gives its platform, Python and glibc."""

    project: Name
    version: Version | None = None
    """The version on the index, where it differs from the release's."""
    cuda: CudaRange
    """The CUDA versions that they serve, or none."""
    any_python: bool = False
    """Only libraries are taken from them, so their Python tag does not matter."""
    url: Url | None = None
    """The folder that serves the files, where the user's package index does not."""
    bytes: int | None = None
    """About the size of each."""
    kernels: dict[Platform, Kernels] = {}
    """The GPU code in each platform's wheels. `--for` takes no wheel that leaves it unknown."""
    also_needs: Many[PipRequirement] = ()
    """For `export requirements`: the limits that their own metadata lacks."""
    source: Prose = ""
    files: dict[FileName, Sha256]

    def files_for(self, platform: str) -> list[tuple[str, WheelTags]]:
        """Lists a platform's wheels. Of two for one Python, the one that pip prefers is first."""
        tagged = [(file, wheel_tags(file)) for file in self.files]
        return sorted(
            ((file, tags) for file, tags in tagged if tags and tags.platform == platform),
            key=lambda each: (
                not each[1].stable_abi,
                version_key(each[1].python or "0"),
                each[1].build,
            ),
            reverse=True,
        )

    @field_validator("files")
    @classmethod
    def _are_wheels(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            if wheel_tags(name) is None:
                raise ValueError(f"{name!r} is not the name of a Linux wheel for CPython")
        return files
