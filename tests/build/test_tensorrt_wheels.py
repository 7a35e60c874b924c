"""recipes/tensorrt-prebuilt, on NVIDIA's wheels and on a stand-in made from its lean runtime."""

import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import REPOSITORY, unpack

from feedstock_gen.tools.files import sha256_of
from feedstock_gen.tools.web import Web

# What Microsoft's provider imports, and the lean runtime lacks.
BUILDER_FUNCTIONS = (
    *(f"create{name}_INTERNAL" for name in ("InferBuilder", "InferRefitter")),
    *(f"create{name}_INTERNAL" for name in ("NvOnnxParser", "NvOnnxParserRefitter")),
    "getBuilderPluginRegistry",
    "initLibNvInferPlugins",
)


def stand_in_wheel(sandbox, cuda):
    """Puts a stand-in for TensorRT 10.16.1 into sources/, and its hash into the catalog.

    NVIDIA's lean runtime is its libnvinfer. Its other libraries only have the right names.
    """
    web, folder = Web(), sandbox.root / "sources"
    folder.mkdir()
    name = f"tensorrt_lean_cu{cuda}_libs-10.16.1.11-py3-none-manylinux_2_28_x86_64.whl"
    lean, full = folder / name, folder / name.replace("lean_", "")
    (listed,) = {f for f in web.index_files(f"tensorrt-lean-cu{cuda}-libs") if f.name == name}
    web.download(listed.url, lean, lambda *_: None)
    small = ["libnvinfer_plugin.so.10", "libnvonnxparser.so.10"]
    small += [f"libnvinfer_builder_resource_{each}.so.10.16.1" for each in ("sm90", "win_sm90")]
    code = "".join(f"void {function}(void) {{}}" for function in BUILDER_FUNCTIONS)
    with zipfile.ZipFile(lean) as source, zipfile.ZipFile(full, "w") as wheel:
        for member in (each for each in source.namelist() if "vc_plugin" not in each):
            wheel.writestr(member.replace("_lean", ""), source.read(member))
        for each in small:
            command = ["gcc", "-shared", "-nostdlib", "-xc", "-", f"-Wl,-soname,{each}", "-o", each]
            subprocess.run(command, input=code, text=True, cwd=folder, check=True)
            wheel.write(folder / each, f"tensorrt_libs/{each}")
    catalog = (sandbox.root / "variants/tensorrt.yaml").read_text()
    catalog = re.sub(rf"({re.escape(full.name)}: )\w+", rf"\g<1>{sha256_of(full)}", catalog)
    sandbox.write("variants/tensorrt.yaml", catalog)
    return full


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
