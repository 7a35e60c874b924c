"""Installs the programs that we drive from conda-forge into the user's cache."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import rattler

from feedstock_gen.channels import solver
from feedstock_gen.model.versions import in_range, spec_name
from feedstock_gen.tools import machine, process
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import locked


def _is_whole(prefix: Path, specs: Sequence[str]) -> bool:
    # A cleaner of old files may have taken a program and left the rest of its prefix.
    if not (prefix / ".complete").exists():
        return False
    for name in map(spec_name, specs):
        records = prefix.glob(f"conda-meta/{name}-*.json")
        record = next((r for r in records if r.name.rsplit("-", 2)[0] == name), None)
        if record is None:
            return False
        files = map(Path, rattler.PrefixRecord.from_path(record).files)
        if not all(os.path.lexists(prefix / f) for f in files if f.suffix != ".pyc"):
            return False
    return True


def environment_with(
    specs: Sequence[str],
    cache: Cache,
    say: Callable[[str], None] = lambda _: None,
    platform: str | None = None,
) -> Path:
    """Gives a prefix with `specs`, for this machine or `platform`. It is installed on first use."""
    digest = hashlib.sha256(" ".join(filter(None, [*specs, platform])).encode()).hexdigest()[:8]
    prefix = cache.programs / f"{specs[0].split()[0]}-{digest}"
    if _is_whole(prefix, specs):
        return prefix
    with locked(prefix.with_name(f"{prefix.name}.lock")):
        if not _is_whole(prefix, specs):
            channel = os.environ.get("FEEDSTOCK_GEN_TOOLS_CHANNEL", "conda-forge")
            say(f"installing {specs[0]} into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            records = solver.Solver([channel]).solve(
                specs, platform or machine.host_platform(), solver.virtual_packages()
            )
            solver.install(records, prefix, platform)
            (prefix / ".complete").touch()
    return prefix


def rattler_build_program(cache: Cache, say: Callable[[str], None] = lambda _: None) -> Path:
    """Gives the stock program. `publish` uploads with it, as the library cannot reach a bucket."""
    if found := shutil.which("rattler-build"):
        answer = process.run([found, "--version"], timeout=60).stdout
        if (version := re.search(r"\d+\.\d+\.\d+", answer)) and in_range(version[0], ">=0.63"):
            return Path(found)
    return (
        environment_with(["rattler-build ==0.63.0", "patchelf"], cache, say) / "bin/rattler-build"
    )
