"""What this machine has: its platform, cores, memory and GPUs."""

import ctypes
import math
import os
import platform
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import psutil

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import FLEET, HERE, Gpu, Machine, gpu_of_arch, parse_machine
from feedstock_gen.model.platforms import BY_MACHINE
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import version_key
from feedstock_gen.tools import process

GB = 2**30
_NO_GPU_FOUND = 6  # nvidia-smi's exit code for "No devices were found"
_NO_CUDA_DEVICE = 100  # the driver's CUDA_ERROR_NO_DEVICE
_CAPABILITY_ATTRIBUTES = (75, 76)  # the driver's numbers for its major and its minor part


def host_platform() -> str:
    if platform.system() != "Linux" or platform.machine() not in BY_MACHINE:
        raise InputError(
            f"packages are built on Linux, and this is {platform.system()} {platform.machine()}",
            "`render`, `matrix` and `catalog` work here; build in CI or in a container.",
        )
    return BY_MACHINE[platform.machine()]


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


def _cgroups(root: Path) -> Iterator[Path]:
    """Yields our control groups and their parents, whose limits bind us too (v1 and v2)."""
    for entry in _words(root / "proc/self/cgroup"):
        _, _, rest = entry.partition(":")
        controllers, _, path = rest.partition(":")
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            yield root / "sys/fs/cgroup" / controllers / folder


def _number(words: list[str], after: str | None = None) -> int | None:
    if after is not None:
        words = words[words.index(after) + 1 :] if after in words else []
    return int(words[0]) if words and words[0].isdigit() else None


def cores(root: Path = Path("/")) -> int:
    limits = [len(os.sched_getaffinity(0))]
    for group in _cgroups(root):
        v1 = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        words = _words(group / "cpu.max") or v1
        if (quota := _number(words)) and (period := _number(words[1:])):
            limits.append(math.ceil(quota / period))
    return min(limits)


def free_memory(root: Path = Path("/")) -> int:
    limits = [psutil.virtual_memory().available]
    for group in _cgroups(root):
        limit = _number(_words(group / "memory.max") or _words(group / "memory.limit_in_bytes"))
        used = _number(_words(group / "memory.current") or _words(group / "memory.usage_in_bytes"))
        if limit:
            # The page cache counts as used, but gives way.
            stat = _words(group / "memory.stat")
            cached = sum(_number(stat, key) or 0 for key in ("inactive_file", "active_file"))
            limits.append(limit - max((used or 0) - cached, 0))
    return min(limits)


def free_disk(path: Path) -> int:
    return shutil.disk_usage(next(p for p in (path, *path.parents) if p.exists())).free


def out_of_memory_kills() -> int:
    """Counts the processes that the kernel has killed for memory since it started."""
    return _number(_words(Path("/proc/vmstat")), "oom_kill") or 0


def _query_gpus(fields: str) -> process.Result | None:
    program = shutil.which("nvidia-smi")
    if program is None:
        return None
    return process.run([program, f"--query-gpu={fields}", "--format=csv,noheader"], timeout=60)


