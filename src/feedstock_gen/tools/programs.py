"""Installs the programs that we drive from conda-forge into the user's cache."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from feedstock_gen.tools import machine
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import locked


def environment_with(
    specs: Sequence[str],
    cache: Cache,
    say: Callable[[str], None] = lambda _: None,
    platform: str | None = None,
) -> Path:
    """A prefix that holds `specs`, installed on first use; for this machine, or for `platform`."""
    digest = hashlib.sha256(" ".join(filter(None, [*specs, platform])).encode()).hexdigest()[:8]
    prefix = cache.programs / f"{specs[0].split()[0]}-{digest}"
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    with locked(prefix.with_name(f"{prefix.name}.lock")):
        if not complete.exists():
            from feedstock_gen.tools import solver

            channel = os.environ.get("FEEDSTOCK_GEN_TOOLS_CHANNEL", "conda-forge")
            say(f"installing {specs[0]} into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            records = solver.Solver([channel]).solve(
                specs, platform or machine.host_platform(), solver.virtual_packages()
            )
            solver.install(records, prefix, platform)
            complete.touch()
    return prefix
