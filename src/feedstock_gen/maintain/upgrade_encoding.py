"""Converts the YAML files that the first release read as Windows-1252."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from feedstock_gen.model.errors import ProjectError
from feedstock_gen.tools import yaml_reader

_PLACES = ("variants/[!.]*.y*ml", "recipes/*/feedstock.y*ml", "recipes/*/recipe.in.y*ml")
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")


@dataclass(frozen=True)
class Conversion:
    content: bytes
    lines: tuple[str, ...]
    """The lines that changed, for the user to read: the file may have had another code page."""


def _convert(raw: bytes) -> Conversion | None:
    """Converts the bytes that are not UTF-8, since a file often has only a few pasted in."""

    def as_windows(stray: re.Match[str]) -> str:
        return stray[0].encode(errors="surrogateescape").decode("cp1252")

    if b"\0" in raw:  # damaged UTF-16
        return None
    before = raw.decode(errors="surrogateescape")
    try:
        after = _STRAY_BYTES.sub(as_windows, before)
    except UnicodeDecodeError:
        return None
    pairs = enumerate(zip(before.split("\n"), after.split("\n"), strict=True), 1)
    lines = tuple(f"{number}: {new.strip()}" for number, (old, new) in pairs if old != new)
    return Conversion(after.encode(), lines)


def conversions(root: Path) -> Iterator[tuple[str, Conversion]]:
    """Yields each file that does not load for its encoding, by its path in the project."""
    for file in sorted(file for place in _PLACES for file in root.glob(place) if file.is_file()):
        path, raw = file.relative_to(root).as_posix(), file.read_bytes()
        try:
            yaml_reader.decode(raw, path)
        except ProjectError as refusal:
            if not (conversion := _convert(raw)):
                cause = "this is neither UTF-8 nor Windows-1252; save the file as UTF-8"
                raise ProjectError([replace(refusal.problems[0], cause=cause)]) from None
            yield path, conversion
