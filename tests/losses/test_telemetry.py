"""Packages of Microsoft's wheels write no device identifier unless asked. None has a network."""

import shutil
import subprocess

import pytest
from support import REPOSITORY, install

SESSION = "import onnxruntime as o, onnxruntime.datasets as d;"
SESSION += "o.InferenceSession(d.get_example('sigmoid.onnx'))"
# OrtApi's fourth function is CreateEnv. Other packages open the library like this, with no import.
OPEN_LIBRARY = """
import ctypes as c, sys
library = c.CDLL(sys.argv[1])
library.OrtGetApiBase.restype = table = c.POINTER(c.c_void_p)
api = c.CFUNCTYPE(table, c.c_uint32)(library.OrtGetApiBase()[0])(1)
create = c.CFUNCTYPE(c.c_void_p, c.c_int, c.c_char_p, table)(api[3])
assert not create(2, b"test", c.pointer(c.c_void_p()))
"""


@pytest.fixture
def is_tracked(tmp_path_factory):
    if subprocess.run(["sh", "-c", "unshare -rn true"], capture_output=True).returncode:
        pytest.skip("this machine cannot take the network away from a process")

    def run(*command, **env):
        home = tmp_path_factory.mktemp("home")
        env |= {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        subprocess.run([shutil.which("unshare"), "-rn", *command], env=env, check=True, cwd=home)
        return any(home.rglob("deviceid"))

    return run


def assert_off_however_python_starts(prefix, is_tracked):
    python, site = prefix / "bin/python", prefix / "lib/python3.12/site-packages"
    (library,) = site.glob("onnxruntime/capi/libonnxruntime.so.*")
    assert not is_tracked(python, "-c", SESSION)
    assert not is_tracked(python, "-c", SESSION, ORT_DISABLE_TELEMETRY="")
    assert not is_tracked(python, "-S", "-c", SESSION, PYTHONPATH=site)
    assert not is_tracked(python, "-c", OPEN_LIBRARY, library)
    activated = f'. {prefix}/etc/conda/activate.d/onnxruntime-telemetry.sh; exec "$@"'
    assert not is_tracked("sh", "-c", activated, "-", python, "-S", "-c", OPEN_LIBRARY, library)
    assert is_tracked(python, "-c", SESSION, ORT_DISABLE_TELEMETRY="0")
    assert is_tracked(python, "-c", OPEN_LIBRARY, library, ORT_DISABLE_TELEMETRY="0")


def test_the_python_package(built, tmp_path, is_tracked):
    built("--prebuilt", "--variant", "cpu", "--python", "3.12")
    prefix = install(tmp_path / "env", [built.channel], "onnxruntime 1.32.0 cpu_py312*")
    assert_off_however_python_starts(prefix, is_tracked)


@pytest.mark.quick
def test_both_recipes_turn_it_off_in_the_same_way():
    one, other = REPOSITORY.glob("recipes/**/turn_telemetry_off.sh")
    assert one.read_text() == other.read_text()


@pytest.mark.slow
def test_the_cpp_package(sandbox, tmp_path, is_tracked):
    """The headers of conda-forge's package stand in for the release's source."""
    theirs = tmp_path / "theirs"
    install(theirs, [], "onnxruntime-cpp", "python 3.12.*")
    shutil.copytree(theirs / "include/onnxruntime", sandbox.root / "checkout/include/onnxruntime")
    for name in ("VERSION_NUMBER", "LICENSE", "ThirdPartyNotices.txt"):
        sandbox.write(f"checkout/{name}", "1.32.0\n")
    arguments = ("--prebuilt", "--variant=cpu", "--python=none", "--source=onnxruntime=checkout")
    sandbox.run("build", *arguments, "--require-tests", "--install=env")

    program = (
        theirs / "bin/python",
        "-c",
        OPEN_LIBRARY,
        sandbox.root / "env/lib/libonnxruntime.so",
    )
    assert not is_tracked(*program)
    assert is_tracked(*program, ORT_DISABLE_TELEMETRY="0")
