"""Our index of a folder says what rattler's own says, without holding the packages in memory."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import zstandard
from rattler.index import index_fs

from feedstock_gen.channels import indexing, solver
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.files import sha256_of


@pytest.fixture
def package(built, tmp_path):
    """A package with run_exports, alone in the channel `tmp_path`."""
    job = built("example", "--variant", "cpu", "--python", "3.12")
    (file,) = (each["file"] for each in job["packages"] if "example-cpp-" in each["file"])
    (tmp_path / "linux-64").mkdir()
    return Path(shutil.copy(file, tmp_path / "linux-64"))


def _entry(package, text=None):
    repodata = json.loads(text or (package.parent / "repodata.json").read_text())
    return repodata["packages.conda"][package.name] | {"indexed_timestamp": None}


def test_the_entry_is_rattlers(package, tmp_path):
    indexing.index(tmp_path)
    ours = _entry(package)
    solver.wait(index_fs(tmp_path, force=True))
    assert ours == _entry(package)
    assert ours["run_exports"]


def test_a_rebuilt_package_leaves_no_stale_form(package, tmp_path):
    solver.wait(index_fs(tmp_path, write_zst=True, write_shards=True))
    shards = (package.parent / "repodata_shards.msgpack.zst").read_bytes()
    with zipfile.ZipFile(package, "a") as archive:
        archive.comment = b"rebuilt"
    indexing.index(tmp_path)
    with zstandard.open(package.parent / "repodata.json.zst") as packed:
        assert _entry(package, packed.read())["sha256"] == sha256_of(package)
    assert (package.parent / "repodata_shards.msgpack.zst").read_bytes() != shards


def test_a_large_package_takes_no_memory(package, tmp_path):
    with zipfile.ZipFile(package, "a") as archive, archive.open("padding", "w") as member:
        for _ in range(300):
            member.write(bytes(10**6))
    script = (
        "import pathlib; from feedstock_gen.channels.indexing import index; index(pathlib.Path());"
        "print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
    )
    peak_kb = int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert _entry(package)["size"] == package.stat().st_size
    package.unlink()
    assert peak_kb < 150_000


def test_a_file_that_is_no_package_is_named(package, tmp_path):
    (package.parent / "junk-1-0.conda").write_text("junk")
    with pytest.raises(WorkError, match="junk-1-0"):
        indexing.index(tmp_path)
