"""What a CUDA release demands of the host compiler and allows of GPU architectures."""

import re
from collections.abc import Iterable

from feedstock_gen.engine.findings import Findings
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import in_range, major, version_key


def host_gcc(variants: Variants, cuda: str, findings: Findings) -> str:
    toolkit = variants.toolkits[cuda]
    gcc = variants.gcc or variants.preferred_gcc
    if toolkit.gcc_max is None:
        findings.warnings.append(f"which GCC versions CUDA {cuda} takes is unknown")
    elif major(gcc) > major(toolkit.gcc_max):
        if variants.gcc is None:
            return toolkit.gcc_max
        findings.refuse(
            "incompatible",
            f"CUDA {cuda} takes GCC up to {toolkit.gcc_max}, and variants/ pins gcc to {gcc}",
        )
    if toolkit.gcc_min and major(gcc) < major(toolkit.gcc_min):
        findings.refuse("incompatible", f"CUDA {cuda} needs GCC {toolkit.gcc_min} or later")
    return gcc


def arch_number(arch: str) -> int:
    return int(re.sub(r"\D", "", arch))


def cmake_archs(archs: Iterable[str]) -> tuple[str, ...]:
    """Machine code for each, and PTX for the highest unless that was given as `-real`."""
    given = set(archs)
    names = sorted(
        {arch.removesuffix("-real") for arch in given}, key=lambda a: (arch_number(a), a)
    )
    return tuple(n if n == names[-1] and n in given else f"{n}-real" for n in names)


def check_archs(variants: Variants, cuda: str, archs: Iterable[str], findings: Findings) -> None:
    for arch in (arch.removesuffix("-real") for arch in archs):
        row = next((row for row in variants.architectures if arch in row.archs), None)
        if row is None:
            known = [name for row in variants.architectures for name in row.archs]
            nearest = min(known, key=lambda a: abs(arch_number(a) - arch_number(arch)), default="")
            findings.refuse(
                "no-artifact",
                f"The catalogue has no GPU architecture {arch}"
                + (f"; the nearest is {nearest}" if nearest else ""),
            )
        elif not in_range(cuda, row.cuda):
            able = sorted((v for v in variants.toolkits if in_range(v, row.cuda)), key=version_key)
            reason = f"CUDA {cuda} cannot compile for architecture {arch}"
            if able and version_key(able[-1]) < version_key(cuda):
                reason += f"; {able[-1]} is the last that can"
            elif able:
                reason += f"; {able[0]} is the first that can"
            findings.refuse("incompatible", reason)
