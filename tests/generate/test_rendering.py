"""The generated files, as stock rattler-build reads them, and how `render` writes them."""

import json
import re
import signal
import subprocess
import sys

import pytest
from plan_support import small_project
from support import REPOSITORY

from feedstock_gen.feedstock.planning import plan_matrix, plan_recipe
from feedstock_gen.maintain.render import project_files
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.tools.files import PARTIAL

RECIPES = sorted(path.name for path in (REPOSITORY / "recipes").iterdir())


def build_strings(rendered, name):
    return sorted(
        re.sub(r"_h[0-9a-f]{7}_", "_h*_", raw["recipe"]["build"]["string"])
        for raw in rendered
        if raw["recipe"]["package"]["name"] == name
    )


def assert_renders_its_plan(rattler_build, project, recipe):
    plan = plan_recipe(project, recipe)
    for platform in PLATFORMS:
        rendered = rattler_build.render(recipe.folder, platform)
        for name in recipe.outputs:
            assert build_strings(rendered, name) == sorted(
                each.build
                for job in plan.jobs
                if job.platform == platform
                for each in job.outputs
                if each.name == name
            )
        jobs = {job.variant.name: job for job in plan.jobs if job.platform == platform}
        for raw in rendered:
            job = jobs[raw["recipe"]["context"]["variant_name"]]
            variant = raw["build_configuration"]["variant"]
            assert raw["recipe"]["package"]["version"] == job.release
            assert variant.get("tensorrt_version", "None") == job.libraries.get("tensorrt", "None")
            python = variant.get("python", "").partition(".*")[0]
            parts = (*raw["recipe"].get("staging_caches", ()), raw["recipe"])
            hashes = [
                s["sha256"] for part in parts for s in part.get("source", []) if "sha256" in s
            ]
            assert hashes == [s.sha256[0] for s in job.sources if s.python in (None, python)]


def test_the_committed_files_are_current(sandbox):
    sandbox.run("render", "--check")


@pytest.mark.parametrize("platform", PLATFORMS)
def test_stock_rattler_build_gives_the_table(rattler_build, platform):
    rendered = rattler_build.render(REPOSITORY / "recipes/onnxruntime", platform)
    strings = build_strings(rendered, "onnxruntime")
    assert len(strings) == 20
    assert [string for string in strings if "py310" in string] == [
        "cpu_py310_h*_1",
        "cuda129_py310_h*_201",
        "cuda130_py310_h*_201",
        "cuda130_tensorrt_py310_h*_201",
    ]


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_renders_its_plan_and_nothing_on_macos(rattler_build, project, name):
    assert_renders_its_plan(rattler_build, project, project.recipe(name))
    assert rattler_build.render(project.recipe(name).folder, "osx-arm64") == []


def test_each_ci_support_file_gives_just_its_job(rattler_build, project):
    jobs = plan_matrix(project).jobs
    assert {REPOSITORY / job.config_path for job in jobs} == set(REPOSITORY.glob(".ci_support/*"))
    for job in jobs:
        recipe = project.recipe(job.recipe)
        rendered = rattler_build.render(recipe.folder, job.platform, REPOSITORY / job.config_path)
        assert len(rendered) == len(job.outputs)
        for name in recipe.outputs:
            planned = sorted(each.build for each in job.outputs if each.name == name)
            assert build_strings(rendered, name) == planned


def test_tensorrt_and_cuda_stand_only_under_their_markers(rattler_build):
    for raw in rattler_build.render(REPOSITORY / "recipes/onnxruntime", "linux-64"):
        recipe = raw["recipe"]
        string, enabled = recipe["build"]["string"], recipe["context"]["tensorrt_enabled"]
        assert enabled == ("_tensorrt_" in string)
        text = json.dumps([recipe["build"], recipe["requirements"], recipe["tests"]])
        text += json.dumps([staging["build"] for staging in recipe["staging_caches"]])
        for part in (
            "libnvinfer-devel 11.1.",
            "libnvonnxparser-devel 11.1.",
            "onnxruntime_providers_tensorrt",
            "-Donnxruntime_USE_TENSORRT=ON",
            "-Donnxruntime_USE_TENSORRT_BUILTIN_PARSER=ON",
            "-Donnxruntime_TENSORRT_HOME=$PREFIX",
        ):
            assert (part in text) == enabled, (string, part)
        run = recipe["requirements"].get("run", [])
        expected = {"cuda129": "cuda-version >=12.9,<13", "cuda130": "cuda-version >=13.0,<14"}
        assert [spec for spec in run if "cuda" in spec] == (
            [] if string.startswith("cpu") else ["__cuda", expected[string[:7]]]
        )


def test_a_wide_uneven_matrix_renders_its_plan(rattler_build, sandbox):
    """Platforms differ in their TensorRT, and a rule takes one Python from one variant."""
    sandbox.edit("variants/matrix.yaml", "    opt_in: true\n", "")
    sandbox.edit("variants/matrix.yaml", '"3.11", "3.12", "3.13", ', "")
    sandbox.edit(
        "recipes/onnxruntime/feedstock.yaml",
        'markers: tensorrt, cuda: "!=13.0",',
        'markers: slim, python: "<3.11", platform: aarch64,',
    )
    sandbox.run("render")
    project = sandbox.load()
    assert_renders_its_plan(rattler_build, project, project.recipe("onnxruntime"))


