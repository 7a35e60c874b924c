"""Reads the packages of an environment that is already installed."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from feedstock_gen.channels.packages import recorded_facts
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import counted
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import read_build_string
from feedstock_gen.tools import machine
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.verify import build_paths, elf
from feedstock_gen.verify.claims import uses_gpu
from feedstock_gen.verify.libraries import Libraries
from feedstock_gen.verify.package import Index, Listed, Member, Package, Pin, base_name
from feedstock_gen.verify.results import printable
from feedstock_gen.verify.wheels import Wheel, read_wheels

HOLDS_NOTHING = "no GPU code, and no link to a GPU library"


@dataclass(frozen=True)
class Environment:
    packages: list[Package]
    left_out: dict[str, list[str]]
    """The names of the other packages, by the reason for which each was left out."""
    others: list[Package]
    """Those other packages, of which only the binaries have been read."""

    def find(self, pin: Pin, asker: Package) -> Package | None:
        for package in self.packages:
            if pin.names(package, asker):
                return package
        named = (package for package in self.others if pin.names(package, asker))
        return next((_completed(each, each.prefix) for each in named if each.prefix), None)


def _binaries(paths: Iterable[str], prefix: Path) -> dict[str, Member]:
    """Returns the programs and shared libraries among `paths`. Nothing is hashed yet."""
    found = {}
    for path in paths:
        if ".so" in base_name(path) or "." not in base_name(path) or path.startswith("bin/"):
            file = prefix / path
            if file.is_file() and not _is_own_link(file, prefix):
                with file.open("rb") as stream:
                    if stream.read(len(elf.MAGIC)) == elf.MAGIC:
                        found[path] = Member(elf=elf.read_elf(stream))
    return found


def _is_own_link(file: Path, prefix: Path) -> bool:
    # An installer may also make each file a link into its cache.
    return file.is_symlink() and (not file.is_file() or file.resolve().is_relative_to(prefix))


def _completed(package: Package, prefix: Path) -> Package:
    """Reads all the files of a package that so far has only its binaries."""
    members, listed = {}, dict(package.listed or {})
    for path, entry in listed.items():
        # An installer may link a file to its cache, or copy what a link leads to.
        file, kind = prefix / path, "hardlink"
        if _is_own_link(file, prefix):
            members[path], kind = Member(link=os.readlink(file)), "softlink"
        elif file.is_dir():
            kind = "directory"
        elif file.is_file():
            with file.open("rb") as stream:
                folders = build_paths.find(stream.read(build_paths.MOST_SEARCHED_BYTES))
            facts = package.elves.get(path)
            members[path] = Member(
                file.stat().st_size, sha256_of(file), elf=facts, build_paths=folders
            )
        listed[path] = entry.model_copy(update={"path_type": kind})
    return replace(package, members=members, listed=listed)


def listed_files(record: dict[str, Any]) -> dict[str, Listed]:
    entries = {entry["_path"]: entry for entry in record.get("paths_data", {}).get("paths", ())}
    listed = {}
    # Python rewrites its bytecode, and images are often stripped of it.
    for path in (path for path in record.get("files", ()) if not path.endswith(".pyc")):
        entry = entries.get(path, {})
        unchanged = None if entry.get("prefix_placeholder") else entry.get("sha256")
        listed[path] = Listed(_path=path, sha256=entry.get("sha256_in_prefix") or unchanged)
    return listed


def _recorded(record: dict[str, Any]) -> dict[str, str] | None:
    # about.json stays in the package cache, which may have been emptied since.
    try:
        about = Path(record["extracted_package_dir"], "info", "about.json")
        return recorded_facts(json.loads(about.read_bytes()))
    except (KeyError, TypeError, OSError, ValueError):
        return None


def _conda_package(file: Path, prefix: Path) -> Package:
    try:
        record = json.loads(file.read_bytes())
        index = Index.model_validate({k: record[k] for k in Index.model_fields if k in record})
        listed = listed_files(record)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{file} is damaged", "Install that package again.") from None
    members, sha256 = _binaries(listed, prefix), record.get("sha256")
    return Package(file, index, members, listed, _recorded(record), prefix, archive_sha256=sha256)


def _wheel_package(wheel: Wheel, prefix: Path) -> Package:
    """Raises ValueError for a name or version that conda could not have."""
    index = Index(name=wheel.name, version=wheel.version, build="0", subdir=machine.host_platform())
    members = _binaries(wheel.listed, prefix)
    return Package(wheel.folder, index, members, wheel.listed, None, prefix, wheel.installer)


def came_with_conda(wheel: Wheel, listed: Mapping[str, Listed], prefix: Path) -> bool:
    # pip may have put the same version over conda's, under the same folder's name.
    record = wheel.folder / "RECORD"
    entry = listed.get(os.path.relpath(record, prefix))
    if entry is None:
        return False
    return wheel.installer == "conda" or entry.sha256 in (None, sha256_of(record))


def _overwrites(package: Package, wheels: Iterable[Wheel]) -> Iterator[str]:
    """Names each wheel that claims a path of this package, with other content."""
    ours, name = package.listed or {}, package.index.name
    for wheel in (wheel for wheel in wheels if wheel.folder != package.path):
        shared = ours.keys() & wheel.listed.keys()
        changed = [path for path in shared if ours[path].sha256 != wheel.listed[path].sha256]
        if not changed:
            continue
        tool = "uv pip" if wheel.installer == "uv" else "pip"
        files = counted(len(shared), "file")
        if not package.installer:
            remedy = f"run `{tool} uninstall {wheel.name}`, and then reinstall {name} with conda"
            yield f"{wheel.installer} overwrote {files} of it with {wheel}: {remedy}"
        else:
            yield (
                f"{wheel} is installed beside {name}, and the two overwrite each other in {files}: "
                f"run `{tool} uninstall {wheel.name} {name}`, and then install only one of them"
            )


def read_environment(project: Project, prefix: Path) -> Environment:
    """Takes the packages that hold or link GPU code, are marked as CUDA, or have a recipe."""
    given, prefix = prefix, prefix.resolve()
    wheels, unlisted = read_wheels(prefix)
    settings = prefix / "pyvenv.cfg"
    if not ((prefix / "conda-meta").is_dir() or settings.is_file() or wheels):
        raise InputError(
            f"--prefix: {given} is no conda environment and no virtual one: "
            "it has neither conda-meta/ nor pyvenv.cfg",
            "Give the folder of a conda environment, or of a virtual environment such as .venv.",
        )
    found = [_conda_package(f, prefix) for f in sorted(prefix.glob("conda-meta/*-*-*.json"))]
    from_conda = {path: entry for each in found for path, entry in (each.listed or {}).items()}
    wheels = [wheel for wheel in wheels if not came_with_conda(wheel, from_conda, prefix)]
    conda_folders = {os.path.dirname(path) for path in from_conda} | from_conda.keys()
    unread = [each.name for each in unlisted if os.path.relpath(each, prefix) not in conda_folders]
    for wheel in wheels:
        try:
            found.append(_wheel_package(wheel, prefix))
        except ValueError:
            unread.append(wheel.folder.name)

    known, packages, others = Libraries.load(project.root), [], []
    for package in found:
        name = package.index.name
        has_recipe = project.makers_of(known.wheels.get(name, name))
        if (
            has_recipe
            or read_build_string(package.index.build).has_cuda
            or uses_gpu(package, known)
        ):
            overwritten = tuple(map(printable, _overwrites(package, wheels)))
            packages.append(replace(_completed(package, prefix), overwritten=overwritten))
        else:
            others.append(package)
    names = [package.index.name for package in others]
    left_out = {HOLDS_NOTHING: names, "no readable list of their files": unread}
    if settings.is_file() and "include-system-site-packages = true" in settings.read_text():
        left_out["outside the environment"] = ["the system's site-packages"]
    if not packages:
        raise InputError(
            f"--prefix: {given} has no GPU package among its {counted(len(found), 'package')}",
            "None holds GPU code, links a GPU library, has a CUDA marker or has a recipe here.",
        )
    return Environment(packages, {why: each for why, each in left_out.items() if each}, others)
