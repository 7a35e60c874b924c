"""Cross builds for linux-aarch64, with their tests under qemu."""

import json

import pytest
from elftools.elf.elffile import ELFFile
from support import unpack

from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.tools.files import locked
from feedstock_gen.tools.machine import host_platform

pytestmark = pytest.mark.skipif(host_platform() != "linux-64", reason="no cross build on Arm")
ARM = ("--platform", "linux-aarch64")


@pytest.fixture(autouse=True)
def one_cross_build_at_a_time(built):
    """They share a package cache, in which each needs both platforms' `_openmp_mutex`."""
    with locked(built.channel.parents[1] / "cross.lock"):
        yield


def _tests(job):
    (package,) = job["packages"]
    return [(test["status"], test["detail"]) for test in package["tests"][1:]]


def test_example_is_cross_compiled_and_runs(built, tmp_path):
    job = built("example", "--variant", "cpu", "--python", "none", *ARM)
    assert _tests(job) == [("passed", "under qemu")]
    with (unpack(job["packages"][0]["file"], tmp_path) / "bin/example-saxpy").open("rb") as program:
        assert ELFFile(program)["e_machine"] == "EM_AARCH64"


@pytest.mark.slow
def test_prebuilt_onnxruntime_runs_a_model(built):
    job = built("--prebuilt", "--variant", "cpu", "--python", "3.13", *ARM)
    assert _tests(job) == [("passed", "under qemu")] * 2


@pytest.mark.slow
def test_prebuilt_onnxruntime_for_cuda_runs_a_model_on_the_cpu(built):
    job = built("--prebuilt", "--variant", "cuda130", "--python", "3.13", *ARM)
    assert [(status, detail[:10]) for status, detail in _tests(job)] == [
        ("passed", "under qemu")
    ] * 2


def test_a_test_that_fails_under_qemu_fails_the_build(sandbox):
    script = "python -c 'import platform, sys; sys.exit(platform.machine())'"
    tests = f"tests:\n  - script: {script}\n    requirements:\n      run: [python 3.13.*]\n"
    sandbox.add_tiny_recipe(tests=tests)
    message = sandbox.run("build", "tiny", "--variant", "cpu", *ARM, code=1).stderr
    assert "failed its test" in message
    assert "  aarch64\n" in message
    assert not list(sandbox.root.glob("output/*/*.conda"))


def test_a_cross_build_leaves_the_package_cache_of_native_builds_alone(sandbox, tmp_path):
    """Both platforms have a file of this package with the same name, and so one folder for it."""
    sandbox.add_tiny_recipe(
        tests="requirements:\n  host: [_openmp_mutex]\n"
        "tests:\n  - {script: 'true', requirements: {run: [_openmp_mutex]}}\n"
    )
    cache = tmp_path / "rattler"
    env = {"RATTLER_CACHE_DIR": str(cache)}
    (job,) = sandbox.json("build", "tiny", "--variant=cpu", *ARM, env=env)["jobs"]
    assert [test["detail"] for test in job["packages"][0]["tests"]] == ["under qemu"]

    def subdirs(pattern):
        return {json.loads(path.read_bytes())["subdir"] for path in cache.glob(pattern)}

    assert "linux-aarch64" not in subdirs("pkgs/*/info/index.json")
    assert subdirs("cross-linux-aarch64/pkgs/_openmp_mutex-*/info/index.json") == {"linux-aarch64"}


def test_what_cannot_run_is_skipped_with_the_reason(sandbox):
    sandbox.add_tiny_recipe(
        tests="requirements:\n  run: [no-such-library]\n"
        "tests:\n"
        "  - script: 'false'\n"
        "  - script: 'true'\n"
        "  - {script: 'true', requirements: {run: [no-such-tool]}}\n"
        "  - {script: 'true', requirements: {run: [gxx_linux-aarch64]}}\n"
    )
    (job,) = sandbox.json("build", "tiny", "--variant", "cpu", *ARM)["jobs"]
    tests = job["packages"][0]["tests"]
    assert [test["status"] for test in tests] == ["skipped", "passed", "skipped", "skipped"]
    reasons = ["without no-such-library"] * 2 + ["no-such-tool", "compiles a program"]
    assert all(reason in test["detail"] for reason, test in zip(reasons, tests, strict=True))


def test_jetsons_architectures_can_be_asked_for(project):
    selection = Selection(("cuda130",), ("linux-aarch64",), archs=("8.7", "11.0"))
    (job,) = plan_request(project, project.recipe(), selection).jobs
    assert job.gpu_archs == ("87-real", "110a-real")  # the default release has no PTX
