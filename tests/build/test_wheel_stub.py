"""Wheels for which the package index has only a stub."""

import hashlib
import tarfile

import pytest

from feedstock_gen.build.fetching import Fetcher
from feedstock_gen.feedstock.job import JobSource
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools import web
from feedstock_gen.tools.cache import Cache

WHEEL = "big_libs-1.0-py3-none-manylinux_2_28_x86_64.whl"
SOURCE = JobSource("wheel", WHEEL, (hashlib.sha256(b"libraries").hexdigest(),), index="big-libs")


@pytest.fixture
def fetcher(tmp_path):
    return Fetcher(Cache.at(tmp_path / "cache"), tmp_path)


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Fills two folders, which stand in for the user's index and a vendor's."""
    ours, vendor = tmp_path / "index", tmp_path / "vendor"
    monkeypatch.setattr(web, "_pip_settings", lambda: {"no-index": "1", "find-links": str(ours)})

    def fill(pyproject='[tool.wheel_stub]\nindex_url = "VENDOR/"', wheel=b"libraries"):
        ours.mkdir()
        (vendor / "big-libs").mkdir(parents=True)
        (vendor / "big-libs" / WHEEL).write_bytes(wheel)
        (tmp_path / "settings").write_text(pyproject.replace("VENDOR", vendor.as_uri()))
        with tarfile.open(ours / "big_libs-1.0.tar.gz", "w:gz") as sdist:
            sdist.add(tmp_path / "settings", "big_libs-1.0/pyproject.toml")

    return fill


@pytest.mark.quick
def test_the_wheel_comes_from_where_its_stub_points(offer, fetcher):
    offer()
    assert fetcher.fetch(SOURCE, Reporter()).read_bytes() == b"libraries"
    assert not fetcher.is_listed(SOURCE)


@pytest.mark.quick
def test_a_stub_cannot_bring_another_file(offer, fetcher):
    offer(wheel=b"something else")
    with pytest.raises(WorkError, match=SOURCE.sha256[0]):
        fetcher.fetch(SOURCE, Reporter())
    assert fetcher.at_hand(SOURCE) is None


@pytest.mark.quick
@pytest.mark.parametrize("pyproject", ["[project]\nname = 'big-libs'", "not TOML"])
def test_an_ordinary_sdist_does_not_stand_for_a_missing_wheel(offer, fetcher, pyproject):
    offer(pyproject)
    with pytest.raises(WorkError, match="the package index has no big_libs"):
        fetcher.locate(SOURCE)


def test_the_real_stub_of_tensorrt_10_leads_to_its_wheel(fetcher):
    wheel = "tensorrt_cu13_libs-10.14.1.48-py2.py3-none-manylinux_2_28_x86_64.whl"
    url = fetcher.locate(JobSource("wheel", wheel, SOURCE.sha256, index="tensorrt-cu13-libs"))
    assert url.startswith("http")
    assert url.endswith(f"/{wheel}")
