"""`--for` with several machines: the builds, the routes, and the jobs that CI gets."""

import shutil

import pytest
from fleets import set_fleet

from feedstock_gen.choose.covering import smallest_covers
from feedstock_gen.choose.fleet import choose_for_fleet
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.machine import machines_named

FIVE = ("t4,driver=535", "l4,driver=550", "h100,driver=580", "b200,driver=580", "cpu")


def chosen(project, *typed, **selection):
    machines = machines_named(typed, project.variants)
    return choose_for_fleet(project, project.recipe(), Selection(**selection), machines)


def builds_of(fleet):
    jobs = {each.machine.name: each.build.job for each in fleet.assignments}
    return {name: f"{job.release} {job.variant.name}" for name, job in jobs.items()}


def test_one_release_for_all_outranks_machine_code(project):
    fleet = chosen(project, *FIVE)
    on_gpu = dict.fromkeys(("t4", "l4", "h100", "b200"), "1.26.0 cuda129_tensorrt")
    assert builds_of(fleet) == on_gpu | {"cpu": "1.26.0 cpu"}
    assert [each.machine.name for each in fleet.assignments if each.uses_ptx] == ["b200"]
    assert [(route.oldest, route.below) for route, _ in fleet.routes] == [
        ("12.0", None),
        (None, None),
    ]
    assert (fleet.spec, fleet.warnings) == ("onnxruntime-fleet", [])


def test_a_v100_needs_a_second_build_which_the_t4_of_its_driver_shares(project):
    fleet = chosen(project, *FIVE, "v100,driver=535")
    builds = {each.machine.name: each.build for each in fleet.assignments}
    assert builds["v100"] is builds["t4"] is not builds["b200"]
    assert len(fleet.builds) == 3 and len({each.job.release for each in fleet.builds}) == 1
    assert all(builds[name].job.variant.has("tensorrt") for name in ("v100", "b200"))
    assert "shares a build with v100" in " ".join(fleet.assignments[0].reasons)


def test_machines_that_no_build_serves_together_each_get_a_spec(project):
    fleet = chosen(project, "v100,driver=580", "b200,driver=580")
    specs = [each.spec for each in fleet.assignments]
    assert specs == ["onnxruntime-fleet-sm70", "onnxruntime-fleet-sm100"]
    assert "no one build serves v100 and b200" in fleet.warnings[0]


def test_each_platform_has_its_builds_and_one_for_no_driver(project):
    fleet = chosen(project, "h100,driver=580", "gh200,driver=580")
    assert sorted((route.platform, build.job.variant.name) for route, build in fleet.routes) == [
        (platform, variant)
        for platform in ("linux-64", "linux-aarch64")
        for variant in ("cpu", "cuda130_tensorrt")
    ]


def test_an_option_that_leaves_a_machine_nothing_is_refused(project):
    with pytest.raises(InputError, match="t4"):
        chosen(project, *FIVE, release="1.32.0")


@pytest.mark.quick
def test_the_smallest_covers():
    found = smallest_covers({"a": {1, 2}, "b": {2, 3}, "c": {3}, "d": {2}})
    assert sorted(map(sorted, found)) == [["a", "b"], ["a", "c"]]


def test_a_second_for_adds_a_machine(fleet):
    answer = fleet.answer("build", "--for=Serving", "--for=a100,driver=550", "--dry-run")
    machines = answer["fleet"]["machines"]
    assert [each["name"] for each in machines] == ["serving", "a100"]
    assert [answer["jobs"][each["job"]]["variant"] for each in machines] == ["cuda129"] * 2


@pytest.mark.parametrize(
    ("machines", "words"),
    [
        ({"edge": "t44,driver=535"}, "you meant 't4'"),
        ({"edge": "t4,driver=new"}, "at most one driver=N"),
        ({"edge": "here"}, "`here` is no GPU"),
        ({"fleet": "t4"}, "rename it"),
        ({"cpu": "t4"}, "rename it"),
        ({"ci": "cpu,driver=535"}, "has no driver"),
        ({"edge": ["t4", "l4"]}, "edge"),
    ],
)
def test_a_bad_fleet_is_refused_with_its_place(fleet, machines, words):
    set_fleet(fleet, machines)
    said = fleet.call("matrix", code=2).said
    assert "variants/fleet.yaml:1" in said and words in said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--for=egde"], "you meant 'edge'"),
        (["--for=fleet", "--install=env"], "export environment"),
        (["--for=edge", "--with=web"], "--install"),
    ],
)
def test_a_bad_request_is_refused(fleet, options, words):
    assert words in fleet.call("build", *options, code=2).said


def test_the_matrix_has_the_fleets_jobs_of_another_release(sandbox, rattler_build):
    set_fleet(sandbox, {"edge": "t4,driver=535", "ci": "cpu"})
    sandbox.write("variants/ci.yaml", "ci: {accept_license: [tensorrt-prebuilt]}\n")
    sandbox.run("render")
    rows = {row["name"]: row for row in sandbox.json("matrix")["include"]}
    (edge,) = (row for row in rows.values() if row["machines"] == ["edge"])
    (needed,) = (rows[name] for name in edge["needs"])
    assert (edge["release"], edge["variant"]) == ("1.26.0", "cuda129_tensorrt")
    assert (needed["recipe"], needed["variant"]) == ("tensorrt-prebuilt", "cuda129")
    assert needed["stage"] < edge["stage"]
    command = ("build", edge["recipe"], "--variant", edge["variant"], *edge["options"].split())
    (job,) = sandbox.json(*command, "--dry-run")["jobs"]
    assert job["release"] == "1.26.0"

    rendered, folder = sandbox.root / ".ci_support" / edge["name"], sandbox.root / "stock"
    for source in (sandbox.root / "recipes" / edge["recipe"], rendered):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    outputs = [each["recipe"] for each in rattler_build.render(folder, "linux-64")]
    assert {each["package"]["version"] for each in outputs} == {"1.26.0"}
    assert all(each["build"]["string"].startswith("cuda129_tensorrt") for each in outputs)
    set_fleet(sandbox, {"ci": "cpu"})
    sandbox.run("render", "--check", code=1)
    sandbox.run("render")
    assert not rendered.exists()


def test_bump_says_which_machines_gain_a_build(fleet):
    said = fleet.call("bump", "a", "3.0").said
    assert "edge gains a 3.0 cuda129 on linux-64, and loses a 2.0 cuda129" in said
