"""Reads what the checks need from an ELF file, without running it."""

import math
import re
import struct
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, Any

import lz4.block
import zstandard
from elftools.elf.elffile import ELFFile

from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.versions import version_key

MAGIC = b"\x7fELF"
_PLATFORMS = {facts.elf_machine: name for name, facts in FACTS.items() if facts.built_here}
_EXECUTE = 1
_WEAK = 2
_MOST_ENTRIES = 4096

# The layout of .nv_fatbin: containers, each a row of images with a header before each.
_CONTAINER = struct.Struct("<IHHQ")  # magic, version, header size, size of the images
_CONTAINER_MAGIC = 0xBA55ED50
# kind, header size, size, its ISA's minor and major version, architecture, flags
_IMAGE = struct.Struct("<H2xIQ8xHHI8xQ")
_PTX, _MACHINE_CODE = 1, 2
_SUFFIXES = {0x100000: "a", 0x200000: "f"}
_PACKED_SIZE = struct.Struct("<16xI")
_LZ4, _ZSTD = 0x2000, 0x8000
# An image with no function unpacks to under 2 kB.
_LARGEST_EMPTY_IMAGE = 8192


@dataclass(frozen=True)
class Elf:
    platform: str
    """A conda platform, or words for what else it is."""
    executable_stack: bool = False
    needed: tuple[str, ...] = ()
    search_paths: tuple[str, ...] = ()
    glibc: str | None = None
    """The newest glibc that its symbols ask for."""
    machine_code: frozenset[str] = frozenset()
    ptx: frozenset[str] = frozenset()
    largest_page: int | None = None
    """The largest page size, in bytes, with which its segments can be mapped."""
    ptx_isa: Mapping[str, tuple[int, int]] = field(default_factory=dict, compare=False)
    """The newest version of the PTX language among its images for each architecture."""

    @property
    def has_gpu_code(self) -> bool:
        return bool(self.machine_code or self.ptx)


def _is_empty(image: bytes, header_size: int, flags: int) -> bool:
    """Tells whether an image holds no function.

    nvcc links such an image into every library, for its default architecture. It is the only
    one in cuFFT, which keeps its kernels in a form of its own.
    """
    (packed_size,) = _PACKED_SIZE.unpack_from(image)
    code = image[header_size:]
    try:
        if flags & _LZ4:
            code = lz4.block.decompress(code[:packed_size], _LARGEST_EMPTY_IMAGE)
        elif flags & _ZSTD:
            code = zstandard.ZstdDecompressor().stream_reader(code).read(_LARGEST_EMPTY_IMAGE)
    except (lz4.block.LZ4BlockError, zstandard.ZstdError):
        return False
    if len(code) >= _LARGEST_EMPTY_IMAGE:
        return False
    if code.startswith(MAGIC):
        return b".text." not in code
    return b".target" in code and not re.search(rb"\.(entry|func)\b", code)


def _gpu_code(file: ELFFile, section_name: str) -> dict[int, dict[str, tuple[int, int]]]:
    found: dict[int, dict[str, tuple[int, int]]] = {_PTX: {}, _MACHINE_CODE: {}}
    if not (section := file.get_section_by_name(section_name)):
        return found
    stream, position = file.stream, section["sh_offset"]
    end = min(position + section["sh_size"], file.stream_len)
    while position + _CONTAINER.size <= end:
        stream.seek(position)
        magic, _, header, size = _CONTAINER.unpack(stream.read(_CONTAINER.size))
        if magic != _CONTAINER_MAGIC or header < _CONTAINER.size:
            # The linker may leave padding between containers.
            stream.seek(position + 1)
            block = stream.read(1 << 16)
            offset = block.find(struct.pack("<I", _CONTAINER_MAGIC))
            position += 1 + (offset if offset >= 0 else max(len(block) - 3, 0))
            continue
        image, position = position + header, min(position + header + size, end)
        while image + _IMAGE.size <= position:
            stream.seek(image)
            kind, header, size, minor, major, arch, flags = _IMAGE.unpack(stream.read(_IMAGE.size))
            if header < _IMAGE.size or arch > 9999:
                break
            name = f"{arch}" + "".join(letter for bit, letter in _SUFFIXES.items() if flags & bit)
            if kind in found and (major, minor) > found[kind].get(name, (-1, 0)):
                stream.seek(image)
                is_small = header + size < _LARGEST_EMPTY_IMAGE
                if not (is_small and _is_empty(stream.read(header + size), header, flags)):
                    found[kind][name] = major, minor
            image += header + size
    return found


