"""CUDA versions as variant configs spell them, and migrations that wait for a rerender."""

import pytest
from axis_support import CONFIG, RECIPE

from feedstock_gen.model.errors import InputError

TOOL = """\
package: {name: tool, version: "1.0"}
requirements:
  build:
    - if: cuda_compiler_version != "None"
      then: ${{ compiler('cuda') }}
  host: [python]
"""
CUDA_130 = """\
migrator_ts: 1
__migrator: {operation: key_add, primary_key: cuda_compiler_version}
cxx_compiler: [another]
cuda_compiler_version:  # [linux]
  - 13.0                # [linux]
"""


@pytest.mark.parametrize("spelled", ["12.9.*", "12.9.1"])
def test_a_version_with_a_third_part(feedstock, rattler_build, spelled):
    feedstock.set_recipe(TOOL, ("None", "12.10.*", spelled))
    feedstock.add_axis("tensorrt", "--cuda", "12.9")
    build = feedstock.new_builds(rattler_build)["tool"]["build"]["string"]
    assert build.startswith("cuda129_tensorrt_py312h")
    assert "for CUDA 12.9 already" in feedstock.add_axis("tensorrt")
    assert "cuda1210_tensorrt_" in feedstock.add_axis("tensorrt", "--cuda", "12.10")


def test_such_a_version_in_the_recipes_own_config(feedstock):
    feedstock.write(RECIPE, TOOL)
    feedstock.write(CONFIG, 'cuda_compiler_version: ["12.9.*"]\n')
    assert "cuda129_tensorrt_py310h" in feedstock.add_axis("tensorrt")


@pytest.mark.parametrize("jobs", [("None", "12.9"), ("None",), ()])
def test_a_cuda_migration_that_is_not_applied_is_named(feedstock, jobs):
    feedstock.set_recipe(TOOL, jobs)
    feedstock.write(CONFIG, 'cuda_compiler_version: [None, "12.9"]\n')
    feedstock.write(".ci_support/migrations/cuda130.yaml", CUDA_130)
    with pytest.raises(
        InputError, match=r"migrations/cuda130.yaml .* `conda-smithy rerender`"
    ) as e:
        feedstock.add_axis("tensorrt", "--cuda", "13.0")
    assert "copy" not in str(e.value)


def test_only_a_migration_that_would_change_a_job_gets_a_warning(feedstock):
    feedstock.set_recipe(TOOL, ("None", "13.0"))
    migrations = {
        "cuda130": CUDA_130,
        "unused": "migrator_ts: 2\nzlib: ['1.3']\n",
        "replaced": "migrator_ts: 3\ncxx_compiler: [older]\n",
        "applied": "migrator_ts: 4.5\ncxx_compiler: [gxx]\n",
        "python315": "migrator_ts: 5\npython: ['3.15.* *_cp315']\n",
    }
    for name, text in migrations.items():
        feedstock.write(f".ci_support/migrations/{name}.yaml", text)
    said = feedstock.add_axis("tensorrt")
    assert [name for name in migrations if f"migrations/{name}.yaml" in said] == ["python315"]


def test_a_job_that_waits_for_a_rerender_is_explained(feedstock):
    feedstock.set_recipe(TOOL, ("None", "12.9"))
    feedstock.write(".ci_support/migrations/cuda130.yaml", CUDA_130)
    said = feedstock.run("build", "--variant", "cuda130", "--dry-run", code=2).stderr
    assert ".ci_support/migrations/cuda130.yaml gives cuda_compiler_version 13.0" in said
