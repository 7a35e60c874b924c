"""Measures and frees what `clean` may: only what feedstock-gen made, and nobody has changed.

--cache-dir may name any folder, so each thing is known by its name or its hash, not by its place.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from feedstock_gen.build.results import sbom_name
from feedstock_gen.channels import indexing
from feedstock_gen.channels.addresses import STATE_FOLDER
from feedstock_gen.channels.packages import SUFFIXES
from feedstock_gen.tools import process
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import remove_tree, sha256_of

_SHA256 = "[0-9a-f]{64}"


@dataclass(frozen=True)
class Part:
    name: str
    folder: Path
    size: int
    status: str


def _size(path: Path) -> int:
    files = [os.path.join(parent, name) for parent, _, names in os.walk(path) for name in names]
    total = 0
    for file in files if path.is_dir() else [str(path)]:
        with suppress(OSError):  # a running build may remove it
            total += os.lstat(file).st_size
    return total


def _named(folder: Path, pattern: str) -> list[Path]:
    found = (path for path in folder.glob("*") if re.fullmatch(pattern, path.name))
    return sorted(path for path in found if not path.is_symlink())


def _is_as_stored(file: Path, digest: str) -> bool:
    return file.is_file() and sha256_of(file).startswith(digest)


def _downloads(folder: Path, *, prove: bool) -> Iterator[Path]:
    for place in _named(folder, _SHA256):
        for file in _named(place, ".*"):
            if not prove or file.suffix == ".partial" or _is_as_stored(file, place.name):
                yield file
    yield from _named(folder, rf"({_SHA256}|unlisted)\.lock|feedstock-gen-\w{{8}}")
    yield from _named(folder / "hashes", _SHA256)
    if (folder / "unlisted.lock").exists():
        yield from _named(folder / "unlisted", r".*\.(conda|tar\.bz2)(\.partial)?")


def _compiler_cache(folder: Path) -> Iterator[Path]:
    for place in _named(folder, "[0-9a-f]"):
        shards = _named(place, "[0-9a-f]")
        yield from (
            file
            for each in shards
            for file in _named(each, r"[0-9a-z]{31}\w*|[0-9a-f]{38}\w*|stats")
        )
        yield from _named(place, r"stats|CACHEDIR\.TAG")
    yield from _named(folder / "lock", r"(auto_cleanup|subdir_[0-9a-f]+)\.lock")
    yield from _named(folder / "tmp", r"\.cleaned|inode-cache-.*|cpp_stdout\..*")


def _programs(folder: Path) -> Iterator[Path]:
    for lock in _named(folder, r".+-[0-9a-f]{8}\.lock"):
        prefix = lock.with_suffix("")
        if (prefix / "conda-meta").is_dir() and not prefix.is_symlink():
            yield from (prefix, lock)


def _replaced(folder: Path, *, prove: bool) -> Iterator[Path]:
    for place in _named(folder, "[0-9a-f]{12}"):
        for file in (file for file in place.glob("*/*") if file.name.endswith(SUFFIXES)):
            if not prove or _is_as_stored(file, place.name):
                yield from filter(Path.exists, (Path(sbom_name(str(file))), file))


def _remove(paths: Sequence[Path], folder: Path) -> None:
    """Removes them, and the folders up to `folder` that they leave empty."""
    for path in paths:
        if path.is_dir():
            remove_tree(path)
        else:
            path.unlink(missing_ok=True)
    parents = {parent for path in paths for parent in path.parents if parent.is_relative_to(folder)}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            parent.rmdir()


def clean(cache: Cache, output: Path, *, everything: bool, dry_run: bool) -> list[Part]:
    """Frees the work folders of builds that are gone; with `everything`, all else too."""
    freed = "would be freed" if dry_run else "freed"
    parts = []
    with ExitStack() as held:
        busy = False
        for lock in _named(cache.work, r"[0-9a-f]{10}_*\.lock"):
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

        wanted = everything and not busy
        kept = "in use" if busy and everything else "kept"
        replaced = output / STATE_FOLDER / "replaced"
        if wanted and not dry_run and replaced.exists():
            held.enter_context(indexing.held(output))
        for name, folder, found in (
            ("downloads", cache.downloads, _downloads(cache.downloads, prove=wanted)),
            ("ccache", cache.ccache, _compiler_cache(cache.ccache)),
            ("programs", cache.programs, _programs(cache.programs)),
            ("replaced packages", replaced, _replaced(replaced, prove=wanted)),
        ):
            if ours := list(found):
                parts.append(Part(name, folder, sum(map(_size, ours)), freed if wanted else kept))
                if wanted and not dry_run:
                    _remove(ours, folder)
            if wanted and not dry_run and (size := _size(folder)):
                parts.append(Part("other files", folder, size, "not ours"))
    return parts