def test_a_reason_stays_a_comment(rattler_build, sandbox):
    reason = json.dumps('${{ nope() }} $(touch x) `y` "\nskip: true  # [osx]')
    sandbox.edit("recipes/onnxruntime/feedstock.yaml", 'reason: "This', f'reason: {reason}}}  # "')
    sandbox.run("render")
    project = sandbox.load()
    assert "$(touch x)" in (sandbox.root / "recipes/onnxruntime/recipe.yaml").read_text()
    assert_renders_its_plan(rattler_build, project, project.recipe("onnxruntime"))


def test_the_persons_comments_are_kept(project):
    assert "# with it here" in project_files(project)["recipes/example/recipe.yaml"]


def test_the_same_bytes_under_another_seed_locale_and_folder(sandbox, project, tmp_path):
    expected = project_files(project)
    sandbox.root = sandbox.root.rename(tmp_path / "mon dépôt")
    for seed, locale in (("1", "C"), ("2", "tr_TR.UTF-8")):
        for path in expected:
            (sandbox.root / path).unlink()
        sandbox.run("render", env={"PYTHONHASHSEED": seed, "LC_ALL": locale})
        assert {path: (sandbox.root / path).read_bytes().decode() for path in expected} == expected


def test_check_shows_the_diff_and_writes_nothing(sandbox):
    sandbox.edit("variants/matrix.yaml", '"3.10", ', "")
    before = sandbox.snapshot()
    assert '-  - "3.10.* *_cpython"' in sandbox.run("render", "--check", code=1).stdout
    assert sandbox.snapshot() == before


def test_only_our_own_stale_files_are_removed(sandbox):
    sandbox.write(".ci_support/mine.yaml", "a: b\n")
    sandbox.edit("variants/matrix.yaml", '"12.9", ', "")
    sandbox.run("render", "example")
    names = {path.name for path in (sandbox.root / ".ci_support").iterdir()}
    assert "example_linux-64_cuda129.yaml" not in names
    assert {"mine.yaml", "onnxruntime_linux-64_cuda129.yaml"} <= names


def test_a_hand_written_recipe_is_not_overwritten(sandbox):
    sandbox.write("recipes/example/recipe.yaml", "mine: true\n")
    assert "recipes/example/recipe.yaml" in sandbox.run("render", code=2).stderr
    assert (sandbox.root / "recipes/example/recipe.yaml").read_text() == "mine: true\n"


def test_a_file_that_cannot_be_written_changes_none(sandbox):
    sandbox.edit("variants/matrix.yaml", '"3.10", ', "")
    (sandbox.root / "recipes/onnxruntime/conda_build_config.yaml").unlink()
    (sandbox.root / "recipes/onnxruntime/conda_build_config.yaml").mkdir()
    before = sandbox.snapshot()
    assert "conda_build_config.yaml" in sandbox.run("render", code=1).stderr
    assert sandbox.snapshot() == before


# Sends itself a signal at the third of the given file operations.
INTERRUPTED_RENDER = """
import os, sys
from feedstock_gen.cli import main
event, number, calls = sys.argv[1], int(sys.argv[2]), []
def hook(name, arguments):
    if name == event and "feedstock-gen-partial" in str(arguments[0]):
        calls.append(name)
        if len(calls) == 3:
            os.kill(os.getpid(), number)
sys.addaudithook(hook)
sys.argv[1:] = ["render"]
main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("event", ["open", "os.rename"])
def test_a_signal_in_render_leaves_whole_files(sandbox, event, number):
    sandbox.edit("variants/matrix.yaml", '"3.10", ', "")
    before = sandbox.snapshot()
    command = [sys.executable, "-c", INTERRUPTED_RENDER, event, str(int(number))]
    code = subprocess.run(command, cwd=sandbox.root, capture_output=True).returncode
    assert code == (-9 if number == signal.SIGKILL else 130)
    between = sandbox.snapshot()
    sandbox.run("render")
    after = sandbox.snapshot()
    assert after.keys() == before.keys()
    assert all(between[path] in (before[path], after[path]) for path in before)
    if number != signal.SIGKILL:
        assert between == (before if event == "open" else after)


TINY = "package: {name: tiny}\n"


def test_render_succeeds_over_whatever_a_killed_one_left(tmp_path):
    sandbox = small_project(tmp_path, TINY)
    files = project_files(sandbox.load())
    for path, text in files.items():
        folder, _, name = path.rpartition("/")
        sandbox.write(f"{folder}/.{name}{PARTIAL}", text[: len(text) // 2])
    sandbox.run("render")
    left = sandbox.snapshot()
    assert {path: left[path].decode() for path in files} == files
    assert not [path for path in left if path.endswith(PARTIAL)]


def test_a_checkout_with_crlf_is_up_to_date(tmp_path):
    sandbox = small_project(tmp_path, TINY)
    sandbox.run("render")
    for path, data in sandbox.snapshot().items():
        (tmp_path / path).write_bytes(data.replace(b"\n", b"\r\n"))
    sandbox.run("render", "--check")


def test_render_takes_more_jobs_than_github_does(tmp_path):
    values = ", ".join(f"v{number}" for number in range(75))
    axes = f"{{flavor: {{values: [{values}]}}}}"
    platforms = "[linux-64, linux-aarch64]"
    small_project(tmp_path, TINY, "axes: [cuda, flavor]", axes=axes, platforms=platforms).run(
        "render"
    )
    assert len(list(tmp_path.glob(".ci_support/*.yaml"))) == 300
