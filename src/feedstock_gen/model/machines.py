"""GPUs, the machines that hold them, and which compiled code runs on which GPU."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.fields import Data, GpuArch, Platform, Prose, Version, gpu_arch
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.model.versions import in_range, version_key

HERE, CPU, FLEET = "here", "cpu", "fleet"
CUDA_ARCH = "__cuda_arch"
"""conda's virtual package for the lowest compute capability among a machine's GPUs."""
LAST_GLIBC_WITH_EXECUTABLE_STACK = "2.40"
_SETTINGS = {
    "driver": r"r?([0-9]{3}(?:\.[0-9]{1,3}){0,2})",
    "glibc": r"(2\.[0-9]{1,3})",
    "platform": f"({'|'.join(PLATFORMS)})",
}


@cache
def arch_number(arch: str) -> int:
    """Returns the compute capability in an architecture's name: 90 for `90a-real`."""
    return int(re.sub(r"\D", "", arch))


def sorted_archs(archs: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(archs), key=lambda arch: (arch_number(arch), arch)))


class Gpu(Data):
    """One model of GPU."""

    arch: GpuArch
    """Its compute capability."""
    title: Prose = ""
    platform: Platform | None = None
    """Given where the GPU comes with its own CPU. A card is taken to be in a linux-64 machine."""
    jetson: bool = False
    driver: Version | None = None
    """The driver to assume where MACHINE gives none: that of the first JetPack which is served."""
    source: Prose = ""

    @property
    def capability(self) -> str:
        """Its compute capability as NVIDIA writes it: 9.0."""
        return "{}.{}".format(*divmod(arch_number(self.arch), 10))


@dataclass(frozen=True, kw_only=True)
class Machine:
    """A machine that packages are meant for. What is None is unknown."""

    name: str
    gpus: tuple[Gpu, ...]
    """One of each architecture that it has."""
    platform: str | None = None
    driver: str | None = None
    glibc: str | None = None
    newest_glibc: str | None = None
    """Given where it stands for several machines, of which `glibc` is the oldest."""

    @property
    def cuda_arch(self) -> str | None:
        return min((gpu.capability for gpu in self.gpus), key=version_key, default=None)

    @property
    def tells_cuda(self) -> bool:
        """Its driver says what its `__cuda` is. JetPack 6's 540 has come with 12.4 and 12.6."""
        jetsons = (gpu for gpu in self.gpus if gpu.jetson)
        return bool(self.driver) and all(self.has_driver(gpu.driver) for gpu in jetsons)

    @property
    def refuses_executable_stack(self) -> bool:
        """A recent glibc does not open a library that asks for an executable stack."""
        newest = self.newest_glibc or self.glibc or "0"
        return not in_range(newest, f"<={LAST_GLIBC_WITH_EXECUTABLE_STACK}")

    def has_glibc(self, oldest: str | None) -> bool:
        """Tells whether its glibc is `oldest` or later. An unknown one stands in nobody's way."""
        return not (self.glibc and oldest) or version_key(self.glibc) >= version_key(oldest)

    def has_driver(self, oldest: str | None) -> bool:
        """Tells whether its driver is `oldest` or later; 580 counts as any driver of that branch.

        An unknown driver or limit stands in nobody's way.
        """
        if self.driver is None or oldest is None:
            return True
        have, need = (list(map(int, re.findall(r"\d+", v))) for v in (self.driver, oldest))
        return have >= need[: len(have)]


@dataclass(frozen=True)
class GpuCode:
    """The code of a binary that a GPU would run."""

    kind: Literal["machine code", "PTX"]
    arch: str

    def __str__(self) -> str:
        return f"{self.kind} for {self.arch}"


def _runs(code: GpuCode, gpu: Gpu) -> bool:
    built, real = arch_number(code.arch), arch_number(gpu.arch)
    if code.arch.endswith("a"):
        return built == real
    if code.kind == "PTX" and not code.arch.endswith("f"):
        return built <= real
    if gpu.jetson:
        # NVIDIA promises no binary compatibility between a Tegra and any other GPU.
        return built == real
    return built // 10 == real // 10 and built <= real


