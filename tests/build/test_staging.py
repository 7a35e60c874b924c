"""Staging outputs get the check, `--with-deps`, the compiler cache and shards."""

import json
import shutil

import pytest
from support import Sandbox

STAGED = """\
outputs:
  - staging: {name: work}
    requirements: {host: [HOST]}
    build: {script: stage.sh}
  - {package: {name: one}, inherit: work}
  - {package: {name: two}, inherit: work}
"""
COMPILED = """\
recipe: {name: pair, version: "1.0"}
source: {path: src}
build: {number: 5}
outputs:
  - staging: {name: work}
    requirements:
      build: ["${{ compiler('c') }}", cmake, ninja]
    build:
      script: [cmake -B b -G Ninja, cmake --build b, cp b/*.a $PREFIX]
  - package: {name: pair}
    inherit: {from: work, run_exports: false}
"""


def staged(bench, script, host=""):
    bench.recipe("pair", body=STAGED.replace("HOST", host), head="recipe: {name: pair}")
    bench.write("recipes/pair/stage.sh", f"mkdir -p $PREFIX/share\n{script}\n")


def test_its_requirements_are_checked_and_built_first(bench):
    bench.recipe("dep", 'echo built >"$RESULT"')
    staged(bench, "cp $PREFIX/share/dep $PREFIX/share/one", host="dep")
    (job,) = json.loads(bench.call("check", "pair", "--variant=cpu", "--json", code=1).stdout)[
        "jobs"
    ]
    (failed,) = (check for check in job["checks"] if check["status"] == "failed")
    assert failed["name"] == "host requirements"
    assert "build dep --variant cpu" in failed["remedy"]
    bench.build("pair", "--with-deps")
    assert bench.result("one") == "built"


def test_it_runs_once_in_a_job_and_again_in_the_next(bench, tmp_path):
    for text in ("first", "second"):
        staged(bench, f"echo {text} | tee -a {tmp_path}/runs $PREFIX/share/one $PREFIX/share/two")
        bench.build("pair")
        assert bench.result("one") == bench.result("two") == text
    assert (tmp_path / "runs").read_text().split() == ["first", "second"]


@pytest.fixture
def feedstock(tmp_path):
    sandbox = Sandbox(tmp_path / "feedstock")
    sandbox.write("recipe/recipe.yaml", COMPILED)
    project = (
        "cmake_minimum_required(VERSION 3.20)\nproject(pair C)\nadd_library(pair one.c two.c)\n"
    )
    sandbox.write("recipe/src/CMakeLists.txt", project)
    for name in ("one", "two"):
        sandbox.write(f"recipe/src/{name}.c", f"int {name}(void) {{ return 0; }}\n")
    keys = {"c_compiler": "gcc", "c_compiler_version": "14", "channel_sources": "conda-forge"}
    sandbox.write(".ci_support/linux_64_.yaml", "".join(f"{k}: ['{v}']\n" for k, v in keys.items()))
    return sandbox


def test_its_compile_is_sharded_and_cached_and_the_shared_number_holds(feedstock, tmp_path):
    def build(cache, *options):
        env = {"CCACHE_DIR": str(tmp_path / cache)}
        return feedstock.json("build", "--variant=cpu", *options, env=env)["jobs"][0]

    for number in "12":
        assert build(number, f"--shard={number}/2")["compiler_cache"] == {"hits": 0, "misses": 1}
        shutil.copytree(tmp_path / number, tmp_path / "merged", dirs_exist_ok=True)
    job = build("merged")
    assert job["compiler_cache"] == {"hits": 2, "misses": 0}
    assert job["packages"][0]["file"].endswith(f"/{job['planned'][0]}.conda")
    assert job["planned"][0].endswith("_5")
