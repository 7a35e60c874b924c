"""`upgrade`, on the first release's project and on one that is made to look older than it is."""

import json
import shutil

import pytest
from support import Sandbox

from feedstock_gen.maintain import starter
from feedstock_gen.maintain.init import init
from feedstock_gen.maintain.upgrade import plan_upgrade
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.writing import write_files

SCRIPT, SETTINGS = "recipes/example/build.sh", "recipes/example/feedstock.yaml"


@pytest.fixture
def first(tmp_path):
    project = Sandbox(tmp_path / "first")
    write_files(
        project.root, {project.root / p: data for p, data in starter.first_release_files().items()}
    )
    project.edit("variants/ci.yaml", "install: .", 'install: "file:///home/me/feedstock-gen"')
    return project


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    root = tmp_path_factory.mktemp("pristine")
    init(root, ["example"])
    return Sandbox(root)


@pytest.fixture
def small(pristine, tmp_path):
    return Sandbox(shutil.copytree(pristine.root, tmp_path / "small"))


def _text(project, path):
    return (project.root / path).read_text()


def _handed_out(project, path, text):
    """Makes it so that an older feedstock-gen wrote `text`, or with None, no such file."""
    origin = json.loads(_text(project, starter.ORIGIN_PATH))
    if text is None:
        del origin["files"][path]
        (project.root / path).unlink()
    else:
        origin["files"][path] = text
        project.write(path, text)
    project.write(starter.ORIGIN_PATH, json.dumps(origin))


def _upgrade(project, **options):
    plan = plan_upgrade(project.root, **options)
    plan.apply()
    return {decision.path: decision.action for decision in plan.decisions}


def test_an_unedited_first_project_becomes_a_new_one(first, tmp_path):
    first.write("output/linux-64/built.conda", "stays")
    before = first.snapshot()
    assert "variants/cuda.yaml" in first.run("upgrade", "--check", code=1).stdout
    assert first.snapshot() == before
    first.run("upgrade")
    # That release kept no hashes, so the generated files may have had edits.
    (kept,) = first.root.glob(".feedstock-gen/kept/*/recipes/onnxruntime/recipe.yaml")
    assert kept.read_bytes() == before["recipes/onnxruntime/recipe.yaml"]
    shutil.rmtree(first.root / ".feedstock-gen/kept")
    init(tmp_path / "new")
    expected = Sandbox(tmp_path / "new").snapshot() | {"output/linux-64/built.conda": b"stays"}
    assert first.snapshot() == expected
    assert "up to date" in first.run("upgrade", "--check").stdout


def test_an_edited_first_project_keeps_every_edit_and_shows_its_jobs(first):
    for name in ("nccl", "nccl-prebuilt", "onnxruntime", "onnxruntime-prebuilt"):
        shutil.rmtree(first.root / "recipes" / name)
    first.edit("variants/matrix.yaml", "[onnxruntime, example]", "[example]")
    first.edit("variants/matrix.yaml", '[none, "12.9", "13.0"]', '[none, "13.0", "13.1"]')
    first.edit("variants/cuda.yaml", 'min_driver: "580"', 'min_driver: "581"')
    first.edit("variants/ci.yaml", '"file:///home/me/feedstock-gen"', "feedstock-gen>=0.1")
    first.edit(SETTINGS, "build_number: 0", "build_number: 7")
    first.write("README.md", "mine\n")
    result = first.run("upgrade")
    assert "- example_linux-64_cuda129\n" in result.stdout
    assert "+ example_linux-64_cuda131\n" in result.stdout
    assert "`install` in variants/ci.yaml is not what `init` wrote" in result.stderr
    project = first.load()
    assert list(project.recipes) == ["example", "tensorrt", "tensorrt-prebuilt"]
    assert project.recipes["example"].feedstock.build_number == 7
    assert "581" in [toolkit.min_driver for toolkit in project.variants.toolkits.values()]
    assert project.variants.ci.install == "feedstock-gen>=0.1"
    assert _text(first, "README.md") == "mine\n"
    assert not plan_upgrade(first.root).is_needed


def test_unedited_files_are_refreshed_added_and_removed(small, pristine):
    _handed_out(small, SCRIPT, "old\n")
    (small.root / SCRIPT).write_bytes(b"old\r\n")
    _handed_out(small, "recipes/example/src/cpu.cpp", None)
    _handed_out(small, "recipes/example/old/helper.sh", "old\n")
    assert sorted(_upgrade(small).values()) == ["added", "refreshed", "removed"]
    expected = pristine.snapshot()
    assert small.snapshot() == expected | {SCRIPT: expected[SCRIPT].replace(b"\n", b"\r\n")}
    assert not (small.root / "recipes/example/old").exists()


