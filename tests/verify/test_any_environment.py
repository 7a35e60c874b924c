"""`--prefix` on environments of conda, pip and uv. The CUDA libraries are stand-ins."""

import pytest
from handmade import SITE, install_conda, install_wheel, library, package
from tampering import failures

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache
from feedstock_gen.verify.driver import Settings, examine_prefix

CUDART = "libcudart.so.99"
MODULE = "onnxruntime/capi/onnxruntime_pybind11_state.so"


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "an env"


@pytest.fixture
def verify(project, prefix, monkeypatch):
    """verify() gives each package's checks by name, and what was left out."""
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)

    def checks():
        reports, left_out = examine_prefix(Settings(project, Cache.at()), prefix)
        return [{check.name: check for check in report.checks} for report in reports], left_out

    return checks


@pytest.fixture
def links_cudart(tmp_path):
    library(tmp_path, CUDART)
    return lambda *flags, **more: library(tmp_path, "liba.so", f"-l:{CUDART}", *flags, **more)


def test_a_wheel_is_found_by_what_it_holds(verify, prefix, links_cudart, tmp_path):
    install_wheel(prefix, "plain", {"plain/liba.so": links_cudart()}, "uv")
    install_wheel(prefix, "cuda-in-name-only", {"words.py": b""}, "uv")
    (checks,), left_out = verify()
    assert list(left_out.values()) == [["cuda-in-name-only"]]
    assert failures(checks.values()) == {"loading": f"liba.so needs {CUDART}, which is not found"}

    runtime = {f"nvidia/cuda_runtime/lib/{CUDART}": (tmp_path / CUDART).read_bytes()}
    install_wheel(prefix, "nvidia-cuda-runtime", runtime)
    assert verify()[0][0]["loading"].status == "passed"


def test_an_environment_with_no_gpu_package_is_no_success(verify, prefix):
    install_wheel(prefix, "words", {"words.py": b""})
    with pytest.raises(InputError, match="no GPU package among its 1 package"):
        verify()


def test_onnxruntime_beside_onnxruntime_gpu(verify, prefix, links_cudart, tmp_path):
    install_wheel(prefix, "onnxruntime-gpu", {MODULE: links_cudart()})
    install_wheel(prefix, "onnxruntime", {MODULE: library(tmp_path, "libcpu.so")})
    (_, gpu), _ = verify()
    assert gpu["files"].status == "failed"
    assert "onnxruntime 1.0 is installed beside onnxruntime-gpu" in gpu["files"].detail
    assert "`pip uninstall onnxruntime onnxruntime-gpu`" in gpu["files"].detail


@pytest.mark.parametrize("is_same_version", [False, True])
def test_pip_is_named_where_it_overwrote_a_package(verify, prefix, tmp_path, is_same_version):
    install_wheel(tmp_path / "built", "a", {"a.py": b"gpu"}, "conda")
    built = [path for path in (tmp_path / "built").rglob("*") if path.is_file()]
    files = {str(path.relative_to(tmp_path / "built")): path.read_bytes() for path in built}
    install_conda(prefix, package(files))
    assert failures(verify()[0][0].values()) == {}

    install_wheel(prefix, "a" if is_same_version else "a-cpu", {"a.py": b"cpu"})
    assert verify()[0][0]["files"].detail.startswith("pip overwrote ")


def test_a_wheels_tensorrt_provider_is_its_users_choice(verify, prefix, tmp_path):
    needed = "libnvinfer.so.99"
    library(tmp_path, needed)
    install_wheel(prefix, "a", {"a/liba.so": library(tmp_path, "liba.so", f"-l:{needed}")})
    check = verify()[0][0]["loading"]
    assert check.status == "skipped" and f"for want of the optional {needed}" in check.detail

    install_wheel(prefix, "tensorrt-libs", {"tensorrt_libs/libnvinfer.so.98": b""})
    assert "(the environment has libnvinfer.so.98)" in failures(verify()[0][0].values())["loading"]


def test_a_wheel_needs_the_libraries_that_it_opens_late(verify, prefix, links_cudart):
    provider = {"onnxruntime/capi/libonnxruntime_providers_cuda.so": links_cudart()}
    install_wheel(prefix, "onnxruntime-gpu", provider, version="1.30.0")
    others = (CUDART, "libcufft.so.12", "libnvrtc.so.13")
    stand_in = library(prefix, CUDART)
    install_wheel(prefix, "nvidia-cuda", {f"nvidia/cu13/lib/{name}": stand_in for name in others})
    install_wheel(prefix, "nvidia-cudnn-cu11", {"nvidia/cudnn/lib/libcudnn.so.8": stand_in})
    detail = failures(verify()[0][0].values())["loading"]
    assert "loads libcudnn.so.9, which is not found (the environment has libcudnn.so.8)" in detail

    install_wheel(prefix, "nvidia-cudnn-cu13", {"nvidia/cudnn/lib/libcudnn.so.9": stand_in})
    check = verify()[0][0]["loading"]
    assert check.status == "warning" and "nvidia/cudnn/lib" in check.detail.partition("PATH=")[2]


def test_a_plugin_may_take_symbols_from_its_host(verify, prefix, links_cudart, tmp_path):
    plugin = links_cudart(
        "-Wl,-rpath,$ORIGIN/..", code="int host(void); int g(void){return host();}"
    )
    files = {"lib/a/liba.so": plugin, f"lib/{CUDART}": (tmp_path / CUDART).read_bytes()}
    install_conda(prefix, package(files))
    assert "undefined symbols: host" in verify()[0][0]["loading"].detail

    files["lib/libhost.so"] = library(tmp_path, "libhost.so", code="int host(void){return 1;}")
    install_conda(prefix, package(files))
    assert verify()[0][0]["loading"].status == "passed"


def test_the_drivers_stub_on_the_library_path(verify, prefix, links_cudart, tmp_path, monkeypatch):
    install_conda(prefix, package({f"{SITE}/liba.so": links_cudart()}))
    assert verify()[0][0]["driver stub"].status == "passed"
    library(tmp_path, "libcuda.so.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert f"take {tmp_path} out of LD_LIBRARY_PATH" in verify()[0][0]["driver stub"].detail


@pytest.mark.parametrize(
    ("release", "status"), [("10.14.1.48", "warning"), ("10.16.1.11", "passed")]
)
def test_the_advisory_of_an_installed_tensorrt_is_named(verify, prefix, tmp_path, release, status):
    files = {"lib/libnvinfer.so.10": library(tmp_path, "libnvinfer.so.10")}
    install_conda(prefix, package(files, name="libnvinfer", version=release))
    (checks,), _ = verify()
    assert checks["advisories"].status == status
    assert ("CVE-2026-24188" in checks["advisories"].detail) == (status == "warning")
