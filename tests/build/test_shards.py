"""`build --shard`: the shares of a job, and the real build that follows them."""

import shutil
from pathlib import Path

import pytest
from support import unpack

from feedstock_gen.build.ninja_share import costs_of, read_times, share_out

JOB = ("build", "example", "--variant=cpu", "--python=3.12")


@pytest.mark.slow
def test_the_shards_together_leave_the_build_nothing_to_compile(sandbox, built, tmp_path):
    merged, compiled = tmp_path / "merged", []
    for number in (1, 2):
        cache = tmp_path / f"shard-{number}"
        (job,) = sandbox.json(*JOB, f"--shard={number}/2", env={"CCACHE_DIR": str(cache)})["jobs"]
        assert job["packages"] == []
        compiled.append(job["compiler_cache"]["misses"])
        shutil.copytree(cache, merged, dirs_exist_ok=True)
    assert sum(compiled) == 4 and min(compiled) > 0
    assert not list(sandbox.root.glob("output/*/*.conda"))

    (job,) = sandbox.json(*JOB, env={"CCACHE_DIR": str(merged)})["jobs"]
    assert job["compiler_cache"] == {"hits": 6, "misses": 0}
    assert job["uncached"] is None
    whole = built(*JOB[1:2], "--variant", "cpu", "--python", "3.12")
    libraries = [
        (unpack(each["packages"][0]["file"], tmp_path / name) / "lib/libexample.so").read_bytes()
        for name, each in {"sharded": job, "whole": whole}.items()
    ]
    assert libraries[0] == libraries[1]


def test_a_shard_whose_source_does_not_compile_fails(sandbox):
    sandbox.write("recipes/example/src/cpu.cpp", "this is not C++\n")
    assert "cpu.cpp" in sandbox.run(*JOB[:3], "--python=none", "--shard=1/1", code=1).stderr


def test_a_recipe_without_cmake_and_ninja_is_told_so(sandbox):
    sandbox.add_tiny_recipe()
    sandbox.edit("recipes/tiny/feedstock.yaml", "origin: repackaged\n", "")
    refusal = sandbox.run("build", "tiny", "--variant=cpu", "--shard=1/2", code=2).stderr
    assert "CMake and Ninja" in refusal


@pytest.mark.quick
def test_shares_follow_the_measured_times(tmp_path):
    file = tmp_path / "compile-times.txt"
    file.write_text("# a comment\n28 2 big.o\n0.2 0.1 big.o\n9 1 a.o\n9 1 b.o\n")
    sources = {f"{name}.o": Path(f"{name}.cc") for name in ("big", "a", "b", "new")}
    costs = costs_of(sources, read_times(file))
    assert costs == {"big.o": 30, "a.o": 10, "b.o": 10, "new.o": pytest.approx(50 / 3)}
    assert share_out(costs, {1: 0, 2: 0}) == {"big.o": 1, "new.o": 2, "a.o": 2, "b.o": 2}

    file.write_text("12 big.o\n")
    with pytest.raises(ValueError, match=r"compile-times\.txt:1"):
        read_times(file)


@pytest.mark.quick
def test_an_unmeasured_kernel_costs_what_its_neighbours_do():
    times = {"flash/a.cu": 300, "flash/b.cu": 200, "flash/host.cc": 5, "small/a.cu": 10}
    expected = {"flash/new.cu": 250, "small/new.cu": 10, "other/new.cu": 170, "small/new.cc": 5}
    sources = {name: Path(name) for name in [*times, *expected]}
    assert costs_of(sources, times) == times | expected
