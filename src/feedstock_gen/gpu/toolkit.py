"""What a CUDA release demands of the host compiler and allows of GPU architectures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from feedstock_gen.gpu import arm
from feedstock_gen.gpu.findings import Findings
from feedstock_gen.model.feedstock import Release
from feedstock_gen.model.machines import arch_number, sorted_archs
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import in_range, major, short, version_key


@dataclass(frozen=True)
class Limit:
    value: str
    release: str
    """The release that the catalog gives it for."""
    is_assumed: bool

    def warning(self, what: str, title: str) -> str:
        """Says that a limit was assumed. `what` is such as `the glibc of TensorRT 11.4.1`."""
        return f"{what} is unknown; taking {self.value}, as for {title} {short(self.release)}"


def limit_of(version: str, values: Mapping[str, str | None]) -> Limit | None:
    """Returns the limit of `version`, or that of the nearest earlier release that has one.

    A limit that nobody wrote down for a release has rarely gone away with it.
    """
    for release in sorted(values, key=version_key, reverse=True):
        if (value := values[release]) and version_key(release) <= version_key(version):
            return Limit(value, release, is_assumed=release != version)
    return None


def toolkit_limit(
    variants: Variants, cuda: str, key: Literal["gcc_max", "glibc", "min_driver", "ptx_driver"]
) -> Limit | None:
    return limit_of(cuda, {v: getattr(toolkit, key) for v, toolkit in variants.toolkits.items()})


def cuda_of_ptx(isa: tuple[int, int]) -> str:
    """Returns the first CUDA that reads this version of the PTX language."""
    first, second = isa
    # The two count in step since PTX 7.0 and CUDA 11.0, but CUDA 12.6 kept PTX 8.5.
    return f"{first + 4}.{second + (first == 8 and second > 5)}"


def cuda_glibc(variants: Variants, cuda: str, findings: Findings) -> str | None:
    """Returns the oldest glibc that this CUDA's libraries run with."""
    limit = toolkit_limit(variants, cuda, "glibc")
    if limit and limit.is_assumed and version_key(limit.value) > version_key(variants.glibc):
        findings.warnings.append(limit.warning(f"the glibc that CUDA {cuda} needs", "CUDA"))
    return limit.value if limit else None


def host_gcc(variants: Variants, cuda: str, findings: Findings) -> str:
    gcc = variants.gcc or variants.preferred_gcc
    newest = toolkit_limit(variants, cuda, "gcc_max")
    if newest is None:
        findings.warnings.append(f"which GCC versions CUDA {cuda} takes is unknown")
    elif newest.is_assumed:
        findings.warnings.append(newest.warning(f"the newest GCC that CUDA {cuda} takes", "CUDA"))
    if newest and major(gcc) > major(newest.value):
        if variants.gcc is None:
            return newest.value
        findings.refuse(
            "incompatible",
            f"CUDA {cuda} takes GCC up to {newest.value}, and variants/ pins gcc to {gcc}",
        )
    oldest = variants.toolkits[cuda].gcc_min
    if oldest and major(gcc) < major(oldest):
        findings.refuse("incompatible", f"CUDA {cuda} needs GCC {oldest} or later")
    return gcc


def cmake_archs(archs: Iterable[str]) -> tuple[str, ...]:
    """Asks for machine code for each, and for PTX for the highest unless that is `-real`."""
    given = set(archs)
    names = sorted_archs(arch.removesuffix("-real") for arch in given)
    return tuple(n if n == names[-1] and n in given else f"{n}-real" for n in names)


def release_archs(archs: Iterable[str], release: Release) -> tuple[str, ...]:
    """Returns the architectures that `release` really holds when it is asked for `archs`.

    A release with `specific_archs: [90]` and `ptx: false` turns `90` into `90a-real`. PTX that
    is kept stays generic, since its purpose is to run on later GPUs.
    """
    held = []
    for arch in archs:
        name = arch.removesuffix("-real")
        if arch == name and release.ptx:
            held.append(arch)
        else:
            held.append(f"{name}a-real" if name in release.specific_archs else f"{name}-real")
    return tuple(dict.fromkeys(held))


def check_archs(
    variants: Variants, cuda: str, archs: Iterable[str], findings: Findings, *, tegra: bool = False
) -> None:
    """Notes the architectures that this CUDA's server toolkit, or else Tegra's, is not for."""
    for arch in (arch.removesuffix("-real") for arch in archs):
        row = next((row for row in variants.architectures if arch in row.archs), None)
        if row is None:
            known = [name for row in variants.architectures for name in row.archs]
            nearest = min(known, key=lambda a: abs(arch_number(a) - arch_number(arch)), default="")
            findings.refuse(
                "no-artifact",
                f"The catalog has no GPU architecture {arch}"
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
        elif tegra:
            continue
        elif row.jetson and major(cuda) < arm.FIRST_CUDA_FOR_ALL:
            findings.refuse(
                "incompatible",
                f"Architecture {arch} is a Jetson's, and under CUDA {major(cuda)} a Jetson needs "
                "Tegra's toolkit (JetPack), while feedstock-gen builds with the server toolkit "
                "(SBSA)",
            )
        elif row.server_toolkit and not in_range(cuda, row.server_toolkit):
            findings.warnings.append(
                f"under CUDA {cuda} the Jetson of architecture {arch} still has Tegra's toolkit; "
                f"the server toolkit, which builds this, serves it with CUDA {row.server_toolkit}"
            )


def cuda_of_driver(variants: Variants, driver: str | None) -> str:
    """Gives the `__cuda` that conda finds with a driver: 12.2 for 535, and the newest for None.

    Where the catalog lacks a driver's branch, it gives the nearest version below.
    """
    toolkits = sorted(variants.toolkits.items(), key=lambda each: version_key(each[0]))
    if driver is None:
        return toolkits[-1][0]
    found = toolkits[0][0]
    for cuda, facts in toolkits:
        first = facts.ptx_driver or (facts.min_driver if cuda.endswith(".0") else None)
        if first and major(first) <= major(driver):
            found = cuda
    return found
