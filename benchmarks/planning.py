"""What planning costs: a matrix and ten times that matrix, a fleet, each refusal, and `check`.

python benchmarks/planning.py
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
ALIAS_BOMB = "a0: &a0 [x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


def measure(title: str, root: Path, *arguments: str) -> None:
    start = time.monotonic()
    command = [sys.executable, "-m", "feedstock_gen", "-C", str(root), *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    print(
        f"{title:<32} exit {process.returncode}  {time.monotonic() - start:5.1f} s  "
        f"{usage.ru_utime + usage.ru_stime:5.1f} s of CPU  {usage.ru_maxrss / 1024:4.0f} MB"
    )


def project(root: Path, more: str = "", axes: int = 0, cudas: int = 0) -> Path:
    """Ours, with `axes` more axes on `example` and `cudas` made-up CUDA versions for it."""
    shutil.rmtree(root, ignore_errors=True)
    for folder in ("variants", "recipes"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    names = [f"axis{number}" for number in range(axes)]
    versions = [f"{20 + number // 10}.{number % 10}" for number in range(cudas)]
    toolkit = "{compiler: cuda-nvcc, default_archs: 90}"
    more += f"axes: {{{', '.join(f'{name}: {{}}' for name in names)}}}\n"
    more += f"toolkits: {{{', '.join(f'{version}: {toolkit}' for version in versions)}}}\n"
    (root / "variants/more.yaml").write_text(more)
    path = root / "recipes/example/feedstock.yaml"
    lines = f"axes: [{', '.join(['cuda', *names])}]\ncuda: [{', '.join(versions)}]"
    path.write_text(path.read_text().replace("axes: [cuda]", lines))
    return root


def fleet(size: int) -> str:
    """Has `size` machines, no two of them alike, with ten GPUs and five drivers."""
    gpus = ("h100", "t4", "l4", "a100", "a10", "l40s", "h200", "rtx4090", "v100", "b200")
    drivers = ("580", "535", "550", "570", "590")
    machines = (f"{gpu},driver={driver}" for driver in drivers for gpu in gpus)
    # A B200 needs driver 570, so the older drivers' places go to other cards.
    named = [re.sub("b200(?=,driver=5[35])", "a30", machine) for machine in machines][:size]
    return f"fleet: {json.dumps({f'm{number}': text for number, text in enumerate(named)})}\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        # Out of CI's matrix, as GitHub takes only 256 jobs.
        for cudas in (7, 70):
            project(root, axes=6, cudas=cudas)
            matrix = root / "variants/matrix.yaml"
            matrix.write_text(matrix.read_text().replace(", example]", "]"))
            measure(f"render, {cudas * 2**6 * 10} combinations", root, "render")
        for size in (1, 50):
            command = ("build", "--for=fleet", "--dry-run")
            measure(f"a fleet of {size}", project(root, fleet(size)), *command)
        os.truncate(project(root) / "variants/more.yaml", 10**9)
        measure("a 1 GB file", root, "matrix")
        measure("100,000 levels", project(root, "a: " + "[" * 100_000 + "\n"), "matrix")
        measure("an alias bomb", project(root, ALIAS_BOMB), "matrix")
        measure("40 axes", project(root, axes=40), "matrix")
        for title in ("check, first run", "check, warm repodata"):
            measure(title, project(root), "check")


if __name__ == "__main__":
    main()
