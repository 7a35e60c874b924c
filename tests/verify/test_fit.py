"""`--for MACHINE`, and the GPUs that a package serves."""

import pytest
from handmade import GPU, library, package
from tampering import by_name

from feedstock_gen.model.machines import parse_machine
from feedstock_gen.verify.archive import read_archive
from feedstock_gen.verify.claims import Build, claims_of
from feedstock_gen.verify.fit import check_machine, check_served

ARM = {"subdir": "linux-aarch64"}
CUDA_12 = {"build": "cuda129_h0_0", "depends": ["__cuda"]}
TEGRA = {**ARM, "build": "cuda129_h0_0", "depends": ["arm-variant * tegra"]}


def with_tensorrt(release):
    return {**CUDA_12, "about": {"extra": {"feedstock_gen_tensorrt_version": release}}}


@pytest.fixture
def build(project, tmp_path):
    def of(images, **index):
        files = {"lib/liba.so": library(tmp_path, "liba.so", gpu_code=images.split())}
        found = read_archive(package(files, **index).pack(tmp_path), tmp_path)
        return Build(found, claims_of(project, found))

    return of


@pytest.mark.parametrize(
    ("images", "index", "machine", "status", "words"),
    [
        ("sm_80", {}, "l4", "passed", "machine code for 80; it needs driver 580"),
        ("sm_80", {}, "H100", "failed", "no code for 9.0"),
        ("sm_80 compute_80", {}, "h100", "passed", "PTX for 80"),
        ("sm_90a compute_90a", {}, "b200", "failed", "no code for 10.0"),
        ("sm_80", {}, "a100,driver=550", "failed", "CUDA 13.0 needs driver 580"),
        ("sm_80 compute_80", CUDA_12, "a100,driver=550", "passed", "machine code"),
        ("compute_80_8.8", CUDA_12, "h100,driver=550", "failed", "PTX of CUDA 12.9 needs driver"),
        ("compute_80_8.4", CUDA_12, "h100,driver=550", "passed", "it needs driver 550.54.14"),
        ("compute_80_9.2", {}, "h100,driver=580.126.09", "failed", "PTX of CUDA 13.2 needs driver"),
        ("compute_80 compute_80_9.1", {}, "h100,driver=580.126.09", "failed", "PTX of CUDA 13.1"),
        ("compute_80 compute_100_9.2", {}, "h100,driver=580.126.09", "passed", "PTX for 80"),
        ("compute_70_6.5", CUDA_12, "h100,driver=550", "passed", "PTX for 70"),
        ("sm_90", {}, "gh200", "failed", "that machine is linux-aarch64"),
        ("sm_90", ARM, "9.0", "passed", "machine code for 90"),
        ("sm_70", with_tensorrt("10.14.1.48"), "v100", "failed", "runs on architecture 75 and up"),
        ("sm_120", with_tensorrt("10.7.0.23"), "rtx5090", "failed", "10.8 is the first"),
        ("sm_87", ARM | CUDA_12, "orin", "failed", "needs Tegra's toolkit"),
        ("sm_87", TEGRA, "orin", "passed", "machine code for 87"),
        ("sm_90", TEGRA, "gh200", "failed", "serves only Jetsons"),
        ("sm_110", ARM, "thor", "passed", "machine code for 110"),
        ("", {"build": "cpu_0", "depends": []}, "h100", "warning", "on the CPU alone"),
    ],
)
def test_whether_it_runs_there(project, build, images, index, machine, status, words):
    target = parse_machine(machine, project.variants.gpus)
    check = check_machine(project, build(images, **index), target)
    assert check.status == status and words in check.detail


def test_the_gpus_that_it_serves_and_those_that_it_does_not(project, build):
    detail = check_served(project, build("sm_80 sm_90a")).detail
    assert detail == "serves a100, a10, l4, h100; not v100, t4, b200, b300, rtx5090"


def test_the_command_line(sandbox, tmp_path):
    files = {"lib/liba.so": library(tmp_path, "liba.so", gpu_code=["sm_90"])}
    arguments = ("verify", package(files, depends=GPU).pack(tmp_path), "--archive-only")
    (report,) = sandbox.json(*arguments, "--for", "t4", code=1)["packages"]
    assert by_name(report)["runs on"]["detail"].startswith("not on t4")
