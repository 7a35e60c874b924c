"""Where rattler keeps the conda packages that it has unpacked.

Its cache has one folder for a name, version and build string, whatever the platform, and some
packages (`_openmp_mutex`) have the same three on each. So work for another platform has a cache of
its own: in the usual one, it would replace a package while a native build is installing it.
"""

import os
import shutil
from contextlib import suppress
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


def _root() -> Path:
    root = os.environ.get("RATTLER_CACHE_DIR") or platformdirs.user_cache_path("rattler") / "cache"
    return Path(root).absolute()
