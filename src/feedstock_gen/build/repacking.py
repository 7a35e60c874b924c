"""Rewrites the files in a .conda archive, in bounded memory."""

import copy
import hashlib
import io
import mmap
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import zstandard

# The recipe's folder and the tests may bring archives and models along.
_COPIED = ("info/recipe/", "info/tests/")
_LARGEST_EDITED_BYTES = 2**24

_Edit = Callable[[tarfile.TarInfo, IO[bytes]], IO[bytes] | None]


def compression_level(*, compiles: bool) -> int:
    """Above 10, zstd gains little on GPU code. Where nothing is compiled, even 10 is most of a
    job's time, and 3 takes a fifth of that for a package that is still smaller than its wheel."""
    return 10 if compiles else 3


@contextmanager
def _tar_of(archive: zipfile.ZipFile, part: str) -> Iterator[tarfile.TarFile]:
    name = next(name for name in archive.namelist() if name.startswith(f"{part}-"))
    with (
        zstandard.ZstdDecompressor().stream_reader(archive.open(name)) as stream,
        tarfile.open(fileobj=stream, mode="r|") as tar,
    ):
        yield tar


def _copy_tar(tar: tarfile.TarFile, target: IO[bytes], edit: _Edit, level: int) -> None:
    # One thread: with more, zstd holds 60 MB or more of buffers for each.
    compressor = zstandard.ZstdCompressor(level)
    with (
        compressor.stream_writer(target, closefd=False) as stream,
        tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as new,
    ):
        for member in tar:
            header = copy.copy(member)
            if member.isfile() and (content := tar.extractfile(member)):
                if edited := edit(header, content):
                    with edited:
                        new.addfile(header, edited)
            else:
                new.addfile(header)


def _rewrite(package: Path, part: str, edit: _Edit, level: int) -> None:
    """Passes each file of the part `pkg` or `info` through `edit`, and copies the rest."""
    rewritten = package.with_name(f".{package.name}")
    with (
        zipfile.ZipFile(package) as archive,
        zipfile.ZipFile(rewritten, "w") as new,
        tempfile.TemporaryFile(dir=package.parent) as edited,
    ):
        with _tar_of(archive, part) as tar:
            _copy_tar(tar, edited, edit, level)
        for member in archive.infolist():
            is_edited = member.filename.startswith(f"{part}-")
            header = zipfile.ZipInfo(member.filename, member.date_time)
            header.external_attr = member.external_attr
            # With the size known beforehand, zipfile takes Zip64 only where it is needed.
            header.file_size = edited.seek(0, os.SEEK_END) if is_edited else member.file_size
            edited.seek(0)
            with new.open(header, "w") as target:
                shutil.copyfileobj(edited if is_edited else archive.open(member), target, 2**20)
    rewritten.rename(package)


def edit_info(package: Path, edited: Callable[[str, bytes], bytes | None]) -> None:
    """Edits each file under info/, or for None drops it. The payload is not compressed again."""

    def edit(header: tarfile.TarInfo, content: IO[bytes]) -> IO[bytes] | None:
        if header.size > _LARGEST_EDITED_BYTES and header.name.startswith(_COPIED):
            return content
        if (new := edited(header.name, content.read())) is None:
            return None
        header.size = len(new)
        return io.BytesIO(new)

    _rewrite(package, "info", edit, compression_level(compiles=True))


def write_without_payload(package: Path, target: Path) -> None:
    """Writes a copy that has the package's info/ and none of its other files."""
    no_files = zstandard.compress(bytes(tarfile.RECORDSIZE))
    with zipfile.ZipFile(package) as archive, zipfile.ZipFile(target, "w") as new:
        for name in archive.namelist():
            new.writestr(name, no_files if name.startswith("pkg-") else archive.read(name))


def files_holding(package: Path, names: Collection[str], text: bytes) -> list[str]:
    """Lists those of the named files, which must be small, that have the text."""
    if not names:
        return []
    with zipfile.ZipFile(package) as archive, _tar_of(archive, "pkg") as tar:
        files = ((m.name, tar.extractfile(m)) for m in tar if m.isfile() and m.name in names)
        return [name for name, content in files if content and text in content.read()]


def replace_in_files(
    package: Path, names: Collection[str], old: bytes, new: bytes, level: int
) -> dict[str, str]:
    """Swaps two strings of one length in the named files, and gives the files' new sha256."""
    digests = {}

    def edit(header: tarfile.TarInfo, content: IO[bytes]) -> IO[bytes]:
        if header.name not in names or not header.size:
            return content
        file = tempfile.TemporaryFile(dir=package.parent)  # noqa: SIM115 - _copy_tar closes it
        shutil.copyfileobj(content, file)
        file.flush()
        with mmap.mmap(file.fileno(), 0) as data:
            start = 0
            while (found := data.find(old, start)) >= 0:
                start = found + len(old)
                data[found:start] = new
            digests[header.name] = hashlib.sha256(data).hexdigest()
        file.seek(0)
        return file

    _rewrite(package, "pkg", edit, level)
    return digests
