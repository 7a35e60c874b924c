"""Fixtures. Tests run the real command line, and through it the real rattler-build and solver."""

import os

import pytest
from file_server import serving_files
from ship_support import running_s3
from support import REPOSITORY, Sandbox, StockRattlerBuild
from workbench import Workbench

from feedstock_gen.channels.programs import rattler_build_program
from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import locked


@pytest.fixture(scope="session")
def project():
    """This repository's own project, loaded. Change nothing in it."""
    return load_project(REPOSITORY)


@pytest.fixture
def sandbox(tmp_path):
    """A copy of the project that a test may change."""
    return Sandbox.create(tmp_path / "project")


@pytest.fixture(scope="session")
def rattler_build():
    return StockRattlerBuild(rattler_build_program(Cache.at()))


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """The whole run's folder, inside which each of pytest-xdist's workers has its own."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def built(run_folder):
    """built(*arguments) runs `feedstock-gen build`, and gives the job's JSON.

    All builds go into one channel, `built.channel`; an unchanged job is built once. Leave the
    channel and its files as they are.
    """
    root = run_folder / "built"
    with locked(root.with_suffix(".lock")):
        shared = Sandbox(root) if root.exists() else Sandbox.create(root)

    def build(*arguments):
        (job,) = shared.json("build", *arguments)["jobs"]
        return job

    build.channel = shared.root / "output"
    return build


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def example(built):
    return built("example", "--variant", "cpu", "--python", "3.12")


@pytest.fixture
def bench(tmp_path):
    return Workbench.create(tmp_path / "project")


@pytest.fixture
def server():
    with serving_files() as running:
        yield running
