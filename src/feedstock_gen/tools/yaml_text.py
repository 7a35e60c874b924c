"""Edits YAML as text, at the places that the parser reports, so that no other byte changes."""

import io
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from feedstock_gen.tools.yaml_reader import KeyPath

# A new key goes where a recipe usually has it; conda-smithy's linter checks some of this order.
_ORDERS = (
    (
        *("schema_version", "context", "package", "recipe", "staging", "inherit", "source"),
        *("build", "requirements", "outputs", "tests", "about", "extra"),
    ),
    ("build", "host", "run", "run_constraints", "run_exports", "ignore_run_exports"),
    ("number", "string", "skip", "variant", "script", "files"),
)


def _emitted(value: Any, *, flow: bool, dashes: int = 2) -> str:
    yaml = YAML()
    yaml.width = 4096
    yaml.default_flow_style = flow
    yaml.indent(mapping=2, sequence=dashes + 2, offset=dashes)
    stream = io.StringIO()
    yaml.dump(value, stream)
    return textwrap.dedent(stream.getvalue()).rstrip("\n")


def _is_empty(node: Node | None) -> bool:
    return node is None or (
        isinstance(node, ScalarNode) and not node.style and node.value in ("", "~", "null")
    )


def _children(node: Node | None) -> dict[str | int, Node]:
    if isinstance(node, MappingNode):
        return {key.value: value for key, value in node.value}
    return dict(enumerate(node.value)) if isinstance(node, SequenceNode) else {}


def _goes_before(key: str, other: str) -> bool:
    return any(key in o and other in o and o.index(key) < o.index(other) for o in _ORDERS)


