"""--prebuilt: what is taken from the wheel, what is compiled, and what `build` says of it."""

import shlex

import pytest

from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.feedstock.rendering import render_files
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.versions import in_range

PYTHON = {"pythons": ("3.12",)}
NO_PYTHON = {"pythons": ("none",)}
ELEVEN = {"libraries": {"tensorrt": "11.1"}}


def job_for(project, variant, platform="linux-64", **choices):
    selection = Selection((variant,), (platform,), **choices)
    (job,) = plan_request(project, project.recipe(prebuilt=True), selection).jobs
    return job


@pytest.mark.parametrize(
    ("variant", "platform", "choices", "compiled", "package", "sources"),
    [
        ("cuda130_tensorrt", "linux-64", PYTHON, "nothing", "onnxruntime", 1),
        ("cuda130_tensorrt", "linux-64", PYTHON | ELEVEN, "provider", "onnxruntime", 2),
        ("cpu", "linux-64", NO_PYTHON, "nothing", "onnxruntime-cpp", 2),
        ("cuda130_tensorrt", "linux-64", NO_PYTHON, "nothing", "onnxruntime-cpp", 2),
        ("cuda130_tensorrt", "linux-64", NO_PYTHON | ELEVEN, "provider", "onnxruntime-cpp", 2),
        ("cuda130", "linux-aarch64", PYTHON, "nothing", "onnxruntime", 1),
        ("cuda130_tensorrt", "linux-aarch64", PYTHON, "core", "onnxruntime", 2),
        ("cuda130_tensorrt", "linux-aarch64", NO_PYTHON, "core", "onnxruntime-cpp", 2),
    ],
)
def test_only_what_the_wheel_lacks_is_compiled(
    project, variant, platform, choices, compiled, package, sources
):
    job = job_for(project, variant, platform, **choices)
    assert (job.compiled, job.origin, job.gpu_archs) == (compiled, "prebuilt", ())
    assert [output.name for output in job.outputs] == [package]
    assert len(job.sources) == sources
    assert all("1.32.0" in source.file for source in job.sources)
    has_nvcc = any(name.startswith("cuda-nvcc") for name in job.requirements)
    assert has_nvcc == (compiled == "core")


def test_the_policy_of_the_source_build_does_not_bind_a_provider(project):
    job = job_for(project, "cuda129_tensorrt", release="1.21.0", libraries={"tensorrt": "8.6.0"})
    assert job.compiled == "provider"


def test_a_tensorrt_that_the_source_does_not_take_is_refused(project):
    with pytest.raises(InputError, match=r"needs TensorRT >=10,<11, not 11\.1"):
        job_for(project, "cuda129_tensorrt", release="1.26.0", **ELEVEN)


def test_a_release_with_no_known_source_is_refused_with_the_way_on(project):
    with pytest.raises(InputError, match=r"source of 1\.20\.2, which is not known\. Take a rel"):
        job_for(project, "cuda129_tensorrt", release="1.20.2", libraries={"tensorrt": "8.6.0"})


def test_each_wheel_from_1_21_has_its_source(project):
    wheels = project.recipe(prebuilt=True).feedstock.releases
    recent = {release for release in wheels if in_range(release, ">=1.21")}
    assert recent == set(project.recipe().feedstock.wheel_releases)


def estimate(sandbox, arguments):
    return sandbox.json("build", *arguments.split(), "--dry-run")["jobs"][0]["estimate"]


def test_a_long_compile_is_estimated_for_its_architectures(sandbox):
    hours = [
        estimate(sandbox, f"--variant cuda130_tensorrt {archs}")["cpu_hours"]
        for archs in ("--arch 90", "--arch 80 --arch 90", "")
    ]
    assert list(map(round, hours)) == [6, 11, 40]
    assert estimate(sandbox, "--variant cuda130_tensorrt --prebuilt --tensorrt 11.1") is None
    text = sandbox.run("build", "--variant=cuda130_tensorrt", "--dry-run").stdout
    assert "about 40 CPU hours for 8 GPU architectures" in text
    assert "feedstock-gen build --dry-run --prebuilt --variant cuda130_tensorrt" in text
    assert "leaves out onnxruntime-cpp and Python 3.10" in text
    assert "has no code for architecture 100 or 110; uses TensorRT 10.16.1" in text


def test_a_shard_is_of_the_job_that_the_final_build_takes(sandbox):
    for shard in ([], ["--shard=1/2"]):
        (job,) = sandbox.json("build", "--for=gh200", "--dry-run", *shard)["jobs"]
        assert (job["release"], job["compiled"]) == ("1.32.0", "core")


def test_the_default_wheel_and_tensorrt_raise_no_warning(project):
    assert job_for(project, "cuda130_tensorrt").warnings == ()


@pytest.mark.parametrize(
    ("slow", "release", "variant", "compiled"),
    [
        ("--variant cuda130_tensorrt --no-tuning", "1.32.0", "cuda130_tensorrt", "nothing"),
        ("--variant=cuda130_tensorrt --tensorrt 11.1", "1.32.0", "cuda130_tensorrt", "provider"),
        ("--variant cuda130_tensorrt --platform aarch64", "1.32.0", "cuda130_tensorrt", "core"),
        ("--variant cuda130 --arch=100", "1.28.0", "cuda130", "nothing"),
        ("--variant cuda129 --python none", "1.26.0", "cuda129", "nothing"),
        (
            "--variant cuda129 --platform linux-64 --platform aarch64",
            "1.26.0",
            "cuda129",
            "nothing",
        ),
        ("--for gh200,glibc=2.28", "1.31.0", "cuda130_tensorrt_slim", "all"),
        ("--for b200 --release 1.30", "1.30.0", "cuda130_tensorrt_slim", "all"),
    ],
)
def test_the_quicker_command_works_as_printed(sandbox, slow, release, variant, compiled):
    command = shlex.split(estimate(sandbox, slow)["quicker"])
    (job,) = sandbox.json(*command[1:])["jobs"]
    assert (job["release"], job["variant"], job["compiled"]) == (release, variant, compiled)


def test_no_quicker_command_is_made_up(sandbox):
    found = estimate(sandbox, "--variant cuda129_nccl --release 1.21.0")
    assert found["cpu_hours"] > 1
    assert found["quicker"] is None


def test_the_pythons_of_a_compiled_core_share_one_staging_output(project):
    asked = Selection(("cuda130_tensorrt",), ("linux-aarch64",), ("3.12", "3.13"))
    (job,) = plan_request(project, project.recipe(prebuilt=True), asked).jobs
    one, other = render_files(project.recipes[job.recipe].files(project, job), job.platform)
    assert job.compiled == "core"
    assert one.staging == other.staging != []
