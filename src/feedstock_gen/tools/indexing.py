"""Indexes a folder channel, in memory that does not grow with its packages."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import rattler
from rattler.index import index_fs

from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.files import replace_all
from feedstock_gen.tools.solver import wait

_SECTIONS = {"packages": "*.tar.bz2", "packages.conda": "*.conda"}


def _entry(package: Path) -> dict[str, Any]:
    try:
        record = wait(rattler.RepoDataRecord.from_package_archive(package))
    except Exception as error:  # py-rattler's errors share no base class
        raise WorkError(f"cannot index {package}: {error}", "Remove that file.") from None
    entry: dict[str, Any] = json.loads(record.to_json())
    for key in ("fn", "url", "channel"):
        entry.pop(key, None)
    with package.open("rb") as stream:
        md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    entry["md5"] = md5.hexdigest()
    with suppress(Exception):  # most packages have no such file
        entry["run_exports"] = json.loads(
            rattler.RunExportsJson.from_package_archive(package).to_json()
        )
    return entry


def _repodata(subdir: Path) -> dict[str, Any]:
    sections = {
        section: {package.name: _entry(package) for package in sorted(subdir.glob(pattern))}
        for section, pattern in _SECTIONS.items()
    }
    return {"info": {"subdir": subdir.name}, **sections, "repodata_version": 1}


def index(channel: Path) -> None:
    """Rewrites a folder's repodata.json files from the packages in it."""
    (channel / "noarch").mkdir(parents=True, exist_ok=True)
    # rattler's indexer holds each package that it does not know in memory, several times over.
    subdirs = [channel / str(subdir) for subdir in rattler.Subdir.all()]
    replace_all(
        {
            subdir / "repodata.json": json.dumps(_repodata(subdir)).encode()
            for subdir in subdirs
            if subdir.is_dir()
        }
    )
    # Clients prefer these forms, so where another tool wrote them they must not go stale.
    zst, shards = (any(channel.glob(f"*/repodata{end}")) for end in (".json.zst", "_shards.*"))
    try:
        wait(index_fs(channel, write_zst=zst, write_shards=shards))
    except Exception as error:
        raise WorkError(f"cannot index {channel}: {error}") from None
