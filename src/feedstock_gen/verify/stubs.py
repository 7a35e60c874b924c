"""The driver's stub library is for linking. Where the loader finds it first, no GPU is seen."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from feedstock_gen.model.checks import Check
from feedstock_gen.verify.claims import Claims
from feedstock_gen.verify.elf import read_elf
from feedstock_gen.verify.package import Package, base_name
from feedstock_gen.verify.results import Fault, not_applicable, verdict

NAME = "driver stub"
LIBCUDA = "libcuda.so.1"
_LARGEST_STUB = 1 << 20


def _is_stub(file: Path) -> bool:
    # A driver takes tens of megabytes, or as under WSL opens the real one through libdl.
    if "stubs" in (file.parent.name, file.resolve().parent.name):
        return True
    if file.stat().st_size > _LARGEST_STUB:
        return False
    with file.open("rb") as stream:
        elf = read_elf(stream)
    return elf is None or "libdl.so.2" not in elf.needed


def _in_package(package: Package, claims: Claims) -> Iterator[Fault]:
    searched = {"lib"}
    for path, elf in package.elves.items():
        for folder in elf.search_paths:
            if "stubs" in folder.split("/"):
                yield Fault(path, f"{base_name(path)} looks for libraries in {folder}")
            own = folder.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", posixpath.dirname(path))
            searched.add(posixpath.normpath(own))
    for path in package.members:
        folder, _, name = path.rpartition("/")
        if folder in searched and ".so." in name and claims.known.is_driver(name):
            yield Fault(path, f"it ships {path}, which hides the driver's own")


def _in_environment(package: Package, prefix: Path) -> Iterator[Fault]:
    for folder in filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")):
        if (file := Path(folder, LIBCUDA)).is_file():
            if _is_stub(file):
                yield Fault(
                    LIBCUDA, f"take {folder} out of LD_LIBRARY_PATH: its {LIBCUDA} is a stub"
                )
            break
    if (file := prefix / "lib" / LIBCUDA).is_file() and f"lib/{LIBCUDA}" not in package.members:
        # A container or a user may link the real driver into an environment.
        is_drivers = not file.resolve().is_relative_to(prefix) and not _is_stub(file)
        if not is_drivers:
            yield Fault(LIBCUDA, f"remove {file}, which hides the driver's own")


def check_driver_stub(package: Package, claims: Claims) -> Check:
    faults = list(_in_package(package, claims))
    if package.prefix and claims.uses_gpu:
        faults += _in_environment(package, package.prefix)
    if not (faults or claims.uses_gpu):
        return not_applicable(NAME, "it uses no GPU")
    return verdict(NAME, faults, "none on its library paths", claims.waivers)
