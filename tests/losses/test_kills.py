"""A command is killed just before a write, and run again. The result is an unbroken run's.

With `-m slow` it is killed at each of its writes in turn, and otherwise at a few. KILL_SEED
picks those, and orders the sets through which the commands loop.
"""

import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from axis_support import PINNING, Feedstock
from handmade import package
from support import COMMAND, unpack
from workbench import Workbench, with_outputs

from feedstock_gen.tools.files import sha256_of

SEED = int(os.environ.get("KILL_SEED", "20"))
ENV = {"FEEDSTOCK_GEN_PINNING": str(PINNING)}


def build(root):
    bench = Workbench.create(root)
    with_outputs(bench, "old", "x", "y", "dropped")
    bench.build("a")
    with_outputs(bench, "new", "x", "y")
    return "build", "a", "--variant=cpu"


def first_install(root):
    bench = Workbench.create(root)
    with_outputs(bench, "old", "x", "y")
    bench.build("a")
    return "build", "a", "--variant=cpu", "--install", root / "env"


def second_install(root):
    bench, command = Workbench(root), first_install(root)
    bench.recipe("other", "echo other >$RESULT")
    bench.build("other", "--install", root / "env")
    bench.call(*command)
    with_outputs(bench, "new", "x", "y")
    bench.build("a")
    return command


def publish(root):
    bench = Workbench.create(root)
    for names in (["old"], ["x", "y"]):
        for name in names:
            package(name=name, build="h1234567_0", depends=()).pack(root / "output")
        if names == ["old"]:
            bench.call("publish", "--to", root / "shop")
    return "publish", "--to", root / "shop"


def _new_project(root):
    bench = Workbench(root)
    root.mkdir()
    bench.call("init", root, "--recipe=example")
    bench.edit("variants/matrix.yaml", "linux-64, linux-aarch64", "linux-64")
    bench.call("render")
    return bench


def upgrade(root):
    _new_project(root)
    return "upgrade", "--recipe=nccl"


def bump(root):
    _new_project(root)
    return "bump", "example", "1.1.0"


def add_axis(root):
    Feedstock.create(root)
    return "add-axis", "tensorrt"


def _files(folder):
    return {
        str(path.relative_to(folder)): (path.lstat().st_mode, _content(path))
        for path in folder.rglob("*")
    }


def _content(path):
    """Leaves out the times of a build and of an install, and the hashes that follow from them."""
    if path.is_dir():
        return None
    if path.suffix == ".conda":
        with tempfile.TemporaryDirectory() as scratch:
            return _files(unpack(path, scratch) / "share")
    if path.name == "repodata.json":
        listed = json.loads(path.read_text()).get("packages.conda", {})
        return {name: sha256_of(path.parent / name) == listed[name]["sha256"] for name in listed}
    follows_time = path.name.endswith((".cdx.json", ".zst", ".log"))
    if follows_time or {"receipts", "conda-meta"} & {*path.parts}:
        return "present"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def outcome(root):
    return {name: state for name, state in _files(root).items() if "/logs/" not in name}


@pytest.fixture(scope="session")
def killer(tmp_path_factory):
    library = tmp_path_factory.mktemp("killer") / "kill_at_write.so"
    source = Path(__file__).with_name("kill_at_write.c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


@pytest.mark.parametrize("sample", [2, pytest.param(None, id="all", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "prepare", [build, first_install, second_install, publish, upgrade, bump, add_axis]
)
def test_a_rerun_gives_what_an_unbroken_run_gives(tmp_path, killer, prepare, sample):
    root, start, log = tmp_path / "project", tmp_path / "start", tmp_path / "writes"
    arguments = list(map(str, prepare(root)))
    root.rename(start)

    def run(kill_at):
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(start, root, symlinks=True)
        log.unlink(missing_ok=True)
        settings = {"LD_PRELOAD": killer, "PYTHONHASHSEED": SEED, "KILL_AT": kill_at}
        settings |= {"KILL_UNDER": f"{root}/", "KILL_LOG": log, **ENV}
        env = os.environ | {name: str(value) for name, value in settings.items()}
        return subprocess.run([*COMMAND, *arguments], cwd=root, env=env, capture_output=True)

    unbroken = run(kill_at=0)
    assert unbroken.returncode == 0, unbroken.stderr
    expected, writes = outcome(root), log.read_text().splitlines()
    assert expected != outcome(start)

    points = range(1, len(writes) + 1)
    for point in random.Random(SEED).sample(points, sample or len(points)):
        assert run(point).returncode == -signal.SIGKILL
        where = " ".join(log.read_text().splitlines()[point - 1].split())
        Workbench(root).call(*arguments, env=ENV)
        assert outcome(root) == expected, f"killed at write {point} of {len(writes)}: {where}"
