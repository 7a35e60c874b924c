"""Has py-rattler-build build a job or test a package, in a child process.

Builds go through `build_recipes`, which is the program's own code. In 0.73, `run_build` solves a
cross build's host for this machine, and runs a staging script again for each package name.
"""

import glob
import json
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from feedstock_gen.build import repacking
from feedstock_gen.build.log import BuildLog
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels import package_cache
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.files import sha256_of, write_private

SCRIPTS = Path(__file__).with_name("scripts")
_LARGE_BYTES = 10**7


def _for_repeatable_bytecode(workspace: Workspace) -> dict[str, str]:
    # rattler-build hands its own environment to the Python that writes the .pyc files.
    module = workspace.root / "bytecode" / "py_compile.py"
    write_private(module, (SCRIPTS / "py_compile.py.txt").read_text("utf-8"))
    unset = ("PYTHONHOME", "PYTHONOPTIMIZE", "PYTHONPYCACHEPREFIX", "PYTHONNODEBUGRANGES")
    return dict.fromkeys(filter(os.environ.get, unset), "") | {
        "PYTHONPATH": str(module.parent),
        "PYTHONHASHSEED": "0",
    }


def _call(
    workspace: Workspace,
    log: BuildLog,
    failure: str,
    action: str,
    options: dict[str, Any],
    env: dict[str, str],
) -> None:
    job = workspace.job
    (workspace.root / "tmp").mkdir(exist_ok=True)
    env = env | workspace.access.env
    env |= {"FEEDSTOCK_WORK_FOLDER": str(workspace.root), "TMPDIR": str(workspace.root / "tmp")}
    if job.variant.has_cuda:
        # GPU packages are built and tested on machines that have no driver.
        env["CONDA_OVERRIDE_CUDA"] = job.variant.cuda
        env["CONDA_OVERRIDE_CUDA_ARCH"] = workspace.cuda_arch or ""
    if root := package_cache.cross_root(job.platform):
        env["RATTLER_CACHE_DIR"] = str(root)
    options |= {"channel_priority": "strict", "auth_file": env.get("RATTLER_AUTH_FILE")}
    # A command line is public, and a channel's URL may hold a token.
    env["FEEDSTOCK_GEN_CALL"] = json.dumps(
        {"action": action, "options": options, "env": _for_repeatable_bytecode(workspace)}
    )
    command = [sys.executable, "-P", str(SCRIPTS / "call_rattler_build.py")]
    log.run(failure, command, env, workspace.root)


def build(workspace: Workspace, log: BuildLog, hook: Path, threads: int, keep_going: bool) -> None:
    """Leaves the job's packages, untested, in the workspace's channel.

    `hook` leads the PATH. With `keep_going`, an output that fails does not stop the others.
    """
    path = [str(hook), os.environ.get("PATH", os.defpath)]
    # rattler-build runs patchelf where its own relinking cannot make room for a search path.
    if not shutil.which("patchelf"):
        tools = environment_with(["patchelf"], workspace.options.cache, log.reporter.note)
        path.append(str(tools / "bin"))
    named = None if workspace.recipe.names_channels else workspace.access.urls(workspace.searched)
    options = {
        "recipes": [str(workspace.copy / "recipe.yaml")],
        "target_platform": workspace.job.platform,
        "output_dir": str(workspace.channel),
        "channel": named,
        "no_build_id": True,
        "test": "skip",
        "compression_threads": threads,
        "package_format": f"conda:{repacking.compression_level(compiles=workspace.job.compiles)}",
        "continue_on_failure": keep_going,
    }
    env = {"PATH": os.pathsep.join(path), "CPU_COUNT": str(threads)}
    log.reporter.step("solving the build requirements")
    package_cache.distrust_unhashed(workspace.job.platform)
    _call(workspace, log, f"the build of {workspace.job.name} failed", "build", options, env)


def _keep_large_files_from_copies(package: PackageFile, folder: Path) -> None:
    """Each script test gets a copy of the whole package to work in, beside the one in $PREFIX."""
    listed = (package.info("paths.json") or {}).get("paths", ())
    large = (each["_path"] for each in listed if each.get("size_in_bytes", 0) > _LARGE_BYTES)
    patterns = "".join(f"/{glob.escape(path)}\n" for path in large)
    with suppress(FileExistsError), (folder / ".condapackageignore").open("x") as file:
        file.write(patterns)


def test(
    workspace: Workspace,
    log: BuildLog,
    failure: str,
    package: PackageFile,
    channels: Sequence[str],
    index: int | None = None,
) -> None:
    """Runs one of a package's tests, or all. `failure` opens the error if one fails."""
    file, stem = package.path, package.path.stem
    cache = package_cache.view_without(package.name, workspace.root / "test-cache")
    # The library would copy the file, read it whole into memory and unpack it twice. So it gets
    # the files that rattler has unpacked from it already, and an archive with only its info/.
    if package_cache.link_files(stem, package.sha256, cache / "pkgs" / stem):
        file = cache / file.name
        repacking.write_without_payload(package.path, file)
        package_cache.pass_off(cache / "pkgs" / stem, sha256_of(file))
        _keep_large_files_from_copies(package, cache / "pkgs" / stem)
    options: dict[str, Any] = {"package": str(file), "channel": workspace.access.urls(channels)}
    options |= {} if index is None else {"index": index}
    _call(workspace, log, failure, "test", options, {"RATTLER_CACHE_DIR": str(cache)})
