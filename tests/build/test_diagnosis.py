"""What stops a build is named, and what need not stop it does not."""

import io
from pathlib import Path

import pytest

from feedstock_gen.build import preflight
from feedstock_gen.build.log import BuildLog
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.build.session import Session
from feedstock_gen.build.sources import with_given_sources
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools import machine
from feedstock_gen.tools.cache import Cache

# A stand-in with CMake's wording: the real one sleeps for 85 s between its six attempts.
ATTEMPT = """\
-- Using src='https://example.org/{0}.zip'
-- verifying file...
       file='/b/{0}.zip'
"""
MISMATCH = """\
-- SHA1 hash of
    /b/eigen.zip
  does not match expected value
    expected: 'be8be39f'
      actual: '6fcf9dfb'
-- Hash mismatch, removing...
"""
END = "CMake Error at download-eigen-populate.cmake:170 (message):\n  Each download failed!\n"


def failure_of(output, tmp_path):
    log = BuildLog(Path("log"), io.StringIO(), Reporter())
    with pytest.raises(WorkError) as raised:
        log.run("it failed", ["sh", "-c", 'printf %s "$0"; exit 1', output], {}, tmp_path)
    return raised.value.message


@pytest.mark.quick
def test_a_download_with_another_hash_is_shown_with_both(tmp_path):
    message = failure_of((ATTEMPT.format("eigen") + MISMATCH) * 6 + END, tmp_path)
    assert "https://example.org/eigen.zip does not have the hash" in message
    assert "expected: be8be39f\n    actual: 6fcf9dfb" in message


@pytest.mark.quick
def test_a_mismatch_is_not_blamed_for_another_download(tmp_path):
    output = ATTEMPT.format("eigen") + MISMATCH + ATTEMPT.format("abseil") + END
    assert "be8be39f" not in failure_of(output, tmp_path)


@pytest.mark.parametrize(("free_gb", "status"), [(47, "passed"), (1, "failed")])
def test_the_disk_that_a_folder_needs_follows_its_size(
    project, tmp_path, monkeypatch, free_gb, status
):
    (tmp_path / "trt/lib").mkdir(parents=True)
    (library := tmp_path / "trt/lib/libnvinfer.so.10").touch()
    selection = Selection(variants=("cuda130",), platforms=("linux-64",))
    (job,) = plan_request(project, project.recipe("tensorrt"), selection).jobs
    sources = (("tensorrt", tmp_path / "trt"),)
    options = BuildOptions(
        output=tmp_path, cache=Cache(tmp_path / "c"), channels=Channels(()), sources=sources
    )
    session = Session(project, selection, options)
    job = with_given_sources(session, job)
    with library.open("wb") as file:
        file.truncate(1_300_000_000)  # sparse, and only now, so that it need not be hashed
    monkeypatch.setattr(machine, "free_disk", lambda _: free_gb * machine.GB)
    disk = next(check for check in preflight._resources(session, job) if check.name == "disk")
    assert disk.status == status, disk.detail