def _ask_driver() -> list[str] | None:
    """Gives the compute capability of each GPU that CUDA shows, or None if it cannot be asked."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    number = ctypes.c_int()
    if error := cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(number)):
        return [] if error == _NO_CUDA_DEVICE else None

    def attribute(which: int, device: int) -> str:
        cuda.cuDeviceGetAttribute(ctypes.byref(number), which, device)
        return str(number.value)

    devices = range(number.value)
    return [".".join(attribute(a, device) for a in _CAPABILITY_ATTRIBUTES) for device in devices]


def _visible(capabilities: list[str]) -> list[str]:
    """Leaves out the GPUs that CUDA_VISIBLE_DEVICES hides, which nvidia-smi lists all the same."""
    wanted = os.environ.get("CUDA_VISIBLE_DEVICES")
    if wanted is None or not capabilities:
        return capabilities
    # CUDA numbers the fastest card first and nvidia-smi by bus, so the driver's word comes first.
    if (shown := _ask_driver()) is not None:
        return shown
    if wanted.startswith("MIG-"):
        return capabilities  # nvidia-smi does not say whose slice that is
    listed = _query_gpus("uuid")
    uuids = listed.stdout.splitlines() if listed else []
    found = []
    for entry in map(str.strip, wanted.split(",")):
        named = [
            capability
            for index, (capability, uuid) in enumerate(zip(capabilities, uuids, strict=False))
            if entry == str(index) or (entry.startswith("GPU-") and uuid.startswith(entry))
        ]
        if len(named) != 1:
            break  # as CUDA does at an entry that names no GPU
        found += named
    return found


def gpu_archs(*, or_hidden: bool = False) -> tuple[str, ...]:
    """Lists the compute capability of each GPU that CUDA shows, as `9.0`.

    With `or_hidden`, a machine whose GPUs are all hidden gives those.
    """
    result = _query_gpus("compute_cap")
    listed = result.stdout.split() if result and result.code == 0 else []
    return tuple(_visible(listed) or (listed if or_hidden else ()))


def cuda_arch() -> str | None:
    """Returns this machine's `__cuda_arch`, for which CONDA_OVERRIDE_CUDA_ARCH stands in."""
    if (override := os.environ.get("CONDA_OVERRIDE_CUDA_ARCH")) is None:
        return min(gpu_archs(), key=version_key, default=None)
    if override and not re.fullmatch(r"\d{1,2}\.\d", override):
        raise InputError(f"CONDA_OVERRIDE_CUDA_ARCH is {override!r}", "Write it as 9.0.")
    return override or None


def glibc() -> str | None:
    """Returns this machine's glibc. As for conda, CONDA_OVERRIDE_GLIBC stands in for it."""
    return os.environ.get("CONDA_OVERRIDE_GLIBC") or platform.libc_ver()[1] or None


def this_machine(known: Mapping[str, Gpu], root: Path = Path("/")) -> Machine:
    """Describes this machine, with the GPUs and the driver that nvidia-smi shows.

    A driver that is there and does not answer is an error, not a machine without a GPU.
    """
    by_name = "Mend the driver, or name the GPU: --for h100,driver=580."
    result = _query_gpus("compute_cap,driver_version,name")
    if result is None and (root / "etc/nv_tegra_release").exists():
        raise InputError("--for here: this Jetson has no nvidia-smi", "Name it: --for orin.")
    gpus, driver = {}, None
    if result and result.code != _NO_GPU_FOUND:
        rows = re.findall(r"^(\d+\.\d), *(\d[\d.]*), *(.*)$", result.stdout, re.MULTILINE)
        if result.code or not rows:
            said = " ".join(f"{result.stdout} {result.stderr}".split())
            raise InputError(f"--for here: nvidia-smi names no GPU: {said}", by_name)
        shown = _visible([arch for arch, _, _ in rows])
        gpus = {arch: gpu_of_arch(arch, known, title) for arch, _, title in rows if arch in shown}
        driver = rows[0][1]
    return Machine(
        name=HERE,
        gpus=tuple(gpus.values()),
        platform=host_platform(),
        driver=driver,
        glibc=glibc(),
    )


def _machine_named(text: str, variants: Variants, *, is_alone: bool) -> Machine:
    if text == HERE:
        return this_machine(variants.gpus)
    if text in variants.fleet:
        return variants.machine_of_fleet(text)
    named = parse_machine(text, variants.gpus, others=(HERE, FLEET, *variants.fleet))
    # The packages are tested and installed here, so what this glibc refuses is of no use.
    like_this_one = replace(named, glibc=named.glibc or glibc())
    return like_this_one if is_alone and like_this_one.refuses_executable_stack else named


def machines_named(texts: Iterable[str], variants: Variants) -> list[Machine]:
    """Returns the machines of --for: `here`, `fleet`, a name in the fleet, or a description."""
    typed = [text.strip().lower() for text in texts]
    if FLEET in typed and not variants.fleet:
        raise InputError(
            "--for fleet: the project has no fleet",
            "Name its machines under `fleet:` in variants/fleet.yaml, as `edge: t4,driver=535`. "
            "In an existing feedstock, give --for once for each.",
        )
    each_once = dict.fromkeys(n for t in typed for n in (variants.fleet if t == FLEET else [t]))
    found = {t: _machine_named(t, variants, is_alone=len(each_once) == 1) for t in each_once}
    names = [machine.name for machine in found.values()]
    return [replace(m, name=t) if names.count(m.name) > 1 else m for t, m in found.items()]
