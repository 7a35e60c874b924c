"""Measures the tutorial's 1.16.3 command from empty caches, beside pip with the same wheels.

python benchmarks/install_cost.py [--keep DIR] [--no-pip] [--project DIR] [-- BUILD OPTIONS]

It downloads about 4 GB, and accepts TensorRT's license. The figures are those of a command and all
its children. A byte counts as written when it enters a file, even one that is soon deleted.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

TUTORIAL = ["--variant=cuda118_tensorrt", "--prebuilt", "--release=1.16.3", "--python=3.10"]
# TensorRT's wheel asks for cuBLAS, cuDNN and the runtime. The CUDA provider links the others too.
WHEELS = ["onnxruntime-gpu==1.16.3", "tensorrt==8.5.3.1", "nvidia-cudnn-cu11<9", "numpy<2"]
WHEELS += ["nvidia-cufft-cu11", "nvidia-curand-cu11"]


def size_of(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())


def watch_memory(process: psutil.Process, peak: list[int], done: threading.Event) -> None:
    while not done.wait(0.1):
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peak[0] = max(peak[0], sum(each.memory_info().rss for each in family))


def measure(
    title: str, command: Sequence[str], folder: Path, result: Path, env: Mapping[str, str]
) -> None:
    """Prints the cost so far before each line of progress, and the whole cost at the end."""
    process = psutil.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    peak, done = [0], threading.Event()
    threading.Thread(target=watch_memory, args=(process, peak, done), daemon=True).start()
    for line in process.stdout:
        cpu, written = sum(process.cpu_times()[:4]), process.io_counters().write_bytes
        so_far = f"{cpu:4.0f} s {written / 1e9:5.1f} GB {peak[0] / 1e9:4.1f} GB"
        print(f"{so_far}  {line.rstrip()[:100]}", file=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    done.set()
    if status:
        sys.exit(f"{title} failed")
    written, size = usage.ru_oublock * 512, size_of(result)
    print(
        f"{title}: {usage.ru_utime + usage.ru_stime:.0f} s of CPU time, "
        f"{max(peak[0], usage.ru_maxrss * 1024) / 1e9:.2f} GB of memory, {written / 1e9:.1f} GB "
        f"written, which is {written / size:.1f} times the environment's {size / 1e9:.1f} GB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which then stays")
    parser.add_argument("--no-pip", action="store_true")
    parser.add_argument("--project", type=Path, help="a project in place of the bundled one")
    parser.add_argument("build", nargs="*", help="options of `build` in place of the tutorial's")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch, "run")).absolute()
        folder.mkdir()
        project = (options.project or folder).absolute()
        env = os.environ | {
            "FEEDSTOCK_GEN_CACHE_DIR": f"{folder}/cache",
            "RATTLER_CACHE_DIR": f"{folder}/rattler",
            "PIP_CACHE_DIR": f"{folder}/pip-cache",
            "ORT_DISABLE_TELEMETRY": "1",
        }
        build = [sys.executable, "-m", "feedstock_gen", "-C", str(project), "build"]
        build += [*(options.build or TUTORIAL), "--output-dir=output"]
        build += ["--with-deps", "--accept-license", "--install=env"]
        measure("feedstock-gen", build, folder, folder / "env", env)
        if not (options.no_pip or options.build):
            subprocess.run([folder / "env/bin/python", "-m", "venv", folder / "venv"], check=True)
            pip = [str(folder / "venv/bin/pip"), "install", "--quiet", *WHEELS]
            measure("pip", pip, folder, folder / "venv", env)


if __name__ == "__main__":
    main()
