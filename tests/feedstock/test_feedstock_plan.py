"""The jobs of a feedstock that feedstock-gen did not generate."""

import json
import os
import subprocess

import pytest
from feedstocks import RECIPE, opened

from feedstock_gen.channels.programs import rattler_build_program
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_matrix, plan_request
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache


def names(plan):
    return [f"{job.platform} {job.variant.name}" for job in plan.jobs]


def selected(feedstock, **choices):
    project = opened(feedstock)
    return plan_request(project, project.recipe(), Selection(**choices))


def add_ci_file(feedstock, name, platform, cuda, python, **more):
    keys = {"target_platform": platform, "cuda_compiler_version": cuda, "python": python}
    keys |= {"cuda_compiler": "cuda-nvcc", "blas_impl": "openblas", **more}
    text = "".join(f"{key}:\n- {json.dumps(value)}\n" for key, value in keys.items())
    feedstock.write(f".ci_support/{name}.yaml", text)


@pytest.mark.quick
def test_jobs_are_named_by_the_keys_that_tell_them_apart(feedstock):
    plan = plan_matrix(opened(feedstock))
    assert names(plan) == [
        "linux-64 cpu_mkl",
        "linux-64 cpu_openblas",
        "linux-64 cuda129",
        "linux-aarch64 cpu",
    ]
    assert {job.recipe for job in plan.jobs} == {"comet"}
    assert {job.pythons for job in plan.jobs} == {("3.10", "3.13", "3.14t")}
    assert [(x.platform, x.variant.name) for x in plan.exclusions] == [("linux-aarch64", "cuda129")]


@pytest.mark.parametrize("platform", ["linux-64", "linux-aarch64"])
def test_the_plan_is_that_of_stock_rattler_build(feedstock, platform):
    configs = [os.environ["FEEDSTOCK_GEN_PINNING"], "recipe/conda_build_config.yaml"]
    command = [rattler_build_program(Cache.at()), "build", "--render-only", "--recipe", "recipe"]
    command += ["--target-platform", platform, *(f"--variant-config={file}" for file in configs)]
    env = os.environ | {"CF_CUDA_ENABLED": "True"}
    stock = subprocess.run(command, cwd=feedstock.root, env=env, capture_output=True, check=True)
    recipes = [output["recipe"] for output in json.loads(stock.stdout)]
    jobs = selected(feedstock, platforms=(platform,)).jobs
    assert {(output.name, output.build) for job in jobs for output in job.outputs} == {
        (recipe["package"]["name"], recipe["build"]["string"]) for recipe in recipes
    }


@pytest.mark.quick
def test_ci_support_files_are_the_jobs_where_there_are_some(feedstock, monkeypatch):
    monkeypatch.setenv("FEEDSTOCK_GEN_PINNING", "not asked for")
    add_ci_file(feedstock, "linux_64_a", "linux-64", "None", "3.9.* *_cpython")
    add_ci_file(feedstock, "linux_64_b", "linux-64", "None", "3.12.* *_cpython")
    add_ci_file(feedstock, "linux_64_c", "linux-64", "13.0", "3.12.* *_cpython")
    add_ci_file(feedstock, "win_64_", "win-64", "13.0", "3.12.* *_cpython")
    answer = feedstock.json("matrix", "--why")
    assert [(row["variant"], row["config"], row["python"]) for row in answer["include"]] == [
        ("cpu_py39", ".ci_support/linux_64_a.yaml", ["3.9"]),
        ("cpu_py312", ".ci_support/linux_64_b.yaml", ["3.12"]),
        ("cuda130", ".ci_support/linux_64_c.yaml", ["3.12"]),
    ]
    assert [(row["platform"], row["variant"]) for row in answer["excluded"]] == [
        ("win-64", "cuda130")
    ]
    both = ["linux-64 cpu_py39", "linux-64 cpu_py312"]
    assert names(selected(feedstock, variants=("cpu",))) == both
    assert names(selected(feedstock, variants=("CPU-py39",))) == both[:1]
    (job,) = selected(feedstock, variants=("cpu_py312",)).jobs
    owners = {output.name: output.owner for output in job.outputs}
    assert owners == {"libcomet": "comet_linux-64_cpu_py39", "comet": None}
    assert names(selected(feedstock, variants=("cpu",), pythons=("3.12",))) == both[1:]


