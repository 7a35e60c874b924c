"""Names of variants and Pythons, and build strings as channels spell them."""

import pytest

from feedstock_gen.model import naming
from feedstock_gen.model.naming import Variant

pytestmark = pytest.mark.quick
MARKERS = ("tensorrt", "slim", "openmpi", "hdf5")


@pytest.mark.parametrize(
    ("build", "name", "python"),
    [
        ("cuda130_tensorrt_py310_h1a2b3c4_200", "cuda130_tensorrt", "3.10"),
        ("cpu_hdf5_h1a2b3c4_0", "cpu_hdf5", None),
        ("cuda120py311h1234567_200", "cuda120", "3.11"),
        ("py310cuda120habcdef0_1", "cuda120", "3.10"),
        ("cpupy39h1234567_0", "cpu", "3.9"),
        ("py312h1234567_0_cuda", "cuda", "3.12"),
        ("py3.11_cuda11.8_cudnn8.7.0_0", "cuda118", "3.11"),
        ("py3.11_cpu_0", "cpu", "3.11"),
        ("gpu_cuda118py39h15a1b2c_100", "cuda118", "3.9"),
        ("gpu_py39h15a1b2c_0", "cuda", "3.9"),
        ("cuda12_py311_240605_g7c706cc400_0", "cuda120", "3.11"),
        ("py311_cu121", "cuda121", "3.11"),
        ("cuda_12.4_h1234567_0", "cuda124", None),
        ("cuda_130h1234567_0", "cuda130", None),
        ("cuda_129_py312_tensorrt_h1234567_0", "cuda129_tensorrt", "3.12"),
        ("py312cuda_129h1234567_tensorrt_0", "cuda129_tensorrt", "3.12"),
        ("h1234567_tensorrt_200_cuda_130", "cuda130_tensorrt", None),
        ("cuda_13_h1234567_0", "cuda130", None),
        ("cuda12_9_h1234567_0", "cuda129", None),
        ("cuda_12_9py312h1234567_0", "cuda129", "3.12"),
        ("h1234567_0_cuda12_9", "cuda129", None),
        ("h1234567cuda129_0", "cuda129", None),
        ("h1234567cpu_0", "cpu", None),
        ("h1234567_cuda12_3", "cuda120", None),
        ("h1234567_cuda_112", "cuda", None),
        ("cuda_200_h1234567", "cuda", None),
        ("cuda_h1234567_0", "cuda", None),
        ("cuda92_0", "cuda92", None),
        ("mpi_openmpi_py314th1234567_3", "unmarked_openmpi", "3.14t"),
        ("py314h1234567_cudnn9_0", "unmarked", "3.14"),
        ("hc0da130_0", "unmarked", None),
        ("pyhd8ed1ab_0", "unmarked", None),
    ],
)
def test_build_strings_of_any_channel(build, name, python):
    assert naming.read_build_string(build, MARKERS).name == name
    assert naming.python_of_build_string(build) == python


@pytest.mark.parametrize(
    ("build", "number", "name"),
    [
        ("py311_cuda_110", 110, "cuda"),
        ("py311_cuda_110", 0, "cuda110"),
        ("cuda_100_h1234567", 100, "cuda"),
        ("cuda_130_h1234567_130", 130, "cuda130"),
        ("h1234567_cuda12_9", 9, "cuda120"),
        ("h1234567_cuda12_9", 1, "cuda129"),
    ],
)
def test_a_build_number_is_not_taken_for_a_version(build, number, name):
    assert naming.read_build_string(build, number=number).name == name


@pytest.mark.parametrize("python", [None, "3.9", "3.13", "3.14t"])
@pytest.mark.parametrize(
    "variant", [Variant(), Variant("12.10"), Variant("13.0", ("tensorrt", "slim", "openmpi"))]
)
def test_what_is_spelled_is_read_back(variant, python):
    build = naming.build_string(variant, python, 200, "0a1b2c3")
    assert naming.read_build_string(build, MARKERS) == variant
    assert naming.python_of_build_string(build) == python
    if python:
        assert naming.python_of_pin(naming.python_pin(python)) == python


def test_a_bare_cuda_has_no_version_and_an_unmarked_build_has_no_cuda():
    bare, unmarked = map(naming.read_build_string, ("cuda_0", "h1234567_0"))
    assert (bare.has_cuda, bare.cuda_version, bare.is_marked) == (True, None, True)
    assert (unmarked.has_cuda, unmarked.is_marked) == (False, False)
