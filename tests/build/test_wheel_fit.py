"""The proof that what is compiled fits Microsoft's wheel, on the cores of its real CPU wheels."""

import subprocess
import sys
import zipfile

import pytest
from support import REPOSITORY

from feedstock_gen.tools.web import Web

SCRIPTS = REPOSITORY / "recipes/onnxruntime/wheel"


@pytest.fixture(scope="module")
def cores(tmp_path_factory):
    folder, web = tmp_path_factory.mktemp("cores"), Web()
    listed = list(web.index_files("onnxruntime"))
    found = {}
    for release in ("1.31.0", "1.31.1", "1.32.0"):
        start = f"onnxruntime-{release}-cp312-cp312-manylinux"
        wheel = next(f for f in listed if f.name.startswith(start) and "x86_64" in f.name)
        web.download(wheel.url, folder / wheel.name, lambda *_: None)
        with zipfile.ZipFile(folder / wheel.name) as archive:
            found[release] = archive.extract(
                f"onnxruntime/capi/libonnxruntime.so.{release}", folder
            )
    return found


def provider(folder, *flags, release="1.32.0", abseil="lts_20250814", functions=830):
    """Our own interface.cc, compiled with stand-ins for upstream's headers. By default they have
    the facts of 1.32.0, whose CPU wheel has 4 functions in ProviderHostCPU."""

    def table(name, size):
        return f"struct {name} {{{''.join(f'virtual void f{i}() = 0;' for i in range(size))}}};"

    tables = table("ProviderHost", functions) + table("ProviderHostCPU", 4)
    headers = {
        "core/providers/shared_library/provider_api.h": (
            f"#include <string>\nnamespace onnxruntime {{{tables}}}"
        ),
        "absl/base/options.h": f"#define ABSL_OPTION_INLINE_NAMESPACE_NAME {abseil}",
        "onnxruntime_config.h": f'#define ORT_VERSION "{release}"',
    }
    for name, text in headers.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    library = folder / "provider.so"
    compiler = ["g++", "-shared", "-fPIC", "-Wl,--gc-sections", f"-I{folder}", *flags]
    subprocess.run([*compiler, SCRIPTS / "interface.cc", "-o", library], check=True)
    return library


def fit(ours, theirs):
    command = [sys.executable, SCRIPTS / "fit.py", ours, theirs]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_provider_of_the_same_release_fits(cores, tmp_path):
    result = fit(provider(tmp_path), cores["1.32.0"])
    assert result.returncode == 0, result.stderr
    assert "functions of ProviderHost 830" in result.stdout


@pytest.mark.parametrize(
    ("flags", "facts", "difference"),
    [
        ((), {"release": "1.32.1"}, "release: 1.32.1 here, and 1.32.0 in the wheel"),
        ((), {"functions": 829}, "ProviderHost: 829 here, and 830 in the wheel"),
        ((), {"abseil": "lts_20240722"}, "abseil: lts_20240722 here"),
        (("-D_GLIBCXX_USE_CXX11_ABI=0",), {}, "std::string: C++98 here"),
    ],
)
def test_each_difference_is_refused(cores, tmp_path, flags, facts, difference):
    result = fit(provider(tmp_path, *flags, **facts), cores["1.32.0"])
    assert result.returncode == 1
    assert difference in result.stderr


def test_a_provider_from_another_release_is_refused(cores, tmp_path):
    result = fit(provider(tmp_path), cores["1.31.1"])
    assert result.returncode == 1
    assert "release: 1.32.0 here, and 1.31.1 in the wheel" in result.stderr


def test_a_core_fits_only_its_own_patch_release(cores):
    assert fit(cores["1.31.1"], cores["1.31.1"]).returncode == 0
    assert "1.31.0 here, and 1.31.1" in fit(cores["1.31.0"], cores["1.31.1"]).stderr


def test_the_source_of_another_release_makes_no_package(sandbox):
    sandbox.write("checkout/VERSION_NUMBER", "1.31.1\n")
    arguments = ("--prebuilt", "--variant=cpu", "--python=none", "--source=onnxruntime=checkout")
    result = sandbox.run("build", *arguments, code=1)
    assert "is of release 1.31.1, and the wheel of 1.32.0" in result.stderr
    assert not list(sandbox.root.glob("output/*/*.conda"))
