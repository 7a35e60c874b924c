"""Which TensorRT a package runs on, and which data types that one has."""

import json
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu.libraries import catalog_default
from feedstock_gen.model.catalog import DataType
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import NO_CUDA
from feedstock_gen.model.versions import in_range, names_version, short, version_key
from feedstock_gen.tools import process
from feedstock_gen.verify import wheels
from feedstock_gen.verify.claims import Build, lower_bound

AXIS = "tensorrt"


class DataTypes:
    """The catalog's table, looked up by ONNX's name or by TensorRT's."""

    def __init__(self, project: Project) -> None:
        library = project.variants.libraries.get(AXIS)
        self.table = library.data_types if library else {}

    def of_onnx(self, name: str) -> DataType | None:
        return next((each for each in self.table.values() if name.lower() in each.onnx), None)

    def of_tensorrt(self, name: str) -> DataType | None:
        return next((each for each in self.table.values() if name.lower() == each.name), None)

    def common_name(self, data_type: DataType) -> str:
        return next(name for name, each in self.table.items() if each is data_type)


@dataclass(frozen=True)
class TensorRT:
    version: str
    source: str
    types: Mapping[str, int] | None = None
    """Its DataType, where its Python module could be asked."""
    is_assumed: bool = False
    """Only its major version is known."""

    def has(self, data_type: DataType) -> bool:
        # A release may declare a type before it can use it, so the catalog has a say too.
        usable = not data_type.since or in_range(self.version, f">={data_type.since}")
        return usable and (self.types is None or data_type.name in self.types)


def named(project: Project, wanted: str | None, oldest: str, newest: str) -> TensorRT:
    """Finds the release that `--tensorrt` names, or the default for the project's newest CUDA.

    Between `oldest` and `newest` the operators are known, so the catalog need not list it.
    """
    library = project.variants.libraries.get(AXIS)
    listed = sorted(library.releases if library else (), key=version_key)
    if wanted is None:
        cudas = sorted(set(project.variants.cuda) - {NO_CUDA}, key=version_key, reverse=True)
        for cuda in cudas:
            if library and (default := catalog_default(library, cuda)):
                return TensorRT(default, f"the default for CUDA {cuda}")
        return TensorRT(listed[-1] if listed else newest, "the newest")
    if fitting := [version for version in listed if names_version(wanted.strip(), version)]:
        return TensorRT(fitting[-1], "as asked")
    if re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,3}){1,3}", wanted) and in_range(
        wanted, f">={oldest},<={newest}"
    ):
        return TensorRT(wanted, "as asked")
    series = dict.fromkeys(short(version, 2) for version in listed)
    raise InputError(
        f"--tensorrt: {wanted!r} is no release from {oldest} to {newest}",
        f"The catalog has {', '.join(series)}." if series else "",
    )


def ask_installed(prefix: Path) -> TensorRT | None:
    python = prefix / "bin" / "python"
    script = Path(__file__).with_name("ask_tensorrt.py")
    command: process.Command = [
        python if python.exists() else sys.executable,
        "-IB",
        script,
        prefix,
    ]
    # NVIDIA's libraries do not look for cuBLAS and cuDNN where conda puts them.
    own = map(str, (prefix / "lib", *wheels.library_folders(prefix)))
    folders = filter(None, (*own, os.environ.get("LD_LIBRARY_PATH")))
    result = process.run(command, env={"LD_LIBRARY_PATH": ":".join(folders)}, timeout=300)
    try:
        answer = json.loads(result.stdout.splitlines()[-1])
        return TensorRT(answer["version"], "as installed", answer["types"])
    except (IndexError, ValueError, TypeError, KeyError):
        return None


def _by_file_names(prefix: Path, major: str) -> str:
    """Its builder resource has the whole version in its name, even in a wheel."""
    folders = (prefix / "lib", *wheels.library_folders(prefix))
    files = (file for folder in folders for file in folder.glob(f"libnvinfer*.so.{major}.*"))
    return max((file.name.partition(".so.")[2] for file in files), key=version_key, default="")


def declared(project: Project, build: Build) -> TensorRT | None:
    """Finds the TensorRT that a package runs on, or None if it has nothing to do with one."""
    package, claims = build.whole, build.claims
    if any(recipe.feedstock.library == AXIS for recipe in claims.recipes):
        return TensorRT(package.index.version, "by the catalog")
    if version_key(version := (package.recorded or {}).get(f"{AXIS}_version", "")):
        return TensorRT(version, "which it was built for, by the catalog")
    family = claims.known.family_of("libnvinfer")
    names = family.packages if family else ()
    if oldest := lower_bound(spec for name in names for spec in package.depends.get(name, ())):
        return TensorRT(oldest, "the oldest that it accepts, by the catalog")
    needed = " ".join(name for elf in package.elves.values() for name in elf.needed)
    linked = re.search(r"libnvinfer\.so\.(\d+)", needed)
    if linked and (AXIS in claims.on or not package.installer):
        if package.prefix and (version := _by_file_names(package.prefix, linked[1])):
            return TensorRT(version, "as installed")
        library = project.variants.libraries.get(AXIS)
        default = catalog_default(library, claims.cuda) if library and claims.cuda else None
        if default and names_version(linked[1], default):
            return TensorRT(
                default, f"assumed: the default for CUDA {claims.cuda}", is_assumed=True
            )
        listed = [v for v in (library.releases if library else ()) if names_version(linked[1], v)]
        newest = max(listed, key=version_key, default=linked[1])
        return TensorRT(newest, f"assumed: it links libnvinfer.so.{linked[1]}", is_assumed=True)
    return None
