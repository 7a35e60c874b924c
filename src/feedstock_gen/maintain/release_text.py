"""Adds a release to a YAML file as text, so that every other line stays as it is."""

import codecs
import json
import re
from pathlib import Path

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.versions import version_key
from feedstock_gen.project import yaml_reader


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class ReleasesFile:
    def __init__(self, path: Path, root: Path, key: yaml_reader.KeyPath) -> None:
        self.path = path
        self.key = key
        self.raw = path.read_bytes()
        self.document = yaml_reader.read(path, root)
        self.lines = [f"{line}\n" for line in self.document.text.removesuffix("\n").split("\n")]

    def _span(self, release: str) -> tuple[int, int]:
        start = self.document.lines.get((*self.key, release), 1) - 1
        if not re.match(rf" +[\"']?{re.escape(release)}[\"']?:", self.lines[start]):
            raise InputError(
                f"{self.document.file}:{start + 1}: bump needs each release to start its own line"
            )
        end = start + 1
        for number in range(end, len(self.lines)):
            line = self.lines[number]
            if line.strip() and _indent(line) > _indent(self.lines[start]):
                end = number + 1
            elif line.strip() and not line.lstrip().startswith("#"):
                break
        return start, end

    def entry(self, release: str) -> str:
        """Its lines, without anchors, as a second one of each name would hide the first."""
        start, end = self._span(release)
        return re.sub(r"(?<=:) &[\w-]+", "", "".join(self.lines[start:end]))

    def add(self, neighbour: str, entry: str) -> None:
        """Puts `entry` beside `neighbour`, in the order and with the spacing that the file has."""
        releases = [str(path[-1]) for path in self.document.lines if path[:-1] == self.key]
        start, end = self._span(neighbour)
        spaced = any(not self.lines[self._span(r)[0] - 1].strip() for r in releases[1:])
        gap = ["\n"] * spaced
        newest_first = len(releases) > 1 and version_key(releases[0]) > version_key(releases[-1])
        is_newer = version_key(entry.partition(":")[0]) > version_key(neighbour)
        if newest_first == is_newer:
            while self.lines[start - 1].lstrip().startswith("#"):
                start -= 1
            self.lines[start:start] = [entry, *gap]
        else:
            self.lines[end:end] = [*gap, entry]

    def set_default(self, release: str) -> None:
        self.lines = [
            re.sub(r"^(default_release: *)[^\s#]+", rf"\g<1>{json.dumps(release)}", line)
            for line in self.lines
        ]

    def content(self) -> bytes:
        """In the encoding and with the line endings that the file had."""
        text = "".join(self.lines)
        if b"\r\n" in self.raw.replace(b"\0", b""):
            text = text.replace("\n", "\r\n")
        if self.raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return text.encode("utf-16")
        return text.encode("utf-8-sig" if self.raw.startswith(codecs.BOM_UTF8) else "utf-8")
