"""The workflow as text: the linters, its guards, and what a project's data can do to it."""

import re
import subprocess

import pytest
from ruamel.yaml import YAML
from ship_support import HOSTILE, WORKFLOW, add_user_recipe, set_ci, set_matrix
from support import REPOSITORY

from feedstock_gen.ci.workflow import workflow_text
from feedstock_gen.feedstock.planning import plan_matrix
from feedstock_gen.model.errors import ProjectError


def _workflow(sandbox):
    project = sandbox.load()
    return workflow_text(project, plan_matrix(project).jobs)


@pytest.fixture
def with_every_part(sandbox):
    add_user_recipe(sandbox)
    set_matrix(sandbox, recipes=["onnxruntime", "example", "tensorrt", "user"])
    set_ci(
        sandbox,
        gpu_runners=[{"platform": "linux-64", "label": ["self-hosted", "gpu"]}],
        publish_to="s3://bucket/channel",
        publish_licensed=True,
        accept_license=["tensorrt"],
    )
    sandbox.write(WORKFLOW, _workflow(sandbox))
    return sandbox


def test_the_linters_find_nothing_in_this_repositorys_workflows(findings, sandbox):
    assert (sandbox.root / WORKFLOW).read_text() == _workflow(sandbox)
    assert findings(sandbox.root) == []


def test_the_linters_find_nothing_with_stages_and_a_gpu_job(findings, with_every_part):
    jobs = YAML(typ="safe").load(with_every_part.root / WORKFLOW)["jobs"]
    assert list(jobs) == [
        "plan",
        "shards",
        "build",
        "shards-2",
        "build-2",
        "gpu",
        "merge",
        "publish",
    ]
    assert findings(with_every_part.root) == []


def test_trusted_publishing_gives_only_the_tags_job_an_identity(findings, sandbox):
    set_ci(sandbox, publish_to="prefix://prefix.dev/ours", trusted_publishing=True)
    sandbox.write(WORKFLOW, _workflow(sandbox))
    jobs = YAML(typ="safe").load(sandbox.root / WORKFLOW)["jobs"]
    assert [name for name, job in jobs.items() if "id-token" in job["permissions"]] == ["publish"]
    assert "--trusted-publishing" in jobs["publish"]["steps"][-1]["run"]
    assert findings(sandbox.root) == []


def test_only_a_machine_that_github_throws_away_has_its_disk_freed(with_every_part):
    jobs = YAML(typ="safe").load(with_every_part.root / WORKFLOW)["jobs"]
    steps = [step for job in jobs.values() for step in job["steps"] if "sudo" in str(step)]
    assert steps
    assert all(step["if"].endswith("runner.environment == 'github-hosted'") for step in steps)


def test_the_linters_would_find_a_fault(findings, sandbox):
    sandbox.edit(WORKFLOW, "render --check", "render $X ${{ github.event.pull_request.title }}")
    actionlint, zizmor = findings(sandbox.root)
    assert "SC2086" in actionlint
    assert "template-injection" in zizmor


def test_shellcheck_finds_nothing_in_the_recipes(lint):
    scripts = sorted(REPOSITORY.glob("recipes/**/*.sh"))
    assert REPOSITORY / "recipes/example/toolchain/activate.sh" in scripts
    assert lint("shellcheck", "--norc", "-x", "-P", "SCRIPTDIR", *scripts, cwd=REPOSITORY) == (
        0,
        "",
    )


def test_only_a_tags_job_has_secrets_and_no_script_has_an_expression(with_every_part):
    workflow = YAML(typ="safe").load(with_every_part.root / WORKFLOW)
    assert workflow["permissions"] == {}
    for name, job in workflow["jobs"].items():
        assert job["permissions"] == {"contents": "read"}
        assert ("secrets." in str(job)) == (name == "publish")
        for step in job["steps"]:
            assert "${{" not in step.get("run", "")
            assert "run" in step or re.search(r"@[0-9a-f]{40}$", step["uses"])
    assert "github.ref_type == 'tag'" in workflow["jobs"]["publish"]["if"]
    assert "feedstock-gen build" not in str(workflow["jobs"]["gpu"])
    assert "gpu" in workflow["jobs"]["merge"]["needs"]


@pytest.mark.parametrize("text", [*HOSTILE, "../up", "a b"])
def test_a_hostile_label_or_branch_is_refused(sandbox, text):
    set_ci(
        sandbox, runners=[{"label": text}], light_runner=text, branches=text, accept_license=text
    )
    with pytest.raises(ProjectError) as refusal:
        sandbox.load()
    assert len({problem.cause.split(":")[0] for problem in refusal.value.problems}) == 4


@pytest.mark.parametrize("text", [*HOSTILE, "u:hunter2@host", "host/t/hunter2"])
def test_a_hostile_or_secret_address_is_refused(sandbox, text):
    set_ci(sandbox, install=f"git+https://{text}/x", publish_to=f"quetz://{text}/x")
    with pytest.raises(ProjectError) as refusal:
        sandbox.load()
    assert len(refusal.value.problems) == 2
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "requirement",
    [
        "feedstock-gen==1.0",
        "git+https://example.invalid/a/b.git@0123abc#subdirectory=c",
        "git+ssh://git@example.invalid/a/b.git",
        "git+file:///home/a/b",
        "../my wheels/é; <<install>> & #.whl",
    ],
)
def test_a_requirement_reaches_the_workflow_as_it_is(sandbox, requirement):
    set_ci(sandbox, install=requirement)
    assert YAML(typ="safe").load(_workflow(sandbox))["env"] == {
        "FEEDSTOCK_GEN_REQUIREMENT": requirement
    }


def test_a_channels_token_reaches_no_generated_file(sandbox):
    set_matrix(sandbox, channels=["https://example.invalid/t/hunter2/ours", "conda-forge"])
    said = sandbox.run("render").stdout + sandbox.run("matrix", "--json").stdout
    holders = [path for path, content in sandbox.snapshot().items() if b"hunter2" in content]
    assert holders == ["variants/matrix.yaml"]
    assert "hunter2" not in said


def test_a_public_repository_makes_no_licensed_artifacts_unasked(with_every_part):
    plan = YAML(typ="safe").load(with_every_part.root / WORKFLOW)["jobs"]["plan"]
    (guard,) = (step for step in plan["steps"] if "public_artifacts" in step.get("run", ""))
    for private, code in (("true", 0), ("false", 1)):
        result = subprocess.run(["/bin/bash", "-ec", guard["run"]], env={"PRIVATE": private})
        assert result.returncode == code
    set_ci(with_every_part, accept_license=["tensorrt"], public_artifacts=True)
    assert "public_artifacts" not in _workflow(with_every_part)


def test_no_tags_job_waits_in_a_group_where_a_later_tag_would_cancel_it(with_every_part):
    workflow = YAML(typ="safe").load(with_every_part.root / WORKFLOW)
    assert "github.ref }}" in workflow["concurrency"]["group"]
    assert not [name for name, job in workflow["jobs"].items() if "concurrency" in job]