@cache
def code_for(gpu: Gpu, machine_code: tuple[str, ...], ptx: tuple[str, ...] = ()) -> GpuCode | None:
    """Returns the code that `gpu` would run of a binary with these architectures, or None.

    Machine code for 80 runs on 8.0 and later 8.x, and PTX for 80 on every later GPU. Of either
    kind, `100f` serves only 10.0 and later 10.x, and `90a` only 9.0. PTX also needs a driver as
    new as the toolkit that made it: see `Toolkit.ptx_driver`.
    """
    codes = [GpuCode("machine code", arch) for arch in reversed(sorted_archs(machine_code))]
    codes += [GpuCode("PTX", arch) for arch in reversed(sorted_archs(ptx))]
    return next((code for code in codes if _runs(code, gpu)), None)


def gpu_of_arch(arch: str, known: Mapping[str, Gpu], title: str = "") -> Gpu:
    """Describes a GPU of which only the compute capability is known."""
    number = str(arch_number(gpu_arch(arch)))
    alike = [gpu for gpu in known.values() if gpu.arch == number]
    if alike and all(gpu.platform for gpu in alike):
        return alike[0].model_copy(update={"title": title})
    return Gpu(arch=number, title=title)


def _find_gpu(name: str, known: Mapping[str, Gpu], where: str, others: Iterable[str]) -> Gpu:
    def plain(text: str) -> str:
        return re.sub(r"nvidia|geforce|tesla|jetson|[\s_-]", "", text)

    for key, gpu in known.items():
        if plain(key) == plain(name):
            return gpu
    # A bare 100 or 40 is more likely half a name than an architecture.
    if re.fullmatch(r"[0-9]{1,2}\.[0-9]|sm_?[0-9]{2,3}", name):
        return gpu_of_arch(name, known)
    raise InputError(
        f"{where}: the catalog has no GPU {name!r}",
        f"{suggest(name, [*others, CPU, *known])} A compute capability, such as 8.6, serves too; "
        "`feedstock-gen catalog gpus` lists the names.",
    )


def parse_machine(
    text: str, known: Mapping[str, Gpu], where: str = "--for", others: Iterable[str] = (HERE,)
) -> Machine:
    """Reads `GPU[,driver=N][,glibc=X.Y][,platform=P]`, in any letter case. GPU may be `cpu`.

    For messages, `where` says who gave the text, and `others` what else it could have named.
    """
    name, *settings = (part.strip() for part in text.lower().split(","))
    if name in (HERE, FLEET, *others):
        raise InputError(f"{where} {text!r}: `{name}` is no GPU, and takes no settings")
    gpu = None if name == CPU else _find_gpu(name, known, where, others)
    found = {
        key: match[1]
        for key, value in _SETTINGS.items()
        for setting in settings
        if (match := re.fullmatch(f"{key} *= *{value}", setting))
    }
    if len(found) != len(settings):
        raise InputError(
            f"{where} {text!r}: after the GPU come at most one driver=N, one glibc=X.Y and one "
            f"platform={' or '.join(PLATFORMS)}",
            f"Write it as {name},driver=580, with the Driver Version that nvidia-smi shows.",
        )
    if gpu is None and "driver" in found:
        raise InputError(f"{where} {text!r}: a machine with no GPU has no driver", "Write `cpu`.")
    platform = found.get("platform", gpu and gpu.platform)
    if gpu and gpu.platform not in (None, platform):
        raise InputError(f"{where} {text!r}: the {gpu.title or name} comes with {gpu.platform}")
    return Machine(
        name=name,
        gpus=(gpu,) if gpu else (),
        platform=platform,
        driver=found.get("driver", gpu.driver if gpu else None),
        glibc=found.get("glibc"),
    )


def together(machines: Sequence[Machine]) -> Machine:
    """Describes a machine that only what suits each of `machines` suits."""
    if len(machines) == 1:
        return machines[0]
    drivers = filter(None, (each.driver for each in machines))
    glibcs = sorted(filter(None, (each.glibc for each in machines)), key=version_key)
    return Machine(
        name=", ".join(each.name for each in machines),
        gpus=tuple({gpu.arch: gpu for each in machines for gpu in each.gpus}.values()),
        platform=machines[0].platform,
        # A bare 535 stands for any driver of that branch, so 535.43 asks for more care.
        driver=min(drivers, key=lambda driver: version_key(f"{driver}.999"), default=None),
        glibc=next(iter(glibcs), None),
        newest_glibc=next(reversed(glibcs), None),
    )
