"""What the archive checks cost, against unpacking the same file with rattler.

python benchmarks/verify_speed.py [PACKAGE]

With no package it downloads conda-forge's 294 MB CUDA build of ONNX Runtime.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DEFAULT = "onnxruntime ==1.30.0 py314hed3df5e_202_cuda129"
ROUNDS = 3
DOWNLOAD = f"""
import sys, pathlib
from feedstock_gen.channels import solver
from feedstock_gen.tools import web
record = solver.Solver(["conda-forge"]).candidates({DEFAULT!r}, "linux-64")[0]
web.Web().download(record.url, pathlib.Path(sys.argv[1], record.file_name), lambda *_: None)
"""
UNPACK = """
import sys, pathlib, rattler.package_streaming
rattler.package_streaming.extract(*map(pathlib.Path, sys.argv[1:]))
"""


def measure(*arguments: str | Path) -> tuple[float, float, float]:
    """Seconds, seconds of CPU and peak MB of a whole Python process."""
    start = time.monotonic()
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit {process.returncode}: {arguments}")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) < 2:
            measure("-c", DOWNLOAD, scratch)
        package = Path(sys.argv[1]) if sys.argv[1:] else next(Path(scratch).iterdir())
        runs: dict[str, list[tuple[float, float, float]]] = {"unpack": [], "verify": []}
        for _ in range(ROUNDS):
            runs["unpack"].append(measure("-c", UNPACK, package, Path(scratch, "unpacked")))
            shutil.rmtree(Path(scratch, "unpacked"))
            options = ("--archive-only", "--cache-dir", scratch)
            runs["verify"].append(measure("-m", "feedstock_gen", "verify", package, *options))
    print(f"{package.name}, the median of {ROUNDS} runs")
    for title, results in runs.items():
        seconds, cpu, memory = map(statistics.median, zip(*results, strict=True))
        print(f"{title}  {seconds:5.1f} s  {cpu:5.1f} s of CPU  {memory:4.0f} MB")


if __name__ == "__main__":
    main()
