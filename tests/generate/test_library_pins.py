"""`--pin LIBRARY=R`."""

import pytest
from plan_support import small_project, stock_render

from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.model.errors import InputError

TEMPLATE = """\
package: {name: tiny}
requirements:
  build: [make]
  host: [{if: nccl_enabled, then: nccl >=2}]
"""


def test_any_catalogs_release_can_be_pinned(rattler_build, tmp_path):
    sandbox = small_project(tmp_path, TEMPLATE, "axes: [cuda, nccl]", axes="{nccl: {}}")
    project = sandbox.load()
    hosts, strings = [], set()
    for pins in ({}, {"nccl": "2.30.4"}):
        selection = Selection(("cuda130_nccl",), libraries=pins)
        plan = plan_request(project, project.recipe(), selection)
        (made,) = stock_render(rattler_build, sandbox, plan, "linux-64")
        hosts.append([spec for spec in made["requirements"]["host"] if "nccl" in spec])
        strings.add(made["build"]["string"])
    assert hosts == [["nccl >=2"], ["nccl 2.30.4.1.*", "nccl >=2"]]
    assert len(strings) == 2


def test_the_command_line_takes_both_spellings(sandbox):
    def release(*pin):
        arguments = ("build", "tensorrt", "--variant", "cuda130", "--dry-run", *pin)
        return sandbox.json(*arguments)["jobs"][-1]["release"]

    assert release("--pin", "TensorRT=10.13") == release("--tensorrt", "10.13") == "10.13.3.9"


@pytest.mark.quick
@pytest.mark.parametrize(
    ("recipe", "choices", "cause"),
    [
        ("example", {"libraries": {"ncl": "2"}}, "no catalog of 'ncl'\nPerhaps you meant 'nccl'"),
        ("example", {"libraries": {"nccl": "9"}}, "--pin nccl: nccl has no release '9'"),
        ("example", {"libraries": {"nccl": "2"}}, "--pin nccl: this job does not use nccl"),
        ("tensorrt", {"libraries": {"tensorrt": "10.13"}, "release": "10.14"}, "name two releases"),
    ],
)
def test_a_pin_that_cannot_hold_is_refused(project, recipe, choices, cause):
    selection = Selection(("cuda130",), ("linux-64",), **choices)
    with pytest.raises(InputError, match=cause):
        plan_request(project, project.recipe(recipe), selection)
