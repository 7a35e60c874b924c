"""Measures and frees the caches for `clean`. It never touches a channel."""

import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from feedstock_gen.tools import process
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import remove_tree


@dataclass(frozen=True)
class Part:
    name: str
    folder: Path
    size: int
    status: str


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # a running build may remove it
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def clean(cache: Cache, *, everything: bool, dry_run: bool) -> list[Part]:
    """Frees the work folders of builds that are gone; with `everything`, the caches too."""
    freed = "would be freed" if dry_run else "freed"
    parts = []
    with ExitStack() as held:
        busy = False
        for lock in sorted(cache.work.glob("*.lock")):
            folder = lock.with_suffix("")
            try:
                held.enter_context(FileLock(lock, timeout=0))
            except Timeout:
                busy = True
                parts.append(Part("work folder", folder, _size(folder), "in use"))
                continue
            if folder.exists():
                parts.append(Part("work folder", folder, _size(folder), freed))
                if not dry_run:
                    process.end_orphans(folder)
                    remove_tree(folder)

        kept = "in use" if busy and everything else "kept"
        caches = {"downloads": cache.downloads, "ccache": cache.ccache, "programs": cache.programs}
        for name, folder in caches.items():
            if folder.exists():
                wanted = everything and not busy
                parts.append(Part(name, folder, _size(folder), freed if wanted else kept))
                if wanted and not dry_run:
                    remove_tree(folder)
    return parts
