"""Requests that are easily planned wrongly, most of them after public reports."""

import re

import pytest

from feedstock_gen.build.suppliers import jobs_making
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_recipe, plan_request
from feedstock_gen.gpu.tables import library_table
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.sources import wheel_tags

pytestmark = pytest.mark.quick


def refusal(project, recipe=None, **selection):
    with pytest.raises(InputError) as error:
        plan_request(project, project.recipe(recipe), Selection(**selection))
    return f"{error.value.message} {error.value.hint}"


def test_a_release_with_no_known_limit_takes_its_forerunners(sandbox):
    """NVIDIA/TensorRT 3826: the catalog gives no lowest architecture for TensorRT 11.3."""
    path = sandbox.root / "recipes/onnxruntime/feedstock.yaml"
    path.write_text(re.sub(".*kind: policy.*\n", "", path.read_text()))
    project = sandbox.load()
    asked = {"variants": ("cuda129_tensorrt",), "platforms": ("linux-64",), "archs": ("61",)}
    for pins in ({}, {"tensorrt": "11.3"}):
        said = refusal(project, libraries=pins, **asked)
        assert "architecture 75 and up, not on 61" in said
        assert "would fit" not in said


def test_a_jetson_under_cuda_12_is_told_of_tegras_toolkit(project):
    """conda-forge-repodata-patches 973: the server toolkit installs on an Orin, and fails."""
    said = refusal(project, variants=("cuda129",), platforms=("linux-aarch64",), archs=("8.7",))
    assert "Tegra's toolkit" in said


def test_an_unlisted_release_gets_the_list_and_the_way_to_add_it(project):
    said = refusal(project, variants=("cpu",), release="1.20.1")
    assert "1.21.0, 1.30.0" in said
    assert "feedstock-gen bump onnxruntime 1.20.1" in said


@pytest.mark.parametrize("name", ["tensorrt", "nccl"])
def test_the_catalogs_default_is_among_the_rows_that_it_shows(project, name):
    for cuda in ("11.8", "12.0", "12.4", "12.9", "13.0", "13.2", "13.5"):
        table = library_table(project.variants.libraries[name], cuda)
        assert table["default"] in [row["version"] for row in table["releases"]], cuda


@pytest.mark.parametrize("prebuilt", [True, False])
def test_tensorrt_for_cuda_118_comes_from_the_wheel_and_needs_no_login(project, prebuilt):
    asked = Selection(variants=("cuda118_tensorrt",), platforms=("linux-64",), release="1.16.3")
    (job,) = plan_recipe(project, project.recipe(prebuilt=True), asked).jobs
    (maker,), _ = jobs_making(project, job, ["libnvinfer >=8.5,<9"], Selection(prebuilt=prebuilt))
    assert (maker.recipe, maker.release) == ("tensorrt-prebuilt", "8.5.3.1")


def test_tensorrt_for_aarch64_claims_the_glibc_that_its_libraries_need(project):
    for release, glibc in (("10.14.1", "2.34"), ("11.4.1", "2.35")):
        variant = "cuda130" if release == "10.14.1" else "cuda134"
        asked = Selection(variants=(variant,), platforms=("linux-aarch64",), release=release)
        (job,) = plan_recipe(project, project.recipe("tensorrt"), asked).jobs
        assert job.glibc == glibc


def test_every_minor_release_has_a_wheel_with_tensorrt_and_one_for_the_cpu(project):
    recipe = project.recipe(prebuilt=True)
    minors = {"cpu": set(), "tensorrt": set()}
    variants = ("cpu", "cuda118_tensorrt", "cuda129_tensorrt", "cuda130_tensorrt")
    for release in recipe.feedstock.releases:
        asked = Selection(variants, ("linux-64",), ("3.11",), release)
        for job in plan_recipe(project, recipe, asked).jobs:
            minors[job.variant.name.rpartition("_")[2]].add(int(release.split(".")[1]))
    assert minors == {"cpu": set(range(16, 33)), "tensorrt": set(range(16, 33))}


@pytest.mark.parametrize(
    ("tags", "served"),
    [
        ("cp313-cp313", ["3.13"]),
        ("cp314-cp314t", ["3.14t"]),
        ("cp313-abi3", ["3.13", "3.14"]),
        ("py3-none", ["3.12", "3.13", "3.14", "3.14t"]),
    ],
)
def test_which_pythons_a_wheel_serves(tags, served):
    wheel = wheel_tags(f"tiny-1.0-{tags}-manylinux_2_28_x86_64.whl")
    assert list(filter(wheel.serves, ("3.12", "3.13", "3.14", "3.14t"))) == served
