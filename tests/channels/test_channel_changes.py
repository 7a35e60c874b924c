"""Changing a folder channel keeps what it had, and every form of its index stays in step."""

import bz2
import json

import pytest
import rattler
import zstandard
from channel_support import hotfix, make_package, serving
from rattler.index import index_fs
from support import Sandbox

from feedstock_gen.channels import indexing, solver
from feedstock_gen.channels.packages import PackageFile, packages_in
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.tools.waiting import wait

pytestmark = pytest.mark.quick
P, Q, R = (f"{name}-1.0-0.conda" for name in "pqr")


def _read(channel, name="repodata.json"):
    return json.loads((channel / "linux-64" / name).read_text())


def _write(channel, index, name="repodata.json"):
    (channel / "linux-64" / name).write_text(json.dumps(index))


def _add(channel, name, **options):
    package = make_package(channel.parent / "new", name, **options)
    return indexing.change(channel, add={f"linux-64/{package.name}": package})


@pytest.fixture
def channel(tmp_path):
    """It has p, which is patched, and q, which is withdrawn."""
    channel = tmp_path / "channel"
    for name in "pq":
        _add(channel, name)
    _write(channel, hotfix(_read(channel), P, Q))
    return channel


def test_patches_removals_and_unknown_keys_stay(channel):
    before = _read(channel)
    for name in "rpq":
        _add(channel, name)
    indexing.index(channel)
    after = _read(channel)
    assert after["packages.conda"].pop(R)["sha256"] == sha256_of(channel / "linux-64" / R)
    assert after == before


def test_rattlers_own_indexer_still_undoes_a_removal(channel):
    """When this fails, rattler's indexer may be able to take over from ours."""
    wait(index_fs(channel))
    assert Q in _read(channel)["packages.conda"]


def test_packages_that_are_there_are_not_read(channel):
    (channel / "linux-64" / P).write_bytes(b"reading this would fail")
    _add(channel, "r")
    assert sorted(_read(channel)["packages.conda"]) == [P, R]


def test_the_other_index_files_stay_in_step(channel):
    patched = _read(channel)
    _write(channel, patched, "current_repodata.json")
    _write(channel, {"packages.conda": {P: {"depends": []}}}, "repodata_from_packages.json")
    _write(channel, {"info": {"version": 0}, "packages.conda": {P: {}}}, "run_exports.json")
    for name in ("repodata.json.bz2", "run_exports.json.zst", "index.html"):
        (channel / "linux-64" / name).write_bytes(b"old")
    _add(channel, "r", info={"run_exports.json": {"weak": ["r >=1"]}})

    assert _read(channel, "current_repodata.json") == _read(channel)
    unpatched = _read(channel, "repodata_from_packages.json")["packages.conda"]
    assert unpatched == {P: {"depends": []}, R: _read(channel)["packages.conda"][R]}
    exports = {P: {}, R: {"run_exports": {"weak": ["r >=1"]}}}
    assert _read(channel, "run_exports.json") == {"info": {"version": 0}, "packages.conda": exports}
    files = Sandbox(channel / "linux-64").snapshot()
    assert bz2.decompress(files["repodata.json.bz2"]) == files["repodata.json"]
    assert zstandard.decompress(files["run_exports.json.zst"]) == files["run_exports.json"]
    assert files["index.html"] == b"old"


@pytest.mark.parametrize("base_url", [None, "https://files.invalid/ours/"])
def test_a_client_that_reads_only_shards_sees_the_same(channel, tmp_path, base_url):
    index = _read(channel)
    wait(index_fs(channel, write_shards=True))
    if base_url:
        index["info"]["base_url"] = base_url
    _write(channel, index)
    _add(channel, "r")

    def only_shards(request):
        file = channel / request.path.removeprefix("/c/")
        return (200, file.read_bytes()) if "shards" in request.path and file.exists() else (404,)

    with serving(only_shards) as server:
        query = rattler.Gateway(cache_dir=tmp_path / "cache").query(
            [f"http://{server.host}/c"], ["linux-64"], ["p", "q", "r"], recursive=False
        )
        (records,) = wait(query)
    assert {r.file_name: r.depends for r in records} == {P: ["numpy <2"], R: []}
    assert all(r.url.startswith(base_url or f"http://{server.host}/c/linux-64/") for r in records)


def test_a_package_is_replaced_and_taken_out(channel, tmp_path):
    file, new = f"linux-64/{P}", make_package(tmp_path, "p", content=b"new")
    indexing.change(channel, add={file: new})
    assert _read(channel)["packages.conda"][P]["sha256"] == sha256_of(new)
    indexing.change(channel, take_out=[file])
    assert not (channel / file).exists()
    assert solver.Solver([channel.as_uri()]).candidates("p", "linux-64") == []


def test_stray_files_are_ignored(channel):
    half = channel / "linux-64" / "half-1.0-0.conda"
    half.write_bytes((channel / "linux-64" / P).read_bytes()[:300])
    (channel / "linux-64" / f"._{P}").write_bytes(b"\0\5\26\7")
    assert _add(channel, "r") == []
    assert sorted(_read(channel)["packages.conda"]) == [P, R]
    (channel / "linux-64/repodata.json").unlink()
    assert _add(channel, "r") == [half]
    assert sorted(_read(channel)["packages.conda"]) == [P, Q, R]
    assert [path.name for path in packages_in(channel)] == [half.name, P, Q, R]


@pytest.mark.parametrize("name", ["repodata.json", "run_exports.json"])
@pytest.mark.parametrize(
    "index", [[], None, {"packages": []}, {"packages.conda": {P: 1}}, {"removed": [{}]}]
)
def test_a_damaged_index_is_named_and_nothing_changes(channel, name, index):
    _write(channel, index, name)
    before = Sandbox(channel).snapshot()
    with pytest.raises(WorkError, match=f"linux-64/{name} is damaged"):
        _add(channel, "r")
    assert Sandbox(channel).snapshot() == before


@pytest.mark.parametrize(
    ("about", "recipe"),
    [({"extra": None}, None), ([], None), ({"extra": {"feedstock_gen_recipe": "a"}}, "a")],
)
def test_about_json_may_have_any_shape(tmp_path, about, recipe):
    assert (
        PackageFile.read(make_package(tmp_path, "p", info={"about.json": about})).recipe == recipe
    )
