"""`--with-deps` and `--install`, on a chain of tiny recipes: top needs middle, which needs base."""

import json
import os
import shlex
import subprocess

import pytest
from support import Sandbox

from feedstock_gen.build import installability
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache

BUILD = ("build", "top", "--variant", "cpu")
ALL = (*BUILD, "--with-deps", "--accept-license")
PROGRAM = (
    'mkdir "$PREFIX/bin"\n'
    """printf '#!/bin/sh\\ncat "${0%%/*}/../share/middle.txt"\\n' > "$PREFIX/bin/top"\n"""
    'chmod +x "$PREFIX/bin/top"'
)


def make_chain(sandbox):
    """No remote channel is asked. base has two versions, and only the older one will do."""
    sandbox.edit("variants/matrix.yaml", "channels: [conda-forge]", "channels: [./empty]")
    for subdir in ("noarch", "linux-64", "linux-aarch64"):
        sandbox.write(f"empty/{subdir}/repodata.json", "{}")
    versions = "needs_license: true\nreleases: {'1.0': {}, '2.0': {}}\ndefault_release: '2.0'\n"
    sandbox.add_tiny_recipe('echo "base $PKG_VERSION" > "$RESULT"', feedstock=versions, name="base")
    sandbox.add_tiny_recipe(
        'cp "$PREFIX/share/base.txt" "$RESULT"',
        "requirements:\n  host: [base <2]\n  run: [base <2]\n",
        name="middle",
    )
    sandbox.add_tiny_recipe(PROGRAM, "requirements:\n  run: [middle]\n", name="top")
    return sandbox


@pytest.fixture
def chain(sandbox):
    return make_chain(sandbox)


@pytest.fixture(scope="module")
def completed(tmp_path_factory):
    """Builds top alone, and then follows the summary's last line, with --install."""
    sandbox = make_chain(Sandbox.create(tmp_path_factory.mktemp("chain") / "project"))
    sandbox.first = sandbox.run(*BUILD).stdout
    (file,) = sandbox.root.glob("output/*/top-*.conda")
    sandbox.top = PackageFile.read(file)
    sandbox.warnings = why_not_installable(sandbox)
    command = shlex.split(sandbox.first.splitlines()[-1])
    sandbox.second = sandbox.run(*command[1:], "--install", "my env").stdout
    return sandbox


def why_not_installable(sandbox):
    channels = Channels(()).with_first(sandbox.root / "output")
    return installability.why_not_installable(sandbox.load(), channels, [sandbox.top])


def test_a_package_that_cannot_be_installed_is_not_shown_as_ready(completed):
    assert completed.first.startswith("Built, but not installable:")
    assert "no channel has 'middle'" in completed.first
    assert "conda install" not in completed.first
    assert completed.first.splitlines()[-1].split() == ["feedstock-gen", *ALL]


def test_the_shipping_commands_are_told_until_it_is_complete(completed):
    (warning,) = completed.warnings.values()
    assert "no channel has 'middle'" in warning.detail
    assert "`feedstock-gen build top --variant cpu --release 1.0 --with-deps" in warning.detail
    assert why_not_installable(completed) == {}


def test_the_environment_runs_what_the_chain_made(completed):
    assert "not installable" not in completed.second
    (line,) = (line for line in completed.second.splitlines() if "export PATH=" in line)
    result = subprocess.run(["bash", "-c", f"{line}; top"], capture_output=True, text=True)
    assert result.stdout == "base 1.0\n"


def test_a_second_run_builds_nothing_and_renews_our_own_environment(completed):
    (completed.root / "my env/notes.txt").write_text("mine")
    answer = completed.json(*ALL, "--install", "my env")
    (job,) = answer["jobs"]
    assert (job["up_to_date"], job["installable"], job["complete_with"]) == (True, True, None)
    assert answer["environment"]["verified_on_gpu"] is False
    assert (completed.root / "my env/notes.txt").read_text() == "mine"
    records = (completed.root / "my env/conda-meta").glob("*.json")
    assert {json.loads(file.read_text())["name"] for file in records} == {"base", "middle", "top"}


