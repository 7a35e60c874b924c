"""`matrix` as CI uses it: runners, stages, warnings and --changed-since."""

import json

import pytest
from ship_support import WORKFLOW, add_user_recipe, commit_all, set_ci, set_matrix

from feedstock_gen.model.errors import ProjectError


def _jobs(sandbox, *arguments):
    return {entry["name"]: entry for entry in sandbox.json("matrix", *arguments)["include"]}


def test_runners_are_data(sandbox):
    large = {"recipes": "onnxruntime", "markers": "tensorrt", "platform": "linux-64", "hours": 24}
    set_ci(
        sandbox,
        runners=[large | {"label": ["self-hosted", "large"]}],
        gpu_runners=[{"platform": "linux-64", "label": "t4"}],
    )
    jobs = _jobs(sandbox)
    job = jobs["onnxruntime_linux-64_cuda130_tensorrt"]
    assert (job["runner"], job["job_minutes"]) == (["self-hosted", "large"], 1440)
    assert job["build_minutes"] < job["job_minutes"]
    assert jobs["onnxruntime_linux-64_cuda130"]["runner"] == "ubuntu-24.04"
    assert jobs["example_linux-aarch64_cpu"]["runner"] == "ubuntu-24.04-arm"
    assert all((sandbox.root / job["config"]).is_file() for job in jobs.values())
    assert set(_jobs(sandbox, "--stage", "gpu")) == {n for n in jobs if "linux-64_cuda" in n}


def test_a_runner_for_an_unknown_recipe_or_axis_is_refused(sandbox):
    set_ci(sandbox, runners=[{"recipes": "onxruntime", "markers": "tensort", "label": "x"}])
    with pytest.raises(ProjectError, match=r"(?s)meant 'tensorrt'.*meant 'onnxruntime'"):
        sandbox.load()


def test_a_job_that_will_not_fit_is_warned_of(sandbox):
    warnings = sandbox.run("matrix").stderr
    assert "cuda130_tensorrt on linux-64 will not fit the runner ubuntu-24.04" in warnings
    assert "GB of disk (it has 14)" in warnings
    assert "at its limit of 6" in warnings
    assert "example" not in warnings
    set_ci(sandbox, runners=[{"label": "large", "cores": 64, "memory_gb": 256, "disk_gb": 2040}])
    assert sandbox.run("matrix").stderr == ""


def test_only_the_tensorrt_variant_waits_for_a_local_tensorrt(sandbox):
    set_matrix(sandbox, recipes=["onnxruntime", "tensorrt"], platforms=["linux-64"])
    result = sandbox.run("matrix", "--json")
    jobs = json.loads(result.stdout)["include"]
    assert {job["name"]: job["needed_artifacts"] for job in jobs if job["stage"] == 2} == {
        "onnxruntime_linux-64_cuda130_tensorrt": "packages-tensorrt_linux-64_cuda130"
    }
    assert not any(job["accept_license"] for job in jobs)
    assert "add tensorrt to ci.accept_license" in result.stderr
    assert "builds against tensorrt 11.1" in result.stderr

    set_ci(sandbox, accept_license=["tensorrt"])
    sandbox.edit("recipes/tensorrt/feedstock.yaml", "axes:", 'default_release: "11.1"\naxes:')
    result = sandbox.run("matrix", "--json")
    jobs = json.loads(result.stdout)["include"]
    assert {job["recipe"] for job in jobs if job["accept_license"]} == {"tensorrt"}
    assert "accept_license" not in result.stderr
    assert "builds against" not in result.stderr


def test_recipes_that_need_each_other_are_refused(sandbox):
    add_user_recipe(sandbox)
    sandbox.edit("recipes/example/recipe.in.yaml", "- cmake\n", "- user\n")
    set_matrix(sandbox, recipes=["user", "example"])
    assert "need each other's packages" in sandbox.run("matrix", code=2).stderr


def test_more_jobs_than_github_takes_are_refused(sandbox):
    axes = ["aa", "bb", "cc", "dd", "ee", "ff"]
    sandbox.write("variants/more.yaml", json.dumps({"axes": {axis: {} for axis in axes}}))
    sandbox.edit("recipes/example/feedstock.yaml", "[cuda]", f"[cuda, {', '.join(axes)}]")
    before = (sandbox.root / WORKFLOW).read_text()
    for command in (["render"], ["matrix", "--json"]):
        assert (
            "392 jobs, and GitHub Actions takes at most 256" in sandbox.run(*command, code=2).stderr
        )
    assert (sandbox.root / WORKFLOW).read_text() == before


@pytest.mark.parametrize(
    ("path", "old", "new", "changed"),
    [
        ("variants/cuda.yaml", "# CUDA toolkits.", "# Toolkits.", lambda name: False),
        ("recipes/example/src/cpu.cpp", "\n", "\n\n", lambda name: name.startswith("example")),
        (
            "variants/cuda.yaml",
            "[75, 80, 86, 89, 90, 100, 110, 120]",
            "[90]",
            lambda name: "cuda130" in name,
        ),
        (
            "recipes/onnxruntime/feedstock.yaml",
            '"11.1"',
            '"10.14"',
            lambda name: "tensorrt" in name,
        ),
        ("variants/ci.yaml", "install: .", "install: feedstock-gen==9", lambda name: True),
    ],
)
def test_changed_since_keeps_the_jobs_whose_inputs_changed(sandbox, path, old, new, changed):
    commit_all(sandbox.root.parent)  # the project need not be the repository's root
    sandbox.edit(path, old, new)
    sandbox.run("render")
    assert set(_jobs(sandbox, "--changed-since", "HEAD")) == set(filter(changed, _jobs(sandbox)))


def test_changed_since_sees_another_generator(sandbox):
    sandbox.edit("recipes/example/toolchain/launch.sh", "\n", "\n# older\n")
    commit_all(sandbox.root)
    sandbox.run("render")
    assert {job["recipe"] for job in _jobs(sandbox, "--changed-since", "HEAD").values()} == {
        "example"
    }


def test_changed_since_follows_needs_both_ways(sandbox):
    add_user_recipe(sandbox)
    set_matrix(sandbox, recipes=["user", "example"], platforms=["linux-64"])
    commit_all(sandbox.root)
    sandbox.edit("recipes/user/recipe.in.yaml", "MIT", "0BSD")
    assert set(_jobs(sandbox, "--changed-since", "HEAD")) == {
        "user_linux-64_cpu",
        "example_linux-64_cpu",
    }
    commit_all(sandbox.root)
    sandbox.edit("recipes/example/build.sh", "\n", "\n\n")
    assert "user_linux-64_cpu" in _jobs(sandbox, "--changed-since", "HEAD")


def test_changed_since_with_a_bad_commit(sandbox):
    assert "not in a git repository" in sandbox.run("matrix", "--changed-since=HEAD", code=2).stderr
    sandbox.write("variants/broken.yaml", "{")
    commit_all(sandbox.root)
    (sandbox.root / "variants/broken.yaml").unlink()
    for ref in ("nowhere", "--all", "$(id)", ""):
        assert "knows no commit" in sandbox.run("matrix", f"--changed-since={ref}", code=2).stderr
    result = sandbox.run("matrix", "--changed-since=HEAD", "--json")
    assert "every job counts as changed" in result.stderr
    assert len(json.loads(result.stdout)["include"]) == len(_jobs(sandbox))
