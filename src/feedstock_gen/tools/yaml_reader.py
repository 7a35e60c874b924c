"""Reads YAML as it was typed: every scalar stays text (3.10 is never 3.1) and keeps its line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from feedstock_gen.model.errors import Problem, ProjectError

MAX_FILE_BYTES = 512 * 1024
MAX_DEPTH = 32
MAX_ALIASED_VALUES = 50_000

KeyPath = tuple[str | int, ...]


@dataclass
class Document:
    file: str
    text: str
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def problem(self, path: KeyPath, cause: str) -> Problem:
        """Places a problem at `path`, or at its nearest parent that the file has."""
        while path and path not in self.lines:
            path = path[:-1]
        return Problem(self.file, self.lines.get(path, 1), cause)


def _refuse(file: str, line: int, cause: str) -> ProjectError:
    return ProjectError([Problem(file, line, cause)])


def decode(raw: bytes, file: str) -> str:
    """Gives the text of a file in UTF-8 or UTF-16, the encodings of YAML as of JSON."""
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        cause = (
            f"byte 0x{error.object[error.start]:02x} is not {error.encoding.upper()}; save the "
            "file as UTF-8, or run `feedstock-gen upgrade` to convert it from Windows-1252"
        )
        raise _refuse(file, error.object.count(b"\n", 0, error.start) + 1, cause) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Composer:
    """Builds plain data from the parser's events, stopping at the first limit that is passed."""

    def __init__(self, document: Document, *, pure: bool) -> None:
        self.document = document
        self.events: Iterator[Any] = iter(YAML(typ="safe", pure=pure).parse(document.text))
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.count = 0
        self.aliased = 0
        self.deepest = 0

    def refuse(self, event: Any, cause: str) -> ProjectError:
        return _refuse(self.document.file, event.start_mark.line + 1, cause)

    def compose(self) -> Any:
        result = None
        for event in self.events:
            if isinstance(event, events.DocumentStartEvent):
                value = self.value(next(self.events), ())
                if result is not None and value is not None:
                    raise self.refuse(event, "a second YAML document starts here; join the two")
                result = result if value is None else value
        return result

    def value(self, event: Any, path: KeyPath) -> Any:
        self.document.lines.setdefault(path, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            return self.alias(event, path)
        first, deepest_outside = self.count, self.deepest
        self.count += 1
        self.deepest = 0
        self.reach(event, len(path))
        result: Any
        if isinstance(event, events.ScalarEvent):
            is_null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
            result = None if is_null else event.value
        elif isinstance(event, events.SequenceStartEvent):
            result = []
            while not isinstance(item := next(self.events), events.SequenceEndEvent):
                result.append(self.value(item, (*path, len(result))))
        else:
            result = self.mapping(path)
        if event.anchor:
            self.anchors[event.anchor] = (result, self.count - first, self.deepest - len(path))
        self.deepest = max(self.deepest, deepest_outside)
        return result

    def reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.refuse(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        self.deepest = max(self.deepest, depth)

    def alias(self, event: Any, path: KeyPath) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(
                event, f"*{event.anchor} names no finished anchor above; quote it if it is text"
            )
        result, size, height = self.anchors[event.anchor]
        self.reach(event, len(path) + height)
        self.count += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise self.refuse(
                event, f"aliases expand past the limit of {MAX_ALIASED_VALUES} values"
            )
        return result

    def mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self.refuse(event, "a key must be plain text")
            key, line = event.value, event.start_mark.line + 1
            first_line = self.document.lines.setdefault((*path, key), line)
            value = self.value(next(self.events), (*path, key))
            if key == "<<":
                for part in value if isinstance(value, list) else [value]:
                    if not isinstance(part, dict):
                        raise self.refuse(event, "<< merges only mappings")
                    merged = part | merged
            elif key in own:
                cause = f"duplicate key {key!r}, first given on line {first_line}; keep one"
                self.document.problems.append(Problem(self.document.file, line, cause))
            else:
                own[key] = value
        return merged | own


def parse(text: str, file: str) -> Document:
    # The parser in C is ten times faster. The one in Python reads more, and explains errors better.
    with suppress(YAMLError, ProjectError, ValueError):
        document = Document(file, text)
        if isinstance(data := _Composer(document, pure=False).compose(), dict):
            document.data = data
            return document
    document = Document(file, text)
    try:
        data = _Composer(document, pure=True).compose()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        if re.match(r" *\t", "".join(text.split("\n")[line - 1 : line])):
            raise _refuse(file, line, "indented with a tab; YAML takes only spaces") from None
        if found := re.search(r"^[^#\n]*\xa0", text, re.MULTILINE):
            line = text.count("\n", 0, found.end()) + 1
            raise _refuse(file, line, "a no-break space; YAML takes only plain ones") from None
        cause = ", ".join(part for part in (error.context, error.problem) if part)
        raise _refuse(file, line, f"not valid YAML: {cause}") from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        # The parser asserts on an unknown %YAML version, and trips over escapes past Unicode.
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise _refuse(file, line, f"not valid YAML: {str(error).partition(chr(10))[0]}") from None
    if not isinstance(data, dict | None):
        raise _refuse(file, 1, "the file must hold `key: value` lines")
    document.data = data or {}
    return document


def read(path: Path, root: Path) -> Document:
    file = path.relative_to(root).as_posix()
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _refuse(file, 1, f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_FILE_BYTES:
        raise _refuse(file, 1, f"larger than the limit of {MAX_FILE_BYTES // 1024} KiB; split it")
    return parse(decode(raw, file), file)
