"""A fleet, from Microsoft's real wheels and stand-ins for TensorRT 10, to a rollback."""

import shutil
import sys

import pytest
from clients import all_agree_on, locked_files, program, run
from fleets import set_fleet
from support import REPOSITORY
from tensorrt_stand_ins import stand_in_folder, stand_in_wheel

# Each has its description, and the __cuda and __cuda_arch that conda finds there.
MACHINES = {
    "edge": ("t4,driver=535", "12.2", "7.5"),
    "batch": ("l4,driver=550", "12.4", "8.9"),
    "serving": ("h100,driver=580", "13.0", "9.0"),
    "training": ("b200,driver=580", "13.0", "10.0"),
    "ci": ("cpu", None, None),
}
RUN_MODEL = REPOSITORY / "recipes/onnxruntime-prebuilt/tests/run_model.py"

pytestmark = pytest.mark.slow


def build_and_publish(sandbox, machines, *options):
    set_fleet(sandbox, {name: text for name, (text, _, _) in machines.items()})
    command = ("build", "--for=fleet", "--python=3.12", "--with-deps", "--accept-license")
    answer = sandbox.json(*command, *options)
    sandbox.run("publish", "--to=./channel", "--allow-licensed")
    return answer


def assert_routed(sandbox, machines, answer):
    channel = sandbox.root / "channel"
    for each in answer["fleet"]["machines"]:
        text, cuda, arch = machines[each["name"]]
        files = all_agree_on(
            [channel, "conda-forge"],
            answer["fleet"]["spec"],
            cuda,
            arch,
            ["onnxruntime", "libnvinfer"],
        )
        assert answer["jobs"][each["job"]]["packages"][0]["file"].endswith(f"/{files[0]}")
        assert bool(files[1]) == bool(cuda)
        paths = [channel / "linux-64" / file for file in files if file]
        for report in sandbox.json("verify", *paths, "--for", text, "--archive-only")["packages"]:
            assert [c["status"] for c in report["checks"] if c["name"] == "runs on"] == ["passed"]
    sandbox.run("verify", channel, "--for=fleet", "--no-install")


def gpu_builds(answer):
    return [job for job in answer["jobs"] if "tensorrt" in job["variant"]]


def test_one_spec_serves_the_fleet_and_then_a_v100_too(sandbox, tmp_path):
    stand_in_wheel(sandbox, 12)
    answer = build_and_publish(sandbox, MACHINES)
    assert [job["release"] for job in gpu_builds(answer)] == ["1.26.0"]
    assert_routed(sandbox, MACHINES, answer)

    more = MACHINES | {"legacy": ("v100,driver=535", "12.2", "7.0")}
    folder = stand_in_folder(tmp_path / "tensorrt", "10.3.0")
    answer = build_and_publish(sandbox, more, f"--source=tensorrt={folder}")
    assert len(gpu_builds(answer)) == 2
    assert_routed(sandbox, more, answer)
    shutil.rmtree(sandbox.root)  # some gigabytes


def test_a_lock_runs_a_model_and_outlives_a_withdrawal(sandbox):
    stand_in_wheel(sandbox, 12)
    for release in ("1.25.1", "1.26.0"):
        build_and_publish(sandbox, MACHINES, f"--release={release}")
    export = ("export", "environment", "--for=fleet", "--with=fastapi", "--channel=./channel")
    sandbox.run(*export, "--to=app")
    sandbox.run("withdraw", "onnxruntime=1.26.0", "--from=./channel")

    def pixi(*words, cuda=None):
        cache = str(sandbox.root / "pixi-cache")
        done = run([program("pixi"), *words], cuda, sandbox.root / "app", PIXI_CACHE_DIR=cache)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for environment, cuda in (("default", None), ("edge", "12.2")):
        pixi("install", "--locked", "-e", environment, cuda=cuda)
        python = ("run", "--locked", "-e", environment, "python")
        assert "right output from 1.26.0" in pixi(*python, RUN_MODEL, cuda=cuda)
        pixi(*python, "-c", "import fastapi", cuda=cuda)
    sandbox.run(*export, "--to=again")
    for name, (_, cuda, arch) in MACHINES.items():
        channels = [sandbox.root / "channel", "conda-forge"]
        (file,) = all_agree_on(channels, "onnxruntime-fleet", cuda, arch, ["onnxruntime"])
        assert file.startswith("onnxruntime-1.25.1-")
        assert locked_files(sandbox.root / "again/pixi.lock", name)["onnxruntime"] == file
    shutil.rmtree(sandbox.root)


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("machine", ["here", "h100,driver=580"])
def test_the_pins_install_and_pass_verify(sandbox, machine, installer):
    wheel = stand_in_wheel(sandbox, 13)
    sandbox.write("pins.txt", sandbox.run("export", "requirements", "--for", machine).stdout)
    venv = sandbox.root / "venv"
    assert run([sys.executable, "-m", "venv", venv]).returncode == 0
    command = [venv / "bin/pip", "install", "--no-cache-dir"]
    if installer == "uv":
        command = [program("uv"), "pip", "install", "--no-cache", "--python", venv / "bin/python"]
    done = run([*command, "--find-links", wheel.parent, "-r", sandbox.root / "pins.txt"])
    assert done.returncode == 0, done.stderr
    reports = sandbox.json("verify", "--prefix", venv, "--for", machine)["packages"]
    (checks,) = (each["checks"] for each in reports if "onnxruntime" in each["file"])
    statuses = {check["name"]: check["status"] for check in checks}
    assert statuses["runs on"] in ("passed", "warning")
    assert "right output" in run([venv / "bin/python", RUN_MODEL]).stdout
    shutil.rmtree(sandbox.root)
