"""`add-axis`, judged by the rattler-build program and by conda-smithy."""

import difflib
import re
import shutil

import pytest
from axis_support import CONFIG, RECIPE

from feedstock_gen.axis import contents
from feedstock_gen.export.conda_smithy import CondaSmithy
from feedstock_gen.model.errors import InputError, ProjectError, WorkError
from feedstock_gen.tools.cache import Cache

SCRIPT = "recipe/build.nu"
TENSORRT = ("tensorrt", "--cuda", "13.0")
ONE_OUTPUT = """\
package: {name: NAME, version: "1.0"}
build:
  number: 3
BUILD
requirements:
  build:
    - if: cuda_compiler_version != "None"
      then: ${{ compiler('cuda') }}
"""


def _strings(recipes, name=None):
    chosen = (each for each in recipes if name in (None, each["package"]["name"]))
    return sorted(re.sub(r"h[0-9a-f]{7}", "h*", each["build"]["string"]) for each in chosen)


def _one_output(feedstock, build="", name="one"):
    feedstock.write(RECIPE, ONE_OUTPUT.replace("BUILD", build).replace("NAME", name))


def test_stock_rattler_build_gets_one_more_variant_and_keeps_the_others(feedstock, rattler_build):
    platforms = ("linux-64", "osx-arm64", "win-64")
    before = {platform: feedstock.stock_render(rattler_build, platform) for platform in platforms}
    said = feedstock.add_axis(*TENSORRT)
    after = {platform: feedstock.stock_render(rattler_build, platform) for platform in platforms}

    for platform in platforms:
        others = [string for string in _strings(after[platform]) if "tensorrt" not in string]
        assert others == _strings(before[platform]) != []
    assert [s for s in _strings(after["linux-64"], "onnxruntime") if "py310" in s] == [
        "cpu_py310_h*_0",
        "cuda129_py310_h*_200",
        "cuda130_py310_h*_200",
        "cuda130_tensorrt_py310_h*_200",
    ]
    for recipe in (recipe for recipes in after.values() for recipe in recipes):
        is_new = "_tensorrt_" in recipe["build"]["string"]
        assert ("libnvinfer-devel" in recipe["requirements"].get("host", [])) == is_new
        assert ("providers_tensorrt.so" in str(recipe["tests"])) == is_new
        assert ("USE_TENSORRT=ON" in str(recipe["build"]["script"])) == is_new
        assert bool(recipe["build"].get("variant", {}).get("down_prioritize_variant")) == is_new
        if is_new:
            assert recipe["build"]["string"] in said
        if is_new and recipe["package"]["name"] == "onnxruntime-cpp":
            assert "cuda130_tensorrt_py*_200" in recipe["requirements"]["run_constraints"][0]


def test_conda_smithy_takes_the_result_and_a_second_cuda_can_follow(feedstock, rattler_build):
    smithy = CondaSmithy.find(Cache.at())
    migration = smithy.prefix / "share/conda-forge/migrations/cuda130.yaml"
    feedstock.write(".ci_support/migrations/cuda130.yaml", migration.read_text())
    one_python = "python:\n  - 3.10.* *_cpython\nis_python_min:\n  - true\n"
    feedstock.write(CONFIG, feedstock.read(CONFIG) + one_python)
    feedstock.add_axis(*TENSORRT)
    smithy.rerender(feedstock.root)

    jobs = sorted(feedstock.root.glob(".ci_support/linux_64*.yaml"))
    built = [r for job in jobs for r in feedstock.stock_render(rattler_build, "linux-64", job)]
    assert _strings(built, "onnxruntime") == [
        "cpu_py310_h*_0",
        "cuda129_py310_h*_200",
        "cuda130_py310_h*_200",
        "cuda130_tensorrt_py310_h*_200",
    ]
    for platform in ("osx", "win"):
        assert list(feedstock.root.glob(f".ci_support/{platform}_*.yaml"))
    assert "nothing changed" in feedstock.add_axis(*TENSORRT)
    assert "cuda129_tensorrt_py310" in feedstock.add_axis("tensorrt", "--cuda", "12.9")


def test_comments_and_layout_stay_and_a_second_run_changes_nothing(feedstock):
    untouched, old = feedstock.snapshot(), feedstock.read()
    assert "Nothing was written" in feedstock.add_axis(*TENSORRT, "--dry-run")
    assert feedstock.snapshot() == untouched

    feedstock.add_axis(*TENSORRT)
    changes = difflib.ndiff(old.splitlines(), feedstock.read().splitlines())
    rewritten = [line[2:].split()[:2] for line in changes if line.startswith("- ")]
    assert {words[0] for words in rewritten} == {"skip:", "string:", "script:", "-"}
    assert len(rewritten) == 5
    assert re.findall("#.*", feedstock.read()) == re.findall("#.*", old)

    changed = feedstock.snapshot()
    assert {path for path in changed if changed[path] != untouched[path]} == {
        RECIPE,
        CONFIG,
        SCRIPT,
    }
    assert "nothing changed" in feedstock.add_axis(*TENSORRT)
    assert feedstock.snapshot() == changed


def test_axes_stand_in_one_order_whichever_comes_first(feedstock, rattler_build):
    feedstock.add_axis("nccl", "--cuda", "13.0")
    feedstock.add_axis(*TENSORRT)
    assert _strings(feedstock.stock_render(rattler_build, "linux-64"), "onnxruntime-cpp") == [
        "cpu_h*_0",
        "cuda129_h*_200",
        "cuda130_h*_200",
        "cuda130_nccl_h*_200",
        "cuda130_tensorrt_h*_200",
        "cuda130_tensorrt_nccl_h*_200",
    ]


