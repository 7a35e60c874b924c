"""feedstock-gen as people install it: outside the checkout, and not as root."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import REPOSITORY

NOBODY = 65534


def test_a_new_folder_gets_the_same_variants(sandbox):
    shutil.copytree(sandbox.root / "recipes/example", sandbox.root / "recipes/mine")
    sandbox.edit("variants/matrix.yaml", "example]", "example, mine]")
    sandbox.run("render")
    assert len(list(sandbox.root.glob(".ci_support/mine_*"))) == 6


@pytest.fixture
def home():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def requirement(kind, folder):
    if kind == "git":
        return f"git+{REPOSITORY.as_uri()}"
    # The wheel is built from the sdist, and so shows that the sdist is whole too.
    subprocess.run([sys.executable, "-m", "build", "-o", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl" if kind == "wheel" else "*.tar.gz"))


@pytest.mark.parametrize(
    "kind", ["wheel", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("sdist", "git"))]
)
@pytest.mark.long
def test_an_installed_copy_builds_the_example(home, kind):
    from feedstock_gen.channels import solver
    from feedstock_gen.tools import machine

    # A Python of its own, as ours may stand in a folder that only root can enter.
    channels = solver.Solver(["conda-forge"])
    specs = ["python 3.11.*", "pip"]
    records = channels.solve(specs, machine.host_platform(), solver.virtual_packages())
    solver.install(records, home / "python")
    python = home / "python/bin/python"
    subprocess.run(
        [python, "-m", "pip", "install", "-q", requirement(kind, home / "dist")], check=True
    )

    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    (home / "user").mkdir()
    if user:
        os.chown(home / "user", NOBODY, NOBODY)
    kept = {
        key: value for key, value in os.environ.items() if "SSL" in key or "PROXY" in key.upper()
    }
    env = kept | {"HOME": str(home / "user"), "PATH": f"{python.parent}:/usr/bin:/bin"}
    for arguments in (
        "init project --recipe example",
        "-C project upgrade --check",
        "-C project render --check",
        "-C project build example --variant cpu --python 3.11 --require-tests",
    ):
        command = ["feedstock-gen", *arguments.split()]
        subprocess.run(command, cwd=home / "user", env=env, check=True, **user)
    assert len(list(home.glob("user/project/output/linux-64/example-*.conda"))) == 2
