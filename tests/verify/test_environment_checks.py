"""The checks that need an environment, through the command line and the real solver."""

import subprocess

import pytest
from support import REPOSITORY, install
from tampering import LIBRARY, by_name, failures

from feedstock_gen.channels import indexing, solver

PROBE = REPOSITORY / "recipes/onnxruntime/verify/run_on_gpu.py"


@pytest.fixture
def cuda(parts):
    # A name of its own keeps it apart from the sound package in the package cache.
    return parts("example-cpp", "cuda130", build="cuda130_h0000000_200")


@pytest.fixture
def verify(sandbox):
    def checks(*arguments, **options):
        (report,) = sandbox.json("verify", *arguments, **options)["packages"]
        return by_name(report)

    return checks


def test_the_json_the_table_and_the_job_summary_agree(sandbox, real, tmp_path):
    path, summary = real("example", "cuda130"), tmp_path / "summary.md"
    (report,) = sandbox.json("verify", path)["packages"]
    assert report["file"] == str(path) and set(report) == {"file", "checks"}
    assert by_name(report)["loading"]["status"] == "passed"
    assert by_name(report)["gpu"]["status"] == "skipped"
    table = sandbox.run(
        "verify", path, "--verbose", env={"GITHUB_STEP_SUMMARY": str(summary)}
    ).stdout
    for check in report["checks"]:
        assert set(check) == {"name", "status", "detail"} and check["detail"]
        assert f"{check['status']} {check['name']} {check['detail']}" in " ".join(table.split())
        assert f"| {check['status']} | {check['name']} |" in summary.read_text()


def test_an_undefined_symbol(cuda, verify, tmp_path):
    path = cuda.replace(LIBRARY, b"cudaMemcpy\0", b"cudaNoSuch\0").pack(tmp_path)
    found = failures(verify(path, code=1).values())
    assert found == {"loading": "libexample.so has undefined symbols: cudaNoSuch"}


def test_a_library_that_comes_from_the_host(cuda, verify, tmp_path):
    path = cuda.replace(LIBRARY, b"$ORIGIN/\0", b"$ORIGIN/x").pack(tmp_path)
    detail = failures(verify(path, code=1).values())["loading"]
    assert "takes libgcc_s.so.1 from outside the environment" in detail


def test_a_library_in_targets_is_loaded_by_its_link_in_lib(cuda, verify, tmp_path):
    """CUDA's own libraries are laid out so, with $ORIGIN as their only search path."""
    moved = f"targets/x86_64-linux/{LIBRARY}"
    cuda.files[moved] = cuda.files.pop(LIBRARY)
    cuda.links[LIBRARY] = f"../{moved}"
    assert verify(cuda.pack(tmp_path))["loading"]["status"] == "passed"


def test_with_no_driver_its_stub_stands_in_and_the_report_says_so(cuda, verify, tmp_path):
    if "libcuda.so.1" in subprocess.getoutput("/sbin/ldconfig -p"):
        pytest.skip("this machine has a driver")
    path = cuda.replace(LIBRARY, b"libgcc_s.so.1", b"libcuda.so.1").pack(tmp_path)
    check = verify(path, env={"LD_LIBRARY_PATH": ""})["loading"]
    assert check["status"] == "passed" and "its stub library stood in" in check["detail"]


def test_what_cannot_be_installed_here_is_skipped(cuda, verify, tmp_path):
    lacking = cuda.copy().depend("libnvinfer", "libnvinfer >=99").pack(tmp_path)
    check = verify(lacking)["loading"]
    assert (check["status"], check["detail"]) == ("skipped", "no channel has 'libnvinfer >=99'")

    foreign = cuda.copy(subdir="linux-aarch64")
    for path in (LIBRARY, "bin/example-saxpy"):
        foreign.poke(path, 18, "<H", 183)
    checks = verify(foreign.pack(tmp_path), code=1)  # its pages are too small for Arm
    assert checks["platform"]["status"] == checks["architectures"]["status"] == "passed"
    assert checks["loading"]["status"] == "skipped"


def test_dependencies_that_contradict_each_other_fail(cuda, verify, tmp_path):
    cuda.index["depends"].append("cuda-cudart 12.*")
    assert "cannot be installed" in verify(cuda.pack(tmp_path), code=1)["loading"]["detail"]


def test_an_installed_environment_needs_no_network_and_shows_an_overwritten_file(
    sandbox, verify, real, tmp_path
):
    channel = real("example-cpp", "cuda130").parents[1]
    prefix = install(tmp_path / "an env", [channel], "example-cpp * cuda130_h*", cuda="13.0")
    sandbox.edit("variants/matrix.yaml", "[conda-forge]", "[./no-such-channel]")
    checks = verify("--prefix", prefix)
    assert {checks[name]["status"] for name in ("files", "loading", "architectures")} == {"passed"}

    (prefix / LIBRARY).unlink()  # it is a hard link into the package cache
    (prefix / LIBRARY).write_bytes((prefix / "lib/libgcc_s.so.1").read_bytes())
    found = failures(verify("--prefix", prefix, code=1).values())
    assert f"{LIBRARY} differs" in found["files"] and "no GPU code" in found["architectures"]


