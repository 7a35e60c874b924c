import os
import subprocess
import sys

import pytest
from support import REPOSITORY

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache


@pytest.fixture(scope="module")
def lint():
    programs = environment_with(["actionlint", "zizmor >=1.23", "shellcheck"], Cache.at()) / "bin"

    def run(*command, cwd):
        env = {"PATH": f"{programs}:{os.defpath}", "HOME": str(cwd)}
        result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
        return result.returncode, result.stdout + result.stderr

    return run


@pytest.fixture
def findings(lint):
    """findings(root) gives what actionlint and zizmor say against a repository's workflows."""

    def run(root):
        files = sorted(root.glob(".github/workflows/*.yml"))
        results = [
            lint("actionlint", *files, cwd=root),
            lint(
                "zizmor",
                "--offline",
                "--persona=auditor",
                "--cache-dir=/nonexistent",
                *files,
                cwd=root,
            ),
        ]
        return [output for code, output in results if code]

    return run


@pytest.fixture(scope="module")
def runner_python(tmp_path_factory):
    """An empty environment, into which the workflow installs, and a wheel of feedstock-gen."""
    folder = tmp_path_factory.mktemp("runner")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, REPOSITORY], check=True)
    return folder / "venv" / "bin", next(folder.glob("*.whl"))