def test_a_dry_run_lists_the_jobs_in_order_at_the_version_that_fits(chain):
    jobs = chain.json(*BUILD, "--with-deps", "--dry-run")["jobs"]
    assert [(job["recipe"], job["release"], job["needs_license"]) for job in jobs] == [
        ("base", "1.0", True),
        ("middle", "1.0", False),
        ("top", "1.0", False),
    ]
    assert not list(chain.root.glob("output/*/*.conda"))


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--with-deps"], 2, "--accept-license"),
        (["--install", "env"], 1, "--install env --with-deps --accept-license"),
        (["--install", "recipes"], 2, "no environment that feedstock-gen made"),
        (["--install", "env", "--platform", "linux-aarch64"], 2, "this is a linux-64 machine"),
    ],
)
def test_a_refusal_comes_before_any_work(chain, arguments, code, said):
    before = chain.snapshot()
    assert said in chain.run(*BUILD, *arguments, code=code).stderr
    assert chain.snapshot() == before


@pytest.mark.parametrize(
    ("needs", "code", "said"),
    [("top", 2, "top -> middle -> base -> top"), ("nowhere", 1, "needs 'nowhere' (host")],
)
def test_a_chain_that_cannot_be_built_is_not_started(chain, needs, code, said):
    chain.edit("recipes/base/recipe.in.yaml", "build:", f"requirements:\n  host: [{needs}]\nbuild:")
    assert said in chain.run(*ALL, code=code).stderr
    assert not list(chain.root.glob("output/*/*.conda"))


def test_a_failed_dependency_stops_what_needs_it(chain):
    chain.set_tiny_script("exit 1", "base")
    answer = chain.json(*ALL, "--install", "env", code=1)
    assert "it needs middle_" in answer["jobs"][-1]["error"]
    assert not (chain.root / "env").exists()


def built_with_deps(bench, *options):
    """Builds `c`, which copies the text of `a` through `b`. Gives the recipes that had a step."""
    for name, needed in ("ba", "cb"):
        script = f'cp "$PREFIX/share/{needed}" "$RESULT"'
        bench.recipe(name, script, f"requirements: {{host: [{needed}]}}")
    said = bench.call("build", "c", "--variant=cpu", "--with-deps", "--json", *options).stdout
    return "".join(job["recipe"] for job in json.loads(said)["jobs"] if not job.get("up_to_date"))


def test_a_dependency_is_up_to_date_as_any_job_is(bench):
    bench.recipe("a", 'echo old >"$RESULT"')
    assert built_with_deps(bench) == "abc"
    assert built_with_deps(bench) == ""
    assert built_with_deps(bench, "--no-tuning", "--dry-run") == "abc"
    bench.recipe("a", 'echo new >"$RESULT"')
    assert (built_with_deps(bench), bench.result("c")) == ("abc", "new")


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_a_dependency_that_was_bumped_is_built_at_its_new_release(bench, options):
    bench.recipe("a", 'echo "$PKG_VERSION" >"$RESULT"')
    bench.build("a")
    bench.edit("recipes/a/feedstock.yaml", "'1.0': {}", "'1.0': {}, '2.0': {}")
    built_with_deps(bench, *options)
    assert bench.result("c") == "2.0"


@pytest.mark.long
def test_for_want_of_tensorrt_10_both_ways_on_are_offered(sandbox):
    job = ("build", "--variant=cuda130_tensorrt", "--prebuilt", "--python=3.12", "--dry-run")
    lines = sandbox.run(*job, "--install=env", code=1).stderr.splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("  feedstock-gen")]
    plans = [sandbox.json(*command)["jobs"][-1] for command in commands]
    assert [(plan["compiled"], plan["libraries"]["tensorrt"][:4]) for plan in plans] == [
        ("nothing", "10.1"),
        ("provider", "11.1"),
    ]