def test_an_edit_is_merged_and_a_deletion_stays(small):
    today = _text(small, SCRIPT)
    _handed_out(small, SCRIPT, f"# old\n{today}")
    small.write(SCRIPT, f"# old\n{today}echo mine\n")
    (small.root / SCRIPT).chmod(0o755)
    _handed_out(small, "README.md", "old\n")
    (small.root / "README.md").unlink()
    assert _upgrade(small) == {SCRIPT: "merged"}
    assert _text(small, SCRIPT) == f"{today}echo mine\n"
    assert (small.root / SCRIPT).stat().st_mode & 0o100
    assert not (small.root / "README.md").exists()


def test_a_conflict_is_shown_until_it_is_settled(small):
    today, helper = _text(small, SCRIPT), "recipes/example/helper.sh"
    _handed_out(small, SCRIPT, f"{today}bash helper.sh\n")
    _handed_out(small, helper, "old\n")
    small.write(SCRIPT, mine := f"{today}bash helper.sh --mine\n")
    assert _upgrade(small) == {SCRIPT: "not merged", helper: "kept"}
    shown = small.run("upgrade")
    assert "\n-bash helper.sh\n" in shown.stdout
    assert "--keep" in shown.stderr
    assert _upgrade(small, keep=[f"./{SCRIPT}"]) == {helper: "kept"}
    assert _text(small, SCRIPT) == mine
    small.write(SCRIPT, today)
    assert _upgrade(small) == {helper: "removed"}


def test_a_merge_that_would_not_load_is_not_made(small):
    old = _text(small, SETTINGS).replace("build_number: 0\n", "")
    _handed_out(small, SETTINGS, old)
    small.write(SETTINGS, mine := f"{old}build_number: 3\n")
    assert _upgrade(small) == {SETTINGS: "not merged"}
    assert _text(small, SETTINGS) == mine


@pytest.mark.parametrize(
    "comment", ["# Größe in €\n".encode("cp1252"), "# Größe in ".encode() + b"\x80\n"]
)
def test_windows_1252_is_converted_and_utf_8_beside_it_is_not(small, comment):
    before = _text(small, SETTINGS)
    (small.root / SETTINGS).write_bytes(comment + before.encode())
    (small.root / "variants/wide.yaml").write_bytes(wide := "# Größe\n".encode("utf-16"))
    plan = plan_upgrade(small.root)
    plan.apply()
    assert plan.converted[SETTINGS].lines == ("1: # Größe in €",)
    assert (small.root / SETTINGS).read_bytes() == f"# Größe in €\n{before}".encode()
    assert (small.root / "variants/wide.yaml").read_bytes() == wide


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("variants/mine.yaml", b"pythons: [3.12]\n", "variants/mine.yaml:1"),
        ("variants/mine.yaml", b"# \x81\n", "neither UTF-8 nor Windows-1252"),
        ("recipes/example/recipe.yaml", b"mine\n", "would overwrite"),
        ("schemas/variants.schema.json/folder", b"", "a folder stands"),
        (starter.ORIGIN_PATH, b"<<<<<<< HEAD\n", "is damaged"),
        (starter.ORIGIN_PATH, b'{"version": "99"}', "from feedstock-gen 99"),
    ],
)
def test_a_failure_changes_nothing(small, path, content, cause):
    _handed_out(small, SCRIPT, "old\n")
    (small.root / "schemas/variants.schema.json").unlink()
    write_files(small.root, {small.root / path: content})
    before = small.snapshot()
    with pytest.raises((InputError, OSError), match=cause):
        _upgrade(small)
    assert small.snapshot() == before


def test_the_wheel_of_an_older_version_is_replaced(small, pristine):
    (wheel,) = small.root.glob("vendor/*.whl")
    older = wheel.rename(wheel.with_name("feedstock_gen-0.0.1-py3-none-any.whl"))
    for path in ("variants/ci.yaml", starter.ORIGIN_PATH):
        small.edit(path, wheel.name, older.name)
    _upgrade(small)
    assert small.snapshot() == pristine.snapshot()


def test_a_bundled_recipe_can_be_added_later(small):
    _upgrade(small, recipes=["nccl"])
    project = small.load()
    assert list(project.recipes) == ["example", "nccl", "nccl-prebuilt"]
    assert [recipe.name for recipe in project.matrix_recipes()] == ["example"]
    assert not plan_upgrade(small.root).is_needed
    for name in ("nccl", "nccl-prebuilt"):
        shutil.rmtree(small.root / "recipes" / name)
    assert not plan_upgrade(small.root).is_needed
