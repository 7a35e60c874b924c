"""The compiler cache gives the object that the compiler would, to a script of any kind."""

import json
import shutil
from pathlib import Path

import pytest
from support import result_of

TRIALS = Path(__file__).with_name("trials") / "cache_trials.py"
COMPILERS = """requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - if: cuda_enabled
      then: ${{ compiler('cuda') }}
"""


def build(sandbox, tmp_path, script, *arguments, tools=(), variant="cpu"):
    """Builds a recipe with compilers and no ccache, and returns what its script wrote."""
    extra = "".join(f"    - {tool}\n" for tool in tools)
    sandbox.write("recipes/tiny/feedstock.yaml", "axes: [cuda]\nreleases: {'1.0': {}}\n")
    sandbox.write(
        "recipes/tiny/recipe.in.yaml",
        f"package:\n  name: tiny\nbuild:\n  script: {script}\n{COMPILERS}{extra}",
    )
    env = {"CCACHE_DIR": str(tmp_path / "ccache")}
    (job,) = sandbox.json("build", "tiny", f"--variant={variant}", *arguments, env=env)["jobs"]
    return result_of(job, tmp_path / "unpacked")


@pytest.mark.parametrize("variant", ["cpu", pytest.param("cuda129", marks=pytest.mark.slow)])
@pytest.mark.long
def test_after_any_edit_the_cached_object_is_the_compilers_own(sandbox, tmp_path, variant):
    (sandbox.root / "recipes/tiny").mkdir()
    shutil.copy(TRIALS, sandbox.root / "recipes/tiny")
    text = build(sandbox, tmp_path, TRIALS.name, tools=["python 3.12.*"], variant=variant)
    trials = json.loads(text)

    assert [step["hit"] for step in trials.pop("unused macro")] == [False, True]
    for name, steps in trials.items():
        assert [step["cached"] for step in steps] == [step["alone"] for step in steps], name
        assert len({step["alone"] for step in steps}) > 1, f"no edit of `{name}` changed the object"
        if name.startswith("seed"):
            assert any(step["hit"] for step in steps), f"`{name}` never used the cache"


NUSHELL = """mkdir $"($env.PREFIX)/share"
[$env.CMAKE_CXX_COMPILER_LAUNCHER $env.CPU_COUNT $env.CCACHE_DIR $env.CUDAARCHS]
| str join " " | save $"($env.PREFIX)/share/tiny.txt"
"""


@pytest.mark.long
def test_a_nushell_script_gets_the_cache_the_job_count_and_the_architectures(sandbox, tmp_path):
    sandbox.write("recipes/tiny/build.nu", NUSHELL)
    options = ("--jobs=3", "--arch=9.0")
    text = build(sandbox, tmp_path, "build.nu", *options, tools=["nushell"], variant="cuda129")
    launcher, *rest = text.split()
    assert launcher.endswith("/launch")
    assert rest == ["3", str(tmp_path / "ccache"), "90"]


SHOW = (
    'mkdir -p $PREFIX/share; echo "${CMAKE_GENERATOR:-none} ${CMAKE_CXX_COMPILER_LAUNCHER:-none}"'
)


def test_ninja_is_the_generator_only_where_it_is_required_and_no_tuning_has_no_cache(
    sandbox, tmp_path
):
    sandbox.write("recipes/tiny/build.sh", f"{SHOW} >$PREFIX/share/tiny.txt\n")
    generator, launcher = build(sandbox, tmp_path, "build.sh").rsplit(maxsplit=1)
    assert generator != "Ninja" and launcher.endswith("/launch")
    assert build(sandbox, tmp_path, "build.sh", "--no-tuning", tools=["ninja"]) == "Ninja none"
