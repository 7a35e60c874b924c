"""Where a build's inputs come from."""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import field_validator, model_validator

from feedstock_gen.model.fields import (
    CudaRange,
    Data,
    FileName,
    Many,
    Name,
    Prose,
    Sha256,
    Url,
    Version,
)

_WHEEL = re.compile(
    r"[\w.]+-[\w.+]+-(?:cp3(?P<minor>\d+)|py[\d.py]+)-(?P<abi>\w+)-(?P<tags>[\w.]+)\.whl"
)
_LEGACY_GLIBC = {"manylinux2014": "2.17", "manylinux2010": "2.12", "manylinux1": "2.5"}


@dataclass(frozen=True)
class WheelTags:
    platform: str
    python: str | None
    glibc: str | None


def wheel_tags(file_name: str) -> WheelTags | None:
    """What a wheel's name says, or None if it is not for Linux and a standard CPython."""
    match = _WHEEL.fullmatch(file_name)
    if match is None or match["abi"].endswith("t"):
        return None
    # Of several tags the last is the strictest, and so the safe one.
    tag = match["tags"].split(".")[-1]
    found = re.fullmatch(r"((?:many)?linux\d*)(?:_(\d+)_(\d+))?_(x86_64|aarch64)", tag)
    if found is None:
        return None
    return WheelTags(
        platform="linux-64" if found[4] == "x86_64" else "linux-aarch64",
        python=f"3.{match['minor']}" if match["minor"] else None,
        glibc=f"{found[2]}.{found[3]}" if found[2] else _LEGACY_GLIBC.get(found[1]),
    )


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
        path = (self.address(release) or "").partition("?")[0]
        return self.file or path.rstrip("/").rpartition("/")[2]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.sha256:
            raise ValueError("a source needs a sha256")
        if self.url is None and self.file is None:
            raise ValueError("a source needs 'url' or 'file'")
        return self


class Wheels(Data):
    """One project's wheels. Each file's name gives its platform, Python and glibc."""

    project: Name
    version: Version | None = None
    """The version on the index, where it differs from the release's."""
    cuda: CudaRange
    """The CUDA versions that they serve, or none."""
    any_python: bool = False
    """Only libraries are taken from them, so their Python tag does not matter."""
    files: dict[FileName, Sha256]

    @field_validator("files")
    @classmethod
    def _are_wheels(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            if wheel_tags(name) is None:
                raise ValueError(f"{name!r} is not the name of a Linux wheel for CPython")
        return files
