"""Reads a .conda or .tar.bz2 in one pass, and refuses what is no sound package.

Nothing is unpacked under its own name. An ELF file needs random access, so one at a time is
copied to a nameless file in the scratch folder, unless the caller has the package unpacked.
"""

import bz2
import hashlib
import json
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import zstandard
from pydantic import BaseModel, ValidationError

from feedstock_gen.channels.packages import SUFFIXES, recorded_facts
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.verify import build_paths, elf
from feedstock_gen.verify.package import Index, Member, Package, Paths, resolve
from feedstock_gen.verify.results import printable

LIMIT_VARIABLE = "FEEDSTOCK_GEN_MAX_UNPACKED_MB"
_MB = 10**6
_MOST_MEMBERS = 200_000
_LONGEST_PATH = 1024
_MOST_METADATA_BYTES = 32 * _MB
_VALUES_PER_MEMBER, _SPARE_VALUES = 16, 50_000
_METADATA = ("info/index.json", "info/paths.json", "info/about.json")
_CHUNK = 1 << 21
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zstandard.ZstdError, zlib.error, EOFError)
# What zipfile and tarfile raise for encrypted members, unknown methods and crooked headers.
_ODDITIES = (RuntimeError, ValueError, OverflowError)
Model = TypeVar("Model", bound=BaseModel)


class _Refusal(Exception):
    def __init__(self, cause: str, hint: str = "Do not install it; get a sound copy.") -> None:
        self.cause, self.hint = cause, hint


def unpack_limit(archive_size: int) -> int:
    """Returns the most bytes to unpack: a bomb grows thousands of times, and a package a few."""
    if chosen := os.environ.get(LIMIT_VARIABLE):
        if not chosen.isdecimal():
            raise InputError(f"{LIMIT_VARIABLE} is {chosen!r}", "Give a whole number of MB.")
        return int(chosen) * _MB
    return min(max(100 * archive_size, 1000 * _MB), 32_000 * _MB)


class _Forward:
    """A decompressor as the file that tarfile reads its headers from."""

    def __init__(self, stream: IO[bytes], reader: "_Reader") -> None:
        self.stream, self.reader, self.position = stream, reader, 0

    def tell(self) -> int:
        return self.position

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _CHUNK:
            raise _Refusal("a tar header in it is absurdly long")
        self.reader.require_room(size)
        data = self.stream.read(size)
        self.position += len(data)
        self.reader.unpacked += len(data)
        return data

    def chunks(self, size: int) -> Iterator[bytes]:
        while size > 0:
            if not (data := self.read(min(size, _CHUNK))):
                raise EOFError("it ends in the middle of a file")
            size -= len(data)
            yield data

    def seek(self, position: int) -> None:
        if position < self.position:
            raise EOFError("a tar header points backwards")
        for _ in self.chunks(position - self.position):
            pass


