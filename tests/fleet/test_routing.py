"""What a channel gives each machine, by real clients and by `verify` and `publish`."""

import pytest
from channel_support import make_package
from clients import all_agree_on
from fleets import MACHINES, gets, set_fleet

from feedstock_gen.channels import metapackage
from feedstock_gen.channels.metapackage import Route


def solved(bench, spec, cuda=None, arch=None):
    (file,) = all_agree_on([bench.channel, bench.root / "base"], spec, cuda, arch, ["a"])
    return file and file.split("_")[0]


def route(bench, routes):
    """Gives the channel a metapackage whose routes pin these hand-made files."""
    builds = [
        entry
        for each, path in routes.items()
        for name, version, build in [path.stem.rsplit("-", 2)]
        for entry in metapackage.builds_for("a", each, {None: [f"{name} =={version} {build}"]})
    ]
    metapackage.add(bench.channel, "a-fleet", builds)


def test_one_spec_routes_though_a_newer_release_is_for_the_cpu_alone(published):
    published.add("3.0", "cpu")
    assert solved(published, "a-fleet") == "a-2.0-cpu"
    assert solved(published, "a-fleet", "12.2", "7.5") == "a-2.0-cuda129"
    assert solved(published, "a", "12.2", "7.5") == "a-3.0-cpu"
    assert solved(published, "a-fleet", "11.8", "7.5") is None, "a GPU would stay idle in silence"
    assert [line.split("_")[0] for line in published.routing("fleet")] == [
        "passed: edge: a-fleet gives a 2.0 cuda129",
        "passed: serving: a-fleet gives a 2.0 cuda129",
        "passed: ci: a-fleet gives a 2.0 cpu",
    ]


def test_gpus_that_share_a_driver_and_no_build_have_their_own_specs(fleet):
    old, new = fleet.add("1.0", "cuda129"), fleet.add("2.0", "cuda130")
    route(
        fleet,
        {Route("linux-64", "13.0", arch="7.0"): old, Route("linux-64", "13.0", arch="9.0"): new},
    )
    assert solved(fleet, "a-fleet-sm70", "13.0", "7.0") == "a-1.0-cuda129"
    assert solved(fleet, "a-fleet-sm90", "13.0", "9.0") == "a-2.0-cuda130"
    assert solved(fleet, "a-fleet", "13.0") is None, "a client took a build by chance"
    assert "a-fleet-sm70 gives a 1.0" in fleet.routing("v100,driver=580")[0]


def test_a_build_makes_new_routes_only_when_they_differ(fleet):
    first, again = (fleet.answer("build", "--for=fleet")["fleet"] for _ in range(2))
    assert first["spec"] == "a-fleet" and first["packages"] == again["packages"]
    set_fleet(fleet, {"ci": "cpu"})
    (file,) = fleet.answer("build", "--for=fleet")["fleet"]["packages"]
    assert file.split("-")[-2] != first["packages"][0].split("-")[-2]


def test_an_idle_gpu_fails(fleet):
    fleet.add("1.0", "cuda129")
    fleet.add("2.0", "cpu")
    edge, ci = fleet.routing("edge", "ci", code=1)
    assert edge.startswith("failed") and "leaves its GPU idle" in edge
    assert ci.startswith("passed")


def test_anyones_cuda_arch_is_honoured_but_an_older_client_is_judged_too(fleet):
    fleet.add("1.0", "cuda130", constrains=["__cuda_arch >=7.5"])
    fleet.add("2.0", "cuda130", constrains=["__cuda_arch >=7.5,<10"])
    h100, b200 = fleet.routing("h100,driver=580", "b200,driver=580", code=1)
    assert h100.startswith("passed: h100: a gives a 2.0")
    assert b200.startswith("failed: b200: a gives a 1.0")
    assert "a client that lacks __cuda_arch gets a 2.0" in b200


@pytest.mark.parametrize("later", ["cpu", "cuda130"])
def test_a_choice_that_only_timestamps_make_fails(fleet, later):
    for variant in ("cpu", "cuda130"):
        fleet.add("1.0", variant, build_number=0, timestamp=10**12 + 1000 * (variant == later))
    assert dict(fleet.checks(code=1))["CUDA 13.0 driver"].startswith("failed")
    assert "only timestamps decide" in fleet.routing("serving", code=1)[0]


