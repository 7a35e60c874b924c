"""Where rattler keeps the conda packages that it has unpacked.

Its cache has one folder for a name, version and build string, whatever the platform, and some
packages (`_openmp_mutex`) have the same three on each. So work for another platform has a cache of
its own: in the usual one, it would replace a package while a native build is installing it.
"""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from feedstock_gen.tools import machine

# What the lock file of an entry holds.
_REVISION_BYTES, _SHA256_BYTES = 8, 32


def cross_root(platform: str) -> Path | None:
    """Returns the RATTLER_CACHE_DIR for work on another platform, or None for this machine's."""
    if platform == machine.host_platform():
        return None
    return _root() / f"cross-{platform}"


def packages(platform: str) -> Path:
    """Returns the folder with the packages that work for `platform` has unpacked."""
    return (cross_root(platform) or _root()) / "pkgs"


def distrust_unhashed(platform: str) -> None:
    """Has rattler unpack again each package whose hash it did not note.

    A fetch that fails or is killed leaves the earlier files there with no hash, and rattler would
    take them for every later build of that file name. A hash of zeros matches none.
    """
    for lock in packages(platform).glob("[!.]*.lock"):
        with suppress(OSError):
            if lock.stat().st_size == _REVISION_BYTES:
                os.truncate(lock, _REVISION_BYTES + _SHA256_BYTES)


def view_without(name: str, folder: Path) -> Path:
    """Makes `folder` a RATTLER_CACHE_DIR that has all of the usual one but for one package.

    rattler-build reads a package's tests from the cache if a build of that file name lies there,
    whatever its content.
    """
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "pkgs").mkdir(parents=True)
    (_root() / "repodata").mkdir(parents=True, exist_ok=True)
    (folder / "repodata").symlink_to(_root() / "repodata")
    for entry in (_root() / "pkgs").glob("[!.]*"):
        if entry.name.rsplit("-", 2)[0] != name:
            (folder / "pkgs" / entry.name).symlink_to(entry)
    return folder


def _lock_of(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.lock")


def unpacked(stem: str, sha256: str) -> Path | None:
    """Gives the folder of the package `NAME-VERSION-BUILD`, if it is of the file with this hash."""
    entry = _root() / "pkgs" / stem
    with suppress(OSError):
        if _lock_of(entry).read_bytes()[_REVISION_BYTES:].hex() == sha256 and entry.is_dir():
            return entry
    return None


def link_files(stem: str, sha256: str, target: Path) -> bool:
    """Makes `target` a copy of an unpacked package, of hard links, that no other build replaces."""
    try:
        # rattler holds this lock while it changes the cache.
        with (_root() / "pkgs" / ".cache.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            if entry := unpacked(stem, sha256):
                shutil.copytree(entry, target, symlinks=True, copy_function=os.link)
    except OSError:  # another file system, or one without hard links
        shutil.rmtree(target, ignore_errors=True)
    return target.exists()


def pass_off(entry: Path, sha256: str) -> None:
    """Has rattler take the folder `entry`, of a private cache, for the file with this hash."""
    _lock_of(entry).write_bytes(bytes(_REVISION_BYTES) + bytes.fromhex(sha256))


def _stamps(entry: Path) -> set[tuple[Path, int, int, int]]:
    files = (Path(folder, name) for folder, _, names in os.walk(entry) for name in names)
    with suppress(FileNotFoundError):  # another build is replacing it
        return {(f, s.st_mtime_ns, s.st_size, s.st_mode) for f in files for s in [f.lstat()]}
    return set()


@contextmanager
def guarding(entries: Iterable[Path]) -> Iterator[None]:
    """Has rattler unpack again each package that a test edits through its hard links."""
    before = {entry: _stamps(entry) for entry in entries}
    try:
        yield
    finally:
        for entry in (entry for entry, stamps in before.items() if not stamps <= _stamps(entry)):
            with suppress(OSError), _lock_of(entry).open("r+b") as lock:
                lock.seek(_REVISION_BYTES)
                lock.write(bytes(_SHA256_BYTES))


def _root() -> Path:
    root = os.environ.get("RATTLER_CACHE_DIR") or platformdirs.user_cache_path("rattler") / "cache"
    return Path(root).absolute()
