"""The generated workflow's own steps, from plan to published channel."""

import subprocess
import sys

import pytest
from ship_support import add_user_recipe, commit_all, set_ci, set_matrix
from support import REPOSITORY
from workflow_runner import WorkflowRun


@pytest.fixture(scope="module")
def runner_python(tmp_path_factory):
    """An empty environment, into which the workflow installs, and a wheel of feedstock-gen."""
    folder = tmp_path_factory.mktemp("runner")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, REPOSITORY], check=True)
    return folder / "venv" / "bin", next(folder.glob("*.whl"))


@pytest.fixture
def start(sandbox, runner_python, tmp_path):
    python_bin, wheel = runner_python
    add_user_recipe(sandbox, "needs_license: true\n")
    set_matrix(
        sandbox, recipes=["user", "example"], platforms=["linux-64"], cuda=["none"], python=["3.12"]
    )
    set_ci(sandbox, install=str(wheel), accept_license=["user"])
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


def test_a_tag_builds_in_order_merges_and_publishes(start, s3):
    run, results = start(
        "tag", secrets=s3.env, variables=s3.env | {"PUBLISH_TO": "s3://packages/ci"}
    )

    jobs = ["plan", "build", "build-2", "merge", "publish"]
    assert results == dict.fromkeys(jobs, "success"), run.log
    assert _names(run.artifacts / "packages-user_linux-64_cpu") == ["user"]
    assert _names(run.artifacts / "channel") == ["example", "example-cpp", "user"]
    assert "example 1.0.0 gets cpu" in run.log.partition("check what the solver picks")[2]
    published = [each["path"] for each in s3.store.list("ci/linux-64").collect()]
    assert sum(path.endswith(".conda") for path in published) == 2
    assert not any("/user-" in path for path in published), "a licensed package went out"
    assert s3.secret not in run.log


def test_a_pull_request_that_changes_no_job_builds_nothing(start, sandbox):
    sandbox.write("README.md", "Words.\n")
    run, results = start("pull request", variables={"PUBLISH_TO": "s3://packages/never"})
    assert results.pop("plan") == "success", run.log
    assert set(results.values()) == {"skipped"}


def test_stale_generated_files_stop_the_run(start, sandbox):
    sandbox.edit("recipes/example/feedstock.yaml", "build_number: 0", "build_number: 1")
    run, results = start("pull request")
    assert results.pop("plan") == "failure"
    assert "generated files out of date" in run.log
    assert set(results.values()) == {"skipped"}


def test_a_failed_build_keeps_its_cache_and_log_and_publishes_nothing(start, sandbox):
    sandbox.edit("recipes/example/build.sh", "cmake --install build", "exit 1")
    run, results = start("tag", variables={"PUBLISH_TO": "s3://packages/never"})
    assert (results["build"], results["merge"], results["publish"]) == (
        "failure",
        "skipped",
        "skipped",
    )
    (cache,) = run.caches.glob("ccache-example_linux-64_cpu-*")
    assert any(file.is_file() and file.stat().st_size > 1000 for file in cache.rglob("*"))
    assert list((run.artifacts / "log-example_linux-64_cpu").glob("*.log"))
