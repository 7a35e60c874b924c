"""recipes/tensorrt-prebuilt, on NVIDIA's wheels and on a stand-in made from its lean runtime."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import REPOSITORY, unpack
from tensorrt_stand_ins import stand_in_wheel


def folders_of(job, folder):
    files = {
        each["file"].rsplit("/")[-1].rsplit("-", 2)[0]: each["file"] for each in job["packages"]
    }
    return {name: unpack(file, folder / name) for name, file in files.items()}


@pytest.mark.slow
def test_a_library_wheel_of_tensorrt_10_becomes_three_packages(sandbox, tmp_path):
    wheel = stand_in_wheel(sandbox, 13)
    (job,) = sandbox.json(
        *("build", "tensorrt", "--prebuilt", "--variant=cuda130", "--release=10.16.1"),
        *(f"--source=wheel={wheel}", "--accept-license", "--require-tests"),
    )["jobs"]
    folders = folders_of(job, tmp_path)
    assert {name: sorted(f.name for f in at.glob("lib/*")) for name, at in folders.items()} == {
        "libnvinfer": ["libnvinfer.so.10", "libnvinfer_builder_resource_sm90.so.10.16.1"],
        "libnvinfer-plugin": ["libnvinfer_plugin.so.10"],
        "libnvonnxparser": ["libnvonnxparser.so.10"],
    }
    info = folders["libnvinfer"] / "info"
    assert {"cuda-cudart", "cuda-nvrtc"} <= set(
        json.loads((info / "index.json").read_text())["depends"]
    )
    assert "NVIDIA" in (info / "licenses/LICENSE.txt").read_text()


@pytest.mark.slow
def test_the_real_tensorrt_8_for_cuda_12(built):
    job = built(
        "tensorrt", "--prebuilt", "--release=8.6.0", "--variant=cuda129", "--accept-license"
    )
    assert {test["status"] for each in job["packages"] for test in each["tests"]} == {"passed"}
    assert len(job["packages"]) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("machine", "cuda"),
    [
        ("t4,driver=535", 12),
        ("l4,driver=550", 12),
        ("h100,driver=580", 13),
        ("b200,driver=580", 13),
    ],
)
def test_the_readmes_second_command_ends_green(sandbox, machine, cuda):
    stand_in_wheel(sandbox, cuda)
    (command,) = re.findall(
        r"feedstock-gen (build --for here .*)", (REPOSITORY / "README.md").read_text()
    )
    answer = sandbox.json(*command.replace("here", machine).split())
    assert [job["recipe"] for job in answer["jobs"]] == [
        "tensorrt-prebuilt",
        "onnxruntime-prebuilt",
    ]
    checks = {
        (Path(report["file"]).name.rsplit("-", 2)[0], check["name"]): check["status"]
        for report in answer["environment"]["packages"]
        for check in report["checks"]
    }
    for name in ("onnxruntime", "libnvinfer", "libcufft", "libcublas", "libcudnn", "libcurand"):
        assert checks[name, "runs on"] == "passed"
    assert checks["onnxruntime", "loading"] == checks["libnvinfer", "advisories"] == "passed"
    shutil.rmtree(sandbox.root)  # some gigabytes
