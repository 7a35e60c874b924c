"""Other people's real binaries: conda-forge's packages, and NVIDIA's TensorRT modules."""

import subprocess
import sys

import pytest
from support import install
from tampering import by_name, failures

from feedstock_gen.channels import solver
from feedstock_gen.tools.web import Web
from feedstock_gen.verify.tensorrt import DataTypes, ask_installed

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("stem", "faults"),
    [
        ("onnxruntime-1.22.2-py312hb39aaa6_1_cpu", []),
        # readelf shows GNU_STACK as RWE in this one.
        ("onnxruntime-1.7.2-py37he8cb6d3_1", ["executable stack"]),
        pytest.param("onnxruntime-1.22.0-py312hadc37f1_200_cuda", [], marks=slow),
        pytest.param("onnxruntime-1.30.0-py314hed3df5e_202_cuda129", [], marks=slow),
        # It links five CUDA libraries, and depends on none of them.
        pytest.param(
            "onnxruntime-cpp-1.26.0-he83aaa8_200_cuda129", ["sonames", "loading"], marks=slow
        ),
    ],
)
def test_conda_forges_packages_show_only_their_real_faults(sandbox, tmp_path, stem, faults):
    name, version, build = stem.rsplit("-", 2)
    record, *_ = solver.Solver(["conda-forge"]).candidates(
        f"{name} =={version} {build}", "linux-64"
    )
    path = tmp_path / record.file_name
    Web().download(record.url, path, lambda *_: None)
    options = ["--archive-only"] if path.suffix == ".bz2" else []
    (report,) = sandbox.json("verify", path, *options, code=1 if faults else 0)["packages"]
    assert list(failures(report["checks"])) == faults
    assert by_name(report)["libraries"]["status"] == "passed"


@slow
@pytest.mark.parametrize("release", ["8.5.3.1", "10.15.1.29", "11.4.0.106"])
def test_the_table_of_data_types_agrees_with_tensorrt(project, tmp_path, release):
    if release.startswith("8."):
        specs, wheels = ["cudatoolkit 11.8.*", "cudnn 8.*"], ["tensorrt"]
    else:
        specs, wheels = [], ["tensorrt-lean-cu13-libs", "tensorrt-lean-cu13-bindings"]
    prefix = install(tmp_path / "env", [], "python 3.10.*", "libstdcxx", *specs, cuda="13.0")
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", "--no-deps"]
    subprocess.run([*pip, *(f"{wheel}=={release}" for wheel in wheels)], check=True)

    tensorrt = ask_installed(prefix)
    assert tensorrt.version == release
    by_catalog = type(tensorrt)(release, "the catalog")
    table = DataTypes(project).table.values()
    assert tensorrt.types == {each.name: each.enum for each in table if by_catalog.has(each)}


@slow
@pytest.mark.parametrize("cuda", ["12.9", "13.0"])
def test_the_empty_image_in_cufft_is_not_taken_for_its_gpu_code(sandbox, tmp_path, cuda):
    specs, virtual = ["libcufft", f"cuda-version {cuda}.*"], solver.virtual_packages(cuda=cuda)
    records = solver.Solver(["conda-forge"]).solve(specs, "linux-64", virtual)
    (record,) = (each for each in records if each.name.normalized == "libcufft")
    Web().download(record.url, tmp_path / record.file_name, lambda *_: None)
    result = sandbox.run("verify", tmp_path / record.file_name, "--archive-only", "--for=h100")
    assert "serves t4" not in result.stdout
