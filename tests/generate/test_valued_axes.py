"""Axes with values, such as `mpi: {values: [nompi, openmpi, mpich]}`."""

import pytest
from plan_support import assert_stock_agrees, plan_of, small_project, stock_render

from feedstock_gen.feedstock.graph import jobs_that_could_make
from feedstock_gen.model.errors import InputError, ProjectError

AXES = "{fast: {requires: cuda}, mpi: {values: [nompi, openmpi, mpich]}}"
TEMPLATE = """\
package: {name: tiny}
requirements:
  host:
    - if: mpi_enabled
      then: ${{ mpi }}
"""
RULES = """\
axes: [cuda, mpi]
exclude:
  - {markers: [cuda, mpich], kind: incompatible, reason: MPICH is not built for CUDA.}
  - {without: nompi, platform: aarch64, kind: policy, reason: No cluster has Arm.}
"""


def mpi_project(root, feedstock=RULES, axes=AXES):
    return small_project(root, TEMPLATE, feedstock, axes=axes, platforms="[linux-64, aarch64]")


def names(plan):
    return [job.name.removeprefix("tiny_linux-") for job in plan.jobs]


def test_each_value_is_a_marker_and_rules_exclude_values(rattler_build, tmp_path):
    sandbox = mpi_project(tmp_path)
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert names(plan) == [
        *("64_cpu_nompi", "64_cpu_openmpi", "64_cpu_mpich"),
        *("64_cuda130_nompi", "64_cuda130_openmpi"),
        *("aarch64_cpu_nompi", "aarch64_cuda130_nompi"),
    ]
    assert [set(job.requirements) for job in plan.jobs[:3]] == [set(), {"openmpi"}, {"mpich"}]
    assert plan.exclusions[0].reason == "MPICH is not built for CUDA."
    builds = [recipe["build"] for recipe in stock_render(rattler_build, sandbox, plan, "linux-64")]
    assert {
        build["script"]["env"]["FEEDSTOCK_MPI"]: build["variant"]["down_prioritize_variant"]
        for build in builds
    } == {"nompi": 0, "openmpi": 1, "mpich": 2}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("typed", "name"),
    [("cuda130", "cuda130_nompi"), ("CUDA13.0-OpenMPI_fast", "cuda130_fast_openmpi")],
)
def test_a_name_as_people_type_it(tmp_path, typed, name):
    plan = plan_of(mpi_project(tmp_path, "axes: [mpi, fast, cuda]"), variants=(typed,))
    assert {job.variant.name for job in plan.jobs} == {name}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("cpu_mpi", "Choose from: nompi, openmpi, mpich"),
        ("cpu_openmpi_mpich", "openmpi and mpich are values of one axis"),
        ("cpu_opnmpi", "Perhaps you meant 'cpu_openmpi'"),
    ],
)
def test_a_wrong_name_is_refused(tmp_path, typed, cause):
    with pytest.raises(InputError, match=cause):
        plan_of(mpi_project(tmp_path), variants=(typed,))


@pytest.mark.quick
def test_the_first_value_stands_for_off(tmp_path):
    axes = (
        "{mpi: {values: [nompi, openmpi], requires: cuda, opt_in: true}, ucx: {requires: openmpi}}"
    )
    sandbox = mpi_project(tmp_path, "axes: [cuda, mpi, ucx]", axes)
    here = {"platforms": ("linux-64",)}
    assert names(plan_of(sandbox, **here)) == ["64_cpu_nompi", "64_cuda130_nompi"]
    plan = plan_of(sandbox, variants=("cuda130_openmpi_ucx", "cpu_openmpi"), **here)
    assert names(plan) == ["64_cuda130_openmpi_ucx"]
    assert "The value openmpi of mpi needs cuda" in plan.exclusions[0].reason


@pytest.mark.quick
@pytest.mark.parametrize(
    ("axes", "rule", "cause"),
    [
        ("{mpi: {values: [none, openmpi]}}", "", "rename the value, as nompi"),
        ("{mpi: {values: [a, b]}, blas: {values: [b]}}", "", "'b' is a marker of the axis mpi"),
        ("{mpi: {values: [a, a]}}", "", "'a' is a marker of the axis mpi"),
        ("{mpi: {values: [a, b], library: nccl}}", "", "takes no `values`"),
        ("{mpi: {values: [a, b]}, ucx: {requires: mpi}}", "", "name one of them: a, b"),
        (AXES, "markers: mpi,", "name one of them: nompi, openmpi, mpich"),
        (AXES, "without: opnmpi,", "Perhaps you meant 'openmpi'"),
    ],
)
def test_mistakes_with_values(tmp_path, axes, rule, cause):
    feedstock = f"axes: [mpi]\nexclude: [{{{rule} kind: policy, reason: x}}]"
    with pytest.raises(ProjectError, match=cause):
        mpi_project(tmp_path, feedstock, axes).load()


@pytest.mark.quick
def test_a_dependency_is_built_with_the_value_of_the_job_that_needs_it(tmp_path):
    sandbox = mpi_project(tmp_path, "axes: [cuda, fast, mpi]")
    sandbox.write("recipes/base/feedstock.yaml", "axes: [cuda, mpi]\nreleases: {'1': {}}")
    sandbox.write("recipes/base/recipe.in.yaml", "package: {name: base}")
    job = plan_of(sandbox, variants=("cuda130_fast_mpich",)).jobs[0]
    project = sandbox.load()
    best = next(jobs_that_could_make(project, job, project.recipe("base")))
    assert best.variant.name == "cuda130_mpich"
