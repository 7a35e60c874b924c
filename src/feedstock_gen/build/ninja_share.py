"""Chooses a shard's objects. scripts/ninja.sh runs it in place of a build script's ninja.

It prints the arguments with which ninja compiles the share, or nothing if this call of ninja is
not the one to share out.
"""

import argparse
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import psutil

from feedstock_gen.tools import process

# Seconds for an object that has no measured time. Only their ratio matters.
_USUAL_SECONDS = {".cu": 60.0, ".c": 1.0, ".S": 0.1}
_USUAL_CXX_SECONDS = 4.0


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


def share_out(costs: Mapping[str, float], count: int) -> dict[str, int]:
    """Gives each object, the dearest first, to the shard that has the least so far."""
    loads = dict.fromkeys(range(1, count + 1), 0.0)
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


def _objects(ninja: list[str], targets: list[str]) -> dict[str, Path]:
    """Returns the objects that the targets need, with their sources."""
    needed = set(process.run([*ninja, "-t", "commands", *targets]).stdout.splitlines())
    listing = process.run([*ninja, "-t", "compdb"]).stdout
    return {
        step["output"]: Path(step["file"])
        for step in json.loads(listing or "[]")
        if step["output"].endswith(".o") and " -c " in step["command"] and step["command"] in needed
    }


def _arguments_for_share(ninja: str, arguments: list[str]) -> list[str]:
    parser = argparse.ArgumentParser(add_help=False)
    for option, default in {"-C": ".", "-f": "build.ninja", "-j": os.environ["CPU_COUNT"]}.items():
        parser.add_argument(option, default=default)
    for option in ("-k", "-l", "-d", "-w"):
        parser.add_argument(option)
    given, rest = parser.parse_known_args(arguments)
    place = ["-C", given.C, "-f", given.f]
    objects = _objects([ninja, *place], [word for word in rest if not word.startswith("-")])
    if not objects:
        return []

    # CMake names an object after its source's absolute path, which differs between machines.
    outputs = {output.replace(os.environ["SRC_DIR"], ""): output for output in objects}
    folder = Path(os.environ["FEEDSTOCK_SHARD_FOLDER"])
    task = json.loads((folder / "task.json").read_bytes())
    # An object keeps the shard that an earlier output of the recipe gave it.
    new = {name: objects[output] for name, output in outputs.items() if name not in task["owners"]}
    task["owners"] |= share_out(costs_of(new, task["times"]), task["count"])
    (folder / "task.json").write_text(json.dumps(task))
    ours = [output for name, output in outputs.items() if task["owners"][name] == task["number"]]
    # With no target ninja would build everything, so an empty share asks for the build file.
    return [*place, "-j", given.j, *(ours or [given.f])]


if __name__ == "__main__" and not _is_configuring():
    print("\n".join(_arguments_for_share(sys.argv[1], sys.argv[2:])))
