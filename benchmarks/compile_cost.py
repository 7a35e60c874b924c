"""Builds a recipe from source in the ways that people do, and gives what each costs in CPU time.

    python benchmarks/compile_cost.py --work DIR example
    python benchmarks/compile_cost.py --work DIR onnxruntime --source onnxruntime=TARBALL \\
        --source safeint=SafeInt.hpp --tensorrt-channel CHANNEL

The packages, with their tests run, are left in DIR/output. Finished steps are kept in
DIR/results.json, so the command can be run again after a break. docs/benchmarks.md has the method.
"""

import argparse
import ctypes
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

REPOSITORY = Path(__file__).resolve().parents[1]
PR_SET_CHILD_SUBREAPER = 36
Run = dict[str, Any]

# Sourced by build.sh after CMake has configured: every Nth object, in the order of their names.
SAMPLE = """
mapfile -t objects < <(ninja -C "${{build}}" -t commands |
  sed -nE 's/.* -o ([^ ]+\\.o) -c .*/\\1/p' | LC_ALL=C sort | awk 'NR % {every} == 0')
cmake --build "${{build}}" --target "${{objects[@]}}"
echo "error: stopping after the benchmark's sample" && exit 1
"""


def children_cpu() -> float:
    """Also of the compilers that a killed build orphaned, which come to us as the subreaper."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def read_profile(path: Path) -> list[tuple[str, float]]:
    """Each compiled object, by its target and source, with its CPU seconds."""
    rows = [line.split() for line in path.read_text().splitlines()] if path.exists() else []
    return [
        (re.sub(r"\.dir/.*?/work/", ".dir/", name), float(user) + float(system))
        for user, system, name in (row for row in rows if len(row) == 3)
        if "cmTC_" not in name
    ]


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work.resolve()
        self.project = self.work / "project"
        self.results_file = self.work / "results.json"
        self.runs: dict[str, Run] = {}
        if self.results_file.exists():
            self.runs = json.loads(self.results_file.read_text())
        else:
            shutil.rmtree(self.work / "ccache", ignore_errors=True)
        for folder in ("variants", "recipes"):
            if not (self.project / folder).exists():
                shutil.copytree(REPOSITORY / folder, self.project / folder)

    def run(
        self,
        name: str,
        *arguments: str,
        env: dict[str, str] | None = None,
        kill_when: Callable[[Path], bool] | None = None,
    ) -> Run:
        if name in self.runs:
            return self.runs[name]
        print(f"== {name}", flush=True)
        profile = self.work / f"{name}.profile"
        profile.unlink(missing_ok=True)
        command = [sys.executable, "-m", "feedstock_gen", "build", self.options.recipe, *arguments]
        command += [f"--output-dir={self.work / 'output'}"]
        command += [f"--source={source}" for source in self.options.source]
        command += ["--release=1.21.0"] * (self.options.recipe == "onnxruntime")
        settings = {"CCACHE_DIR": str(self.work / "ccache"), "FEEDSTOCK_PROFILE": str(profile)}
        cpu, wall = children_cpu(), time.monotonic()
        process = psutil.Popen(
            [*command[:3], f"-C{self.project}", *command[3:]],
            env=os.environ | settings | (env or {}),
            stdin=subprocess.DEVNULL,
        )
        while kill_when and process.poll() is None:
            if kill_when(profile):
                for victim in (process, *process.children(recursive=True)):
                    with suppress(psutil.Error):
                        victim.send_signal(signal.SIGKILL)
            time.sleep(0.02)
        if process.wait() and not kill_when and "FEEDSTOCK_SAMPLE" not in (env or {}):
            sys.exit(f"the step {name} failed")
        self.runs[name] = {
            "wall": time.monotonic() - wall,
            "cpu": children_cpu() - cpu,
            "objects": read_profile(profile),
        }
        self.results_file.write_text(json.dumps(self.runs))
        return self.runs[name]


def compile_time(run: Run, pattern: str = "") -> float:
    return sum(seconds for name, seconds in run["objects"] if re.search(pattern, name))


def untuned_ratio(benchmark: Benchmark, cold: float, first_compiles: dict[str, float]) -> float:
    """The sample's objects stand for all; what is not compiling costs the same either way."""
    sample = benchmark.work / "sample.sh"
    sample.write_text(SAMPLE.format(every=benchmark.options.sample_every))
    env = {
        "FEEDSTOCK_TUNING": "0",
        "FEEDSTOCK_SAMPLE": str(sample),
        "CCACHE_DISABLE": "1",
    }
    untuned = dict(benchmark.run("untuned", "--variant=cpu", "--python=none", env=env)["objects"])
    shared = [name for name in untuned if name in first_compiles]
    slowdown = sum(untuned[name] for name in shared) / sum(first_compiles[name] for name in shared)
    headers = sum(s for name, s in first_compiles.items() if name.endswith(".gch"))
    core = sum(s for name, s in first_compiles.items() if not re.search(r"\.gch$|pybind", name))
    print(f"{len(shared)} sampled objects take {slowdown:.2f} times as long untuned")
    return cold / (cold - headers - core + core * slowdown)


