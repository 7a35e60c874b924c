"""`export feedstock`, with the real conda-smithy and conda-forge-pinning."""

import json
import os
import re
import subprocess

import pytest
from ruamel.yaml import YAML
from ship_support import set_matrix

from feedstock_gen.export.conda_smithy import CondaSmithy
from feedstock_gen.export.export_folder import MANIFEST, exporting
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache


def _rendered(rattler_build, feedstock):
    """Each package that the feedstock's CI would build, with what its script would be told."""
    packages = []
    for config in sorted(feedstock.glob(".ci_support/*.yaml")):
        keys = YAML(typ="safe").load(config)
        (platform,), (glibc,) = keys["target_platform"], keys.get("c_stdlib_version", [None])
        command = [rattler_build.path, "build", "--render-only", "--recipe=recipe", "-m", config]
        command += [f"--target-platform={platform}", f"--build-platform={platform}"]
        result = subprocess.run(command, cwd=feedstock, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        for output in json.loads(result.stdout):
            recipe = output["recipe"]
            context = recipe["context"]
            packages.append(
                (
                    platform,
                    recipe["package"]["name"],
                    recipe["package"]["version"],
                    re.sub(r"_h[0-9a-f]{7}_", "_h*_", recipe["build"]["string"]),
                    glibc,
                    context.get("gpu_archs", "None"),
                    context.get("tensorrt_version", "None"),
                )
            )
    return sorted(packages)


def _planned(project, name):
    recipe = project.recipes[name]
    return sorted(
        (
            job.platform,
            output.name,
            job.release,
            output.build,
            job.glibc,
            " ".join(job.gpu_archs) or "None",
            job.libraries.get("tensorrt", "None"),
        )
        for job in plan_recipe(project, recipe).jobs
        for output in job.outputs
    )


@pytest.mark.parametrize(
    "name",
    [
        "onnxruntime",
        *(pytest.param(n, marks=pytest.mark.slow) for n in ("example", "tensorrt", "nccl")),
    ],
)
@pytest.mark.long
def test_smithy_renders_the_plans_variants(sandbox, rattler_build, tmp_path, name):
    set_matrix(sandbox, channels=["https://example.invalid/t/hunter2/ours", "conda-forge"])
    project, feedstock = sandbox.load(), tmp_path / "feedstock"
    result = sandbox.run("export", "feedstock", name, "--to", feedstock)

    jobs = plan_recipe(project, project.recipes[name]).jobs
    assert len(list(feedstock.glob(".ci_support/*.yaml"))) == len(jobs)
    assert _rendered(rattler_build, feedstock) == _planned(project, name)
    for made_by_smithy in ("pixi.toml", ".github/workflows/conda-build.yml"):
        assert (feedstock / made_by_smithy).is_file()
    assert os.access(feedstock / "build-locally.py", os.X_OK)
    assert not (feedstock / "recipe/recipe.in.yaml").exists()
    config = (feedstock / "recipe/conda_build_config.yaml").read_text()
    assert "c_compiler:" not in config, "the pinning gives that"
    assert "https://example.invalid/ours,conda-forge" in config
    files = [path for path in feedstock.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in path.read_bytes() for path in files)
    assert "hunter2" not in result.stdout + result.stderr
    if name in ("onnxruntime", "nccl"):  # example has no homepage, and tensorrt no license file
        assert "lint finds nothing" in result.stdout, result.stderr
    if name == "onnxruntime":
        _assert_nothing_to_skip_over(feedstock / "recipe")
        _assert_the_bot_can_bump(rattler_build, feedstock)


def _assert_nothing_to_skip_over(recipe):
    assert {path.name for path in recipe.iterdir() if path.is_dir()} == {"tests"}
    text = "".join(path.read_text() for path in recipe.iterdir() if path.is_file())
    unwanted = r"1\.21|dependencies ==|slim|nccl|tuning|toolchain|ccache|/proc|feedstock\.yaml"
    assert not re.findall(unwanted, text, re.IGNORECASE)


BOT = """
import pathlib
from rattler_build_conda_compat import modify_recipe as bot
recipe = pathlib.Path("recipe/recipe.yaml")
recipe.write_text(bot.update_version(recipe, "1.31.2", bot.Hash("sha256", "ab" * 32)))
recipe.write_text(bot.update_build_number(recipe, 7))
"""


def _assert_the_bot_can_bump(rattler_build, feedstock):
    """conda-smithy's environment has the library with which conda-forge's bot edits a recipe."""
    before = _rendered(rattler_build, feedstock)
    python = CondaSmithy.find(Cache.at()).prefix / "bin" / "python"
    subprocess.run([python, "-c", BOT], cwd=feedstock, check=True)
    assert _rendered(rattler_build, feedstock) == [
        (platform, name, "1.31.2", f"{build[:-1]}7", *rest)
        for platform, name, _, build, *rest in before
    ]
    (source,) = YAML(typ="safe").load(feedstock / "recipe/recipe.yaml")["source"]
    assert source["url"].endswith("/v${{ version }}.tar.gz")
    assert source["sha256"] == "ab" * 32


@pytest.mark.slow
def test_stock_rattler_build_builds_an_export_for_its_gpus(sandbox, rattler_build, tmp_path):
    set_matrix(sandbox, cuda=["13.0"], python=["3.12"], platforms=["linux-64"])
    feedstock = tmp_path / "feedstock"
    result = sandbox.run("export", "feedstock", "example", "--to", feedstock, "--maintainer=@me")
    assert "conda-smithy lint: The homepage item is expected" in result.stderr
    assert "- me\n" in (feedstock / "recipe/recipe.yaml").read_text()
    (config,) = feedstock.glob(".ci_support/*.yaml")
    command = [rattler_build.path, "build", "--recipe=recipe", "-m", config]
    subprocess.run(
        command, cwd=feedstock, env=os.environ | {"CONDA_OVERRIDE_CUDA": "13"}, check=True
    )

    (job,) = plan_recipe(project := sandbox.load(), project.recipes["example"]).jobs
    reports = sandbox.json("verify", feedstock / "output", "--archive-only")["packages"]
    details = " ".join(check["detail"] for check in reports[0]["checks"])
    assert all(arch.removesuffix("-real") in details for arch in job.gpu_archs), details


PORTABLE = """\
package:
  name: tiny
build:
  script: echo built
requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - if: cuda_enabled
      then: ${{ compiler('cuda') }}
  host:
    - zlib
    - libcurl
    - if: mpi_enabled
      then: ${{ mpi }}
    - if: osx
      then: llvm-openmp
"""


@pytest.mark.slow
def test_pins_valued_axes_and_other_platforms_are_exported(sandbox, rattler_build, tmp_path):
    set_matrix(sandbox, platforms=["linux-64", "osx-arm64", "win-64"], cuda=["none", "13.0"])
    sandbox.write("variants/mpi.yaml", "axes: {mpi: {values: [nompi, mpich]}}\n")
    settings = "axes: [cuda, mpi]\nreleases: {'1.0': {}}\npins: {zlib: '1.2', libcurl: '8'}\n"
    sandbox.write("recipes/tiny/feedstock.yaml", settings)
    sandbox.write("recipes/tiny/recipe.in.yaml", PORTABLE)
    project, feedstock = sandbox.load(), tmp_path / "feedstock"
    sandbox.run("export", "feedstock", "tiny", "--to", feedstock)

    jobs = plan_recipe(project, project.recipes["tiny"]).all_jobs
    assert [
        (platform, build) for platform, _, _, build, *_ in _rendered(rattler_build, feedstock)
    ] == sorted((job.platform, output.build) for job in jobs for output in job.outputs)
    for file in feedstock.glob(".ci_support/*.yaml"):
        keys = YAML(typ="safe").load(file)
        assert keys["zlib"] == ["1.2"]
        assert (keys.get("c_stdlib_version") == ["2.28"]) == file.name.startswith("linux")
    assert "libcurl" not in (feedstock / "recipe/conda_build_config.yaml").read_text()
    assert "if: osx" in (feedstock / "recipe/recipe.yaml").read_text()


def test_refusals_change_nothing(sandbox):
    sandbox.write("mine/README.md", "Mine.\n")
    before = sandbox.snapshot()
    for arguments, cause in [
        (["--to", "mine"], "did not write"),
        (["--to", "mine/README.md"], "is a file"),
        (["example", "--to", "recipes/example/out"], "inside the recipe"),
        (["--to", "out", "--maintainer", "a b"], "not a GitHub user name"),
        (["--to", "out", "--release", "1.21.0"], "has no url"),
        (["onnxruntime-prebuilt", "--to", "out"], "Export onnxruntime instead"),
    ]:
        assert cause in sandbox.run("export", "feedstock", *arguments, code=2).stderr
    assert sandbox.snapshot() == before


def _export(target, files, kind="feedstock"):
    with exporting(target, kind, "staged") as staged:
        for name, text in files.items():
            (staged / name).write_text(text)


def test_a_second_export_changes_only_its_own_files(tmp_path):
    _export(tmp_path, {"kept": "1", "stale": "1"})
    (tmp_path / "mine").write_text("mine")
    _export(tmp_path, {"kept": "2"})
    assert {p.name: p.read_text() for p in tmp_path.glob("[!.]*")} == {"kept": "2", "mine": "mine"}

    with pytest.raises(InputError, match=r"your changes .*: mine"):
        _export(tmp_path, {"kept": "3", "mine": "3"})
    (tmp_path / "kept").write_text("edited")
    with pytest.raises(InputError, match=r"your changes .*: kept"):
        _export(tmp_path, {})
    with pytest.raises(InputError, match="did not write"):
        _export(tmp_path, {}, "container")
    assert (tmp_path / "kept").read_text() == "edited"


def test_a_manifest_cannot_name_a_file_outside(tmp_path):
    _export(tmp_path / "out", {"file": "same"})
    (tmp_path / "file").write_text("same")
    manifest = tmp_path / "out" / MANIFEST
    manifest.write_text(manifest.read_text().replace('"file"', '"../file"'))
    with pytest.raises(InputError):
        _export(tmp_path / "out", {})
    assert (tmp_path / "file").exists()
