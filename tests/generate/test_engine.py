"""The variant engine: the matrix, the reasons, and what holds of any project."""

import itertools
import re
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_matrix, plan_recipe, plan_request
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.feedstock import Rule
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.model.variants import Axis

PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14")


def request(project, variant, recipe="onnxruntime", platform="linux-64", **choices):
    selection = Selection((variant,), (platform,), **choices)
    (job,) = plan_request(project, project.recipe(recipe), selection).jobs
    return job


def refusal(*arguments, **choices):
    with pytest.raises(InputError) as caught:
        request(*arguments, **choices)
    return str(caught.value)


def test_onnxruntime_has_four_variants_on_each_platform(project):
    jobs = plan_matrix(project, "onnxruntime").jobs
    strings = ("cpu_py310_h*_1", "cuda129_py310_h*_201", "cuda130_py310_h*_201")
    strings += ("cuda130_tensorrt_py310_h*_201",)
    assert [(job.platform, job.build_string("3.10")) for job in jobs] == [
        *itertools.product(PLATFORMS, strings)
    ]
    assert {job.pythons for job in jobs} == {PYTHONS}
    assert {job.libraries.get("tensorrt") for job in jobs} == {None, "11.1.0.106"}


def test_exclusions_have_their_kinds(project):
    exclusions = plan_matrix(project, "onnxruntime").exclusions
    assert {(x.variant.name, x.kind) for x in exclusions} == {
        ("cpu_tensorrt", "incompatible"),
        ("cuda129_tensorrt", "policy"),
    }


def test_one_line_lifts_the_tensorrt_policy(sandbox):
    path = sandbox.root / "recipes/onnxruntime/feedstock.yaml"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if "kind: policy" not in line))
    jobs = plan_matrix(sandbox.load(), "onnxruntime").jobs
    assert {
        j.platform: j.libraries["tensorrt"] for j in jobs if j.variant.name == "cuda129_tensorrt"
    } == {
        "linux-64": "11.1.0.106",
        "linux-aarch64": "10.13.0.35",
    }


def test_a_policy_binds_its_own_recipe_alone(project):
    job = request(project, "cuda129_tensorrt", "onnxruntime-prebuilt", release="1.26.0")
    assert job.libraries == {"tensorrt": "10.16.1.11"}


def test_one_line_adds_a_cuda(sandbox):
    sandbox.edit("variants/matrix.yaml", '"13.0"]', '"13.0", "13.1"]')
    names = {job.name for job in plan_matrix(sandbox.load()).jobs}
    assert {"onnxruntime_linux-aarch64_cuda131", "example_linux-64_cuda131"} <= names


@pytest.mark.parametrize(
    "typed", ["CUDA130_TensorRT", "cuda13.0_tensorrt", "cuda130-tensorrt", " cu130_tensorrt "]
)
def test_names_as_people_type_them(project, typed):
    job = request(project, typed, platform="aarch64", pythons=("py312",))
    assert (job.name, job.pythons) == ("onnxruntime_linux-aarch64_cuda130_tensorrt", ("3.12",))


def test_markers_have_one_order(project):
    assert request(project, "cuda130_slim_tensorrt").variant.name == "cuda130_tensorrt_slim"


def test_gcc_14_with_cuda_126_is_refused_naming_the_ceiling(sandbox):
    assert request(sandbox.load(), "cuda126", "example").gcc == "13"
    sandbox.edit("variants/matrix.yaml", "preferred_gcc:", "gcc:")
    assert "takes GCC up to 13" in refusal(sandbox.load(), "cuda126", "example")


def test_tensorrt_1014_has_no_file_for_cuda_129_on_aarch64(project):
    text = refusal(project, "cuda129", "tensorrt", "linux-aarch64", release="10.14")
    assert "(no-artifact)" in text
    assert "10.13.0 is the last that has one" in text


def test_tensorrt_11_is_incompatible_with_onnxruntime_121(project):
    text = refusal(project, "cuda130_tensorrt_slim", release="1.21.0", libraries={"tensorrt": "11"})
    assert "(incompatible)" in text
    assert "needs TensorRT <11" in text
    assert "TensorRT 10.16.1 would fit" in text


def test_every_unmet_condition_is_given_at_once(project):
    text = refusal(
        project,
        "cuda129_tensorrt",
        platform="linux-aarch64",
        release="1.21.0",
        libraries={"tensorrt": "11.1"},
        archs=("70",),
    )
    for part in ("needs TensorRT <11", "has no file", "architecture 75 and up", "only for CUDA 13"):
        assert part in text


def test_arch_70_is_refused_under_cuda_13(project):
    assert "12.9 is the last that can" in refusal(project, "cuda130", archs=("70",))


@pytest.mark.parametrize(
    ("typed", "archs"),
    [
        (("90",), ("90",)),
        (("90-real",), ("90-real",)),
        (("12.0", "8.7", "sm_90a"), ("87-real", "90a-real", "120")),
        (("11.0",), ("110",)),
    ],
)
def test_machine_code_for_each_arch_and_ptx_for_the_highest(project, typed, archs):
    job = request(project, "cuda130_tensorrt_slim", release="1.21.0", archs=typed)
    assert job.gpu_archs == archs


@pytest.mark.parametrize(
    ("typed", "archs"),
    [
        ((), "75-real 80-real 86-real 89-real 90a-real 100a-real 110a-real 120a-real"),
        (("90", "90a"), "90a-real"),
        (("10.0", "10.3", "12.1"), "100a-real 103-real 121-real"),
    ],
)
def test_a_release_without_ptx_claims_only_the_machine_code_that_it_holds(project, typed, archs):
    assert " ".join(request(project, "cuda130", archs=typed).gpu_archs) == archs


