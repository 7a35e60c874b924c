"""What adding one small package costs in a large channel, against an empty one.

python benchmarks/channel_cost.py

The large channel has ten packages of 200 MB. It is timed as the target of `publish`, and as the
output folder of `build`. The script needs 2.5 GB in the temporary folder.
"""

import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from feedstock_gen.channels import indexing

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "helpers"))
from channel_support import make_package

PACKAGES, MEGABYTES, ROUNDS = 10, 200, 5
RECIPE = """\
package: {name: small, version: "1.0"}
build: {script: 'echo %d >"$PREFIX/small.txt"'}
"""


def cpu_seconds(project: Path, *arguments: str | Path) -> float:
    """The CPU time of one command, with all that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "feedstock_gen", *arguments]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_project(project: Path) -> None:
    """Its only channel is an empty folder, so that no time goes to reading conda-forge."""
    indexing.index(project / "base")
    (project / "variants").mkdir()
    settings = "platforms: [linux-64]\ncuda: [none]\nchannels: [./base]\n"
    (project / "variants/matrix.yaml").write_text(settings)
    (project / "recipes/small").mkdir(parents=True)
    feedstock = "origin: repackaged\nreleases: {'1.0': {}}\n"
    (project / "recipes/small/feedstock.yaml").write_text(feedstock)


def main() -> None:
    times: dict[str, dict[str, list[float]]] = {"publish": {}, "build": {}}
    with tempfile.TemporaryDirectory() as scratch:
        project, empty, large = (Path(scratch, name) for name in ("project", "empty", "large"))
        write_project(project)
        content = random.Random(0).randbytes(MEGABYTES * 10**6)
        for number in range(PACKAGES):
            make_package(large, f"large{number}", content=content)
        indexing.index(large)
        for number in range(ROUNDS):
            (project / "recipes/small/recipe.in.yaml").write_text(RECIPE % number)
            new = make_package(Path(scratch, f"new{number}"), f"new{number}").parents[1]
            for channel in (empty, large):
                for command in (
                    ("publish", "--output-dir", new, "--to", channel),
                    ("build", "--variant", "cpu", "--output-dir", channel),
                ):
                    shutil.rmtree(empty, ignore_errors=True)
                    seconds = cpu_seconds(project, *command)
                    times[command[0]].setdefault(channel.name, []).append(seconds)
    print(f"CPU time to add one small package, the median of {ROUNDS} runs")
    for name, runs in times.items():
        to_empty, to_large = (statistics.median(runs[key]) for key in ("empty", "large"))
        ratio = to_large / to_empty
        print(f"{name:8} empty {to_empty:.2f} s  large {to_large:.2f} s  ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
