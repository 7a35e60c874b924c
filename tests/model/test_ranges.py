"""A range keeps the meaning that it was released with, and the recipe gets a spec that agrees."""

import pytest
from plan_support import plan_of, small_project, stock_render
from rattler import MatchSpec, Version, VersionSpec

from feedstock_gen.model.versions import conda_spec, in_range, parse_range


def solver_takes(spec, version):
    return VersionSpec(MatchSpec(spec).version).matches(Version(version))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "admitted", "refused"),
    [
        (">=10,<=10.14", "10 10.0.1.6 10.14 10.14.1.48", "9.3 10.15 10.15.0rc1 11"),
        ("<=13.0", "12.9 13 13.0 13.0.2", "13.1 13.10"),
        ("10.14", "10.14 10.14.1.48", "10.1 10.140 10.15"),
        ("== 10.14.*", "10.14.1.48", "10.15"),
        ("10.14.0", "10.14 10.14.0.3", "10.14.1"),
        (">10.13", "10.14 11.0.0.1", "10.13 10.13.3.9"),
        ("!=13.0", "12.9 13.1", "13 13.0 13.0.2"),
        ("<11", "10.99 11.0.0rc1", "11 11.0.0.1"),
        (">=2.0.0rc2", "2.0.0rc2 2.0.0", "2.0.0b3 2.0.0rc1"),
        (">=1.1.1k,<3", "1.1.1v 1.1.2", "1.1.1a 3.0"),
        ("10.9|>=10.13", "10.9.0.34 10.13.3", "10.10"),
    ],
)
def test_the_plan_and_the_solver_agree(text, admitted, refused):
    for versions, expected in ((admitted, True), (refused, False)):
        for version in versions.split():
            assert in_range(version, text) == expected, version
            assert solver_takes(f"libnvinfer {conda_spec(text)}", version) == expected, version


@pytest.mark.quick
@pytest.mark.parametrize("text", ["", "latest", ">=", "10,", "=>10", "^10.*$", "(10"])
def test_what_is_no_range_is_refused(text):
    with pytest.raises(ValueError, match="is not a range"):
        parse_range(text)


def test_the_recipe_requires_the_release_that_the_plan_picked(rattler_build, tmp_path):
    sandbox = small_project(
        tmp_path,
        "package: {name: tiny}\nrequirements:\n  run:\n    - libnvinfer ${{ tensorrt_range }}\n",
        "axes: [cuda, tensorrt]\n"
        "releases: {'1.0': {libraries: {tensorrt: {works: '>=10,<=10.14'}}}}",
        axes="{tensorrt: {requires: cuda, library: tensorrt}}",
    )
    plan = plan_of(sandbox, variants=("cuda130_tensorrt",))
    assert plan.jobs[0].libraries == {"tensorrt": "10.14.1.48"}
    (made,) = stock_render(rattler_build, sandbox, plan, "linux-64")
    spec = made["requirements"]["run"][-1]
    assert solver_takes(spec, "10.14.1.48")
    assert not solver_takes(spec, "10.15.1.29")