def test_what_upstream_did_not_test_only_warns(project):
    job = request(project, "cuda130_tensorrt", libraries={"tensorrt": "10.13.3"})
    assert job.libraries == {"tensorrt": "10.13.3.9"}
    advisory, untested = job.warnings
    assert advisory.startswith("TensorRT 10.13.3 has CVE-2026-24188")
    assert untested == "upstream tested onnxruntime 1.31.0 with TensorRT 10.14, not 10.13.3"
    assert "is unknown" in request(project, "cuda130_tensorrt", platform="aarch64").warnings[0]


def test_prebuilt_refusals_name_the_way_that_works(project):
    prebuilt = "onnxruntime-prebuilt"
    assert "--release 1.26.0" in refusal(project, "cuda129", prebuilt)
    text = refusal(project, "cuda130", prebuilt, "linux-aarch64", release="1.28.0")
    assert "--release 1.32.0" in text
    assert "from source" in text
    assert "no wheel for Python 3.10" in refusal(project, "cpu", prebuilt, pythons=("3.10", "3.12"))
    assert request(project, "cpu", prebuilt).pythons == PYTHONS[1:]


def test_a_final_release_comes_after_its_candidates(sandbox):
    releases = "{2.0.0rc1: {}, 2.0.0: {}, 2.0.0b2: {}, 1.9.9: {}}"
    sandbox.add_tiny_recipe(feedstock=f"releases: {releases}")
    assert request(sandbox.load(), "cpu", "tiny").release == "2.0.0"


def test_a_wheel_raises_the_glibc(project):
    assert request(project, "cuda130", "onnxruntime-prebuilt", "linux-aarch64").glibc == "2.34"


def test_too_many_combinations_are_refused(sandbox):
    names = [f"axis{number}" for number in range(40)]
    sandbox.write("variants/more.yaml", "axes:\n" + "".join(f"  {name}: {{}}\n" for name in names))
    sandbox.edit("recipes/example/feedstock.yaml", "[cuda]", f"[cuda, {', '.join(names)}]")
    assert "limit of 50000 combinations" in sandbox.run("matrix", code=2).stderr


MARKERS = ("tensorrt", "slim", "nccl")
CUDAS = ("none", "11.8", "12.0", "12.6", "12.9", "13.0", "13.1", "13.5")
rules = st.builds(
    Rule,
    platform=st.lists(st.sampled_from(PLATFORMS), max_size=1),
    cuda=st.sampled_from([None, "none", "12.9", ">=13", "!=13.0"]),
    python=st.sampled_from([None, None, "<3.12", "3.13"]),
    markers=st.lists(st.sampled_from(MARKERS), max_size=2),
    without=st.lists(st.sampled_from(MARKERS), max_size=1),
    kind=st.sampled_from(["incompatible", "no-artifact", "policy"]),
    reason=st.just("A rule says so."),
)


@seed(20261225)
@settings(max_examples=150, deadline=None, database=None)
@given(
    name=st.sampled_from(["onnxruntime", "onnxruntime-prebuilt", "example", "tensorrt", "nccl"]),
    cudas=st.lists(st.sampled_from(CUDAS), min_size=1, max_size=4),
    pythons=st.lists(st.sampled_from(PYTHONS), min_size=1, max_size=4),
    platforms=st.lists(st.sampled_from(PLATFORMS), min_size=1, max_size=3),
    opted_in=st.sets(st.sampled_from(MARKERS)),
    exclude=st.lists(rules, max_size=3),
)
def test_each_combination_is_built_once_or_excluded_with_a_reason(
    project, name, cudas, pythons, platforms, opted_in, exclude
):
    axes = {
        key: Axis(**axis.model_dump() | {"opt_in": key not in opted_in})
        for key, axis in project.variants.axes.items()
    }
    changes = {"cuda": cudas, "python": pythons, "platforms": platforms, "axes": axes}
    project = replace(project, variants=project.variants.model_copy(update=changes))
    recipe = project.recipe(name)
    recipe = replace(recipe, feedstock=recipe.feedstock.model_copy(update={"exclude": exclude}))
    plan = plan_recipe(project, recipe)

    packages = [(job.platform, o.name, o.build) for job in plan.jobs for o in job.outputs]
    assert len(packages) == len(set(packages))

    free = opted_in & set(recipe.feedstock.axes)
    whole = [(x.platform, x.variant) for x in plan.exclusions if not x.python]
    decided = [(job.platform, job.variant) for job in plan.jobs] + whole
    assert (
        len(decided) == len(set(decided)) == len(set(cudas)) * len(set(platforms)) * 2 ** len(free)
    )
    assert all(exclusion.reason.strip(".") for exclusion in plan.exclusions)
    for job in (job for job in plan.jobs if job.per_python):
        place = (job.platform, job.variant)
        left_out = [x.python for x in plan.exclusions if (x.platform, x.variant) == place]
        assert sorted([*job.pythons, *left_out]) == sorted(set(pythons))


@pytest.mark.parametrize("typed", ["tensorrt", "cpu_tensorr", "cuda129_tensorr"])
def test_only_a_variant_that_can_be_built_is_suggested(project, typed):
    suggested = re.search(r"Perhaps you meant '(\w+)'", refusal(project, typed))[1]
    assert request(project, suggested).variant.name == suggested
