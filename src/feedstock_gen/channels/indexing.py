"""Changes a folder channel, and keeps its index in step. Whoever changes it holds it."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import rattler

from feedstock_gen.channels import repodata
from feedstock_gen.channels.addresses import STATE_FOLDER
from feedstock_gen.channels.packages import package_paths, packages_in
from feedstock_gen.channels.repodata import Entry, SubdirIndex, entry_of
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.tools import writing
from feedstock_gen.tools.files import locked


def read_index(folder: Path) -> SubdirIndex:
    """Returns the index of one subdir, which is empty if there is none yet."""
    names = os.listdir(folder) if folder.is_dir() else []
    return SubdirIndex(str(folder), names, lambda name: (folder / name).read_bytes())


def _subdirs(channel: Path) -> list[str]:
    return [str(name) for name in rattler.Subdir.all() if (channel / str(name)).is_dir()]


def entries_in(channel: Path) -> dict[str, Entry]:
    """Gives all that a folder channel lists, by the files' paths in it."""
    return {
        f"{subdir}/{name}": entry
        for subdir in _subdirs(channel)
        for name, entry in read_index(channel / subdir).records.items()
    }


def offered_in(folder: Path) -> list[Path]:
    """Lists the package files of a channel or of one of its subdirs, less the withdrawn ones."""
    files = packages_in(folder)
    withdrawn = set[Path]()
    for subdir in {file.parent for file in files}:
        with suppress(WorkError):  # whoever needs a damaged index reports it
            withdrawn |= {subdir / name for name in read_index(subdir).withdrawn}
    if withdrawn.issuperset(files):
        raise InputError(
            f"{folder} has withdrawn all its packages", "`withdraw --undo` lists them."
        )
    return [file for file in files if file not in withdrawn]


def _in_subdir(files: Iterable[str], subdir: str) -> list[str]:
    return [Path(file).name for file in files if Path(file).parent.name == subdir]


@contextmanager
def held(channel: Path, say: Callable[[str], None] = lambda _: None) -> Iterator[None]:
    """Keeps other writers out, and finishes the change that a killed one has begun."""
    # Unlike a folder's lock, a file's holds between the machines that share a network folder.
    lock = channel / STATE_FOLDER / "channel.lock"
    with locked(lock, lambda: say(f"waiting for another writer of {channel}")):
        writing.finish(channel)
        yield


def _index_files(folder: Path, index: SubdirIndex) -> dict[Path, bytes]:
    return {folder / name: content for name, content in index.files().items()}


def change(
    channel: Path,
    *,
    add: Mapping[str, Path] | None = None,
    take_out: Collection[str] = (),
    demoted: Iterable[str] = (),
    prune: bool = False,
    also: writing.Contents | None = None,
    known: Mapping[str, Entry] | None = None,
) -> list[Path]:
    """Adds and takes out packages, all or none, and reads no package that is indexed already.

    Packages are named by their paths in the channel, such as `linux-64/a-1.0-cpu_0.conda`. `add`
    gives the file to copy there, which may be that very file. The solver takes an added file that
    is named in `demoted` only where no other fits. `prune` drops the entries whose files are gone,
    and `also` has other files to change in the same step. `known` has the entries of added files
    that another index lists, which saves hashing them again.

    A subdir with no index yet gets one of all that it holds. The files there that turn out to be
    no whole package are left out, and returned.
    """
    add, known = add or {}, known or {}
    writes: dict[Path, bytes | Path | None] = {
        channel / file: source for file, source in add.items() if source != channel / file
    }
    touched = {Path(file).parent.name for file in (*add, *take_out)}
    ignored = []
    for subdir in sorted({"noarch", *touched, *_subdirs(channel)}):
        folder = channel / subdir
        is_new = not (folder / repodata.MAIN).exists()
        if not (is_new or subdir in touched or prune):
            continue
        index = read_index(folder)
        gone = {*_in_subdir(take_out, subdir), *(index.deleted if prune else ())}
        files = {name: f"{subdir}/{name}" for name in _in_subdir(add, subdir)}
        added = {name: known.get(file) or entry_of(add[file]) for name, file in files.items()}
        for name in added.keys() & demoted:
            added[name]["track_features"] = "demoted"
        for path in package_paths(folder) if is_new else ():
            if path.name not in (*added, *gone):
                try:
                    added[path.name] = entry_of(path)
                except WorkError:
                    ignored.append(path)
        if is_new or added or gone:
            index.edit(added, gone - added.keys())
            writes.update(_index_files(folder, index))
    writes |= {channel / file: None for file in take_out if file not in add}
    writing.write_files(channel, {**writes, **(also or {})})
    return ignored


def edit(channel: Path, subdir: str, change_index: Callable[[SubdirIndex], None]) -> None:
    listed = read_index(channel / subdir)
    change_index(listed)
    writing.write_files(channel, _index_files(channel / subdir, listed))


def index(channel: Path) -> None:
    """Reads every package in a folder, and brings its index up to date with them."""
    writes: dict[Path, bytes] = {}
    for folder in (channel / subdir for subdir in {"noarch", *_subdirs(channel)}):
        listed = read_index(folder)
        listed.edit({path.name: entry_of(path) for path in package_paths(folder)}, listed.deleted)
        writes |= _index_files(folder, listed)
    writing.write_files(channel, writes)


def write_index(
    channel: Path,
    entries: Mapping[str, Entry],
    subdirs: Iterable[str] = (),
    base_url: str | None = None,
) -> None:
    """Writes a new index of a scratch channel from ready entries, by their paths in it.

    `subdirs` get an index even if they have no entry. `base_url` is the channel that has the files.
    """
    for subdir in {"noarch", *subdirs, *(Path(file).parent.name for file in entries)}:
        own = {name: entries[f"{subdir}/{name}"] for name in _in_subdir(entries, subdir)}
        document = repodata.document(subdir, own, base_url and f"{base_url}/{subdir}/")
        (channel / subdir).mkdir(parents=True, exist_ok=True)
        (channel / subdir / repodata.MAIN).write_text(json.dumps(document))
