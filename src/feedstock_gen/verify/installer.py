"""Installs solved records in a process of its own, which takes the installer's memory with it."""

import json
import os
import sys
import tempfile
from pathlib import Path

import rattler

from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import process, solver


def install(records: list[solver.Record], prefix: Path) -> None:
    # The addresses may hold credentials, so they go into a private folder beside the prefix.
    with tempfile.TemporaryDirectory(dir=prefix.parent) as folder:
        files = [Path(folder, f"{number}.json") for number in range(len(records))]
        for file, record in zip(files, records, strict=True):
            file.write_text(record.to_json())
        result = process.run([sys.executable, "-P", "-m", __name__, prefix, *files])
    if result.code:
        raise WorkError(result.stderr.strip()[-1000:] or f"cannot install into {prefix}")


def _record(file: Path) -> solver.Record:
    raw = json.loads(file.read_bytes())
    package = rattler.PackageRecord.from_index_json(file, raw.get("size"), raw.get("sha256"))
    return rattler.RepoDataRecord(package, raw["fn"], raw["url"], raw["channel"])


def _main(prefix: str, *files: str) -> int:
    try:
        solver.install([_record(Path(file)) for file in files], Path(prefix))
    except WorkError as error:
        print(error.message, file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # py-rattler's threads can abort an interpreter that shuts down right after their work.
    os._exit(_main(*sys.argv[1:]))
