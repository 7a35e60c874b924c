"""`matrix` as CI uses it: runners, stages, warnings and --changed-since."""

import json
from fnmatch import fnmatch

import pytest
from ship_support import add_user_recipe, commit_all, set_ci, set_matrix

from feedstock_gen.ci.schedule import schedule, splits
from feedstock_gen.ci.workflow import workflow_text
from feedstock_gen.feedstock.planning import plan_matrix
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


def _set_costs(sandbox, costs):
    sandbox.edit("recipes/example/feedstock.yaml", "disk_gb: 3}\n", f"disk_gb: 3}}\n  - {costs}\n")


def test_the_default_project_fits_the_free_runners(sandbox):
    result = sandbox.run("matrix", "--json")
    assert result.stderr == ""
    rows = json.loads(result.stdout)["include"]
    assert len({(row["recipe"], row["platform"], row["variant"]) for row in rows}) == len(rows)
    assert all(row["runner"] in ("ubuntu-24.04", "ubuntu-24.04-arm") for row in rows)

    jobs, shards = {row["name"]: row for row in rows}, _jobs(sandbox, "--stage", "shards")
    plain, tensorrt = (jobs[f"onnxruntime_linux-64_cuda130{end}"] for end in ("", "_tensorrt"))
    assert plain["shard_artifacts"] == tensorrt["shard_artifacts"]
    taken = [s for s in shards.values() if fnmatch(f"ccache-{s['name']}", plain["shard_artifacts"])]
    assert {shard["variant"] for shard in taken} == {"cuda130"}
    assert [shard["shard"] for shard in taken] == [
        f"{k + 1}/{len(taken)}" for k in range(len(taken))
    ]
    assert len(taken) == plain["shards"] > 1
    assert not any("tensorrt" in name or "example" in name for name in shards)
    assert plain["free_disk"] and not jobs["example_linux-64_cpu"]["free_disk"]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("costs", "runner", "count"),
    [
        ("{cpu_hours: 16}", {}, None),  # four hours on four cores
        ("{cpu_hours: 16.1}", {}, 2),
        ("{cpu_hours: 16, memory_per_compiler_gb: 7}", {}, 2),
        ("{cpu_hours: 100}", {}, 7),
        ("{cpu_hours: 100}", {"cores": 2, "memory_gb": 8}, 13),
        ("{cpu_hours: 100}", {"cores": 8, "hours": 24}, None),
    ],
)
def test_a_job_is_split_so_that_a_third_of_the_time_is_spare(sandbox, costs, runner, count):
    _set_costs(sandbox, costs)
    set_ci(sandbox, runners=[{"label": "ours", **runner}])
    project = sandbox.load()
    split = splits(schedule(project, plan_matrix(project, "example").jobs))
    assert {each.count for each in split.values()} == ({count} if count else set())


def test_a_private_repository_gets_more_shards_for_its_smaller_runners(sandbox):
    _set_costs(sandbox, "{cpu_hours: 16}")
    set_matrix(sandbox, recipes=["example"], platforms=["linux-64"], cuda=["none"])
    assert _jobs(sandbox, "--stage=shards") == {}
    assert len(_jobs(sandbox, "--stage=shards", "--private")) == 2
    project = sandbox.load()
    assert "\n  shards:\n" in workflow_text(project, plan_matrix(project).jobs)


@pytest.mark.quick
def test_trusted_publishing_is_refused_for_a_channel_that_lacks_it(sandbox):
    set_ci(sandbox, publish_to="s3://bucket/prefix", trusted_publishing=True)
    with pytest.raises(ProjectError, match=r"only a channel on prefix\.dev"):
        sandbox.load()


def test_siblings_share_a_compile_on_a_large_runner_too(sandbox):
    set_ci(sandbox, runners=[{"label": "large", "cores": 96, "memory_gb": 2000, "hours": 100}])
    assert [(s["variant"], s["shard"]) for s in _jobs(sandbox, "--stage=shards").values()] == [
        ("cuda130", "1/1")
    ] * 2


def test_what_shards_cannot_mend_is_warned_of(sandbox):
    _set_costs(sandbox, "{markers: cuda, cpu_hours: 90, cached_cpu_hours: 40, disk_gb: 90}")
    sandbox.add_tiny_recipe(feedstock="costs: [{cpu_hours: 40}]\n")
    set_matrix(sandbox, recipes=["example", "tiny"])
    warnings = sandbox.run("matrix").stderr
    assert "example cuda129, cuda130 on linux-64 will not fit the runner ubuntu-24.04" in warnings
    assert "90 GB of disk (it has 38) and about 10 hours after its shards" in warnings
    assert "about 10 hours with no shards, as it has neither ninja nor meson" in warnings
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


def test_only_the_workflow_minds_more_jobs_than_github_takes(sandbox):
    axes = ["aa", "bb", "cc", "dd", "ee", "ff", "gg", "hh"]
    sandbox.write("variants/more.yaml", json.dumps({"axes": {axis: {} for axis in axes}}))
    sandbox.add_tiny_recipe(feedstock=f"axes: [{', '.join(axes)}]\n")
    set_matrix(sandbox, recipes=["tiny", "onnxruntime"], platforms=["linux-64"])
    limit = "has 260 jobs, and GitHub Actions takes at most 256"
    assert limit in sandbox.run("render").stderr
    assert len(_jobs(sandbox)) == 260
    assert limit in sandbox.run("matrix", "--json", "--stage", "1", code=2).stderr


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
@pytest.mark.long
def test_changed_since_keeps_the_jobs_whose_inputs_changed(sandbox, path, old, new, changed):
    commit_all(sandbox.root.parent)  # the project need not be the repository's root
    sandbox.edit(path, old, new)
    sandbox.run("render")
    assert set(_jobs(sandbox, "--changed-since", "HEAD")) == set(filter(changed, _jobs(sandbox)))


@pytest.mark.long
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


def test_only_a_job_with_a_gpu_test_gets_a_gpu_runner(sandbox):
    set_matrix(sandbox, recipes=["onnxruntime", "tensorrt", "example"], platforms=["linux-64"])
    set_ci(sandbox, gpu_runners=[{"label": "t4"}])
    test = "run_on_gpu.sh, markers: cuda"
    sandbox.edit("recipes/example/feedstock.yaml", test, f"{test}, release: '>=9'")
    tested = _jobs(sandbox, "--stage=gpu")
    assert "onnxruntime_linux-64_cuda130_tensorrt" in tested
    assert {job["recipe"] for job in tested.values()} == {"onnxruntime"}


def test_render_says_what_a_cold_run_costs_a_private_repository(sandbox):
    set_matrix(sandbox, recipes=["example"], platforms=["linux-64"], cuda=["none"])
    _set_costs(sandbox, "{cpu_hours: 16, cached_cpu_hours: 1, packages_gb: 1.5}")
    said = sandbox.run("render").stderr
    # Two cores take 8.5 hours, and each of five jobs 5 minutes to set up.
    assert "about 540 minutes" in said
    assert "artifact storage for 3 GB of packages and the shards' objects" in said


def test_a_recipe_that_ci_does_not_build_shows_no_shards(sandbox):
    set_matrix(sandbox, recipes=["example"])
    assert not any(job["shards"] for job in _jobs(sandbox, "onnxruntime").values())
