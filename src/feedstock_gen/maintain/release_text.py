"""Adds a release to a YAML file as text, so that every other line stays as it is."""

import re
import textwrap
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.versions import version_key
from feedstock_gen.tools import round_trip, writing, yaml_reader

# These keys' values are short, so each is written on one line.
_ONE_LINE_ENTRIES = ("libraries", "kernels")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def with_version(text: str, old: str, new: str) -> str:
    """Replaces the whole version, also as it is tagged: NCCL's 2.31.2.1 is 2.31.2-1 in a URL."""
    dashed = ["-".join(version.rsplit(".", 1)) for version in (old, new)]
    for before, after in {old: new, dashed[0]: dashed[1]}.items():
        text = re.sub(rf"(?<![\d.]){re.escape(before)}(?!\.?\d)", after, text)
    return text


def _styled(value: Any, key: str = "", *, flow: bool = False) -> Any:
    """Prepares data to be written as people write these files."""
    if isinstance(value, dict):
        inner = flow or key in _ONE_LINE_ENTRIES
        mapping = CommentedMap((k, _styled(v, k, flow=inner)) for k, v in value.items())
        if flow:
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list | tuple):
        return [_styled(item, key, flow=flow) for item in value]
    if key in ("machine_code", "ptx") and str(value).isdecimal():
        return int(value)
    is_range_or_version = isinstance(value, str) and re.fullmatch(r"[<>=!].*|[\d.]+", value)
    return DoubleQuotedScalarString(value) if is_range_or_version else value


def release_entry(version: str, data: dict[str, Any], like: str) -> str:
    """Writes a release's data as YAML, indented as the entry `like` is."""
    text = round_trip.emit(CommentedMap({DoubleQuotedScalarString(version): _styled(data)}))
    return textwrap.indent(text, " " * _indent(like))


class EditedFile:
    """A file of the project as lines, which keeps its encoding and line endings."""

    def __init__(self, path: Path, root: Path, new_content: bytes = b"") -> None:
        self.name = path.relative_to(root).as_posix()
        self.raw = new_content or path.read_bytes()
        self.document = yaml_reader.parse(yaml_reader.decode(self.raw, self.name), self.name)
        self.lines = [f"{line}\n" for line in self.document.text.removesuffix("\n").split("\n")]

    def substitute(self, pattern: str, replacement: str) -> bool:
        """Replaces each match of a pattern, in any letter case, and tells whether there was one."""
        text, count = re.subn(pattern, replacement, "".join(self.lines), flags=re.I | re.M)
        self.lines = text.splitlines(keepends=True)
        return count > 0

    def set_value(self, key: str, value: str) -> None:
        """Changes the value of a top-level key, if the file gives one."""
        self.substitute(rf"^([\"']?{key}[\"']? *: *)[^\s#]+", rf"\g<1>{value}")

    def content(self) -> bytes:
        return writing.saved_like(self.raw, "".join(self.lines))


class ReleasesFile(EditedFile):
    """A file that lists releases under `key`."""

    def __init__(self, path: Path, root: Path, key: yaml_reader.KeyPath) -> None:
        super().__init__(path, root)
        self.key = key

    @property
    def releases(self) -> list[str]:
        """The releases that this file lists, in its order."""
        return [str(path[-1]) for path in self.document.lines if path[:-1] == self.key]

    def _span(self, release: str) -> tuple[int, int]:
        start = self.document.lines.get((*self.key, release), 1) - 1
        if not re.match(rf" +[\"']?{re.escape(release)}[\"']?:", self.lines[start]):
            raise InputError(
                f"{self.name}:{start + 1}: bump needs each release to start its own line"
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
        """Returns a release's lines without their anchors, since a copy would hide the first."""
        start, end = self._span(release)
        return re.sub(r"(?<=:) &[\w-]+", "", "".join(self.lines[start:end]))

    def add(self, neighbour: str, entry: str) -> None:
        """Puts `entry` beside `neighbour`, in the order and with the spacing that the file has."""
        releases = self.releases
        start, end = self._span(neighbour)
        entry = textwrap.indent(textwrap.dedent(entry), " " * _indent(self.lines[start]))
        spaced = any(not self.lines[self._span(r)[0] - 1].strip() for r in releases[1:])
        gap = ["\n"] * spaced
        newest_first = len(releases) > 1 and version_key(releases[0]) > version_key(releases[-1])
        is_newer = version_key(entry.partition(":")[0].strip(" \"'")) > version_key(neighbour)
        if newest_first == is_newer:
            while self.lines[start - 1].lstrip().startswith("#"):
                start -= 1
            self.lines[start:start] = [entry, *gap]
        else:
            self.lines[end:end] = [*gap, entry]
