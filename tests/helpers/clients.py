"""Real conda clients, each solving one spec with a machine's virtual packages."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import rattler

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.waiting import wait


def program(name):
    return environment_with([name], Cache.at()) / "bin" / name


def run(command, cuda=None, cwd=None, **env):
    env = os.environ | {"CONDA_OVERRIDE_CUDA": cuda or "", "ORT_DISABLE_TELEMETRY": "1", **env}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def _options(channels):
    return [word for channel in channels for word in ("-c", str(channel))]


def with_micromamba(channels, spec, cuda, arch):
    with tempfile.TemporaryDirectory() as folder:
        command = [program("micromamba"), "create", "--dry-run", "--json", "--no-rc"]
        command += ["--prefix", f"{folder}/env", "--override-channels", *_options(channels), spec]
        done = run(command, cuda, MAMBA_ROOT_PREFIX=folder)
    linked = json.loads(done.stdout).get("actions", {}).get("LINK", ())
    return {each["name"]: each["fn"] for each in linked}


def locked_files(lock, environment="default"):
    found = rattler.LockFile.from_path(lock).environment(environment)
    (records,) = found.conda_repodata_records().values()
    return {record.name.normalized: record.file_name for record in records}


def with_pixi(channels, spec, cuda, arch):
    pixi = program("pixi")
    with tempfile.TemporaryDirectory() as folder:
        commands = [["init", "--format", "pixi", *_options(channels)]]
        commands += [["workspace", "system-requirements", "add", "cuda", cuda]] if cuda else []
        for command in (*commands, ["add", "--no-install", spec]):
            if run([pixi, *command], cuda, folder).returncode:
                return {}
        return locked_files(Path(folder, "pixi.lock"))


def with_rattler(channels, spec, cuda, arch):
    versions = {"__unix": "0", "__linux": "6.1", "__glibc": "2.36", "__cuda": cuda}
    virtual = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in (versions | {"__cuda_arch": arch}).items()
        if version
    ]
    try:
        records = wait(rattler.solve(list(map(str, channels)), [spec], virtual_packages=virtual))
    except rattler.exceptions.SolverError:
        return {}
    return {record.name.normalized: record.file_name for record in records}


CLIENTS = (with_micromamba, with_pixi, with_rattler)


def all_agree_on(channels, spec, cuda=None, arch=None, names=()):
    """Gives the file of each of `names`, which every client must take. None if it has none."""
    answers = {
        client.__name__: [solved.get(name) for name in names]
        for client in CLIENTS
        for solved in [client(channels, spec, cuda, arch)]
    }
    first, *others = answers.values()
    assert all(other == first for other in others), answers
    return first
