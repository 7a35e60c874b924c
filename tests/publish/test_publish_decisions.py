"""What `publish` takes as already there, what it holds back, and what it warns of."""

import json

import pytest
from channel_support import hotfix, make_package, publish
from ship_support import set_matrix
from support import Sandbox

from feedstock_gen.channels import indexing
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.model.errors import WorkError
from feedstock_gen.publish import publishing

pytestmark = pytest.mark.quick
P, Q = "p-1.0-0.conda", "q-1.0-0.conda"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "output"


@pytest.fixture
def channel(project, output, tmp_path):
    for name in "pq":
        make_package(output, name)
    publish(project, output, tmp_path / "channel")
    return tmp_path / "channel"


def _statuses(results):
    return {name: result.status for name, result in results.items()}


def test_a_rebuild_with_equal_files_is_already_there(project, output, channel):
    before = Sandbox(channel).snapshot()
    make_package(output, "p", timestamp=5, info={"about.json": {"extra": {"commit": "later"}}})
    assert _statuses(publish(project, output, channel)) == {"p 0": "unchanged", "q 0": "unchanged"}
    assert Sandbox(channel).snapshot() == before


def test_a_rebuild_whose_requirements_come_in_another_order_is_already_there(
    project, output, tmp_path
):
    for specs, status in ((["a", "b"], "published"), (["b", "a"], "unchanged")):
        exports = {"run_exports.json": {"weak": specs}}
        make_package(output, "p", depends=specs, constrains=specs, info=exports)
        assert _statuses(publish(project, output, tmp_path / "channel")) == {"p 0": status}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"content": b"other"}, "share/p"),
        ({"mode": 0o755}, "share/p"),
        ({"depends": ["zlib"]}, "`depends` in info/index.json"),
        ({"info": {"run_exports.json": {"weak": ["p"]}}}, "info/run_exports.json"),
    ],
)
def test_anything_that_a_user_would_notice_is_no_rebuild(project, output, channel, change, named):
    make_package(output, "p", **change)
    with pytest.raises(WorkError, match=f"it differs in {named}"):
        publish(project, output, channel)


def test_a_hotfix_stays_and_a_withdrawn_file_is_not_listed_again(project, output, channel):
    index = channel / "linux-64/repodata.json"
    patched = hotfix(json.loads(index.read_text()), P, Q)
    index.write_text(json.dumps(patched))
    make_package(output, "p", timestamp=5)
    new = make_package(output, "r")
    results = publish(project, output, channel)
    assert _statuses(results) == {"p 0": "unchanged", "q 0": "held back", "r 0": "published"}
    after = json.loads(index.read_text())
    del after["packages.conda"][new.name]
    assert after == patched


def test_a_deleted_file_comes_back_and_an_unlisted_one_is_indexed(project, output, channel):
    (channel / "linux-64" / P).unlink()
    make_package(channel, "r")
    make_package(output, "r")
    results = publish(project, output, channel)
    assert _statuses(results) == {"p 0": "published", "q 0": "unchanged", "r 0": "unchanged"}
    assert len(indexing.read_index(channel / "linux-64").records) == 3


def test_only_what_is_new_is_unpacked(project, output, channel, monkeypatch):
    verified = []
    monkeypatch.setattr(publishing, "content_checks", lambda p, _: verified.append(p.path) or [])
    new = make_package(output, "r")
    publish(project, output, channel)
    assert verified == [new]


def test_a_package_that_cannot_be_installed_gets_a_warning(project, output, channel):
    for path in output.glob("*/*.conda"):
        path.unlink()
    make_package(output, "sound", depends=["p", "new"])
    make_package(output, "new")
    make_package(output, "stranded", depends=["q >=2"])
    results = publish(project, output, channel, dependencies=Channels(()))
    assert set(_statuses(results).values()) == {"published"}
    (warning,) = filter(None, (result.warning for result in results.values()))
    assert warning == results["stranded 0"].warning
    assert "cannot be installed" in warning
    assert "q >=2" in warning


CPU, CUDA12, CUDA13 = "cpu_h1234567_0", "cuda129_h1234567_200", "cuda130_h1234567_200"


@pytest.fixture
def releasing(sandbox, output, tmp_path, monkeypatch):
    """releasing(*builds) offers these builds of `tiny`, and gives the statuses."""
    # These packages hold no GPU code, and what `verify` makes of that is not the question here.
    monkeypatch.setattr(publishing, "content_checks", lambda *_: [])
    sandbox.add_tiny_recipe(feedstock="axes: [cuda]\n")
    set_matrix(sandbox, cuda=["none", "12.9", "13.0"])

    def offer(*builds, require=True, **index):
        for build in builds:
            make_package(output, "tiny", build=build, **index)
        options = {"require_gpu_builds": require, "dependencies": Channels(())}
        return _statuses(publish(sandbox.load(), output, tmp_path / "channel", **options))

    return offer


def test_a_release_waits_for_its_gpu_builds_and_other_packages_do_not(releasing, output):
    make_package(output, "p")
    held = {f"tiny {build}": "held back" for build in (CPU, CUDA13)}
    assert releasing(CPU, CUDA13) == held | {"p 0": "published"}
    assert releasing(CUDA12)[f"tiny {CPU}"] == "published"


def test_by_default_no_user_of_the_channel_is_taken_off_the_gpu(releasing):
    ours = {"require": None, "info": {"about.json": {"extra": {"feedstock_gen_recipe": "tiny"}}}}
    assert releasing(CPU, version="0.8", **ours)[f"tiny {CPU}"] == "published"
    releasing(CUDA12, version="0.9", **ours)
    assert releasing(CPU, **ours)[f"tiny {CPU}"] == "held back"
    assert releasing(CUDA13, **ours)[f"tiny {CPU}"] == "published"
    assert releasing(CPU, version="1.1", **ours)[f"tiny {CPU}"] == "held back"
    assert releasing(require=False)[f"tiny {CPU}"] == "published"


def test_gpu_builds_that_the_channel_has_count(releasing, output):
    assert set(releasing(CUDA12, CUDA13).values()) == {"published"}
    for path in output.glob("*/*.conda"):
        path.unlink()
    assert releasing(CPU) == {f"tiny {CPU}": "published"}


@pytest.mark.parametrize(
    ("build", "index"),
    [
        (CUDA12, {"version": "0.9"}),
        (CUDA12, {"subdir": "linux-aarch64"}),
        (CUDA12, {"depends": ["absent"]}),
        ("cuda129_tensorrt_h1234567_200", {}),
    ],
)
def test_a_gpu_build_that_the_user_would_not_get_does_not_count(releasing, output, build, index):
    make_package(output, "tiny", build=build, **index)
    assert releasing(CPU, CUDA13)[f"tiny {CPU}"] == "held back"


def test_the_command_fails_when_it_holds_back_a_release(sandbox, tmp_path):
    sandbox.add_tiny_recipe(feedstock="axes: [cuda]\n")
    make_package(sandbox.root / "output", "tiny", build=CPU)
    result = sandbox.run("publish", "--to", tmp_path / "channel", "--require-gpu-builds", code=1)
    assert "tiny 1.0 lacks its GPU builds: cuda129 for linux-64, cuda130" in result.stderr
    assert not list(tmp_path.glob("channel/*/*.conda"))
