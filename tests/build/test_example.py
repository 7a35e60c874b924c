"""Real compiles of `example`: its packages, the solver's picks, and the compiler cache."""

import json
import socket
import subprocess

import pytest
from support import install, unpack, wait_for

from feedstock_gen.channels import solver
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache

CPP_ONLY = ("build", "example", "--variant=cpu", "--python=none")


def example(built, variant):
    return built("example", "--variant", variant, "--python", "3.12")


@pytest.mark.parametrize(
    "variant", ["cpu", pytest.param("cuda129", marks=pytest.mark.slow), "cuda130"]
)
def test_each_variant_builds_and_passes_its_tests(built, variant):
    packages = example(built, variant)["packages"]
    assert [package["file"].rsplit("/")[-1].split("_h")[0] for package in packages] == [
        f"example-cpp-1.0.0-{variant}",
        f"example-1.0.0-{variant}_py312",
    ]
    assert {test["status"] for package in packages for test in package["tests"]} == {"passed"}


@pytest.mark.slow
def test_the_driver_picks_the_variant_and_outputs_do_not_mix(built):
    for variant in ("cpu", "cuda129", "cuda130"):
        example(built, variant)
    channels = solver.Solver([built.channel.as_uri(), "conda-forge"])

    def solve(driver, *specs):
        records = channels.solve(specs, "linux-64", solver.virtual_packages(cuda=driver))
        return next(str(record.build) for record in records if record.name.normalized == "example")

    for driver, variant in ((None, "cpu"), ("12.9", "cuda129"), ("13.0", "cuda130")):
        assert solve(driver, "example").startswith(f"{variant}_")
    with pytest.raises(solver.Unsolvable):
        solve("13.0", "example * cpu*", "example-cpp * cuda130*")


@pytest.mark.slow
def test_the_environments_nvcc_wins_and_archs_are_in_the_hash(
    built, sandbox, tmp_path, monkeypatch
):
    intruder = tmp_path / "bin/nvcc"
    intruder.parent.mkdir()
    intruder.write_text("#!/bin/sh\nexit 1\n")
    intruder.chmod(0o755)
    monkeypatch.setenv("PATH", str(intruder.parent), prepend=":")
    arguments = ("build", "example", "--variant=cuda130", "--arch=9.0", "--python=3.12")
    (job,) = sandbox.json(*arguments, env={"CCACHE_DIR": str(tmp_path / "ccache")})["jobs"]
    # The second output takes cpu.cpp and gpu.cu from the first.
    assert job["compiler_cache"] == {"hits": 2, "misses": 4}
    file = job["packages"][0]["file"]
    assert file.rsplit("/")[-1] != example(built, "cuda130")["packages"][0]["file"].rsplit("/")[-1]
    about = json.loads((unpack(file, tmp_path / "x") / "info/about.json").read_text())
    assert about["extra"]["feedstock_gen_gpu_archs"] == "90"

    sandbox.edit(
        "recipes/example/recipe.in.yaml", "${{ compiler('cuda') }}", "cuda-nvcc-dev_linux-64"
    )
    assert "not the build environment's" in sandbox.run(*arguments, code=1).stderr


PATCH = """--- a/example.h
+++ b/example.h
@@ -1,2 +1,3 @@
 #pragma once
+#define FROM_HEADER "patched"
 
"""  # noqa: W293


@pytest.mark.slow
def test_the_cache_never_gives_a_stale_object(sandbox, tmp_path):
    """A changed flag, patch, source and script each show in the package."""
    recipe = "recipes/example"
    sandbox.edit(f"{recipe}/src/no_gpu.cpp", '"cpu"', 'FROM_FLAG " " FROM_HEADER " source"')
    sandbox.edit(
        f"{recipe}/build.sh", "read -ra", "export CXXFLAGS+=' -DFROM_FLAG=\\\"flag\\\"'\nread -ra"
    )
    sandbox.edit(
        f"{recipe}/recipe.in.yaml", "  - path: src\n", "  - path: src\n    patches: [a.patch]\n"
    )
    sandbox.write(f"{recipe}/a.patch", PATCH)
    expected = "flag patched source"

    def build():
        (job,) = sandbox.json(*CPP_ONLY, env={"CCACHE_DIR": str(tmp_path / "ccache")})["jobs"]
        folder = unpack(job["packages"][0]["file"], tmp_path / expected)
        assert expected.encode() in (folder / "lib/libexample.so").read_bytes()
        return job["compiler_cache"]["hits"]

    assert build() == 0
    for file, old, new, hits in (
        ("src/no_gpu.cpp", "source", "edited", 2),
        ("a.patch", "patched", "repatched", 0),
        ("build.sh", "flag", "switch", 2),  # one source alone uses the macro
    ):
        sandbox.edit(f"{recipe}/{file}", old, new)
        expected = expected.replace(old, new)
        assert build() == hits

    sandbox.edit(
        f"{recipe}/build.sh", "cmake --install build", "cmake --install build; touch $PREFIX/new"
    )
    expected = expected.removeprefix("s")
    assert build() == 3
    assert (tmp_path / expected / "new").exists()


@pytest.fixture
def redis(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def answers():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    program = environment_with(["redis-server"], Cache.at()) / "bin/redis-server"
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(answers)
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.mark.slow
def test_two_machines_share_objects_through_redis(sandbox, tmp_path, redis):
    for machine, expected in (("one", {"hits": 0, "misses": 3}), ("two", {"hits": 3, "misses": 0})):
        env = {"CCACHE_REMOTE_STORAGE": redis, "CCACHE_DIR": str(tmp_path / machine / "ccache")}
        (job,) = sandbox.json(*CPP_ONLY, "--output-dir", tmp_path / machine, env=env)["jobs"]
        assert job["compiler_cache"] == expected
    prefix = install(tmp_path / "env", [tmp_path / "two"], "example-cpp")
    assert subprocess.check_output([prefix / "bin/example-saxpy"]).startswith(b"12 24 36")
