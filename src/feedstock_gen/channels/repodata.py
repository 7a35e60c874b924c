"""The index files of one subdir of a channel: reading, editing and writing them.

rattler's indexer, which `rattler-build publish` runs, cannot do the editing. It lists withdrawn
files again, drops the keys that it does not know, and holds each new package in memory.
"""

import bz2
import hashlib
import json
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import rattler
import zstandard
from rattler.index import index_fs

from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.waiting import wait

Entry = dict[str, Any]
MAIN = "repodata.json"
SHARDS = "repodata_shards.msgpack.zst"
_RUN_EXPORTS = "run_exports.json"
# It stands in the index itself, so that one write withdraws a file and keeps the way back.
_WITHDRAWALS = "feedstock_gen_withdrawn"
_COMPANIONS = ("repodata_from_packages.json", "current_repodata.json", _RUN_EXPORTS)
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".zst": zstandard.compress,
    ".bz2": bz2.compress,
}


SECTIONS = ("packages", "packages.conda")


def _is_index(index: Any) -> bool:
    if not isinstance(index, dict):
        return False
    sections = [index.get(section, {}) for section in SECTIONS]
    removed = index.get("removed", [])
    return (
        all(isinstance(part, dict) for part in (index.get("info", {}), *sections))
        and all(isinstance(entry, dict) for section in sections for entry in section.values())
        and isinstance(removed, list)
        and all(isinstance(name, str) for name in removed)
    )


def parse(text: bytes, where: str) -> dict[str, Any]:
    try:
        index: dict[str, Any] | None = json.loads(text)
    except ValueError:
        index = None
    if index is None or not _is_index(index):
        raise WorkError(
            f"{where} is damaged: it is not a channel's index",
            "Restore it. If you remove it from a folder, the next build or publish into that "
            "folder indexes all its packages again, without any patches that it had.",
        )
    return index