class _Reader:
    def __init__(
        self, limit: int, spool: IO[bytes], hasher: ThreadPoolExecutor, folder: Path | None
    ) -> None:
        self.limit, self.spool, self.hasher, self.folder = limit, spool, hasher, folder
        self.unpacked = self.count = 0
        self.members: dict[str, Member] = {}
        self.metadata: dict[str, bytes] = {}

    def require_room(self, size: int) -> None:
        if self.unpacked + size > self.limit:
            raise _Refusal(
                f"it unpacks to more than the limit of {self.limit // _MB} MB",
                f"If you trust it, raise the limit with {LIMIT_VARIABLE}.",
            )

    def read_file(self, name: str, entry: tarfile.TarInfo, source: _Forward) -> Member:
        size = entry.size
        self.require_room(size)
        if name in _METADATA:
            if size > _MOST_METADATA_BYTES:
                raise _Refusal(f"its {name} is over the limit of {_MOST_METADATA_BYTES // _MB} MB")
            self.metadata[name] = b"".join(source.chunks(size))
            return Member(size)
        digest, is_elf = hashlib.sha256(), False
        folders: tuple[str, ...] = ()
        hashing: Future[None] | None = None
        for number, chunk in enumerate(source.chunks(size)):
            if number == 0:
                is_elf = chunk.startswith(elf.MAGIC) and not name.startswith("info/")
                folders = build_paths.find(chunk)
                digest.update(chunk)
            else:
                # Hashing takes as long as decompressing, so one chunk is hashed beside the next.
                if hashing:
                    hashing.result()
                hashing = self.hasher.submit(digest.update, chunk)
            if is_elf and not self.folder:
                self.spool.write(chunk)
        if hashing:
            hashing.result()
        facts = None
        if is_elf and self.folder:
            with (self.folder / name).open("rb") as stream:
                facts = elf.read_elf(stream)
        elif is_elf:
            facts = elf.read_elf(self.spool)
            self.spool.seek(0)
            self.spool.truncate()
        return Member(
            size,
            digest.hexdigest(),
            elf=facts,
            executable=bool(entry.mode & 0o100),
            build_paths=folders,
        )

    def add(self, entry: tarfile.TarInfo, source: _Forward) -> None:
        self.count += 1
        if self.count > _MOST_MEMBERS:
            raise _Refusal(f"it has more than the limit of {_MOST_MEMBERS} members")
        name = _inside(entry.name)
        if entry.isdir():
            return
        if (name in self.members and not name.startswith("info/")) or name in self.metadata:
            raise _Refusal(f"it holds {name!r} twice")
        if entry.issym() and len(entry.linkname) <= _LONGEST_PATH:
            self.members[name] = Member(link=entry.linkname)
        elif entry.islnk():
            if (original := self.members.get(_inside(entry.linkname))) is None:
                raise _Refusal(f"its hard link {name!r} leads to no file in it")
            self.members[name] = original
        elif entry.isreg() and not entry.issparse():
            self.members[name] = self.read_file(name, entry, source)
        else:
            raise _Refusal(f"its member {name!r} is no plain file, folder or link")

    def read_tar(self, stream: IO[bytes]) -> None:
        source = _Forward(stream, self)
        with tarfile.TarFile(fileobj=cast(IO[bytes], source)) as tar:
            while entry := tar.next():
                self.add(entry, source)
                cast(Any, tar).members.clear()
        # The checksums of zip, zstd and bzip2 are compared only at the end.
        while source.read(1 << 16):
            pass

    def read(self, path: Path) -> None:
        if path.name.endswith(".tar.bz2"):
            with bz2.open(path) as stream:
                self.read_tar(stream)
            return
        with zipfile.ZipFile(path) as outer:
            parts = sorted(name for name in outer.namelist() if name.endswith(".tar.zst"))
            if [name.partition("-")[0] for name in parts] != ["info", "pkg"]:
                raise _Refusal("it is a zip file, but not of one info- and one pkg-*.tar.zst")
            for name in parts:
                with outer.open(name) as part:
                    self.read_tar(
                        zstandard.ZstdDecompressor().stream_reader(part, read_across_frames=True)
                    )

    def require_modest(self, name: str) -> None:
        # Parsed JSON takes a hundred times the memory of its text, so its values are counted.
        values = sum(map(self.metadata[name].count, (b",", b"{", b"[")))
        if values > _SPARE_VALUES + _VALUES_PER_MEMBER * self.count:
            raise _Refusal(f"its {name} has far more entries than the archive has files")

    def parse(self, name: str, model: type[Model]) -> Model:
        try:
            return model.model_validate_json(self.metadata[name])
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{key}: " for key in first["loc"])
            raise _Refusal(f"its {name} is faulty: {place}{first['msg']}") from None

    def package(self, path: Path) -> Package:
        for name in self.members:
            folder = name.rpartition("/")[0]
            if resolve(folder, self.members) != folder:
                raise _Refusal(f"its member {name!r} would be written through a link")
        if "info/index.json" not in self.metadata:
            raise _Refusal("it has no info/index.json, so it is no conda package")
        for name in self.metadata:
            self.require_modest(name)
        index = self.parse("info/index.json", Index)
        if index.subdir not in (*PLATFORMS, "noarch"):
            raise _Refusal(f"it is for {index.subdir}", f"Give one for {' or '.join(PLATFORMS)}.")
        listed = None
        if "info/paths.json" in self.metadata:
            listed = {_inside(e.path): e for e in self.parse("info/paths.json", Paths).paths}
        about = json.loads(self.metadata.get("info/about.json", "{}"))
        members = {name: m for name, m in self.members.items() if not name.startswith("info/")}
        for name, member in members.items():
            # rattler-build packs such a link, and lists it. An unlisted one was slipped in.
            is_astray = member.link is not None and resolve(name, members) is None
            if is_astray and name not in (listed or {}):
                raise _Refusal(f"its link {name!r} leaves the folder, for {member.link!r}")
        return Package(path, index, members, listed, recorded_facts(about))


def _inside(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts:
        raise _Refusal(f"its path {name[:200]!r} leaves the folder")
    if len(name) > _LONGEST_PATH:
        raise _Refusal(f"its path {name[:80]!r}... is over {_LONGEST_PATH} characters long")
    return "/".join(parts)


def read_archive(path: Path, scratch: Path, unpacked: Path | None = None) -> Package:
    """`unpacked` is a folder into which this very file has been unpacked."""
    if not path.is_file():
        raise InputError(f"{path} is not a file", "Give a package or a channel folder.")
    if not path.name.endswith(SUFFIXES):
        raise InputError(f"{path} is no conda package", "Give a .conda or .tar.bz2 file.")
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as spool, ThreadPoolExecutor(1) as hasher:
        reader = _Reader(unpack_limit(path.stat().st_size), spool, hasher, unpacked)
        try:
            reader.read(path)
            return reader.package(path)
        except _Refusal as refusal:
            raise InputError(
                printable(f"{path} is refused: {refusal.cause}"), refusal.hint
            ) from None
        except (*_DAMAGE, *_ODDITIES, OSError) as error:
            # bz2 reports bad data as an OSError with no number; a full disk has one.
            if isinstance(error, OSError) and error.errno:
                raise
            raise InputError(
                printable(f"{path} is truncated, damaged or no conda package: {error}"),
                "Download or build it again.",
            ) from None
