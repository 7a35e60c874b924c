"""Installs solved records in a process of its own, which takes the installer's memory with it."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import rattler

from feedstock_gen.channels import package_cache, solver
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import process

_WORTH_UNPACKING_BYTES = 10**7


def install(
    records: list[solver.Record],
    prefix: Path,
    count: Callable[[int, int], None] = lambda done, total: None,
    *,
    copy_files: bool = False,
    again: Collection[str] = (),
) -> None:
    """Does what `solver.install` does."""
    said: list[str] = []

    def take(line: str) -> None:
        if match := re.fullmatch(r"(\d+)/(\d+)", line):
            count(int(match[1]), int(match[2]))
        else:
            said.append(line)

    # The URLs may hold credentials, so they go into a private folder.
    with tempfile.TemporaryDirectory() as folder:
        for number, record in enumerate(records):
            Path(folder, f"{number}.json").write_text(record.to_json())
        how = json.dumps({"copy_files": copy_files, "again": sorted(again)})
        command: process.Command = [sys.executable, "-P", "-m", __name__, prefix, folder, how]
        code = process.stream(command, take, env={"FEEDSTOCK_WORK_FOLDER": str(prefix)})
    if code:
        raise WorkError("\n".join(said).strip()[-1000:] or f"cannot install into {prefix}")


def in_cache(record: solver.Record) -> Path | None:
    """Gives the folder in which rattler has this very package unpacked."""
    stem = f"{record.name.normalized}-{record.version}-{record.build}"
    return package_cache.unpacked(stem, (record.sha256 or b"").hex())


def unpack(records: Sequence[solver.Record], scratch: Path) -> None:
    """Brings an environment's packages into rattler's cache, unless little of it is missing."""
    lacking = [record for record in records if not in_cache(record)]
    if sum(record.size or 0 for record in lacking) >= _WORTH_UNPACKING_BYTES:
        # rattler fills its cache only as it installs, and a noarch package needs the Python.
        python = [r for r in records if r.name.normalized == "python" and r not in lacking]
        with tempfile.TemporaryDirectory(dir=scratch) as prefix:
            install([*lacking, *python], Path(prefix))


def _record(file: Path) -> solver.Record:
    raw = json.loads(file.read_bytes())
    package = rattler.PackageRecord.from_index_json(file, raw.get("size"), raw.get("sha256"))
    # micromamba records a channel by its name alone.
    return rattler.RepoDataRecord(package, raw["fn"], raw["url"], raw["url"].rsplit("/", 2)[0])


def _main(prefix: str, folder: str, how: str) -> int:
    shown = 0

    def count(done: int, total: int) -> None:
        nonlocal shown
        if done - shown >= 1_000_000:
            shown = done
            os.write(sys.stdout.fileno(), f"{done}/{total}\n".encode())

    try:
        records = list(map(_record, Path(folder).iterdir()))
        solver.install(records, Path(prefix), count=count, **json.loads(how))
    except WorkError as error:
        print(error.message, file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # py-rattler's threads can abort an interpreter that shuts down right after their work.
    os._exit(_main(*sys.argv[1:]))
