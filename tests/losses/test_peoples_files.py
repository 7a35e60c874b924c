"""We delete only what we made and nobody has edited, and a rewritten file stays as it was saved."""

import re
import shutil

import pytest
from axis_support import PINNING, RECIPE, Feedstock
from ship_support import WORKFLOW
from workbench import Workbench

from feedstock_gen.generate.write.generated import RECORD_PATH
from feedstock_gen.tools import writing

MATRIX = "variants/matrix.yaml"


@pytest.fixture(scope="module")
def new_project(tmp_path_factory):
    bench = Workbench(tmp_path_factory.mktemp("new"))
    bench.call("init", bench.root, "--recipe=example")
    return bench.root


@pytest.fixture
def own(new_project, tmp_path):
    return Workbench(shutil.copytree(new_project, tmp_path / "project"))


@pytest.mark.parametrize(
    ("command", "has_record"),
    [(["render"], True), (["bump", "example", "1.1.0"], True), (["upgrade"], False)],
)
def test_a_copy_of_a_generated_file_stays(own, command, has_record):
    if not has_record:
        (own.root / RECORD_PATH).unlink()
    copies = {".github/workflows/nightly.yml": WORKFLOW}
    copies["recipes/example/toolchain/mine.sh"] = "recipes/example/toolchain/launch.sh"
    config = next(own.root.glob(".ci_support/*.yaml")).relative_to(own.root)
    copies[str(config.with_stem(f"{config.stem}_mine"))] = config
    for copy, original in copies.items():
        shutil.copy(own.root / original, own.root / copy)
    own.call(*command)
    assert all((own.root / path).exists() for path in (*copies, RECORD_PATH))


def test_an_edit_in_a_generated_file_is_not_lost(own):
    stale = next(own.root.glob(".ci_support/*aarch64*.yaml"))
    for file in (stale, own.root / WORKFLOW):
        file.write_text(f"{file.read_text()}# my edit\n")
    own.edit(MATRIX, "linux-64, linux-aarch64", "linux-64")
    said = own.call("render").said
    assert list(own.root.glob(".ci_support/*aarch64*")) == [stale]
    (kept,) = own.root.glob(f".feedstock-gen/kept/*/{WORKFLOW}")
    assert kept.read_text().endswith("# my edit\n")
    assert WORKFLOW in said and stale.name in said
    own.call("render", "--check")


def _as_on_windows_and_private(own, path):
    """Makes the file a link to a private one with CRLF line ends, and gives that."""
    file, real = own.root / path, own.root / "private.txt"
    real.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    real.chmod(0o600)
    file.unlink()
    file.symlink_to(real)
    return real


def _assert_kept(own, path, real, new_text):
    content = real.read_bytes()
    assert new_text in content
    assert content.count(b"\n") == content.count(b"\r\n")
    assert real.stat().st_mode & 0o777 == 0o600
    assert (own.root / path).is_symlink()


def test_upgrade_keeps_the_mode_the_line_ends_and_the_link(own):
    origin = own.root / ".feedstock-gen/origin.json"
    origin.write_text(origin.read_text().replace(r"glibc: \"2.28\"", r"glibc: \"2.17\""))
    own.edit(MATRIX, 'glibc: "2.28"', 'glibc: "2.17"')
    real = _as_on_windows_and_private(own, MATRIX)
    own.call("upgrade")
    _assert_kept(own, MATRIX, real, b'glibc: "2.28"')


def test_bump_keeps_them(own):
    real = _as_on_windows_and_private(own, "recipes/example/feedstock.yaml")
    own.call("bump", "example", "1.1.0")
    _assert_kept(own, "recipes/example/feedstock.yaml", real, b"1.1.0")


def test_add_axis_keeps_them(tmp_path):
    feedstock = Feedstock.create(tmp_path / "feedstock")
    real = _as_on_windows_and_private(feedstock, RECIPE)
    feedstock.add_axis("tensorrt")
    _assert_kept(feedstock, RECIPE, real, b"tensorrt")


def test_two_commands_at_once_lose_no_change(tmp_path):
    feedstock = Feedstock.create(tmp_path / "feedstock")
    with writing.holding(feedstock.root):
        runs = [
            feedstock.start("add-axis", axis, env={"FEEDSTOCK_GEN_PINNING": str(PINNING)})
            for axis in ("tensorrt", "nccl")
        ]
        for run in runs:
            assert any("waiting for another command" in line for line in run.stdout)
    for run in runs:
        said = run.communicate()[0]
        assert run.returncode == 0, said
    config = feedstock.read("recipe/conda_build_config.yaml")
    assert all(axis in text for axis in ("tensorrt", "nccl") for text in (config, feedstock.read()))


@pytest.mark.quick
def test_an_edit_after_a_kill_outranks_the_killed_command(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    second.write_text("old")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(writing, "_carry_out", lambda *_: exit())
        writing.write_files(tmp_path, {first: b"new", second: b"new"})
    second.write_text("edited")
    assert not writing.finish(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("second", "edited")]


@pytest.mark.quick
def test_clean_leaves_what_it_did_not_make(bench):
    names = ("downloads/thesis.pdf", "programs/x.c", "work/job/result", "work/job.lock", "ccache/a")
    names += (f"downloads/{'0' * 64}/edited.whl",)
    for name in names:
        bench.write(f"scratch/{name}", "mine")
    bench.call("clean", "--all", "--cache-dir", bench.root / "scratch")
    assert all((bench.root / "scratch" / name).exists() for name in names)


def test_clean_shows_replaced_packages_and_only_all_frees_them(bench, tmp_path):
    for content in ("old", "new"):
        bench.recipe("a", f"echo {content} >$RESULT")
        bench.build("a")
    replaced = bench.root / "output/.feedstock-gen/replaced"

    def clean(*options):
        said = bench.call("clean", "--cache-dir", tmp_path / "cache", *options).said
        return re.search(r"replaced packages +\d\S* \w+ +(.+?) +/", said)[1], replaced.exists()

    assert clean() == ("kept", True)
    assert clean("--all", "--dry-run") == ("would be freed", True)
    assert clean("--all") == ("freed", False)
    assert bench.result("a") == "new"
