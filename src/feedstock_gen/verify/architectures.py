"""The GPU architectures that a package holds, against those that it promises."""

import re
from collections.abc import Iterable, Iterator

from feedstock_gen.model.checks import Check
from feedstock_gen.model.machines import arch_number, sorted_archs
from feedstock_gen.verify.claims import Claims
from feedstock_gen.verify.elf import Elf
from feedstock_gen.verify.package import Package, base_name
from feedstock_gen.verify.results import Fault, verdict

NAME = "architectures"


def _in_order(archs: Iterable[str]) -> str:
    return " ".join(sorted_archs(archs)) or "none"


def describe(elves: Iterable[Elf]) -> str:
    files = list(elves)
    machine_code = {arch for elf in files for arch in elf.machine_code}
    ptx = {arch for elf in files for arch in elf.ptx}
    return f"machine code: {_in_order(machine_code)}; PTX: {_in_order(ptx)}"


def _holds(found: frozenset[str], arch: str) -> bool:
    # Machine code for 90a runs on just the GPUs that are 90, so it keeps a promise of 90.
    return arch in found or any(each.rstrip("af") == arch for each in found)


def _shortfalls(elf: Elf, promised: list[tuple[str, str]]) -> Iterator[str]:
    if lacking := [arch for arch, _ in promised if not _holds(elf.machine_code, arch)]:
        yield f"machine code for {_in_order(lacking)}"
    # PTX is for GPUs that are newer than all the machine code, so only the newest matters.
    # PTX for 90a serves no later GPU, and so cannot stand in for 90.
    newest = max((arch for arch, real in promised if not real), key=arch_number, default=None)
    if newest and newest not in elf.ptx:
        yield f"PTX for {newest}"


def kernel_libraries(package: Package, claims: Claims) -> dict[str, Elf]:
    """Returns the files that are promised to hold GPU code."""
    files = (library.file for library in claims.libraries if library.kernels)
    return {path: elf for file in files for path, elf in package.binaries(file).items()}


def check_architectures(package: Package, claims: Claims) -> Check:
    promised = re.findall(r"(\d{2,3}[af]?)(-real)?", (package.recorded or {}).get("gpu_archs", ""))
    holders = {path: elf for path, elf in package.elves.items() if elf.has_gpu_code}
    bound = kernel_libraries(package, claims)
    if promised and not (claims.libraries or claims.unsettled):
        bound = holders
    if not bound:
        detail = f"none are promised; {describe(holders.values())}"
        return Check(NAME, "skipped", detail if holders else "it holds no GPU code", applies=False)

    faults = []
    for path, elf in bound.items():
        if not elf.has_gpu_code:
            faults.append(Fault(path, f"{base_name(path)} holds no GPU code"))
        elif lacking := " and ".join(_shortfalls(elf, promised)):
            faults.append(Fault(path, f"{base_name(path)} lacks {lacking} ({describe([elf])})"))
    note = "as promised" if promised else "it records no list to compare with"
    return verdict(NAME, faults, f"{describe(bound.values())} ({note})", claims.waivers)
