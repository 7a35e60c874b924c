"""Which build the real solver picks from a channel.

The cuda129 and TensorRT builds are the real cuda130 one under other names and pins: the solver
sees nothing else of a package.
"""

import pytest
from tampering import LIBRARY, by_name, failures

from feedstock_gen.channels import indexing


@pytest.fixture
def builds(parts):
    cuda129 = parts("example-cpp", "cuda130", build="cuda129_h0000000_200")
    cuda129.depend("cuda-version", "cuda-version >=12.9,<13")
    cuda129.depend("cuda-cudart", "cuda-cudart >=12.9,<13")
    cuda129.replace(LIBRARY, b"libcudart.so.13", b"libcudart.so.12")
    # It would not load, so a dependency that no channel has keeps it out of any environment.
    cuda129.depend("libcublas", "libcublas >=99")
    tensorrt = parts("example-cpp", "cuda130", build="cuda130_tensorrt_h0000000_200")
    tensorrt.index["track_features"] = parts("onnxruntime", "cuda130_tensorrt").index[
        "track_features"
    ]
    tensorrt.depend("libnvinfer", "libnvinfer >=99")
    return {
        "cpu": parts("example-cpp", "cpu"),
        "cuda129": cuda129,
        "cuda130": parts("example-cpp", "cuda130"),
        "tensorrt": tensorrt,
        "module": parts("example", "cuda130"),
    }


@pytest.fixture
def verify_channel(sandbox, tmp_path):
    def checks(packages, code=0, after_indexing=()):
        channel = tmp_path / "channel"
        for package in packages:
            package.pack(channel)
        indexing.index(channel)
        for package in after_indexing:
            package.pack(channel)
        *_, report = sandbox.json("verify", channel, code=code)["packages"]
        assert report["file"] == str(channel / "linux-64")
        return by_name(report)

    return checks


def test_each_machine_gets_its_build(builds, verify_channel):
    checks = verify_channel(builds.values())
    assert {check["status"] for check in checks.values()} == {"passed"}
    for name, line in [
        ("no driver", "example-cpp 1.0.0 gets cpu"),
        ("CUDA 12.9 driver", "example-cpp 1.0.0 gets cuda129"),
        ("CUDA 13.0 driver", "example-cpp 1.0.0 gets cuda130"),
        ("tensorrt on request", "example-cpp 1.0.0 gets cuda130"),
        ("tensorrt on request", "example-cpp 1.0.0 *tensorrt* gets cuda130_tensorrt"),
        (
            "tensorrt on request",
            "solved without what no channel has: libcublas >=99, libnvinfer >=99",
        ),
    ]:
        assert line in checks[name]["detail"].splitlines()


def test_what_a_channel_has_no_builds_for_is_skipped(builds, verify_channel):
    statuses = {name: c["status"] for name, c in verify_channel([builds["cuda130"]]).items()}
    assert statuses.pop("index") == statuses.pop("CUDA 13.0 driver") == "passed"
    assert set(statuses.values()) == {"skipped"} and len(statuses) == 4


def test_a_gpu_build_that_reaches_machines_with_no_driver(builds, verify_channel):
    checks = verify_channel([builds["cpu"], builds["cuda130"].depend("__cuda")], code=1)
    assert failures(checks.values()) == {"no driver": "example-cpp 1.0.0 gets cuda130, not cpu"}


def test_a_cpu_build_that_outranks_the_gpu_build(builds, verify_channel):
    checks = verify_channel([builds["cpu"].copy(build_number=201), builds["cuda130"]], code=1)
    assert failures(checks.values()) == {
        "CUDA 13.0 driver": "example-cpp 1.0.0 gets cpu, not cuda130"
    }


def test_tensorrt_that_comes_unasked(builds, verify_channel):
    pushy = builds["tensorrt"].copy(build_number=201)
    del pushy.index["track_features"]
    found = failures(verify_channel([builds["cuda130"], pushy], code=1).values())
    assert "gets cuda130_tensorrt, not cuda130" in found["tensorrt on request"]


def test_outputs_of_different_variants_that_install_together(builds, verify_channel):
    unpinned = [builds[name].copy(constrains=[]) for name in ("cpu", "module")]
    found = failures(verify_channel(unpinned, code=1).values())
    assert list(found) == ["siblings"] and "installs with" in found["siblings"]


def test_a_package_that_the_index_lacks(builds, verify_channel):
    checks = verify_channel([builds["cpu"]], code=1, after_indexing=[builds["cuda130"]])
    assert list(failures(checks.values())) == ["index"]
