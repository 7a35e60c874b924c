"""The one way in which files of projects, channels and exports are changed.

All new contents are written beside their places first, so a full disk or a read-only folder
changes nothing. A journal then lists the renames that are left, and whoever next holds the folder
finishes those that a killed command did not get to.
"""

import codecs
import fcntl
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PosixPath
from typing import TypedDict

from feedstock_gen.tools.files import PARTIAL, sha256_of, uninterrupted

JOURNAL = ".feedstock-gen-journal"
Contents = Mapping[Path, bytes | Path | None]
"""Has for each path its bytes, a file to copy there, or None to remove it."""

_MOST_HASHED_BYTES = 2**24
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Disposable(PosixPath):
    """A file that is about to be deleted, so that a hard link to it is as good as a copy."""


class _Journal(TypedDict):
    """Its paths are relative to its folder, which may be moved or copied."""

    new_folders: list[str]
    before: dict[str, str | None]
    after: dict[str, str | None]
    """It is empty until all the new contents are written."""


def saved_like(old: bytes, text: str) -> bytes:
    """Encodes a file's new text with the byte-order mark and the line ends that the file has."""
    mark = next((mark for mark in _BYTE_ORDER_MARKS if old.startswith(mark)), b"")
    encoding = _BYTE_ORDER_MARKS.get(mark, "utf-8")
    lines = re.findall(r"([^\r\n]*)(\r?\n)", old.removeprefix(mark).decode(encoding, "replace"))
    usual = max(("\n", "\r\n"), key=[end for _, end in lines].count)
    ends = {line: end for line, end in lines if line}
    text = re.sub(r"(.*)\n", lambda m: m[1] + ends.get(m[1], usual), text.removeprefix("\ufeff"))
    return mark + text.encode(encoding, "surrogateescape")


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}{PARTIAL}")


def _state(path: Path) -> str | None:
    """Tells one content of a file from another, and does not read a large package for it."""
    if not path.is_file():
        return None
    status = path.stat()
    is_large = status.st_size > _MOST_HASHED_BYTES
    return f"{status.st_size} {status.st_mtime_ns}" if is_large else sha256_of(path)


def _write_partial(path: Path, content: bytes | Path | None) -> None:
    """A removal gets an empty one, which proves that its folder can be changed."""
    partial = _partial(path)
    is_program = isinstance(content, Path) and content.stat().st_mode & 0o100
    mode = 0o600 if path.exists() else 0o777 if is_program else 0o666
    try:
        partial.unlink(missing_ok=True)
        if isinstance(content, Disposable) and not path.exists():
            with suppress(OSError):  # another file system, or one without hard links
                return partial.hardlink_to(content)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if isinstance(content, Path):
                with content.open("rb") as source:
                    shutil.copyfileobj(source, file, 2**20)
            else:
                file.write(content or b"")
        if path.exists():
            for owner, group in ((-1, path.stat().st_gid), (path.stat().st_uid, -1)):
                with suppress(OSError):  # only root may give a file away
                    os.chown(partial, owner, group)
            shutil.copymode(path, partial)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _is_untouched(root: Path, journal: _Journal) -> bool:
    """Tells whether each file is as the command that wrote the journal has left it."""

    def is_as_left(name: str, after: str | None) -> bool:
        now = _state(root / name)
        is_ready = after is None or _state(_partial(root / name)) == after
        return now == after or (now == journal["before"][name] and is_ready)

    return all(is_as_left(name, after) for name, after in journal["after"].items())


def _carry_out(root: Path, journal: _Journal) -> None:
    for name, after in journal["after"].items():
        path = Path(os.path.normpath(root / name))
        if after is None:
            path.unlink(missing_ok=True)
        elif _partial(path).exists():
            os.replace(_partial(path), path)


def _tidy(root: Path, journal: _Journal) -> None:
    for partial in (_partial(root / name) for name in journal["before"]):
        if os.path.lexists(partial):
            partial.unlink()
    removed = [Path(name) for name, after in journal["after"].items() if after is None]
    emptied = (folder for path in removed if ".." not in path.parts for folder in path.parents[:-1])
    folders = {*map(Path, journal["new_folders"]), *emptied}
    for folder in sorted(folders, reverse=True):
        if (root / folder).is_dir() and not os.listdir(root / folder):
            with suppress(OSError):
                (root / folder).rmdir()


def _draft(root: Path, contents: Contents) -> _Journal:
    for path in contents:
        if path.is_dir():
            raise IsADirectoryError(21, "a folder stands where a file belongs", str(path))
    missing = {folder for path in contents for folder in path.parents if not folder.exists()}
    return _Journal(
        new_folders=sorted(os.path.relpath(folder, root) for folder in missing),
        before={os.path.relpath(path, root): _state(path) for path in contents},
        after={},
    )


def _place(path: Path, content: bytes | Path | None) -> Path:
    """New text goes through a link. A removal or another file takes the link's own place."""
    return path.resolve() if isinstance(content, bytes) else path.parent.resolve() / path.name


def write_file(path: Path, content: bytes | Path) -> None:
    """Gives one file its content, whole or not at all. It keeps its mode and its owner."""
    path = _place(path, content)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        _write_partial(path, content)
        os.replace(_partial(path), path)
    except BaseException:
        with suppress(OSError):
            _partial(path).unlink()
        raise


def write_files(root: Path, contents: Contents) -> None:
    """Changes files in the order given, all or none. The caller holds `root`."""
    if not contents:
        return
    root = root.resolve()
    root.mkdir(parents=True, exist_ok=True)
    contents = {_place(path, content): content for path, content in contents.items()}
    journal = _draft(root, contents)
    write_file(root / JOURNAL, json.dumps(journal).encode())
    try:
        after = {}
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            _write_partial(path, content)
            after[os.path.relpath(path, root)] = None if content is None else _state(_partial(path))
        write_file(root / JOURNAL, json.dumps(journal | {"after": after}).encode())
    except BaseException:
        _tidy(root, journal)
        (root / JOURNAL).unlink()
        raise
    journal["after"] = after
    with uninterrupted():
        _carry_out(root, journal)
        _tidy(root, journal)
        (root / JOURNAL).unlink()


def finish(root: Path) -> bool:
    """Finishes the change that a killed command has begun, and tells whether there was one.

    If someone has changed one of its files since, the rest of the change is dropped instead.
    """
    if not (root / JOURNAL).exists():
        return False
    root = root.resolve()
    try:
        journal: _Journal = json.loads((root / JOURNAL).read_bytes())
    except ValueError:  # as a power cut can leave it
        journal = _Journal(new_folders=[], before={}, after={})
    if not _is_untouched(root, journal):
        journal["after"] = {}
    with uninterrupted():
        _carry_out(root, journal)
        _tidy(root, journal)
        (root / JOURNAL).unlink()
    return bool(journal["after"])


@contextmanager
def holding(root: Path, say: Callable[[str], None] = lambda _: None) -> Iterator[bool]:
    """Keeps other commands from changing a folder, from before it is read until it is written.

    Gives whether a killed command's change had to be finished first.
    """
    # The folder itself is locked, so that no lock file turns up in a user's repository.
    descriptor = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another command that changes {root}")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        if has_finished := finish(root):
            say(f"An interrupted command had begun to change {root}; that change is now complete.")
        yield has_finished
    finally:
        os.close(descriptor)
