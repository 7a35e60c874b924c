"""An application's environment: `--with`, the lock for pixi, and the pins for pip."""

import shutil

import pytest
import rattler
from clients import locked_files, program, run
from file_server import serving_files
from fleets import set_fleet


def this_processor():
    found = (each.into_generic() for each in rattler.VirtualPackage.detect())
    return next(str(each.build_string) for each in found if each.name.normalized == "__archspec")


def export(bench, *options, to="app", channel=None, code=0):
    command = ("export", "environment", "--channel", channel or bench.channel)
    return bench.call(*command, "--to", bench.root / to, *options, code=code).said


def pixi_install(folder, environment, *options, cuda=None):
    command = [program("pixi"), "install", "-e", environment, *options]
    done = run(command, cuda, folder, PIXI_CACHE_DIR=str(folder.parent / "pixi-cache"))
    assert done.returncode == 0, done.stderr
    return folder / ".pixi/envs" / environment / "share"


def test_stock_pixi_installs_the_lock_also_after_a_withdrawal(published):
    export(published, "--with=web")
    published.call("withdraw", "a=2.0", "--from", published.channel)
    for environment, cuda, result in (("default", None, "2.0 None"), ("edge", "12.2", "2.0 12.9")):
        share = pixi_install(published.root / "app", environment, "--locked", cuda=cuda)
        assert (share / "a").read_text().strip() == result and (share / "web").exists()
    export(published, to="again")
    assert locked_files(published.root / "again/pixi.lock", "edge")["a"].startswith("a-1.0-cuda129")


def test_pixis_cache_takes_the_lock_to_a_host_with_no_network(published):
    with serving_files() as server:
        for file in published.channel.glob("*/*.*"):
            server.files[f"/c/{file.relative_to(published.channel)}"] = file.read_bytes()
        export(published, "--for=serving", channel=f"{server.url}/c")
        pixi_install(published.root / "app", "serving", "--locked", cuda="13.0")
    shutil.rmtree(published.root / "app/.pixi")
    share = pixi_install(published.root / "app", "serving", "--frozen", cuda="13.0")
    assert (share / "a").read_text().strip() == "2.0 12.9"


def test_a_lock_asks_no_more_of_a_machine_than_it_must(published):
    for version, needs in (("1", "__linux >=4.19"), ("2", "__glibc >=2.39")):
        published.add(version, "cpu", name="tool", depends=[needs])
    published.add("3", "cpu", name="tool", depends=[f"__archspec 1 {this_processor()}"])
    export(published, "--with=tool")
    assert locked_files(published.root / "app/pixi.lock")["tool"].startswith("tool-1-")
    pixi_install(published.root / "app", "default", "--locked")


def test_a_channel_with_no_metapackage_gives_each_machine_its_best_build(fleet):
    for variant in ("cpu", "cuda129", "cuda130"):
        fleet.add("1.0", variant)
    export(fleet)
    for name, variant in {"edge": "cuda129", "serving": "cuda130", "ci": "cpu"}.items():
        assert variant in locked_files(fleet.root / "app/pixi.lock", name)["a"]
    pixi_install(fleet.root / "app", "ci", "--locked")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--with=old-web", "cannot be installed beside what edge gets"),
        ("--with=absent", "absent"),
        ("--for=t4,driver=470", "gives t4 nothing that runs there"),
    ],
)
def test_what_cannot_be_locked_writes_nothing(published, option, words):
    assert words in export(published, option, code=1)
    assert not (published.root / "app").exists()


def test_with_adds_packages_to_an_install(fleet):
    prefix = fleet.root / "env"
    assert "no channel has 'wbe'" in fleet.refusal("a", "--install", prefix, "--with=wbe", code=2)
    assert not fleet.packages()
    fleet.build("a", "--install", prefix, "--with=web>=1")
    assert (prefix / "share/a").exists() and (prefix / "share/web").exists()


@pytest.mark.parametrize(("arch", "code"), [("9.0", 0), ("7.5", 1)])
def test_the_machines_cuda_arch_reaches_the_solver(fleet, arch, code):
    fleet.recipe("b", "touch $RESULT", "requirements: {run: ['__cuda_arch >=8.0']}")
    fleet.edit("recipes/b/feedstock.yaml", "origin:", "axes: [cuda]\norigin:")
    machine = {"CONDA_OVERRIDE_CUDA": "13.0", "CONDA_OVERRIDE_CUDA_ARCH": arch}
    command = ("build", "b", "--variant=cuda130", "--install", fleet.root / "env")
    fleet.call(*command, env=machine, code=code)
    assert (fleet.root / "env/share/b").exists() == (code == 0)


def test_the_pins_for_pip_follow_the_machine(sandbox):
    set_fleet(sandbox, {"edge": "t4,driver=535"})
    pins = sandbox.run("export", "requirements", "--for=edge").stdout.splitlines()
    assert {"onnxruntime-gpu==1.26.0", "tensorrt-cu12-libs==10.16.1.11"} <= set(pins)
    assert any(pin.startswith("nvidia-cudnn-cu12==") for pin in pins)


@pytest.mark.parametrize(
    ("machine", "why"), [("gh200,driver=580", "has to be compiled"), ("v100", "TensorRT 10.3")]
)
def test_where_no_wheel_serves_there_are_no_pins(sandbox, machine, why):
    done = sandbox.run("export", "requirements", "--for", machine, code=2)
    assert "no wheel serves" in done.stderr and why in done.stderr and not done.stdout
