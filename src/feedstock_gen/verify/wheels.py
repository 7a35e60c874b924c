"""The Python distributions that pip or uv installed into an environment."""

import base64
import csv
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from feedstock_gen.verify.package import Listed


@dataclass(frozen=True)
class Wheel:
    folder: Path
    """Its .dist-info."""
    name: str
    version: str
    installer: str
    listed: dict[str, Listed]
    """Its RECORD, by paths from the environment's root."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def site_folders(prefix: Path) -> list[Path]:
    return sorted({folder.resolve() for folder in prefix.glob("lib*/python3*/site-packages")})


def library_folders(prefix: Path) -> list[Path]:
    """Returns the folders of NVIDIA's wheels, which the loader does not search by itself."""
    patterns = ("nvidia/*/lib", "tensorrt*")
    found = (folder for site in site_folders(prefix) for p in patterns for folder in site.glob(p))
    return sorted(folder for folder in found if any(folder.glob("lib*.so*")))


def _entries(folder: Path, prefix: Path) -> Iterator[Listed]:
    site = os.path.relpath(folder.parent, prefix)
    with (folder / "RECORD").open(encoding="utf-8", newline="") as file:
        for name, digest, *_ in filter(None, csv.reader(file)):
            kind, _, text = digest.partition("=")
            sha256 = base64.urlsafe_b64decode(f"{text}==").hex() if kind == "sha256" else None
            path = os.path.normpath(os.path.join(site, name))
            if not path.endswith(".pyc"):
                # Some tools write the hash in hexadecimal, against the standard.
                yield Listed(_path=path, sha256=text if len(text) == 64 else sha256)


def read_wheels(prefix: Path) -> tuple[list[Wheel], list[Path]]:
    """Reads the installed wheels, and lists the metadata folders that have no list of files."""
    wheels, unlisted = [], []
    for site in site_folders(prefix):
        unlisted += sorted(site.glob("*.egg-info"))
        for folder in sorted(site.glob("*.dist-info")):
            name, _, version = folder.stem.rpartition("-")
            try:
                listed = {entry.path: entry for entry in _entries(folder, prefix)}
            except (OSError, ValueError, csv.Error):
                unlisted.append(folder)
                continue
            note = folder / "INSTALLER"
            installer = note.read_text(errors="replace").strip() if note.is_file() else ""
            wheels.append(
                Wheel(folder, canonicalize_name(name), version, installer or "pip", listed)
            )
    return wheels, unlisted
