"""Says what stands against a CUDA, a binary or a library release on one machine.

Each function returns sentences without their full stops, and none if nothing stands against it.
"""

from collections.abc import Iterable, Iterator

from feedstock_gen.feedstock.project import Recipe
from feedstock_gen.gpu import libraries, toolkit
from feedstock_gen.gpu.findings import Findings
from feedstock_gen.model.catalog import Library
from feedstock_gen.model.feedstock import LibraryNeed
from feedstock_gen.model.machines import Gpu, GpuCode, Machine, arch_number, code_for
from feedstock_gen.model.sources import Kernels
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import in_range, short, version_key


def gpu_name(gpu: Gpu) -> str:
    """Names a GPU for a message, as in `the H100 (9.0)`."""
    return f"the {gpu.title} ({gpu.capability})" if gpu.title else f"a {gpu.capability} GPU"


def cuda_obstacles(
    variants: Variants, machine: Machine, cuda: str, *, tegra: bool = False
) -> Iterator[str]:
    findings = Findings()
    toolkit.check_archs(variants, cuda, [gpu.arch for gpu in machine.gpus], findings, tegra=tegra)
    # The one warning that it gives is of a Jetson that this server toolkit is not for.
    yield from (reason.removesuffix(".") for _, reason in findings.unmet)
    yield from findings.warnings
    oldest = toolkit.toolkit_limit(variants, cuda, "min_driver")
    if oldest and not machine.has_driver(oldest.value):
        yield f"CUDA {cuda} needs driver {oldest.value} or later, not {machine.driver}"
    for gpu in machine.gpus:
        if gpu.jetson and not tegra and not machine.has_driver(gpu.driver):
            yield f"the server toolkit serves {gpu_name(gpu)} only from driver {gpu.driver}"


def codes_run(machine: Machine, kernels: Kernels) -> list[GpuCode]:
    """Returns the code that each of the machine's GPUs would run, where it would run any."""
    codes = (code_for(gpu, kernels.machine_code, kernels.ptx) for gpu in machine.gpus)
    return [code for code in codes if code]


def ptx_driver(variants: Variants, machine: Machine, kernels: Kernels, cuda: str) -> str | None:
    """Returns the driver that this CUDA's PTX needs, if one of the GPUs would run PTX."""
    limit = toolkit.toolkit_limit(variants, cuda, "ptx_driver")
    uses_ptx = any(code.kind == "PTX" for code in codes_run(machine, kernels))
    return limit.value if limit and uses_ptx else None


def code_obstacles(
    variants: Variants, machine: Machine, kernels: Kernels, cuda: str, what: str
) -> Iterator[str]:
    """Says which GPUs lack code in the binary `what`, which this `cuda` compiled."""
    for gpu in machine.gpus:
        if not code_for(gpu, kernels.machine_code, kernels.ptx):
            held = [*kernels.machine_code, *(f"PTX {arch}" for arch in kernels.ptx)]
            yield f"{what} has no code for {gpu_name(gpu)}, only for {', '.join(held)}"
    if not machine.has_driver(oldest := ptx_driver(variants, machine, kernels, cuda)):
        yield f"{what} has only PTX for this GPU, which needs driver {oldest} or later"


def library_obstacles(library: Library, machine: Machine, version: str) -> Iterator[str]:
    findings = Findings()
    libraries.check_archs(library, version, [gpu.arch for gpu in machine.gpus], findings)
    yield from (reason.removesuffix(".") for _, reason in findings.unmet)
    oldest = libraries.oldest_driver(library, version)
    if oldest and not machine.has_driver(oldest.value):
        name = f"{library.title} {short(version)}"
        yield f"{name} needs driver {oldest.value} or later, not {machine.driver}"


def stack_obstacles(
    recipes: Iterable[Recipe], machine: Machine, version: str, what: str
) -> Iterator[str]:
    # A recipe waives the check of the stack for the releases whose binaries fail it.
    promises = filter(None, (recipe.feedstock.promises for recipe in recipes))
    waivers = (waiver for each in promises for waiver in each.waivers)
    if machine.refuses_executable_stack and any(
        waiver.check == "executable stack"
        and (not waiver.release or in_range(version, waiver.release))
        for waiver in waivers
    ):
        yield f"{what} asks for an executable stack, which glibc {machine.glibc} refuses"


def is_unpromised(library: Library, machine: Machine, version: str) -> bool:
    """Tells whether the machine is a Jetson for which the library's maker does not list it."""
    if not (library.on_jetson and any(gpu.jetson for gpu in machine.gpus)):
        return False
    return not any(in_range(version, listed) for listed in library.on_jetson)


def solved_library_obstacles(
    library: Library, machine: Machine, need: LibraryNeed, cuda: str, what: str
) -> Iterator[str]:
    """Judges a library such as cuDNN, of which the solver takes the newest in the range."""
    admitted = [
        version
        for version, release in library.releases.items()
        if not need.works or in_range(version, need.works)
        if not release.packaged_for_cuda or in_range(cuda, release.packaged_for_cuda)
    ]
    newest = max(admitted, key=version_key, default=None)
    floor = newest and libraries.lowest_arch(library, newest)
    for gpu in machine.gpus:
        if floor and arch_number(gpu.arch) < arch_number(floor.value):
            yield (
                f"{what} gets {library.title} {floor.release} or later, which does not run on "
                f"{gpu_name(gpu)}"
            )


def is_older_than_tested(library: Library, version: str, need: LibraryNeed) -> bool:
    # A library keeps its interface for older programs, and promises nothing to newer ones.
    if not need.tested:
        return False
    tested = [each for each in library.releases if in_range(each, need.tested)]
    return bool(tested) and all(version_key(version) < version_key(each) for each in tested)
