"""The generated workflow's own steps, from plan to published channel."""

import re

import pytest
from fleets import set_fleet
from ship_support import add_user_recipe, commit_all, set_ci, set_matrix
from workflow_runner import WorkflowRun

EXAMPLE = "example_linux-64_cpu"


@pytest.fixture
def start(sandbox, runner_python, tmp_path):
    python_bin, wheel = runner_python
    add_user_recipe(sandbox, "needs_license: true\n")
    set_matrix(
        sandbox, recipes=["user", "example"], platforms=["linux-64"], cuda=["none"], python=["3.12"]
    )
    set_ci(sandbox, install=str(wheel), accept_license=["user"])
    # On four cores that is six hours, of which a shard may take four.
    sandbox.edit("recipes/example/feedstock.yaml", "cpu_hours: 0.02", "cpu_hours: 24")
    sandbox.run("render")
    base = commit_all(sandbox.root)

    def start(event, **settings):
        commit_all(sandbox.root)
        github = {"run_id": "1", "run_attempt": "1", "event_name": "push", "ref_type": "tag"}
        if event == "pull request":
            github |= {"event_name": "pull_request", "ref_type": "branch"}
            github["event"] = {"pull_request": {"base": {"sha": base}}}
        run = WorkflowRun(sandbox.root, tmp_path / "run", python_bin, github, **settings)
        return run, run.run()

    return start


def _names(folder):
    return sorted(file.name.rsplit("-", 2)[0] for file in folder.glob("linux-64/*.conda"))


def _misses(run, name):
    return run.report(name)["compiler_cache"]["misses"]


@pytest.mark.long
def test_a_tag_compiles_in_shards_builds_in_order_merges_and_publishes(start, s3):
    run, results = start(
        "tag", secrets=s3.env, variables=s3.env | {"PUBLISH_TO": "s3://packages/ci"}
    )

    jobs = ["plan", "shards", "build", "build-2", "merge", "publish"]
    assert results == dict.fromkeys(jobs, "success"), run.log
    assert _names(run.artifacts / "packages-user_linux-64_cpu") == ["user"]
    assert _names(run.artifacts / "channel") == ["example", "example-cpp", "user"]
    assert "example 1.0.0 gets cpu" in run.log.partition("Check what the solver picks")[2]
    assert _misses(run, EXAMPLE) == 0
    assert all(_misses(run, f"{EXAMPLE}-shard-{number}-of-2") for number in (1, 2))
    summary = run.summary_of("merge")
    assert "## 2 of 2 jobs passed" in summary
    row = rf"`{EXAMPLE}` \| passed \| `example-\S+conda` .* passed.* passed.* \| (\d+) of \1 \|"
    assert re.search(row, summary), summary
    assert f"`{EXAMPLE}-shard-2-of-2` | passed" in summary
    published = [each["path"] for each in s3.store.list("ci/linux-64").collect()]
    assert sum(path.endswith(".conda") for path in published) == 2
    assert not any("/user-" in path for path in published), "a licensed package went out"
    assert s3.secret not in run.log


@pytest.mark.long
def test_a_pull_request_that_changes_no_job_builds_nothing(start, sandbox):
    sandbox.write("README.md", "Words.\n")
    run, results = start("pull request", variables={"PUBLISH_TO": "s3://packages/never"})
    assert results.pop("plan") == "success", run.log
    assert set(results.values()) == {"skipped"}


@pytest.mark.long
def test_stale_generated_files_stop_the_run(start, sandbox):
    sandbox.edit("recipes/example/feedstock.yaml", "build_number: 0", "build_number: 1")
    run, results = start("pull request")
    assert results.pop("plan") == "failure"
    assert "generated files out of date" in run.log
    assert set(results.values()) == {"skipped"}


@pytest.mark.slow
def test_a_lost_shard_costs_time_and_a_failed_job_only_its_release(start, sandbox, tmp_path):
    sandbox.add_tiny_recipe('[[ "$FEEDSTOCK_CUDA" == None ]]', feedstock="axes: [cuda]\n")
    set_matrix(sandbox, recipes=["example", "tiny"], cuda=["none", "12.9"])
    sandbox.edit("recipes/example/feedstock.yaml", "axes:", "cuda: [none]\naxes:")
    sandbox.run("render")
    channel = tmp_path / "published"
    run, results = start("tag", variables={"PUBLISH_TO": str(channel)}, lose="*-shard-1-of-2")

    assert (results["shards"], results["merge"]) == ("success", "success"), run.log
    assert (results["build"], results["publish"]) == ("failure", "failure")
    assert "1 of 2 shards arrived" in run.log
    assert _misses(run, EXAMPLE) > 0
    assert run.report(EXAMPLE)["compiler_cache"]["hits"]
    assert _names(run.artifacts / "channel") == ["example", "example-cpp", "tiny"]
    assert _names(channel) == ["example", "example-cpp"], "a GPU user would get tiny's CPU build"
    summary = run.summary_of("merge")
    assert "## 2 of 3 jobs passed" in summary
    assert "`tiny_linux-64_cuda129` | **failed**" in summary
    assert f"`{EXAMPLE}-shard-1-of-2` | left no report" in summary
    assert list((run.artifacts / "log-tiny_linux-64_cuda129").glob("*.log"))


@pytest.mark.slow
def test_a_fleets_jobs_are_built_and_routed(start, sandbox, tmp_path):
    """The matrix has only the CPU's job, so the GPU's comes from the fleet."""
    sandbox.add_tiny_recipe(feedstock="axes: [cuda]\ncuda: ['12.9']\n")
    set_matrix(sandbox, recipes=["tiny"])
    set_fleet(sandbox, {"edge": "t4,driver=535", "ci": "cpu"})
    sandbox.run("render")
    channel = tmp_path / "published"
    run, results = start("tag", variables={"PUBLISH_TO": str(channel)})
    assert results["publish"] == "success", run.log
    assert _names(channel) == ["tiny", "tiny", "tiny-fleet", "tiny-fleet"]
    assert "tiny-fleet gives tiny 1.0 cuda129" in run.log


@pytest.mark.slow
def test_a_failed_build_keeps_its_cache_and_publishes_nothing(start, sandbox):
    sandbox.edit("recipes/example/build.sh", "cmake --install build", "exit 1")
    run, results = start("tag", variables={"PUBLISH_TO": "s3://packages/never"})
    assert [results[job] for job in ("build", "merge", "publish")] == [
        "failure",
        "failure",
        "skipped",
    ]
    assert "no job passed" in run.log
    (cache,) = run.caches.glob(f"ccache-{EXAMPLE}-*")
    assert any(file.is_file() and file.stat().st_size > 1000 for file in cache.rglob("*"))


@pytest.mark.slow
def test_two_variants_with_the_same_objects_share_one_compile(start, sandbox):
    sandbox.write("variants/extra.yaml", "axes: {extra: {}}\n")
    costs = "cpu_hours: 0.02, same_objects_without: extra"
    sandbox.edit("recipes/example/feedstock.yaml", "cpu_hours: 24", costs)
    sandbox.edit("recipes/example/feedstock.yaml", "axes: [cuda]", "axes: [cuda, extra]")
    set_matrix(sandbox, recipes=["example"])
    sandbox.run("render")
    run, results = start("tag")
    assert results["merge"] == "success", run.log
    assert _misses(run, f"{EXAMPLE}-shard-1-of-1") > 0
    assert _misses(run, EXAMPLE) == _misses(run, f"{EXAMPLE}_extra") == 0
