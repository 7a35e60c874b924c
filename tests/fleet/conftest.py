import shutil

import pytest
from fleets import FleetBench

from feedstock_gen.tools.files import locked


@pytest.fixture
def fleet(tmp_path):
    """A project with a fleet of three machines, in which nothing is built yet."""
    return FleetBench.create(tmp_path / "project")


@pytest.fixture(scope="session")
def two_releases(run_folder):
    root = run_folder / "two-releases"
    with locked(root.with_suffix(".lock")):
        if not root.exists():
            shared = FleetBench.create(root)
            for release in ("1.0", "2.0"):
                shared.call("build", "--for=fleet", f"--release={release}")
            shared.call("publish", "--to", root / "channel")
    return root


@pytest.fixture
def published(fleet, two_releases):
    """The same project, with the fleet's builds of 1.0 and then 2.0 in output/ and channel/."""
    for folder in ("output", "channel"):
        shutil.copytree(two_releases / folder, fleet.root / folder)
    return fleet