def test_tensorrt_11_under_a_package_that_needs_10(sandbox, parts, real, tmp_path):
    """The TensorRT packages are stand-ins: another library under TensorRT's file name."""
    channel = tmp_path / "channel"
    for major in (10, 11):
        for name in ("libnvinfer", "libnvinfer-plugin", "libnvonnxparser"):
            fields = {"name": name, "version": f"{major}.1", "depends": [], "constrains": []}
            stand_in = parts("example-cpp", "cpu", build="standin_0", **fields)
            stand_in.files = {f"lib/{name}.so.{major}": stand_in.files[LIBRARY]}
            stand_in.pack(channel)
    parts("onnxruntime", "cuda130_tensorrt", build="cuda130_tensorrt_h0_0", depends=[]).pack(
        channel
    )
    indexing.index(channel)

    ours = real("onnxruntime", "cuda130_tensorrt").parents[1]
    channels = solver.Solver([ours.as_uri(), channel.as_uri(), "conda-forge"])
    wanted, virtual = "onnxruntime * cuda130_tensorrt_py*", solver.virtual_packages(cuda="13.0")
    assert channels.solve([wanted, "libnvinfer 10.*"], "linux-64", virtual)
    with pytest.raises(solver.Unsolvable):
        channels.solve([wanted, "libnvinfer 11.*"], "linux-64", virtual)

    forced = install(tmp_path / "env", [channel], "onnxruntime * *_h0_0", "libnvinfer 11.1.*")
    words = "needs libnvinfer.so.10, which is not found (the environment has libnvinfer.so.11)"
    assert words in sandbox.run("verify", "--prefix", forced, code=1).stdout


def test_gpu_with_no_gpu_fails(verify, real, gpu_listing):
    found = failures(
        verify(real("example-cpp", "cuda130"), "--gpu", code=1, env=gpu_listing("")).values()
    )
    assert list(found) == ["gpu"] and "no GPU" in found["gpu"]


def test_gpu_fails_a_cpu_package(verify, onnxruntime_prefix, gpu_listing):
    checks = verify("--prefix", onnxruntime_prefix, "--gpu", code=1, env=gpu_listing("9.0"))
    assert failures(checks.values()) == {"gpu": "it is built for the CPU alone (cpu)"}


@pytest.mark.parametrize("name", ["example", "example-cpp"])
def test_gpu_runs_the_built_file_and_fails_when_its_kernel_does(verify, real, gpu_listing, name):
    path = real(name, "cuda130")
    before = path.stat()
    found = failures(verify(path, "--gpu", code=1, env=gpu_listing("9.0")).values())
    assert list(found) == ["gpu"] and "CUDA" in found["gpu"]
    assert path.stat().st_mtime_ns == before.st_mtime_ns


def test_gpu_fails_an_onnxruntime_that_falls_back(verify, parts, gpu_listing, tmp_path):
    path = parts("onnxruntime", "cpu", build="cuda130_py312_h0000000_200").pack(tmp_path)
    check = verify(path, "--gpu", code=1, env=gpu_listing("9.0"))["gpu"]
    assert check["status"] == "failed"
    assert "CUDAExecutionProvider cannot take the model" in check["detail"]


def test_a_listed_provider_that_did_no_work_is_a_fallback(onnxruntime_prefix, tmp_path):
    """Azure's provider stands in for a GPU's: a session lists it, and it takes no node."""
    script = f"""
import runpy, onnxruntime
probe = runpy.run_path({str(PROBE)!r})
for provider, rows, batches in [("CPU", 4, [4]), ("CPU", "batch", [1, 16]), ("Azure", 4, [4])]:
    provider += "ExecutionProvider"
    model, options = probe["model"](rows), onnxruntime.SessionOptions()
    options.enable_profiling = True
    session = onnxruntime.InferenceSession(model, options, providers=[provider])
    assert provider in session.get_providers()
    print(probe["prove"](session, model, provider, batches) > 0)
"""
    python = onnxruntime_prefix / "bin/python"
    result = subprocess.run([python, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.split() == ["True", "True"], result.stderr
    assert "fallback: AzureExecutionProvider was asked for" in result.stderr
    assert "the profile shows CPUExecutionProvider" in result.stderr


def test_build_verifies_and_promotes_nothing_that_fails(built, sandbox):
    for package in built("example", "--variant", "cuda130", "--python", "3.12")["packages"]:
        assert by_name(package)["loading"]["status"] == "passed"

    promise = '    - {file: "*example.so"}\n'
    sandbox.edit(
        "recipes/example/feedstock.yaml", promise, f"{promise}    - {{file: libabsent.so}}\n"
    )
    result = sandbox.run("build", "example", "--variant", "cpu", "--python", "none", code=1)
    assert "libabsent.so is missing" in result.stderr
    assert not list(sandbox.root.glob("output/*/*.conda"))
