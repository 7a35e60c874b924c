"""`withdraw`: takes packages out of a channel's index, or lists them again. Their files stay."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

import rattler

from feedstock_gen.channels import metapackage
from feedstock_gen.channels.destinations import Destination
from feedstock_gen.channels.repodata import Entry, SubdirIndex
from feedstock_gen.model.errors import InputError, WorkError, suggest
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.model.versions import spec_name

Entries = dict[str, Entry]
_SUBDIRS = (*PLATFORMS, "noarch")


@dataclass(frozen=True)
class Withdrawal:
    files: list[str]
    """Those that were taken out, or listed again. There are none if that was done already."""
    before: Entries
    after: Entries


def _pins(route: Entry, gone: Mapping[str, Entry], left: Mapping[str, Entry]) -> bool:
    """Tells whether a build of the metapackage needs one of `gone`, for which none is `left`."""

    def has(entries: Mapping[str, Entry], spec: str) -> bool:
        here = (e for f, e in entries.items() if f.partition("/")[0] in (route["subdir"], "noarch"))
        return any(metapackage.matches(spec, entry) for entry in here)

    return any(has(gone, spec) and not has(left, spec) for spec in route["depends"])


def _without(entries: Entries, others: Entries) -> Entries:
    return {file: entry for file, entry in entries.items() if file not in others}


def _matching(spec: str, entries: Entries) -> Entries:
    return {file: entry for file, entry in entries.items() if metapackage.matches(spec, entry)}


def _nothing_matches(spec: str, address: str, entries: Entries) -> InputError:
    name = spec_name(spec)
    versions = {entry["version"] for entry in entries.values() if entry["name"] == name}
    hint = f"It has {name} {', '.join(sorted(versions, key=rattler.Version))}."
    if not versions:
        hint = suggest(name, sorted({entry["name"] for entry in entries.values()}))
    return InputError(f"no package in {address} matches {spec!r}", hint)


def _restorable(named: Entries, followers: Entries, listed: Entries, withdrawn: Entries) -> Entries:
    """Gives the named files and the routes that went with them, less routes that lead nowhere."""
    still_out = _without(withdrawn, named)
    back = {
        file: entry
        for file, entry in (named | followers).items()
        if not (metapackage.is_route(entry) and _pins(entry, still_out, listed | named))
    }
    if named and not back:
        raise InputError(
            f"--undo: {min(named)} pins a package that is still withdrawn",
            "Undo that package's withdrawal. Its routes come back with it.",
        )
    return back


def _restore(index: SubdirIndex, names: Collection[str]) -> None:
    index.restore(names)
    if lost := index.deleted.intersection(names):
        raise WorkError(
            f"--undo: the channel no longer has the file {index.subdir}/{min(lost)}",
            "Put the file back, or name only the others.",
        )


def withdraw(spec: str, channel: Destination, *, undo: bool = False) -> Withdrawal:
    with channel.held():
        indexes = {subdir: channel.index(subdir) for subdir in _SUBDIRS}
        listed = {f"{s}/{n}": e for s, index in indexes.items() for n, e in index.records.items()}
        kept = {f"{s}/{n}": e for s, index in indexes.items() for n, e in index.withdrawals.items()}
        withdrawn = {file: each["entry"] for file, each in kept.items()}
        if not _matching(spec, listed | withdrawn):
            raise _nothing_matches(spec, channel.address, listed | withdrawn)
        named = _matching(spec, withdrawn if undo else listed)
        # Going by all that is out, a rerun completes a command that was cut short.
        if undo:
            followers = {file: withdrawn[file] for file in kept if not kept[file]["named"]}
            changed = _restorable(named, followers, listed, withdrawn)
            after = listed | changed
        else:
            left = _without(listed, named)
            routes = {file: entry for file, entry in left.items() if metapackage.is_route(entry)}
            changed = named | {f: e for f, e in routes.items() if _pins(e, withdrawn | named, left)}
            after = _without(listed, changed)
        for subdir in _SUBDIRS:
            paths = (path for path in map(PurePosixPath, changed) if path.parent.name == subdir)
            if names := {path.name: str(path) in named for path in paths}:
                edit = _restore if undo else SubdirIndex.withdraw
                channel.edit_index(subdir, lambda index: edit(index, names))  # noqa: B023
    return Withdrawal(sorted(changed), listed, after)
