"""Which wheel each Python of a job gets."""

import pytest
from plan_support import assert_stock_agrees, plan_of, small_project, stock_render

TEMPLATE = "package: {name: tiny}\nrequirements: {host: [python]}\n"


def wheel_project(root, *tags):
    files = ", ".join(
        f"tiny-1.0-{tag}-manylinux_2_28_x86_64.whl: '{str(number) * 64}'"
        for number, tag in enumerate(tags)
    )
    wheels = f"{{project: tiny, cuda: none, files: {{{files}}}}}"
    feedstock = f"origin: prebuilt\nreleases: {{'1.0': {{wheels: {wheels}}}}}"
    return small_project(root, TEMPLATE, feedstock, python="[3.9, 3.10, 3.12, 3.14, 3.14t]")


def test_an_abi3_wheel_serves_every_later_standard_python(rattler_build, tmp_path):
    sandbox = wheel_project(tmp_path, "cp310-abi3", "cp312-cp312")
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert [(x.python, x.kind) for x in plan.exclusions] == [
        ("3.9", "no-artifact"),
        ("3.14t", "no-artifact"),
    ]
    assert {
        recipe["build"]["string"].split("_")[1]: [each["sha256"][0] for each in recipe["source"]]
        for recipe in stock_render(rattler_build, sandbox, plan, "linux-64")
    } == {"py310": ["0"], "py312": ["1"], "py314": ["0"]}


@pytest.mark.quick
def test_of_two_wheels_the_later_build_tag_is_taken(tmp_path):
    sandbox = wheel_project(tmp_path, "cp310-abi3", "10-cp310-abi3", "2-cp310-abi3")
    (job,) = plan_of(sandbox, pythons=("3.12",)).jobs
    assert [source.file.split("-")[2] for source in job.sources] == ["10"]