def test_cuda_118_gets_tensorrt_from_the_wheel_and_is_told_its_size(sandbox):
    job = ("--variant=cuda118_tensorrt", "--prebuilt", "--release=1.16.3", "--python=3.10")
    said = sandbox.run("check", *job, code=1).stdout
    assert "build tensorrt --prebuilt --variant cuda118 --release 8.5.3.1" in said
    assert "--source" not in said
    first, second = sandbox.json("build", *job, "--with-deps", "--dry-run")["jobs"]
    assert (first["recipe"], first["release"]) == ("tensorrt-prebuilt", "8.5.3.1")
    assert first["needed_by"].startswith(second["recipe"])
    assert all(download["size"] > 500e6 for download in first["downloads"])


@pytest.mark.slow
def test_the_environment_is_tried_on_the_gpu_where_there_is_one(sandbox):
    """nvidia-smi is a stand-in, and the recipe's GPU test passes or fails as it is told."""
    promises = "axes: [cuda]\npromises:\n  gpu_tests: [{script: verify/gpu.sh}]\n"
    sandbox.add_tiny_recipe(feedstock=promises)
    sandbox.write(
        "recipes/tiny/verify/gpu.sh", 'echo "ran in $CONDA_PREFIX"; exit "$GPU_TEST_STATUS"\n'
    )
    build = ("build", "tiny", "--variant=cuda129", "--install=env")

    def machine_with(capability, status):
        sandbox.write("bin/nvidia-smi", f"#!/bin/sh\necho {capability}\n")
        (sandbox.root / "bin/nvidia-smi").chmod(0o755)
        return {"PATH": f"{sandbox.root}/bin:{os.environ['PATH']}", "GPU_TEST_STATUS": status}

    said = sandbox.run(*build, env=machine_with("", "1")).stdout
    assert "Nothing has run on a GPU yet" in said and "env --gpu" in said
    said = sandbox.run(*build, env=machine_with("9.0", "0")).stdout
    assert f"ran in {sandbox.root / 'env'}" in said and "Nothing has run" not in said
    said = sandbox.run(*build, env=machine_with("9.0", "1"), code=1).stdout
    assert "it failed `verify`" in said and "Use it with" not in said


@pytest.mark.slow
def test_the_printed_lines_work_with_pixi_and_with_conda(chain, tmp_path):
    """top asks for a driver, and output/ has a version of zlib that will not do."""
    chain.edit("variants/matrix.yaml", "[./empty]", "[conda-forge]")
    chain.edit("recipes/top/feedstock.yaml", "origin:", "axes: [cuda]\norigin:")
    chain.add_tiny_recipe(feedstock="releases: {'0.1': {}}\n", name="zlib")
    chain.run("build", "zlib", "--variant=cpu")
    chain.edit("recipes/top/recipe.in.yaml", "[middle]", "[middle, zlib >=1.2]")
    said = chain.run("build", "top", "--variant=cuda129", *ALL[4:]).stdout
    lines = [line.strip() for line in said.splitlines() if line.startswith("  ")]
    conda = next(line for line in lines if "conda install" in line)
    pixi = lines[lines.index(conda) + 1 :]

    tools = environment_with(["pixi", "conda"], Cache.at())
    env = os.environ | {"PATH": f"{tools}/bin:{os.environ['PATH']}", "HOME": str(tmp_path)}
    for name, script in {
        "pixi": [*pixi, "CONDA_OVERRIDE_CUDA=12.9 pixi run top"],
        "conda": [
            "install -D /dev/null env/conda-meta/history",
            f"{conda} -qy -p ./env",
            "env/bin/top",
        ],
    }.items():
        (folder := tmp_path / name).mkdir()
        result = subprocess.run(
            ["bash", "-ec", "\n".join(script)], cwd=folder, env=env, capture_output=True, text=True
        )
        assert result.stdout.endswith("base 1.0\n"), result.stdout + result.stderr
