"""A feedstock in the shape of conda-forge's onnxruntime, from `add-axis` to its packages."""

import difflib
import json
import os
import shutil
import zipfile
from fnmatch import fnmatchcase

import pytest
from axis_support import CONFIG, Feedstock
from support import unpack

from feedstock_gen.export.conda_smithy import CondaSmithy
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.web import Web

WHEEL = "tensorrt-8.6.0-cp310-none-manylinux_2_17_x86_64.whl"
# The wheel has no headers. These declare the three functions that the stand-in source calls.
STAND_IN_HEADERS = {
    "NvInfer.h": 'extern "C" int getInferLibVersion() noexcept;',
    "NvInferVersion.h": "",
    "NvInferPlugin.h": 'extern "C" bool initLibNvInferPlugins(void*, const char*);',
    "NvOnnxParser.h": 'extern "C" int getNvOnnxParserVersion();',
}


@pytest.fixture
def staged(tmp_path):
    feedstock = Feedstock.create(tmp_path / "feedstock", "staged_feedstock")
    one_python = "python:\n  - 3.12.* *_cpython\nis_python_min:\n  - true\n"
    feedstock.write(CONFIG, feedstock.read(CONFIG) + one_python)
    return feedstock


def test_the_change_is_small_and_conda_smithy_makes_one_more_job(staged, rattler_build):
    old = staged.read().splitlines()
    said = staged.add_axis("tensorrt", "--cuda", "12.9")
    assert "warning" not in said
    assert "Add this line" not in said
    changes = list(difflib.ndiff(old, staged.read().splitlines()))
    assert [line.split()[1] for line in changes if line.startswith("- ")] == ["string:"] * 2
    assert sum(line.startswith("+ ") for line in changes) <= 17

    CondaSmithy.find(Cache.at()).rerender(staged.root)
    jobs = sorted(staged.root.glob(".ci_support/*.yaml"))
    plain, new, cpu = (staged.stock_render(rattler_build, "linux-64", job) for job in jobs)
    for recipes, glob in ((cpu, "*_0_cpu"), (plain, "*_200_cuda129"), (new, "*_200_cuda129")):
        assert [r["package"]["name"] for r in recipes] == ["onnxruntime-cpp", "onnxruntime"]
        assert all(fnmatchcase(r["build"]["string"], glob) for r in recipes)
    assert "nvinfer" not in str(plain + cpu)
    for recipe, other in zip(new, plain, strict=True):
        digest, marker, _ = recipe["build"]["string"].split("_", 2)
        assert marker == "tensorrt"
        assert not other["build"]["string"].startswith(digest)
        (staging,) = recipe["staging_caches"]
        assert "libnvinfer-devel" in staging["requirements"]["host"]
        assert "USE_TENSORRT=ON" in staging["build"]["script"]["env"]["TENSORRT_CMAKE_ARGS"]
        assert "nvinfer" not in str(recipe["requirements"])
    assert ["providers_tensorrt" in str(recipe["tests"]) for recipe in new] == [True, False]


def _tensorrt_folder(folder):
    """Lays out NVIDIA's libraries, with NVIDIA's headers where TENSORRT_HEADERS names them."""
    (folder / "lib").mkdir(parents=True)
    web = Web()
    (listed,) = {file for file in web.index_files("tensorrt") if file.name == WHEEL}
    web.download(listed.url, folder / WHEEL, lambda *_: None)
    with zipfile.ZipFile(folder / WHEEL) as wheel:
        for member in (each for each in wheel.infolist() if "/libnv" in each.filename):
            member.filename = member.filename.removeprefix("tensorrt/")
            wheel.extract(member, folder / "lib")
    (folder / WHEEL).unlink()
    for library in list(folder.glob("lib/*.so.8")):
        library.with_suffix("").symlink_to(library.name)
    if headers := os.environ.get("TENSORRT_HEADERS"):
        shutil.copytree(headers, folder / "include")
    else:
        (folder / "include").mkdir()
        for name, text in STAND_IN_HEADERS.items():
            (folder / "include" / name).write_text(f"{text}\n")
    return folder


@pytest.mark.slow
def test_the_new_variant_builds_against_the_real_tensorrt_8(staged, tmp_path):
    staged.run("add-axis", "tensorrt")
    tensorrt = _tensorrt_folder(tmp_path / "tensorrt")
    staged.run(
        *("build", "tensorrt", "--release=8.6.0", "--variant=cuda129", "--accept-license"),
        f"--source=tensorrt={tensorrt}",
    )
    shutil.rmtree(tensorrt)
    (job,) = staged.json("build", "--variant=cuda129_tensorrt", "--require-tests")["jobs"]
    assert {test["status"] for each in job["packages"] for test in each["tests"]} == {"passed"}
    (log,) = staged.root.glob("output/.feedstock-gen/logs/onnxruntime_*.log")
    assert "TensorRT's version: 8600" in log.read_text()

    files = {os.path.basename(p["file"]).rsplit("-", 2)[0]: p["file"] for p in job["packages"]}
    cpp, python = (unpack(files[n], tmp_path / n) for n in ("onnxruntime-cpp", "onnxruntime"))
    assert (cpp / "lib/libonnxruntime_providers_tensorrt.so").is_file()
    assert not list(python.rglob("libonnxruntime*"))
    index, of_python = (json.loads((at / "info/index.json").read_text()) for at in (cpp, python))
    assert {"libnvinfer >=8.6.0.12,<9", "libnvonnxparser >=8.6.0.12,<9"} <= set(index["depends"])
    assert any(spec.startswith("cudnn >=8") for spec in index["depends"])
    assert f"onnxruntime-cpp ==1.21.0 {index['build']}" in of_python["depends"]

    reports = staged.json("verify", *files.values())["packages"]
    for report in reports:
        checks = {check["name"]: check["status"] for check in report["checks"]}
        assert checks["libraries"] == checks["loading"] == checks["cuda dependency"] == "passed"
    assert len(reports) == 2
    shutil.rmtree(staged.root)  # some gigabytes
