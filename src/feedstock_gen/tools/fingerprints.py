"""Tells whether a file or a folder has changed, without reading a large one on every run."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.tools import git
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import PARTIAL, sha256_of

_WORTH_REMEMBERING_BYTES = 2**25
_COST_OF_OPENING_BYTES = 2**15
# A file system's clock ticks coarsely, so a file that is this new could change again unnoticed.
_SETTLED_NANOSECONDS = 2 * 10**9
# A link may lead to /usr or a home folder, which would take minutes to list.
_MOST_FOREIGN_FILES = 50_000


class TooLarge(OSError):
    """A link or a path leads to more files than can be listed on every run."""


@dataclass(frozen=True)
class _Entry:
    name: str
    path: Path
    status: os.stat_result

    def stamp(self) -> str:
        # Any write changes a file's ctime, even one that restores its bytes and its mtime.
        status = self.status
        if stat.S_ISDIR(status.st_mode):
            return self.name
        numbers = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return f"{self.name}\0{numbers}"

    def content(self) -> str:
        mode = self.status.st_mode
        if stat.S_ISREG(mode):
            return f"{stat.S_IMODE(mode)} {sha256_of(self.path)}"
        return f"link {os.readlink(self.path)}" if stat.S_ISLNK(mode) else str(stat.S_IFMT(mode))


def _sha256(lines: Iterator[str]) -> str:
    return hashlib.sha256(os.fsencode("\0".join(lines))).hexdigest()


def _limited(entries: Iterator[_Entry], path: Path) -> Iterator[_Entry]:
    for number, entry in enumerate(entries):
        if number > _MOST_FOREIGN_FILES:
            raise TooLarge(0, "it leads to too many files", str(path))
        yield entry


def _walk(
    path: Path, name: str, roots: list[Path], is_left_out: Callable[[Path], bool]
) -> Iterator[_Entry]:
    """Lists `path` and all below it. `roots` has the folders that are listed anyway."""
    status = path.lstat()
    yield _Entry(name, path, status)
    if stat.S_ISDIR(status.st_mode):
        for child in sorted(os.listdir(path)):
            if child != ".git" and not child.endswith(PARTIAL) and not is_left_out(path / child):
                yield from _walk(path / child, f"{name}/{child}", roots, is_left_out)
    elif stat.S_ISLNK(status.st_mode) and os.path.exists(path):
        target = path.resolve()
        if not any(map(target.is_relative_to, roots)):
            roots.append(target)
            yield from _limited(_walk(target, f"{name}//", roots, is_left_out), path)


def stamp_of(path: Path, is_left_out: Callable[[Path], bool]) -> str:
    """Gives a text that changes with any write to a file or a folder, and reads no file."""
    root = path.resolve()
    return _sha256(e.stamp() for e in _limited(_walk(root, "", [root], is_left_out), path))


class Tree:
    """A file, or a folder with all that its links lead to, as it is at this moment."""

    def __init__(self, root: Path, is_left_out: Callable[[Path], bool] = lambda _: False) -> None:
        self.root = root.resolve()
        self._is_left_out = is_left_out
        self._listed_at = time.time_ns()
        self._entries = list(_walk(self.root, "", [self.root], is_left_out))
        self._stamp = _sha256(entry.stamp() for entry in self._entries)

    @property
    def special_files(self) -> list[Path]:
        """The named pipes, sockets and devices in it, which cannot be copied."""
        kinds = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
        return [
            entry.path
            for entry in self._entries
            if stat.S_IFMT(entry.status.st_mode) not in kinds and "//" not in entry.name
        ]

    @property
    def has_links_out(self) -> bool:
        return any("//" in entry.name for entry in self._entries)

    def was_touched(self) -> bool:
        """Tells whether anything in it has been written, added or removed since it was listed."""
        try:
            return Tree(self.root, self._is_left_out)._stamp != self._stamp
        except OSError:
            return True

    def _read(self) -> str:
        if self.root.is_file():
            return sha256_of(self.root)
        return _sha256(f"{entry.name}\0{entry.content()}" for entry in self._entries)

    def _remembered(self, cache: Cache) -> str:
        statuses = [entry.status for entry in self._entries]
        if sum(s.st_size + _COST_OF_OPENING_BYTES for s in statuses) < _WORTH_REMEMBERING_BYTES:
            return self._read()
        memo = cache.downloads / "hashes" / _sha256(iter([str(self.root), self._stamp, "modes"]))
        if memo.exists() and len(digest := memo.read_text()) == 64:
            return digest
        digest = self._read()
        if self._listed_at - max(s.st_ctime_ns for s in statuses) > _SETTLED_NANOSECONDS:
            memo.parent.mkdir(parents=True, exist_ok=True)
            memo.write_text(digest)
        return digest

    def digest(self, cache: Cache) -> str:
        """Gives a file's sha256. A folder's covers names, bytes, modes and links.

        For each git checkout in it, the commit and its tag stand for `.git`, whose files change
        with every `git status`.
        """
        folders = (entry.path for entry in self._entries if stat.S_ISDIR(entry.status.st_mode))
        commits = [git.description(folder) for folder in folders if (folder / ".git").exists()]
        digest = self._remembered(cache)
        return _sha256(iter([digest, *commits])) if commits else digest
