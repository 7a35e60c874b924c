"""Reads the packages of an environment that is already installed."""

import json
import os
from pathlib import Path
from typing import Any

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.project import Project
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.verify import elf
from feedstock_gen.verify.claims import read_markers
from feedstock_gen.verify.package import Index, Listed, Member, Package, recorded_facts


def _member(path: Path) -> Member | None:
    if path.is_symlink():
        return Member(link=os.readlink(path))
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        facts = elf.read_elf(stream) if stream.read(len(elf.MAGIC)) == elf.MAGIC else None
    return Member(path.stat().st_size, sha256_of(path), elf=facts)


def _listed(record: dict[str, Any], prefix: Path) -> dict[str, Listed]:
    entries = {entry["_path"]: entry for entry in record.get("paths_data", {}).get("paths", ())}
    listed = {}
    # Python rewrites its bytecode, and images are often stripped of it.
    for path in (path for path in record.get("files", ()) if not path.endswith(".pyc")):
        entry = entries.get(path, {})
        unchanged = None if entry.get("prefix_placeholder") else entry.get("sha256")
        # An installer may link a file to its cache, or copy what a link leads to.
        file = prefix / path
        kind = "softlink" if file.is_symlink() else "directory" if file.is_dir() else "hardlink"
        digest = entry.get("sha256_in_prefix") or unchanged
        listed[path] = Listed(_path=path, path_type=kind, sha256=digest)
    return listed


def _recorded(record: dict[str, Any]) -> dict[str, str] | None:
    """about.json stays in the package cache, which may have been emptied since."""
    try:
        about = Path(record["extracted_package_dir"], "info", "about.json")
        return recorded_facts(json.loads(about.read_bytes()))
    except (KeyError, TypeError, OSError, ValueError):
        return None


def _read(file: Path, prefix: Path) -> Package:
    try:
        record = json.loads(file.read_bytes())
        index = Index.model_validate({k: record[k] for k in Index.model_fields if k in record})
        listed = _listed(record, prefix)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{file} is damaged", "Install that package again.") from None
    members = {}
    for path in listed:
        place = prefix / path
        if place.is_symlink() and os.path.isabs(os.readlink(place)) and place.is_file():
            place = place.resolve()
            listed[path] = listed[path].model_copy(update={"path_type": "hardlink"})
        if member := _member(place):
            members[path] = member
    return Package(file, index, members, listed, _recorded(record), prefix)


def read_environment(project: Project, prefix: Path) -> list[Package]:
    """Its packages that a recipe knows by name, or that have a CUDA marker."""
    if not (prefix / "conda-meta").is_dir():
        raise InputError(
            f"--prefix: {prefix} is no conda environment: it has no conda-meta/",
            "Give the environment's folder; `conda env list` shows them.",
        )
    packages = [
        _read(file, prefix.resolve())
        for file in sorted((prefix / "conda-meta").glob("*-*-*.json"))
        for name, _, build in [file.stem.rsplit("-", 2)]
        if project.makers_of(name) or read_markers(build, ()).accelerator == "cuda"
    ]
    if not packages:
        raise InputError(
            f"--prefix: {prefix} has no package that a recipe makes, and none with a CUDA marker",
            "Packages that pip installed are not looked at.",
        )
    return packages
