"""Compiles a shard's objects. scripts/ninja.sh runs it in place of a build script's ninja."""

import argparse
import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import psutil

from feedstock_gen.build.wrappers import EMPTY_OBJECT
from feedstock_gen.tools import process
from feedstock_gen.tools.files import locked

# Seconds for an object that has no measured time. Only their ratio matters.
_USUAL_SECONDS = {".cu": 60.0, ".c": 1.0, ".S": 0.1}
_USUAL_CXX_SECONDS = 4.0
_COMPILES = re.compile(r" (-c|-dc|--compile|--device-c) ")


def read_times(path: Path) -> dict[str, float]:
    """Reads lines of `USER SYSTEM OBJECT`, as FEEDSTOCK_PROFILE writes them.

    Of an object's lines the longest counts: the others were cache hits.
    """
    times: dict[str, float] = {}
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("#"):
            try:
                user, system, name = line.strip().split(maxsplit=2)
                times[name] = max(times.get(name, 0), float(user) + float(system))
            except ValueError:
                raise ValueError(f"{path}:{number}: expected `USER SYSTEM OBJECT`") from None
    return times


def costs_of(sources: Mapping[str, Path], times: Mapping[str, float]) -> dict[str, float]:
    """Estimates each object's seconds, from the measured objects that are most like it.

    Those are its language's in its own folder, since dear kernels come in families, or else all
    of its language.
    """
    neighbours: dict[tuple[Path, str], list[float]] = {}
    language: dict[str, list[float]] = {}
    for name in sources.keys() & times.keys():
        source = sources[name]
        neighbours.setdefault((source.parent, source.suffix), []).append(times[name])
        language.setdefault(source.suffix, []).append(times[name])

    def estimate(source: Path) -> float:
        alike = neighbours.get((source.parent, source.suffix)) or language.get(source.suffix)
        return fmean(alike) if alike else _USUAL_SECONDS.get(source.suffix, _USUAL_CXX_SECONDS)

    return {name: times[name] if name in times else estimate(sources[name]) for name in sources}


def share_out(costs: Mapping[str, float], loads: dict[int, float]) -> dict[str, int]:
    """Gives each object, the dearest first, to the shard whose load is least, and adds to that."""
    owners = {}
    for name in sorted(costs, key=lambda name: (-costs[name], name)):
        owners[name] = min(loads, key=lambda shard: loads[shard])
        loads[owners[name]] += costs[name]
    return owners


def _is_configuring() -> bool:
    # CMake also builds while it configures: its probes, and FetchContent's downloads.
    work = os.environ["FEEDSTOCK_SHARD_FOLDER"]
    for parent in psutil.Process().parents():
        if parent.environ().get("FEEDSTOCK_SHARD_FOLDER") != work:
            break
        if parent.name() == "cmake" and not {"--build", "--install", "-E"} & {*parent.cmdline()}:
            return True
    return False


def _steps(ninja: list[str], targets: list[str]) -> list[dict[str, str]]:
    """Lists the `command`, input `file` and `output` of each step that the targets need."""
    needed = set(process.run([*ninja, "-t", "commands", *targets]).stdout.splitlines())
    listing = process.run([*ninja, "-t", "compdb"]).stdout
    return [step for step in json.loads(listing or "[]") if step["command"] in needed]


def _our_share(objects: Mapping[str, Path], folder: Path) -> list[str]:
    """Picks from the objects, which are given with their sources."""
    # An object may be named after its source's absolute path, which differs between machines.
    sources = f"{os.environ['FEEDSTOCK_ROOT']}/work"
    outputs = {output.replace(sources, ""): output for output in objects}
    task = json.loads((folder / "task.json").read_bytes())
    # An object keeps the shard that an earlier call of ninja gave it.
    new = {name: objects[output] for name, output in outputs.items() if name not in task["owners"]}
    loads = dict(enumerate(task["loads"], 1))
    task["owners"] |= share_out(costs_of(new, task["times"]), loads)
    (folder / "task.json").write_text(json.dumps(task | {"loads": list(loads.values())}))
    return [output for name, output in outputs.items() if task["owners"][name] == task["number"]]


def _call(command: list[str], **more: str) -> int:
    # Our own Python was started with other values of HOME and PYTHONPATH than the script's.
    env = psutil.Process(os.getppid()).environ() | {"FEEDSTOCK_ONLY_NINJA": ""}
    return process.call(command, env | more)


def _compile_share(ninja: str, arguments: list[str]) -> int | None:
    """Gives the status for the script, or None if this call of ninja has nothing to share out."""
    parser = argparse.ArgumentParser(add_help=False)
    for option, default in {"-C": ".", "-f": "build.ninja", "-j": os.environ["CPU_COUNT"]}.items():
        parser.add_argument(option, default=default)
    for option in ("-k", "-l", "-d", "-w"):
        parser.add_argument(option)
    given, rest = parser.parse_known_args(arguments)
    command = [ninja, "-C", given.C, "-f", given.f]
    steps = _steps(command, [word for word in rest if not word.startswith("-")])
    objects = {
        step["output"]: Path(step["file"])
        for step in steps
        if step["output"].endswith(".o") and _COMPILES.search(step["command"])
    }
    if not objects:
        return None

    folder = Path(os.environ["FEEDSTOCK_SHARD_FOLDER"])
    # A script may start several at once, and the shares are dealt one after another.
    with locked(folder / "task.lock"):
        ours = _our_share(objects, folder)
    failed = bool(ours) and _call([*command, "-j", given.j, *ours], FEEDSTOCK_IN_SHARE="1") != 0
    with (folder / "results").open("a") as results:
        results.write("failed\n" if failed else "compiled\n")
    if failed:
        return 1
    if not all(step["output"].endswith(".o") for step in steps):
        print(
            "The shard's objects are in the cache. The rest of this script is for the real build."
        )
        return 1
    # PyTorch calls ninja once for each extension, and links by itself. With empty objects that
    # link passes, and the script comes to the next extension.
    (folder / "has-empty-objects").touch()
    for step in steps:
        empty = Path(given.C, step["output"])
        empty.parent.mkdir(parents=True, exist_ok=True)
        empty.unlink(missing_ok=True)
        empty.write_bytes(EMPTY_OBJECT)
    return 0


if __name__ == "__main__":
    status = None if _is_configuring() else _compile_share(sys.argv[1], sys.argv[2:])
    sys.exit(_call(sys.argv[1:]) if status is None else status)