@pytest.mark.quick
def test_python_cuts_a_job_down(feedstock):
    (job,) = selected(feedstock, variants=("cu129",), pythons=("3.14t",)).jobs
    assert {(output.name, output.python) for output in job.outputs} == {
        ("libcomet", None),
        ("comet", "3.14t"),
    }


@pytest.mark.quick
@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"variants": ("cuda130",)}, "It has: cpu_mkl, cpu_openblas, cuda129, cpu."),
        ({"variants": ("cuda129",), "platforms": ("aarch64",)}, "recipe/recipe.yaml skips it"),
        ({"pythons": ("3.11",)}, "comet builds for 3.10, 3.13, 3.14t"),
        ({"release": "2.0"}, "Change the version in recipe/recipe.yaml"),
        ({"archs": ("90",)}, "--arch: an existing feedstock is built as it is written"),
        ({"libraries": {"tensorrt": "10"}}, "recipe/conda_build_config.yaml"),
    ],
)
def test_what_the_feedstock_does_not_build_is_refused(feedstock, choices, message):
    with pytest.raises(InputError) as refusal:
        selected(feedstock, **choices)
    assert message in str(refusal.value)


@pytest.mark.quick
def test_builds_that_share_a_file_name_are_warned_of(feedstock):
    feedstock.edit(
        "recipe/recipe.yaml", "${{ accelerator }}_h${{ hash }}_3", "${{ accelerator }}_3"
    )
    mkl, _, cuda, _ = plan_matrix(opened(feedstock)).jobs
    assert "cpu_mkl and cpu_openblas are all named libcomet-2.1-cpu_3" in mkl.warnings[0]
    assert "has __cuda among its run requirements" in "".join(cuda.warnings)
    assert len(cuda.warnings) == 1


@pytest.mark.quick
def test_a_recipe_that_does_not_render_names_the_cause(feedstock):
    feedstock.edit("recipe/recipe.yaml", "blas_impl", "blas_kind")
    with pytest.raises(
        InputError, match=r"(?s)cannot render .*recipe.yaml for linux-64.*blas_kind"
    ):
        opened(feedstock)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("recipe.yaml", f"\ufeff{RECIPE}", "recipe/recipe.yaml:1: .* byte-order mark"),
        ("variants.yaml", "python: ['3.12']", "python has 1, is_python_min has 3"),
        ("feedstock.yaml", "costs: []\naxes: [cuda]", "recipe/feedstock.yaml:2: 'axes'"),
        ("variants.yaml", "python: [", "cannot read .*recipe/variants.yaml"),
    ],
    ids=["mark", "zip", "settings", "syntax"],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(feedstock, file, text, cause):
    feedstock.write(f"recipe/{file}", text)
    with pytest.raises(InputError, match=cause):
        opened(feedstock)


def test_meta_yaml_is_told_how_to_reach_the_v1_format(feedstock):
    (feedstock.root / "recipe/recipe.yaml").rename(feedstock.root / "recipe/meta.yaml")
    refusal = feedstock.run("check", code=2).stderr
    assert "needs the v1 format" in refusal
    assert "conda-recipe-manager convert" in refusal
    assert "Going on with the bundled project" in feedstock.run("catalog", "tensorrt").stderr


def test_commands_that_write_into_a_project_leave_a_feedstock_alone(feedstock):
    before = feedstock.snapshot()
    assert "did not generate" in feedstock.run("-C", "recipe", "render", code=2).stderr
    assert feedstock.snapshot() == before