def test_an_index_that_lists_a_file_that_is_gone_fails(fleet):
    fleet.add("1.0", "cpu")
    fleet.add("2.0", "cpu").unlink()
    index = dict(fleet.checks(code=1))["index"]
    assert index.startswith("failed") and "a-2.0-cpu_h0000000_0.conda, which is gone" in index


def test_cpu_and_tensorrt_builds_alone_do_not_pass_under_a_driver(fleet):
    fleet.write("variants/axes.yaml", "axes: {tensorrt: {}}\n")
    fleet.add("1.0", "cpu")
    fleet.add("1.0", "cuda130_tensorrt", track_features="a-tensorrt")
    result = dict(fleet.checks())["CUDA 13.0 driver"]
    assert result.startswith("warning") and "a=*=cuda130_tensorrt_* gets a GPU build" in result


def test_publish_refuses_to_leave_a_machine_worse_off(fleet):
    fleet.add("1.0", "cpu")
    fleet.add("1.0", "cuda129")
    fleet.add("2.0", "cpu", "output")
    fleet.add("2.0", "cuda130", "output")
    before = (fleet.channel / "linux-64/repodata.json").read_bytes()
    said = fleet.call("publish", "--to", fleet.channel, code=1).said
    assert "edge gets a 1.0 cuda129" in said and "leaves its GPU idle" in said
    assert "serving gets" not in said
    assert (fleet.channel / "linux-64/repodata.json").read_bytes() == before
    set_fleet(fleet, {name: MACHINES[name] for name in ("serving", "ci")})
    answer = fleet.answer("publish", "--to", fleet.channel)
    assert gets(answer) == {"serving": "2.0 cuda130", "ci": "2.0 cpu"}


def test_routes_are_held_back_with_a_package_that_they_pin(published):
    (file,) = published.packages("a-2.0-cuda129*")
    file.unlink()
    answer = published.answer("publish", "--to", published.root / "new", "--allow-cpu-only")
    assert gets(answer) == {"edge": "1.0 cuda129", "serving": "1.0 cuda129", "ci": "1.0 cpu"}
    assert sum("its routes need a ==2.0" in each["detail"] for each in answer["packages"]) == 2


def test_routes_that_were_refused_do_not_go_out_with_later_ones(fleet):
    publish = ("publish", "--to", fleet.channel)
    fleet.call("build", "--for=fleet", "--release=1.0")
    fleet.call(*publish)
    fleet.call("build", "--for=fleet", "--release=1.0", "--variant=cpu")
    assert "worse off" in fleet.call(*publish, code=1).said
    fleet.call("build", "--for=fleet")
    assert "a rollback to it would leave edge, serving worse off" in fleet.call(*publish).said
    assert "warning" not in fleet.call(*publish).said
    answer = fleet.answer("withdraw", "a=2.0", "--from", fleet.channel)
    assert gets(answer)["edge"] == "1.0 cuda129"


def test_publish_says_when_later_routes_or_another_spec_stand(published):
    old, new = published.add("3.0", "cuda129"), published.add("3.0", "cuda130")
    edge, serving = Route("linux-64", "12.0", "13.0"), Route("linux-64", "13.0", arch="9.0")
    route(published, {edge: old, serving: new})
    assert "has later routes" in published.call("publish", "--to", published.channel).said
    said = published.call("withdraw", "a=3.0", "--from", published.channel).said
    assert "serving has to install a-fleet from now on, in place of a-fleet-sm90" in said


def test_a_route_for_a_range_of_drivers_counts_as_installable(fleet):
    route(fleet, {Route("linux-64", "12.0", "13.0"): fleet.add("1.0", "cuda129")})
    command = ("publish", "--output-dir", fleet.channel, "--to", fleet.root / "new")
    assert [each["warning"] for each in fleet.answer(*command)["packages"]] == ["", ""]


def test_a_dependency_that_only_the_output_folder_has_serves_no_machine(fleet):
    fleet.add("1.0", "cpu", depends=["library"])
    fleet.add("1.0", "cpu", "output", name="library")
    assert "library" in fleet.routing("ci", code=1)[0]


def test_a_metapackage_that_pins_tensorrt_claims_no_gpus(fleet):
    route = {"version": "20270101.1", "depends": ["__cuda", "libnvinfer ==10.16.1.11"]}
    path = make_package(fleet.channel, "a-fleet", build="driver12.0_200", **route)
    (report,) = fleet.answer("verify", path, "--archive-only")["packages"]
    assert [each["status"] for each in report["checks"] if each["name"] == "gpus"] == ["skipped"]
