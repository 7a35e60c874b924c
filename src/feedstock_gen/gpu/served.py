"""Says which GPUs a package serves, as a range of conda's virtual package `__cuda_arch`.

A range is a constraint and never a dependency, so a client that lacks `__cuda_arch` passes over it.
"""

from collections.abc import Callable
from itertools import groupby

from feedstock_gen.gpu.findings import Findings
from feedstock_gen.gpu.libraries import check_archs
from feedstock_gen.model.catalog import Library
from feedstock_gen.model.machines import Gpu, arch_number, code_for
from feedstock_gen.model.sources import Kernels
from feedstock_gen.model.variants import Variants

_ARM = "linux-aarch64"


def _known(variants: Variants, platform: str) -> dict[int, bool]:
    """Gives each architecture that a platform has, with whether it is a Jetson's."""
    rows = (row for row in variants.architectures if platform == _ARM or not row.jetson)
    return {arch_number(arch): row.jetson for row in rows for arch in row.archs}


def _range(numbers: range, serves: Callable[[int], bool]) -> str | None:
    """Joins the served ones into a range such as `>=7.5,<9.1|12.0.*`. It is None for all or none.

    One that takes in the first or the last of `numbers` is open at that end.
    """

    def dotted(number: int) -> str:
        return "{}.{}".format(*divmod(number, 10))

    parts = []
    for run in (list(run) for is_served, run in groupby(numbers, serves) if is_served):
        bounds = [f">={dotted(run[0])}"] * (run[0] != numbers[0])
        bounds += [f"<{dotted(run[-1] + 1)}"] * (run[-1] != numbers[-1])
        parts.append(f"{dotted(run[0])}.*" if len(run) == 1 else ",".join(bounds))
    return "|".join(parts) or None


def _numbers(*archs: int) -> range:
    """Spans these architectures, and a generation that nobody has made yet."""
    return range(10, (max(archs, default=0) // 10 + 2) * 10)


def range_of_code(
    variants: Variants, platform: str, kernels: Kernels, *, is_nvidias: bool = False
) -> str | None:
    known = _known(variants, platform)

    def serves(number: int) -> bool:
        gpu = Gpu(arch=str(number), jetson=known.get(number, False) and not is_nvidias)
        return code_for(gpu, kernels.machine_code, kernels.ptx) is not None

    held = map(arch_number, (*kernels.machine_code, *kernels.ptx))
    return _range(_numbers(*known, *held), serves)


def range_of_library(
    variants: Variants, platform: str, library: Library, version: str
) -> str | None:
    """Asks the catalog. An architecture that it does not know goes with the one before it."""
    known = _known(variants, platform)

    def serves(number: int) -> bool:
        findings = Findings()
        nearest = max((each for each in known if each <= number), default=number)
        check_archs(library, version, [str(nearest)], findings)
        return not findings.unmet

    return _range(_numbers(*known), serves)
