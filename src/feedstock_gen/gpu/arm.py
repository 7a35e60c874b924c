"""Which of the two Arm toolkits serves a GPU: that of the servers (SBSA), or Tegra's.

The source is conda-forge's cuda-feedstock @8ea3614, recipe/doc/recipe_guide.md: under CUDA 12
neither's code runs on the other's GPUs, and from CUDA 13 Tegra has no toolkit of its own.
"""

from collections.abc import Iterable, Sequence

from feedstock_gen.model.machines import Gpu
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import in_range, major, spec_name

VARIANT_KEY, TEGRA = "arm_variant_type", "tegra"
TEGRA_SPEC = f"arm-variant * {TEGRA}"
FIRST_CUDA_FOR_ALL = 13


def asks_for_tegra(specs: Iterable[str]) -> bool:
    return any(TEGRA in spec and spec_name(spec) == spec_name(TEGRA_SPEC) for spec in specs)


def mismatch(
    variants: Variants, gpus: Sequence[Gpu], cuda: str | None, is_tegra: bool
) -> str | None:
    """Says why a build's toolkit is not for these GPUs, as the rest of a sentence about it."""
    if is_tegra and not (gpus and all(gpu.jetson for gpu in gpus)):
        return "is built with Tegra's toolkit, which serves only Jetsons"
    if cuda is None:
        return None
    if is_tegra:
        is_gone = major(cuda) >= FIRST_CUDA_FOR_ALL
        return f"asks for Tegra's toolkit, which CUDA {cuda} does not have" if is_gone else None
    for gpu in (gpu for gpu in gpus if gpu.jetson):
        rows = (row for row in variants.architectures if gpu.arch in row.archs)
        served = next((row.server_toolkit for row in rows if row.server_toolkit), None)
        built = f"is built with the server toolkit of CUDA {cuda}"
        if major(cuda) < FIRST_CUDA_FOR_ALL:
            return f"{built}, under which a Jetson needs Tegra's toolkit"
        if served and not in_range(cuda, served):
            return f"{built}, and only that of CUDA {served} serves this Jetson"
    return None
