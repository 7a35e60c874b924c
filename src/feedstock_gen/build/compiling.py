"""Runs rattler-build on a job, with the machine's compiler cache and job count."""

import os
import re
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from feedstock_gen.build import rattler, shards, solving
from feedstock_gen.build.log import BuildLog, Unresolved
from feedstock_gen.build.preflight import parallel_jobs
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.build.wrappers import COMPILES
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.feedstock import toolchain
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools.files import write_private

# The user's settings that reach the build script, which rattler-build would otherwise hide.
_PASSED_ON = ("CCACHE_", "FEEDSTOCK_TUNING", "FEEDSTOCK_PROFILE")
_COMPILER = re.compile(r"(gcc|gxx|clang|clangxx|cuda-nvcc)(_|\b)|(c|cxx|cuda)-compiler|compilers")


def _compiling_tools(workspace: Workspace) -> list[tuple[str, ...]]:
    """Gives the build requirements of each output or staging output that has a compiler."""
    listed = (specs for output in workspace.recipe.outputs for specs in output.specs("build"))
    return [specs for specs in listed if any(map(_COMPILER.match, specs))]


def _own_ccache(workspace: Workspace, reporter: Reporter) -> str:
    """Gives a ccache for the outputs that compile and have none in their build requirements."""
    options, tools = workspace.options, _compiling_tools(workspace)
    if not options.tuning or all("ccache" in map(spec_name, specs) for specs in tools):
        return ""
    try:
        prefix = environment_with(["ccache >=4.9"], options.cache, reporter.note)
    except WorkError as error:
        reporter.warn(f"compiling with no cache, as ccache cannot be had: {error.message}")
        return ""
    return str(prefix / "bin" / "ccache")


def _settings(workspace: Workspace, jobs: int, ccache: str) -> dict[str, str]:
    settings = {"CCACHE_DIR": str(workspace.options.cache.ccache)}
    settings |= {
        k: v for k, v in os.environ.items() if k.isidentifier() and k.startswith(_PASSED_ON)
    }
    settings |= {
        "CCACHE_DIR": os.path.abspath(settings["CCACHE_DIR"]),
        "CCACHE_STATSLOG": str(workspace.ccache_log),
        "CPU_COUNT": str(jobs),
        "FEEDSTOCK_CCACHE": ccache,
        "FEEDSTOCK_COMPILES": str(workspace.root / COMPILES),
        "FEEDSTOCK_WORK_FOLDER": str(workspace.root),
    }
    if not workspace.options.tuning:
        settings["FEEDSTOCK_TUNING"] = "0"
    if workspace.options.shard:
        settings |= shards.settings(workspace)
    return settings


def _write_program(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{shutil.which('bash')}\n{text}")
    path.chmod(0o755)


def _write_toolchain(workspace: Workspace, settings: dict[str, str]) -> Path:
    """Writes the scripts outside the recipe, and so in no package. Returns the folder for PATH."""
    folder, scripts = workspace.root / "toolchain", rattler.SCRIPTS
    for name, text in toolchain.FILES.items():
        write_private(workspace.root / name, text)
    _write_program(folder / "hook" / "bash", (scripts / "bash.sh").read_text("utf-8"))

    lines = [f"export {name}={shlex.quote(value)}" for name, value in settings.items()]
    lines.append('PATH="${PATH//"${FEEDSTOCK_SETTINGS%/*}/hook:"/}"')
    # Our Python must not take up the settings that are meant for the recipe's.
    own = [f"{name}={os.environ.get(name, '')}" for name in ("PYTHONPATH", "PYTHONHOME", "HOME")]
    python = f"exec env {shlex.join([*own, sys.executable])} -P"
    if not (workspace.job.compiles or solving.builds_with_own_packages(workspace)):
        paths = [scripts / "list_ahead.py", workspace.channel / workspace.job.platform]
        _write_program(folder / "list-ahead", f'{python} {shlex.join(map(str, paths))}/"$1"\n')
    may_compile = workspace.job.compiles or workspace.options.shard or _compiling_tools(workspace)
    if may_compile and workspace.options.tuning:
        _write_program(folder / "python", f'{python} "$@"\n')
        module = f"-m feedstock_gen.build.wrappers {shlex.quote(str(workspace.root))}"
        _write_program(folder / "wrappers", f'{python} {module} "$1"\n')
    write_private(folder / "settings.sh", "\n".join(lines) + "\n")
    return folder / "hook"


def run(workspace: Workspace, log: BuildLog) -> None:
    """Leaves the job's packages in the workspace's channel. A shard only fills the cache."""
    session, job, options = workspace.session, workspace.job, workspace.options
    jobs, why = parallel_jobs(session, job)
    if job.compiles:
        log.reporter.note(f"parallel compilers: {jobs} ({why})")
    solving.lend_packages(workspace)
    settings = _settings(workspace, jobs, _own_ccache(workspace, log.reporter))
    try:
        # The script's own TMPDIR would be /tmp too. activate.sh puts a link here.
        with TemporaryDirectory(prefix="feedstock-gen-", dir="/tmp") as short:
            hook = _write_toolchain(workspace, settings | {"FEEDSTOCK_TMPDIR": f"{short}/tmp"})
            build = partial(rattler.build, workspace, log, hook, jobs)
            if options.shard:
                return shards.compile_share(workspace, options.shard, build, log)
            build(False)
    except Unresolved as failure:
        raise solving.explained(workspace, failure) from None
    except WorkError as failure:
        if options.tuning and _compiling_tools(workspace) and type(failure) is WorkError:
            failure.hint += (
                "\nIf the compile failed, try --no-tuning: it leaves out the compiler cache and "
                "our other ways of making a compile cheaper."
            )
        raise