def records_of(index: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Its entries, by file name."""
    return {name: entry for section in SECTIONS for name, entry in index.get(section, {}).items()}


def entry_of(path: Path) -> Entry:
    """Returns what an index says of a package. The file is streamed."""
    run_exports = PackageFile.read(path).info("run_exports.json")
    try:
        record = wait(rattler.RepoDataRecord.from_package_archive(path))
    except Exception as error:  # py-rattler's errors share no base class
        raise WorkError(f"cannot index {path}: {error}", "Remove that file.") from None
    entry: Entry = json.loads(record.to_json())
    for key in ("fn", "url", "channel"):
        entry.pop(key, None)
    with path.open("rb") as stream:
        md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    entry["md5"] = md5.hexdigest()
    if run_exports is not None:
        entry["run_exports"] = run_exports
    return entry


def _section(name: str) -> str:
    return "packages.conda" if name.endswith(".conda") else "packages"


def document(subdir: str, entries: Mapping[str, Entry], base_url: str | None = None) -> Entry:
    """Makes a repodata.json of `entries`, by file name. `base_url` says where the files are."""
    index: Entry = {"info": {"subdir": subdir}, **{section: {} for section in SECTIONS}}
    for name, entry in entries.items():
        index[_section(name)][name] = entry
    if base_url:
        index["info"]["base_url"] = base_url
    return index | {"repodata_version": 2 if base_url else 1}


def _edit(index: Entry, added: Mapping[str, Entry], gone: Collection[str]) -> None:
    for name in gone:
        index.get(_section(name), {}).pop(name, None)
    for name, entry in added.items():
        index.setdefault(_section(name), {})[name] = entry


def _shard_files(subdir: str, index: Entry) -> dict[str, bytes]:
    """Has rattler write the sharded index, with an empty file for each listed package."""
    names = [*records_of(index)]
    for suffix, stems in index.get("v3", {}).items():
        names += [f"{stem}.{suffix}" for stem in stems]
    config = rattler.Config()
    if base_url := index.get("info", {}).get("base_url"):
        config = rattler.Config.from_toml(f"[index-config]\nbase-url = {json.dumps(base_url)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, subdir)
        folder.mkdir()
        (folder / MAIN).write_text(json.dumps(index))
        for name in names:
            (folder / Path(name).name).touch()
        try:
            wait(index_fs(Path(scratch), rattler.Subdir(subdir), write_zst=False, config=config))
        except Exception as error:
            raise WorkError(f"cannot write the sharded index of {subdir}: {error}") from None
        written = [*folder.glob("shards/*"), folder / SHARDS]
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}


class SubdirIndex:
    """The index files of one subdir. `read` gives the bytes of each one in `names`.

    `where` is the subdir's path or URL, for messages. A damaged file is reported at once.
    """

    def __init__(self, where: str, names: Collection[str], read: Callable[[str], bytes]) -> None:
        self.subdir = where.rpartition("/")[2]
        self.names = set(names)
        self._documents = {
            name: parse(read(name), f"{where}/{name}")
            for name in (*_COMPANIONS, MAIN)
            if name in names
        }
        self._main = self._documents.setdefault(MAIN, document(self.subdir, {}))

    @property
    def records(self) -> dict[str, Entry]:
        return records_of(self._main)

    @property
    def withdrawn(self) -> set[str]:
        """The files that the channel's owner has taken out of the index."""
        return set(self._main.get("removed", ()))

    @property
    def withdrawals(self) -> dict[str, Entry]:
        """What `withdraw` keeps of each file: its `entry`, and whether it was `named`."""
        kept: dict[str, Entry] = self._main.get(_WITHDRAWALS, {})
        return {name: each for name, each in kept.items() if name in self.withdrawn}

    def withdraw(self, named: Mapping[str, bool]) -> None:
        """Takes files out. Each comes with whether the user named it, or it goes with another."""
        listed = self.records
        kept = {n: {"entry": listed[n], "named": named[n]} for n in named if n in listed}
        self._set_withdrawn(self.withdrawn | kept.keys(), self.withdrawals | kept)
        self.edit({}, kept)

    def restore(self, names: Collection[str]) -> None:
        """Lists withdrawn files again, with the entries that they had."""
        kept = self.withdrawals
        back = {name: kept.pop(name)["entry"] for name in names if name in kept}
        self._set_withdrawn(self.withdrawn - back.keys(), kept)
        self.edit(back)

    def _set_withdrawn(self, names: Collection[str], kept: Mapping[str, Entry]) -> None:
        self._main |= {"removed": sorted(names), _WITHDRAWALS: kept}
        if not kept:
            del self._main[_WITHDRAWALS]

    @property
    def deleted(self) -> set[str]:
        """The listed files that are not among `names`, unless the index says they lie elsewhere."""
        is_elsewhere = self._main.get("info", {}).get("base_url")
        return set() if is_elsewhere else self.records.keys() - self.names

    def edit(self, added: Mapping[str, Entry], gone: Collection[str] = ()) -> None:
        """Adds and removes entries. One for the same bytes stays, as it may have been patched."""
        listed, withdrawn = self.records, self.withdrawn
        added = {name: entry for name, entry in added.items() if name not in withdrawn}
        same = {n for n, e in added.items() if listed.get(n, {}).get("sha256") == e.get("sha256")}
        for file, index in self._documents.items():
            kept = same & records_of(index).keys()
            new = {name: entry for name, entry in added.items() if name not in kept}
            if file == _RUN_EXPORTS:
                new = {n: {"run_exports": entry.get("run_exports", {})} for n, entry in new.items()}
            elif file == "current_repodata.json":
                new |= {name: listed[name] for name in same - kept}
            _edit(index, new, gone)

    def files(self) -> dict[str, bytes]:
        """Returns every form of the index that the subdir had, in a safe order for writing."""
        files = _shard_files(self.subdir, self._main) if SHARDS in self.names else {}
        for name, index in self._documents.items():
            text = json.dumps(index).encode()
            # Clients prefer the compressed forms, so those must not go stale.
            for suffix, compress in _COMPRESSORS.items():
                if name + suffix in self.names:
                    files[name + suffix] = compress(text)
            files[name] = text
        return files
