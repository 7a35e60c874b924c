"""`export workflow` in an existing feedstock, and the shards that `matrix` shows there."""

import subprocess

import pytest
from build_systems import SYSTEMS, speck_feedstock
from ruamel.yaml import YAML
from ship_support import commit_all
from workflow_runner import WorkflowRun

from feedstock_gen.ci.feedstock_workflow import PATH
from feedstock_gen.export.conda_smithy import CondaSmithy
from feedstock_gen.tools.cache import Cache

JOB = "speck_linux-64_cuda129"
KERNELS = {
    f"{name}.cu": f"__global__ void {name}_kernel(int* out) {{ *out = {len(name)}; }}\n"
    f"void {name}(int* out) {{ {name}_kernel<<<1, 1>>>(out); }}\n"
    for name in ("add", "scale")
}
MESON = f"""\
project('speck', 'c', 'cpp', 'cuda')
sources = ['one.c', 'two.c'] + {list(KERNELS)}
shared_library('speck', sources, cuda_args: '-arch=sm_90', install: true)
"""
CUDA = {"cuda_compiler": "cuda-nvcc", "cuda_compiler_version": "12.9"}


@pytest.fixture
def feedstock(tmp_path):
    # meson would hand GCC's link options to nvcc.
    script = f"unset LDFLAGS\n{SYSTEMS['meson'][0]}"
    tools = ["meson", "${{ compiler('cxx') }}", "${{ compiler('cuda') }}"]
    files, host = KERNELS | {"meson.build": MESON}, ["cuda-version 12.9.*"]
    made = speck_feedstock(tmp_path / "speck-feedstock", script, tools, host, files, keys=CUDA)
    made.edit("recipe/recipe.yaml", "build:\n", "build:\n  string: cuda129_h${{ hash }}_0\n")
    made.edit("recipe/recipe.yaml", "  host:", "  run: [__cuda]\n  host:")
    return made


def shards_of(feedstock, *options):
    return [job["shards"] for job in feedstock.json("matrix", *options)["include"]]


@pytest.mark.parametrize("options", [(), ("--shards=2",)])
def test_the_linters_find_nothing_and_no_job_has_a_secret(feedstock, findings, options):
    assert f"git add --force {PATH}" in feedstock.run("export", "workflow", *options).stdout
    assert findings(feedstock.root) == []
    workflow = YAML(typ="safe").load(feedstock.root / PATH)
    assert list(workflow["jobs"]) == ["plan", "shards", "build", "merge"]
    assert "secrets." not in str(workflow)
    assert (feedstock.root / workflow["env"]["FEEDSTOCK_GEN_REQUIREMENT"]).is_file()


def test_matrix_shows_the_shards_that_the_workflow_will_run(feedstock):
    feedstock.write("recipe/feedstock.yaml", "costs: [{cpu_hours: 40}]\n")
    assert shards_of(feedstock) == [0]
    assert "export workflow" in feedstock.run("matrix").stderr
    feedstock.run("export", "workflow")
    assert shards_of(feedstock) == [3]
    feedstock.run("export", "workflow", "--shards=5")
    assert shards_of(feedstock) == [5]
    assert "about 10 hours with no shards" in feedstock.run("matrix", "--shards=1").stderr


def test_shards_are_refused_where_ninja_does_not_drive_the_compile(tmp_path):
    feedstock = speck_feedstock(tmp_path, *SYSTEMS["make"])
    feedstock.write("recipe/feedstock.yaml", "costs: [{cpu_hours: 40}]\n")
    before = feedstock.snapshot()
    assert (
        "neither ninja nor meson"
        in feedstock.run("export", "workflow", "--shards=2", code=2).stderr
    )
    assert feedstock.snapshot() == before
    assert "will not fit the runner" in feedstock.run("export", "workflow").stderr
    assert shards_of(feedstock) == [0]


def test_an_edited_workflow_is_not_overwritten_and_an_old_wheel_goes(feedstock):
    feedstock.write(".github/feedstock-gen/feedstock_gen-0.0-py3-none-any.whl", "")
    feedstock.run("export", "workflow")
    assert len(list(feedstock.root.glob(".github/feedstock-gen/*"))) == 1
    file = feedstock.root / PATH
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    feedstock.run("export", "workflow", "--shards=2")
    feedstock.edit(PATH, "ubuntu-24.04", "my-runner")
    before = feedstock.snapshot()
    assert "has changes" in feedstock.run("export", "workflow", code=2).stderr
    assert feedstock.snapshot() == before


def test_a_project_is_sent_to_render(sandbox):
    assert "`feedstock-gen render`" in sandbox.run("export", "workflow", code=2).stderr


@pytest.mark.slow
def test_its_steps_run_from_plan_to_artifacts_with_two_shards(feedstock, runner_python, tmp_path):
    feedstock.run("export", "workflow", "--shards=2")
    commit_all(feedstock.root)
    github = {"run_id": "1", "run_attempt": "1", "repository_owner": "a-maintainer"}
    run = WorkflowRun(feedstock.root, tmp_path / "run", runner_python[0], github)
    assert run.run() == dict.fromkeys(["plan", "shards", "build", "merge"], "success"), run.log
    for number in (1, 2):
        assert run.report(f"{JOB}-shard-{number}-of-2")["compiler_cache"]["misses"] == 2
    assert run.report(JOB)["compiler_cache"] == {"hits": 4, "misses": 0}
    assert run.report(JOB)["uncached"] is None
    for artifact in (f"packages-{JOB}", "channel"):
        assert list((run.artifacts / artifact).glob("linux-64/speck-1.0-cuda129_*.conda"))
    assert "## 1 of 1 jobs passed" in run.summary_of("merge")

    github["repository_owner"] = "conda-forge"
    upstream = WorkflowRun(feedstock.root, tmp_path / "upstream", runner_python[0], github)
    assert set(upstream.run().values()) == {"skipped"}


@pytest.mark.long
def test_it_survives_a_rerender(tmp_path):
    feedstock = speck_feedstock(tmp_path / "speck-feedstock", *SYSTEMS["meson"])
    about = "about: {license: MIT}\nextra: {recipe-maintainers: [conda-forge/speck]}\n"
    feedstock.edit("recipe/recipe.yaml", "tests:", f"{about}tests:")
    feedstock.write("conda-forge.yml", "conda_build_tool: rattler-build\nazure: {build_id: 1}\n")
    advice = feedstock.run("export", "workflow", "--shards=2").stdout
    before = {k: v for k, v in feedstock.snapshot().items() if k.startswith(".github/")}
    CondaSmithy.find(Cache.at()).rerender(feedstock.root)
    assert before.items() <= feedstock.snapshot().items()
    assert shards_of(feedstock) == [2]

    (add,) = (line for line in advice.splitlines() if "git add" in line)
    listing = subprocess.check_output(
        f"git init -q && {add} && git ls-files", shell=True, cwd=feedstock.root, text=True
    )
    assert sorted(listing.split()) == sorted(before)
