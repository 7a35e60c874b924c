"""Lists, hashes, locks and removes files."""

import hashlib
import os
import shutil
import signal
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".feedstock-gen-partial"


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def folder_files(folder: Path) -> list[Path]:
    """Lists a folder's files and links in a fixed order, less .git and __pycache__."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in names + links if not name.endswith(PARTIAL)]
    return sorted(found)


def files_through_links(folder: Path) -> list[Path]:
    """Lists a folder's files, following its links and passing over those that dangle."""
    found = []
    for path in folder_files(folder):
        if path.is_file():
            found.append(path)
        elif path.is_dir() and not path.parent.resolve().is_relative_to(path.resolve()):
            found += files_through_links(path)
    return found


def recipe_hashes(folder: Path, leave_out: Collection[str]) -> dict[str, str]:
    """Gives the executable bit and sha256 of each file in a recipe's folder."""
    return {
        name: f"{path.stat().st_mode & 0o100} {sha256_of(path)}"
        for path in files_through_links(folder)
        if (name := path.relative_to(folder).as_posix()) not in leave_out
    }


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back SIGINT and SIGTERM until the block has ended."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(n, lambda number, _: held.append(number)) for n in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


@contextmanager
def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Holds a lock that the system frees however this process ends."""
    from filelock import FileLock, Timeout  # slow to import, and `render` takes no lock

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def link_or_copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(source.resolve())
    except OSError:  # another file system, or one without hard links
        shutil.copyfile(source, target)


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(text)


def remove_tree(folder: Path) -> None:
    """Builds leave read-only folders, which rmtree alone cannot empty."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, folders, _ in os.walk(folder):
            for path in (Path(parent, name) for name in folders):
                if not path.is_symlink():
                    path.chmod(0o700)
        shutil.rmtree(folder)