def _glibc_needed(file: ELFFile) -> str | None:
    versions = []
    section: Any
    for section in file.iter_sections("SHT_GNU_verneed"):
        if section.num_versions() > _MOST_ENTRIES:
            raise ValueError("too many version needs")
        for _, needs in section.iter_versions():
            for need in (need for need in needs if not need["vna_flags"] & _WEAK):
                name = "GLIBC_2.36" if need.name == "GLIBC_ABI_DT_RELR" else need.name
                versions += re.findall(r"^GLIBC_(\d[\d.]*)$", name)
    return max(versions, key=version_key, default=None)


def _read(stream: IO[bytes]) -> Elf | None:
    file = ELFFile(stream)
    # pyelftools parses every section again for each question.
    file.get_section = cache(file.get_section)  # type: ignore[method-assign, assignment]
    machine = file["e_machine"]
    if (machine not in _PLATFORMS and file["e_type"] == "ET_REL") or machine == "EM_CUDA":
        return None
    platform = _PLATFORMS.get(machine) if file.elfclass == 64 else None
    platform = platform or f"{file.elfclass}-bit {str(machine).removeprefix('EM_')}"
    if file["e_type"] not in ("ET_DYN", "ET_EXEC"):
        return Elf(platform)

    # Where nothing is said of the stack, x86-64 makes it executable.
    executable_stack = platform == "linux-64"
    needed: list[str] = []
    search_paths: list[str] = []
    pages: list[int] = []
    segment: Any
    for segment in file.iter_segments():
        if segment["p_type"] == "PT_GNU_STACK":
            executable_stack = bool(segment["p_flags"] & _EXECUTE)
        elif segment["p_type"] == "PT_LOAD":
            pages.append(math.gcd(segment["p_align"], segment["p_vaddr"] - segment["p_offset"]))
        elif segment["p_type"] == "PT_DYNAMIC" and segment["p_filesz"]:
            for _, tag in zip(range(_MOST_ENTRIES), segment.iter_tags(), strict=False):
                if tag["d_tag"] == "DT_NEEDED":
                    needed.append(tag.needed)
                elif tag["d_tag"] in ("DT_RPATH", "DT_RUNPATH"):
                    text = tag.rpath if tag["d_tag"] == "DT_RPATH" else tag.runpath
                    search_paths += filter(None, text.split(":"))

    linked = _gpu_code(file, ".nv_fatbin")
    # With separable compilation the PTX stays unlinked, and the driver links it when it loads.
    relocatable = _gpu_code(file, "__nv_relfatbin")
    ptx = relocatable[_PTX] | linked[_PTX]
    return Elf(
        platform,
        executable_stack,
        tuple(needed),
        tuple(search_paths),
        _glibc_needed(file),
        frozenset(linked[_MACHINE_CODE]),
        frozenset(ptx),
        min(filter(None, pages), default=None),
        ptx,
    )


def read_elf(stream: IO[bytes]) -> Elf | None:
    """Reads an ELF file. Returns None for code that the host does not run, such as a cubin."""
    try:
        return _read(stream)
    except Exception:  # pyelftools meets a damaged file with whatever error comes first
        return Elf("no machine: it is damaged")


def defined_in(path: Path, symbols: Iterable[str]) -> set[str]:
    """Returns those of `symbols` that a shared library defines."""
    with suppress(Exception), path.open("rb") as stream:  # see read_elf
        table: Any
        for table in ELFFile(stream).iter_sections("SHT_GNU_HASH"):
            found = filter(None, map(table.get_symbol, symbols))
            return {symbol.name for symbol in found if symbol["st_shndx"] != "SHN_UNDEF"}
    return set()
