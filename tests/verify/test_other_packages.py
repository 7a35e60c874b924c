"""Faults and false alarms in packages that no recipe of ours made."""

import pytest
from handmade import CUDA, GPU, library, package
from support import archive_checks
from tampering import failures, tar_of, write_conda

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.verify.driver import Settings, verify_files

WORK = "/home/ci/output/bld/rattler-build_a_1700000000"


@pytest.fixture
def verify(project, tmp_path):
    """verify(*PARTS) gives the failures of a channel with them; nothing else is to be had."""

    def found(*packages):
        channel = tmp_path / "channel"
        for each in packages:
            each.pack(channel)
        for version in ("12.9", "13.0"):
            fields = {"version": version, "constrains": [f"__cuda >={version[:2]}"]}
            package(None, "cuda-version", "0", [], **fields).pack(channel)
        settings = Settings(project, Cache.at(), install=False)
        return failures(c for report in verify_files(settings, [channel]) for c in report.checks)

    return found


@pytest.mark.parametrize(("ptx", "status"), [("compute_90a", "failed"), ("compute_90", "passed")])
def test_ptx_for_one_gpu_alone_keeps_no_promise_of_ptx(examine, tmp_path, ptx, status):
    files = {"lib/liba.so": library(tmp_path, "liba.so", gpu_code=["sm_90a", ptx])}
    about = {"extra": {"feedstock_gen_gpu_archs": "90"}}
    assert examine(package(files, about=about))["architectures"].status == status


def test_a_release_without_ptx_is_not_asked_for_any(examine, tmp_path):
    files = {"lib/liba.so": library(tmp_path, "liba.so", gpu_code=["sm_80", "sm_90a"])}
    about = {"extra": {"feedstock_gen_gpu_archs": "80-real 90a-real"}}
    assert examine(package(files, about=about))["architectures"].status == "passed"


def test_the_newest_release_is_for_the_cpu_alone(verify):
    old = [package(build="cpu_h1234567_0", depends=[]), package(build_number=200)]
    assert verify(*old) == {}
    found = verify(package(build="cpu_h1234567_0", depends=[], version="1.1"))
    assert found == {"CUDA 13.0 driver": "a gets 1.1 cpu: the newest with a GPU build is 1.0"}


def test_a_gpu_build_that_cannot_be_installed(verify):
    found = verify(
        package(build="cpu_h1234567_0", depends=[]),
        package(depends=[*GPU, "helper"], build_number=200),
        package(name="helper", build="h0_0", depends=["cuda-version 12.9.*"]),
    )
    assert f"a-1.0-{CUDA} cannot be installed" in found["CUDA 13.0 driver"]


def test_two_outputs_that_hold_one_path(verify):
    about = {"extra": {"feedstock_gen_recipe": "a"}}
    one, other = (package({"lib/core.dat": n.encode()}, n, about=about) for n in ("a", "b"))
    assert "holds lib/core.dat too" in verify(one, other)["shared paths"]
    assert verify(other.copy(constrains=["a <0a0"])) == {}


def test_the_drivers_stub_on_a_search_path_or_shipped(examine, tmp_path):
    stub = library(tmp_path, "libcuda.so.1")
    searching = library(tmp_path, "liba.so", "-l:libcuda.so.1", "-Wl,-rpath,$ORIGIN/stubs")
    plain = {"lib/liba.so": library(tmp_path, "liba.so", "-l:libcuda.so.1", "-Wl,-rpath,$ORIGIN")}
    for files, status in [
        ({"lib/liba.so": searching}, "failed"),
        (plain | {"lib/libcuda.so.1": stub}, "failed"),
        (plain | {"lib/stubs/libcuda.so.1": stub}, "passed"),
    ]:
        assert examine(package(files))["driver stub"].status == status


@pytest.mark.parametrize(
    ("constrains", "status"),
    [
        (["cuda-cudart >=13,<14"], "passed"),
        (["cuda-version >=13,<14"], "passed"),
        (["cuda-cudart >=12,<13"], "failed"),
        ([], "failed"),
    ],
)
def test_an_optional_library_is_one_that_it_constrains(examine, tmp_path, constrains, status):
    library(tmp_path, "libcudart.so.13")
    files = {"lib/a/libplugin.so": library(tmp_path, "libplugin.so", "-l:libcudart.so.13")}
    checks = examine(package(files, "a", "h0_0", ["__glibc >=2.36"], constrains=constrains))
    assert checks["sonames"].status == status
    assert failures(checks.values()).keys() <= {"sonames"}


