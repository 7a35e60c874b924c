"""Measures the README's first build, from empty caches as a new user's is.

python benchmarks/first_build.py

It downloads about 2 GB. The figures are those of feedstock-gen and all its children.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
BUILD = ("build", "--variant", "cuda130_tensorrt", "--prebuilt", "--python", "3.12", "--json")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {
            "FEEDSTOCK_GEN_CACHE_DIR": f"{folder}/cache",
            "RATTLER_CACHE_DIR": f"{folder}/rattler",
            "ORT_DISABLE_TELEMETRY": "1",
        }
        command = [sys.executable, "-m", "feedstock_gen", *BUILD, f"--output-dir={folder}/output"]
        answer = json.loads(subprocess.check_output(command, cwd=REPOSITORY, env=env))
    (package,) = answer["jobs"][0]["packages"]
    passed = sum(each["status"] == "passed" for each in package["tests"] + package["checks"])
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU time, {usage.ru_maxrss / 1000:.0f} MB in "
        f"the largest process, {passed} tests and checks passed, {package['size'] / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