def measure(benchmark: Benchmark) -> None:
    is_example = benchmark.options.recipe == "example"
    one_python = ("--variant=cpu", "--python=3.12")

    # The cold build is killed half way and run again, which measures both in one compile.
    half = 2 if is_example else 300
    killed = benchmark.run("killed", *one_python, kill_when=lambda p: len(read_profile(p)) >= half)
    resumed = benchmark.run("resumed", *one_python)
    first_compiles = dict(reversed([*killed["objects"], *resumed["objects"]]))
    finished = {name for name, _ in killed["objects"]}
    replayed = sum(s for name, s in dict(reversed(resumed["objects"])).items() if name in finished)
    lost = killed["cpu"] - compile_time(killed) + replayed
    cold = killed["cpu"] + resumed["cpu"] - lost

    unchanged = benchmark.run("unchanged", *one_python)
    if "repackaged" not in benchmark.runs:
        with (benchmark.project / "recipes" / benchmark.options.recipe / "recipe.in.yaml").open(
            "a"
        ) as f:
            f.write("  description: A change to packaging alone.\n")
    repackaged = benchmark.run("repackaged", *one_python)
    two_pythons = benchmark.run("two-pythons", *one_python, "--python=3.13")
    rows = {
        "each further Python": (two_pythons["cpu"] - repackaged["cpu"]) / cold,
        "again after a change to packaging": repackaged["cpu"] / cold,
        "lost to a kill half way": lost / cold,
    }
    if channel := benchmark.options.tensorrt_channel:
        slim = benchmark.run(
            "slim",
            "--variant=cuda130_tensorrt_slim",
            "--arch=90",
            "--python=3.12",
            f"--channel={channel}",
        )
        providers = compile_time(slim, "providers_(cuda|tensorrt)")
        rows["slim after cpu, beyond its providers"] = (slim["cpu"] - providers) / cold
    if not is_example:
        rows["cold, against untuned"] = untuned_ratio(benchmark, cold, first_compiles)

    print(f"\ncold cpu build, C++ and one Python: {cold:.0f} s of CPU")
    for title, ratio in rows.items():
        print(f"{title:<40}{ratio:7.1%}")
    print(f"{'an unchanged job':<40}{unchanged['cpu']:5.1f} s CPU, {unchanged['wall']:.1f} s wall")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("recipe", choices=("example", "onnxruntime"))
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--source", action="append", default=[], metavar="NAME=PATH")
    parser.add_argument("--tensorrt-channel", help="has libnvinfer-devel 10.14.1.48 and its kin")
    parser.add_argument("--sample-every", type=int, default=10, metavar="N")
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    measure(Benchmark(parser.parse_args()))


if __name__ == "__main__":
    main()
