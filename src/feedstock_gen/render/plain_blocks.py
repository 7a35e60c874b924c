"""A fast path for writing YAML.

ruamel's emitter, the only one that keeps comments, is slow, and most of a recipe has none. Blocks
of simple values are written here, to the same bytes; everything else is left to ruamel.
"""

import json
import re
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ruamel.yaml.comments import CommentedBase
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

_PRINTABLE = re.compile(r"[ -~]{1,500}")
# Text that reads as a string, and as nothing else, without quotes.
_PLAIN = re.compile(r"(?!(?i:true|false|null)$)(?!.*(: | #|[: ]$))(__|[A-Za-z$/])[ -~]{0,500}")
_LONGEST_KEY = 100


class _NotSimple(Exception):
    pass


class _Block(NamedTuple):
    mapping: Any
    key: str
    value: Any
    lines: list[str]


def _is_plain_key(key: Any) -> bool:
    return type(key) is str and len(key) <= _LONGEST_KEY and bool(_PLAIN.fullmatch(key))


def _is_block(node: Any) -> bool:
    is_flow = isinstance(node, CommentedBase) and node.fa.flow_style()
    return isinstance(node, dict | list) and bool(node) and not is_flow


def _scalar(value: Any) -> str:
    if type(value) is str and _PLAIN.fullmatch(value):
        return value
    is_quoted = type(value) is DoubleQuotedScalarString and _PRINTABLE.fullmatch(value)
    if is_quoted or type(value) in (bool, int):
        return json.dumps(value)
    raise _NotSimple


def _lines(node: Any) -> list[str]:
    has_comments = isinstance(node, CommentedBase) and (node.ca.comment or node.ca.items)
    if has_comments or not _is_block(node):
        raise _NotSimple
    lines = []
    if isinstance(node, list):
        for item in node:
            first, *rest = _lines(item) if isinstance(item, dict) else [_scalar(item)]
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines
    for key, value in node.items():
        if not _is_plain_key(key):
            raise _NotSimple
        if isinstance(value, dict | list):
            lines += [f"{key}:", *(f"  {line}" for line in _lines(value))]
        else:
            lines.append(f"{key}: {_scalar(value)}")
    return lines


def _simple_blocks(node: Any) -> Iterator[_Block]:
    """The largest ones."""
    if not _is_block(node):
        return
    if isinstance(node, list):
        for item in node:
            yield from _simple_blocks(item)
        return
    commented = node.ca.items if isinstance(node, CommentedBase) else ()
    for key, value in node.items():
        try:
            if key in commented or not _is_plain_key(key):
                raise _NotSimple
            yield _Block(node, key, value, _lines(value))
        except _NotSimple:
            yield from _simple_blocks(value)


def dump_around(document: Any, dump: Callable[[Any], str]) -> str:
    """What `dump(document)` gives, though `dump` sees one word in place of each simple block."""
    blocks = list(_simple_blocks(document))
    word = f"block{uuid.uuid4().hex}_"
    for number, block in enumerate(blocks):
        block.mapping[block.key] = f"{word}{number}"
    try:
        text = dump(document)
    finally:
        for block in blocks:
            block.mapping[block.key] = block.value

    def written_out(match: re.Match[str]) -> str:
        indent = " " * (len(match[2]) + 2)
        return match[1] + "".join(f"\n{indent}{line}" for line in blocks[int(match[3])].lines)

    return re.sub(rf"^(([ :-]*).*:) {word}(\d+)$", written_out, text, flags=re.MULTILINE)