@dataclass(frozen=True)
class YamlText:
    """A document with `\\n` line ends. Each edit gives a new one."""

    text: str

    @cached_property
    def root(self) -> Any:
        return YAML(typ="safe", pure=True).compose(self.text)

    def _node(self, path: KeyPath) -> Any:
        node = self.root
        for step in path:
            node = _children(node).get(step)
        return node

    def has(self, path: KeyPath) -> bool:
        return not _is_empty(self._node(path))

    def is_mapping(self, path: KeyPath) -> bool:
        return isinstance(self._node(path), MappingNode)

    def scalar(self, path: KeyPath) -> str | None:
        node = self._node(path)
        return node.value if isinstance(node, ScalarNode) and not _is_empty(node) else None

    def line(self, path: KeyPath) -> int:
        return int(self._node(path).start_mark.line) + 1

    def walk(self, path: KeyPath) -> Iterator[KeyPath]:
        """Yields `path` and every path below it."""
        yield path
        for step in _children(self._node(path)):
            yield from self.walk((*path, step))

    def with_value(self, path: KeyPath, value: Any) -> "YamlText":
        """Replaces the scalar at `path`, or adds the key with any parent that it lacks."""
        node, parent = self._node(path), self._node(path[:-1])
        if self.has(path):
            written = self._scalar_like(node, value, flow=parent.flow_style)
            return self.spliced(node.start_mark.index, self._end(node), written)
        if _is_empty(parent):
            return self.with_value(path[:-1], {path[-1]: value})
        if node is None:
            return self._with_entry(parent, str(path[-1]), value)
        return self._with_filled_key(path, value)

    def with_items(self, path: KeyPath, items: Sequence[Any]) -> "YamlText":
        """Appends to the list at `path`, which may be absent or be one bare value."""
        node = self._node(path)
        if _is_empty(node):
            return self.with_value(path, list(items))
        if not isinstance(node, SequenceNode):
            return self._as_list(path).with_items(path, items)
        if node.flow_style:
            return self._appended_in_flow(node, list(items))
        _, column = self._first_dash(node)
        return self._with_lines_after(node, self._block(list(items), column))

    def with_first_item(self, path: KeyPath, item: Any) -> "YamlText":
        """Puts an item at the head of the list at `path`, which may be one bare value."""
        node = self._node(path)
        if not isinstance(node, SequenceNode):
            return self._as_list(path).with_first_item(path, item)
        if node.flow_style:
            start = node.start_mark.index + 1
            return self.spliced(start, start, f"{_emitted(item, flow=True)}, ")
        dash, column = self._first_dash(node)
        start = self.above_comments(dash - column)
        return self.spliced(start, start, f"{self._block([item], column)}\n")

    def _first_dash(self, node: Any) -> tuple[int, int]:
        """Gives the index and the column of a block list's first dash."""
        # The parser's mark for a list that is not indented is past its first dash.
        dash = self.text.rindex("-", 0, node.value[0].start_mark.index)
        return dash, dash - self.text.rfind("\n", 0, dash) - 1

    def nested(self, path: KeyPath, key: str) -> "YamlText":
        """Moves the value at `path` one level down, under `key`."""
        return self._moved_down(path, f"{key}:", f"{{{key}: %s}}")

    def _as_list(self, path: KeyPath) -> "YamlText":
        return self._moved_down(path, "-", "[%s]")

    def _moved_down(self, path: KeyPath, lead: str, flow_form: str) -> "YamlText":
        node = self._node(path)
        if self._node(path[:-1]).flow_style:
            start, end = node.start_mark.index, self._end(node)
            return self.spliced(start, end, flow_form % self.text[start:end])
        key = self._key(path)
        start, end = self.text.index(":", key.end_mark.index) + 1, self.line_end(node)
        step = self._dashes if lead == "-" else 2
        first, newline, rest = self.text[start:end].partition("\n")
        moved = f"{lead}{first}{newline}{textwrap.indent(rest, '  ')}"
        return self.spliced(start, end, f"\n{' ' * (key.start_mark.column + step)}{moved}")

    @cached_property
    def _dashes(self) -> int:
        """Says how far this document indents a list under its key."""
        found = re.search(r"^( *)\w+:\n\1( *)- ", self.text, re.MULTILINE)
        return len(found[2]) if found else 2

    def _key(self, path: KeyPath) -> Any:
        return next(key for key, _ in self._node(path[:-1]).value if key.value == path[-1])

    def _end(self, node: Any) -> int:
        """Finds the end of a node's text. A block's end mark lies past the comments below it."""
        if isinstance(node, ScalarNode) or node.flow_style:
            return len(self.text[: node.end_mark.index].rstrip())
        if isinstance(node, SequenceNode):
            return self._end(node.value[-1])
        return self._entry_end(*node.value[-1])

    def _entry_end(self, key: Any, value: Any) -> int:
        is_bare = _is_empty(value) and not value.value
        return self.text.index(":", key.end_mark.index) + 1 if is_bare else self._end(value)

    def _end_of_line(self, index: int) -> int:
        return index + len(self.text[index:].partition("\n")[0])

    def line_start(self, node: Any) -> int:
        return self.text.rfind("\n", 0, node.start_mark.index) + 1

    def above_comments(self, start: int) -> int:
        """Moves the start of a line up over the comment lines that stand directly before it."""
        comments = re.search(r"(?:^ *#.*\n)*\Z", self.text[:start], re.MULTILINE)
        return comments.start() if comments else start

    def line_end(self, node: Any) -> int:
        return self._end_of_line(self._end(node))

    def spliced(self, start: int, end: int, text: str) -> "YamlText":
        return YamlText(self.text[:start] + text + self.text[end:])

    def _block(self, value: Any, column: int) -> str:
        return textwrap.indent(_emitted(value, flow=False, dashes=self._dashes), " " * column)

    def _with_lines_after(self, node: Any, lines: str) -> "YamlText":
        end = self.line_end(node)
        return self.spliced(end, end, f"\n{lines}")

    def _scalar_like(self, node: Any, value: str, *, flow: bool) -> str:
        """Spells `value` for the place of `node`, in the same quotes where it can be."""
        if node.style == "'":
            return "'" + value.replace("'", "''") + "'"
        return _emitted([value], flow=True)[1:-1] if flow else _emitted([value], flow=False)[2:]

    def _appended_in_flow(self, node: Any, more: Any) -> "YamlText":
        inner = _emitted(more, flow=True)[1:-1]
        if not node.value:
            return self.spliced(node.start_mark.index + 1, node.start_mark.index + 1, inner)
        last = node.value[-1]
        end = self._entry_end(*last) if isinstance(node, MappingNode) else self._end(last)
        return self.spliced(end, end, f", {inner}")

    def _with_entry(self, mapping: Any, key: str, value: Any) -> "YamlText":
        if mapping.flow_style:
            return self._appended_in_flow(mapping, {key: value})
        first = mapping.value[0][0].start_mark
        lines = self._block({key: value}, first.column)
        gap = "\n" if mapping is self.root else ""
        earlier = None
        for entry in mapping.value:
            if _goes_before(key, entry[0].value):
                break
            earlier = entry
        if earlier is None:
            moved = f"{lines.lstrip()}\n{gap}{' ' * first.column}"
            return self.spliced(first.index, first.index, moved)
        end = self._end_of_line(self._entry_end(*earlier))
        # Comments that are indented further belong to the earlier entry.
        inner = re.match(rf"(?:\n {{{first.column + 1},}}#.*)*", self.text[end:])
        end += inner.end() if inner else 0
        return self.spliced(end, end, f"\n{gap}{lines}")

    def _with_filled_key(self, path: KeyPath, value: Any) -> "YamlText":
        key = self._key(path)
        start, end = key.start_mark.index, self._entry_end(key, self._node(path))
        if self._node(path[:-1]).flow_style:
            return self.spliced(start, end, _emitted({key.value: value}, flow=True)[1:-1])
        first, newline, rest = self._block({key.value: value}, key.start_mark.column).partition(
            "\n"
        )
        comment = self.text[end : self._end_of_line(end)]
        return self.spliced(start, end + len(comment), f"{first.lstrip()}{comment}{newline}{rest}")