@pytest.mark.parametrize(
    ("build", "new"),
    [
        ("", "cuda130_tensorrt_h*_3"),
        ("  string: gpu_h${{ hash }}_3", "gpu_tensorrt_h*_3"),
        (
            "  string: >-\n    cuda${{ cuda_compiler_version | replace('.', '') }}h${{ hash }}_3",
            "cuda130h*_tensorrt_3",
        ),
        (
            "  string: \"${{ 'cuda_' ~ cuda_compiler_version ~ '_h' ~ hash }}\"\n  skip: [win]",
            "cuda_13.0_tensorrt_h*",
        ),
        ("  variant: {down_prioritize_variant: -2}\n  skip:\n  - osx", "cuda130_tensorrt_h*_3"),
    ],
)
def test_build_sections_as_people_write_them(feedstock, rattler_build, build, new):
    _one_output(feedstock, build)
    before = _strings(feedstock.stock_render(rattler_build, "linux-64"))
    feedstock.add_axis(*TENSORRT)
    assert _strings(feedstock.stock_render(rattler_build, "linux-64")) == sorted([*before, new])


def test_an_output_with_a_skip_of_its_own_gets_no_inert_builds(feedstock, rattler_build):
    feedstock.edit(RECIPE, "      script: build.nu\n", "      script: build.nu\n      skip: osx\n")
    feedstock.add_axis(*TENSORRT)
    assert len(_strings(feedstock.stock_render(rattler_build, "linux-64"), "onnxruntime-cpp")) == 4


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["CRLF", "no last newline"],
)
def test_a_recipe_keeps_the_form_that_it_was_saved_in(feedstock, saved):
    clean = feedstock.snapshot()
    feedstock.add_axis(*TENSORRT)
    expected = {file: saved(feedstock.read(file)) for file in (RECIPE, SCRIPT)}
    (feedstock.root / CONFIG).write_bytes(clean[CONFIG])
    for file in expected:
        (feedstock.root / file).write_bytes(saved(clean[file].decode()).encode())
    feedstock.add_axis(*TENSORRT)
    assert {file: (feedstock.root / file).read_bytes().decode() for file in expected} == expected


@pytest.mark.parametrize(("library", "passes"), [("tensorrt", True), ("cuda", False)])
def test_the_new_test_fails_a_build_that_lacks_the_provider(
    feedstock, rattler_build, library, passes
):
    _one_output(feedstock, name="onnxruntime")
    feedstock.add_axis(*TENSORRT)
    file = f"$PREFIX/lib/libonnxruntime_providers_{library}.so"
    feedstock.write("recipe/build.sh", f"mkdir $PREFIX/lib; touch {file}\n")
    result = feedstock.stock_build(rattler_build)
    assert (result.returncode == 0) == passes, result.stderr
    assert "libonnxruntime_providers_tensorrt.so" in result.stderr


@pytest.mark.quick
@pytest.mark.parametrize(
    ("arguments", "old", "new", "message"),
    [
        (("tensorrt", "--cuda", "12.4"), "", "", "built for CUDA 12.9 and 13.0 only"),
        (("tensorrt", "--cuda", "$(id)"), "", "", "--cuda"),
        (("tensort",), "", "", "knows no axis 'tensort'"),
        (TENSORRT, "context:\n", "context:\n  tensorrt_enabled: true\n", "of its own"),
        (TENSORRT, "context:\n", "context:\n  tensorrt: 10\n", "a key named tensorrt already"),
        (TENSORRT, "      host:\n", "      host:\n        - tensorrt\n", "would pin"),
        (TENSORRT, "# A feedstock", "\ufeff# A feedstock", "byte-order mark"),
        (TENSORRT, "license: MIT", "license: [MIT", "cannot render the feedstock"),
        (TENSORRT, 'win and cuda_compiler_version == "12.9"', "cuda_enabled", "no CUDA build"),
    ],
)
def test_what_cannot_be_done_is_refused_and_nothing_is_written(
    feedstock, arguments, old, new, message
):
    feedstock.edit(RECIPE, old, new)
    before = feedstock.snapshot()
    with pytest.raises((InputError, ProjectError), match=message):
        feedstock.add_axis(*arguments)
    assert feedstock.snapshot() == before


def test_the_proof_stops_a_change_that_reaches_another_build(feedstock, monkeypatch):
    def for_every_build(recipe, output, specs):
        return recipe.with_items((*output.path, "requirements", "host"), list(specs))

    monkeypatch.setattr(contents, "with_host", for_every_build)
    before = feedstock.snapshot()
    with pytest.raises(WorkError, match=r"cuda129_h\w+_200 on linux-64: requirements.host was"):
        feedstock.add_axis(*TENSORRT)
    assert feedstock.snapshot() == before


@pytest.mark.quick
def test_a_folder_that_is_no_v1_feedstock(feedstock):
    (feedstock.root / RECIPE).rename(feedstock.root / "recipe/meta.yaml")
    with pytest.raises(InputError, match="needs the v1 format"):
        feedstock.add_axis(*TENSORRT)
    shutil.rmtree(feedstock.root / "recipe")
    with pytest.raises(InputError, match="no feedstock here"):
        feedstock.add_axis(*TENSORRT)
