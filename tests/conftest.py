"""Fixtures. Tests run the real command line, and through it the real rattler-build and solver."""

import shutil

import pytest
from support import REPOSITORY, Sandbox

from feedstock_gen.project.loader import load_project
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.rattler_build import RattlerBuild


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
    return RattlerBuild.find(Cache.at())


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """built(*arguments) runs `feedstock-gen build`, and gives the job's JSON.

    All builds go into one channel, `built.channel`; an unchanged job is built once. Leave the
    channel and its files as they are.
    """
    shared = Sandbox.create(tmp_path_factory.mktemp("built") / "project")

    def build(*arguments):
        (job,) = shared.json("build", *arguments)["jobs"]
        return job

    build.channel = shared.root / "output"
    yield build
    shutil.rmtree(shared.root)
