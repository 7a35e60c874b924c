"""`init`: what it writes, and where the project's CI gets feedstock-gen."""

import json
import os
import subprocess
import sys
from importlib import metadata

import pytest
from support import Sandbox

from feedstock_gen.generate.load.catalogs import catalog_files
from feedstock_gen.maintain import starter
from feedstock_gen.maintain.init import init
from feedstock_gen.maintain.own_install import own_install
from feedstock_gen.model.errors import InputError

COMMIT = "c" * 40


def test_init_writes_a_working_project_and_overwrites_nothing(tmp_path):
    outside, new = Sandbox(tmp_path), Sandbox(tmp_path / "my project")
    for name in (".gitignore", "README.md"):
        new.write(name, "mine\n")
    assert "add /output/" in outside.run("init", new.root).stderr
    new.run("render", "--check")
    assert list(new.load().recipes) == starter.bundled_recipes()
    assert new.snapshot()[".gitignore"] == new.snapshot()["README.md"] == b"mine\n"
    assert init(new.root).written == []

    new.edit("variants/matrix.yaml", '"3.10", ', "")
    (new.root / "recipes/example/build.sh").unlink()
    before = new.snapshot()
    assert "variants/matrix.yaml" in outside.run("init", new.root, code=2).stderr
    assert new.snapshot() == before


def test_a_small_project_whose_wheel_runs_it(tmp_path):
    new = Sandbox(tmp_path / "project")
    Sandbox(tmp_path).run("init", new.root, "--recipe", "example")
    files = new.snapshot()
    assert len(files) <= 40
    assert "README.md" in files
    assert not {f"variants/{file.name}" for file in catalog_files()} & files.keys()
    assert list(new.load().recipes) == ["example"]

    requirement = new.load().variants.ci.install
    assert any(requirement.encode() in files[path] for path in files if path.startswith(".github/"))
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", tmp_path / "site", requirement], cwd=new.root, check=True)
    env = {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "import feedstock_gen; print(feedstock_gen.__file__)"]
    assert bytes(tmp_path / "site") in subprocess.check_output(where, env=os.environ | env)
    # So it renders the same files, and packs itself into the same wheel.
    new.run("upgrade", "--check", env=env)


@pytest.mark.parametrize(
    ("typed", "written", "built"),
    [
        (["onnxruntime-prebuilt"], ["onnxruntime", "onnxruntime-prebuilt"], None),
        (["NCCL, example"], ["example", "nccl", "nccl-prebuilt"], ["nccl", "example"]),
        (["tensorrt"], ["tensorrt", "tensorrt-prebuilt"], None),
    ],
)
def test_a_recipe_comes_with_its_sibling(tmp_path, typed, written, built):
    init(tmp_path, typed)
    project = Sandbox(tmp_path).load()
    assert list(project.recipes) == written
    assert [recipe.name for recipe in project.matrix_recipes()] == (built or typed)


@pytest.mark.quick
def test_an_unknown_recipe(tmp_path):
    with pytest.raises(InputError, match="Perhaps you meant 'example'"):
        init(tmp_path / "new", ["exampel"])
    assert not (tmp_path / "new").exists()


@pytest.mark.quick
@pytest.mark.parametrize(
    ("url", "more", "requirement"),
    [
        ("https://git.invalid/us/f", {}, f"git+https://git.invalid/us/f@{COMMIT}"),
        (
            "https://git.invalid/us/f",
            {"subdirectory": "tools/f"},
            f"git+https://git.invalid/us/f@{COMMIT}#subdirectory=tools/f",
        ),
        ("https://me:${TOKEN}@git.invalid/us/f", {}, "./vendor/"),
        ("ssh://git@git.invalid/us/f", {}, "./vendor/"),
        ("file:///home/me/f", {}, "./vendor/"),
    ],
)
def test_only_a_git_url_that_a_runner_can_reach_is_used(monkeypatch, url, more, requirement):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}} | more)
    read = metadata.PathDistribution.read_text
    monkeypatch.setattr(
        metadata.PathDistribution,
        "read_text",
        lambda self, name: origin if name == "direct_url.json" else read(self, name),
    )
    install = own_install()
    assert install.requirement.startswith(requirement)
    assert bool(install.files) == (requirement == "./vendor/")