def test_a_library_that_another_gpu_build_may_bring_is_a_warning(examine, tmp_path):
    library(tmp_path, "libcudart.so.13")
    files = {"lib/liba.so": library(tmp_path, "liba.so", "-l:libcudart.so.13")}
    for spec, status in (("pytorch * cuda*", "warning"), ("pytorch * cpu*", "failed")):
        assert examine(package(files, depends=[*GPU, spec]))["sonames"].status == status


@pytest.mark.parametrize(
    "build", ["cuda_130h1234567_0", "cuda13_0_h1234567_0", "h1234567_0_cuda_130", "py312_cuda_130"]
)
def test_a_marker_with_an_underscore_holds_the_package_to_its_cuda(examine, build):
    assert examine(package(build=build))["cuda dependency"].status == "passed"
    other = package(build=build, depends=["__cuda", "cuda-version >=12.9,<13"])
    assert "its marker says CUDA 13.0" in examine(other)["cuda dependency"].detail


@pytest.mark.parametrize("build", [CUDA, "py3.11_cuda13.0_cudnn9.1.0_0", "gpu_h1234567_0"])
def test_a_cuda_build_needs_the_driver_unless_its_project_opts_out(examine, build):
    lacking = package(build=build, depends=GPU[1:])
    assert examine(lacking)["cuda dependency"].status == "failed"
    lacking.about = {"extra": {"feedstock_gen_driver": "optional"}}
    assert examine(lacking)["cuda dependency"].status == "passed"


@pytest.mark.parametrize(
    ("path", "text", "status"),
    [
        ("lib/cmake/a/a.cmake", f'set(A "{WORK}/host_env_placehold_pla/include")', "failed"),
        ("lib/pkgconfig/a.pc", "Libs: -L/opt/conda/conda-bld/a_17/_build_env/lib", "failed"),
        ("bin/a", f"#!{WORK}/build_env/bin/python", "failed"),
        ("share/a/config.py", f'COMPILER = "{WORK}/build_env/bin/cc"', "warning"),
        ("lib/cmake/a/a.cmake", f"# Generated from {WORK}/work/a.in", "passed"),
        ("share/a/README", "Packages go into conda-bld/linux-64/.", "passed"),
    ],
)
def test_build_paths_in_text_files(examine, path, text, status):
    assert examine(package({path: text.encode()}))["build paths"].status == status


@pytest.mark.parametrize(("size", "status"), [(4096, "failed"), (65536, "passed")])
def test_arm_servers_have_large_pages(examine, tmp_path, size, status):
    files = {"lib/liba.so": library(tmp_path, "liba.so", f"-Wl,-z,max-page-size={size}")}
    arm = package(files, subdir="linux-aarch64").poke("lib/liba.so", 18, "<H", 183)
    assert examine(arm)["page size"].status == status
    assert not examine(package({"lib/liba.so": library(tmp_path, "liba.so")}))["page size"].applies


def test_a_project_adds_a_library_family(sandbox, project, tmp_path):
    library(tmp_path, "libown.so.2")
    path = package({"lib/liba.so": library(tmp_path, "liba.so", "-l:libown.so.2")}).pack(tmp_path)
    assert failures(archive_checks(project, path)) == {}
    sandbox.write("variants/verify/libraries.yaml", "families: [{stems: libown, packages: own}]")
    assert "does not depend on own" in failures(archive_checks(sandbox.load(), path))["sonames"]


@pytest.mark.parametrize("about", [{"extra": None}, {"extra": []}, []])
def test_an_odd_about_json_does_no_harm(examine, about):
    odd = package()
    odd.about = about
    assert failures(examine(odd).values()) == {}


def test_ten_million_entries_are_refused_before_they_are_parsed(project, tmp_path):
    small = package()
    paths = b'{"paths":[' + b"{}," * 10**7 + b"{}]}"
    path = small.pack(tmp_path)
    write_conda(path, tar_of(small.info() | {"info/paths.json": paths}), tar_of(small.files))
    with pytest.raises(InputError, match="far more entries than the archive has files"):
        archive_checks(project, path)


def test_markdown_has_the_packages_hash(sandbox, tmp_path):
    path = package().pack(tmp_path)
    text = sandbox.run("verify", path, "--archive-only", "--markdown").stdout
    assert text.startswith("## ") and sha256_of(path) in text and "| passed | files |" in text
