"""Packages from Microsoft's and NVIDIA's real wheels."""

import json
import os
import subprocess

import pytest
from elftools.elf.elffile import ELFFile
from support import REPOSITORY, install, unpack

from feedstock_gen.channels import solver

CAPI = "lib/python3.12/site-packages/onnxruntime/capi"


def prebuilt(built, variant):
    (package,) = built("--prebuilt", "--variant", variant, "--python", "3.12")["packages"]
    return package


def test_the_cpu_package_installs_and_runs_a_model(built, tmp_path):
    prebuilt(built, "cpu")
    prefix = install(tmp_path / "env", [built.channel], "onnxruntime 1.32.0 cpu_py312*", "pip")
    script = REPOSITORY / "recipes/onnxruntime/tests/run_model.py"
    env = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    output = subprocess.check_output([prefix / "bin/python", "-B", script], cwd=tmp_path, env=env)
    assert output.startswith(b"right output")
    subprocess.run([prefix / "bin/python", "-m", "pip", "check"], check=True)


@pytest.mark.long
def test_the_tensorrt_package_holds_the_real_provider(built, tmp_path):
    package = prebuilt(built, "cuda130_tensorrt")
    assert "/linux-64/onnxruntime-1.32.0-cuda130_tensorrt_py312_h" in package["file"]
    assert package["file"].endswith("_201.conda")
    assert [test["status"] for test in package["tests"][:3]] == ["passed"] * 3

    folder = unpack(package["file"], tmp_path)
    with (folder / CAPI / "libonnxruntime_providers_tensorrt.so").open("rb") as stream:
        tags = list(ELFFile(stream).get_section_by_name(".dynamic").iter_tags())
    assert {"libnvinfer.so.10", "libnvonnxparser.so.10"} <= {getattr(t, "needed", "") for t in tags}
    (rpath,) = (tag.rpath for tag in tags if hasattr(tag, "rpath"))
    searched = [folder / CAPI / part.replace("$ORIGIN", ".") for part in rpath.split(":")]
    assert folder / "lib" in [path.resolve() for path in searched]

    depends = json.loads((folder / "info/index.json").read_text())["depends"]
    tensorrt = ("libnvinfer", "libnvinfer-plugin", "libnvonnxparser")
    assert {"__cuda", "cudnn >=9,<10", *(f"{name} >=10,<11" for name in tensorrt)} <= set(depends)
    installed = {path.name for path in (folder / CAPI).parents[1].glob("*.dist-info")}
    assert installed == {"onnxruntime-1.32.0.dist-info", "onnxruntime_gpu-1.32.0.dist-info"}
    licenses = {path.name for path in (folder / "info/licenses").rglob("*") if path.is_file()}
    assert licenses == {"LICENSE", "ThirdPartyNotices.txt"}
    extra = json.loads((folder / "info/about.json").read_text())["extra"]
    assert extra["feedstock_gen_origin"] == "prebuilt"
    assert extra["feedstock_gen_sources"].startswith("onnxruntime_gpu-1.32.0-cp312")


@pytest.mark.slow
def test_plain_cuda_has_no_tensorrt_provider_and_wins_a_plain_request(built, tmp_path):
    prebuilt(built, "cuda130_tensorrt")
    folder = unpack(prebuilt(built, "cuda130")["file"], tmp_path)
    assert (folder / CAPI / "libonnxruntime_providers_cuda.so").exists()
    assert not (folder / CAPI / "libonnxruntime_providers_tensorrt.so").exists()
    records = solver.Solver([built.channel.as_uri(), "conda-forge"]).solve(
        ["onnxruntime 1.32.0", "python 3.12.*"], "linux-64", solver.virtual_packages(cuda="13.0")
    )
    assert any(
        record.file_name.startswith("onnxruntime-1.32.0-cuda130_py312") for record in records
    )


@pytest.mark.slow
def test_onnxruntime_links_to_the_real_tensorrt_8(built, tmp_path):
    built("tensorrt", "--prebuilt", "--release=8.5.3.1", "--variant=cuda118", "--accept-license")
    job = built("--prebuilt", "--release=1.16.3", "--variant=cuda118_tensorrt", "--python=3.10")
    assert {test["status"] for test in job["packages"][0]["tests"]} == {"passed"}
    prefix = install(
        tmp_path / "env", [built.channel], "onnxruntime * *tensorrt*", "python 3.10.*", cuda="11.8"
    )
    script = (
        "import onnxruntime, onnxruntime.datasets as d\n"
        "onnxruntime.InferenceSession(d.get_example('sigmoid.onnx'), "
        "providers=['TensorrtExecutionProvider'])\n"
    )
    # With no GPU the session fails, but only once the provider has loaded and asked the driver.
    report = "print(open('/proc/self/maps').read())"
    code = f"try:\n exec({script!r})\nexcept Exception as error:\n print(error)\n{report}"
    result = subprocess.run([prefix / "bin/python", "-c", code], capture_output=True, text=True)
    assert f"{prefix}/lib/libnvinfer.so.8" in result.stdout, result.stdout + result.stderr
    assert "libonnxruntime_providers_tensorrt.so" in result.stdout


@pytest.mark.slow
def test_a_c_program_links_against_nccl(built):
    job = built("nccl", "--prebuilt", "--variant=cuda130", "--require-tests")
    assert len(job["packages"]) == 3
    with open(job["log"]) as log:
        assert "ncclGetVersion: 2.30.4" in log.read()
