"""Edits YAML while keeping a person's comments and quotes."""

import copy
import io
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from feedstock_gen.render.plain_blocks import dump_around


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _unshared(node: Any) -> Any:
    """A copy with every alias and merge key written out, as rattler-build reads neither."""
    result: Any
    if isinstance(node, CommentedMap):
        result = CommentedMap((key, _unshared(value)) for key, value in node.items())
        result.ca.items.update(copy.deepcopy(node.ca.items))
    elif isinstance(node, CommentedSeq):
        result = CommentedSeq()
        for index, item in enumerate(map(_unshared, node)):
            # A list in a list, as `- *shared` gives, is spliced in.
            part = item if isinstance(item, CommentedSeq) else CommentedSeq([item])
            comments = part.ca.items if part is item else {0: node.ca.items.get(index)}
            result.ca.items.update(
                (len(result) + at, copy.deepcopy(each)) for at, each in comments.items() if each
            )
            list.extend(result, part)
    else:
        if getattr(getattr(node, "anchor", None), "value", None):
            node.yaml_set_anchor(None)
        return node
    result.ca.comment = copy.deepcopy(node.ca.comment)
    if node.fa.flow_style():
        result.fa.set_flow_style()
    return result


def load(text: str) -> CommentedMap:
    # What stands between two top-level keys would travel with the first one's last value.
    text = re.sub(r"^(#.*\n)+(?=x-)", "", text, flags=re.MULTILINE)
    text = re.sub(r"\n\n+(?=[\w#])", "\n", text)
    document: CommentedMap = _unshared(next(d for d in _yaml().load_all(text) if d is not None))
    return document


def emit(document: CommentedMap) -> str:
    yaml = _yaml()
    yaml.representer.ignore_aliases = lambda _: True
    stream = io.StringIO()
    yaml.dump(document, stream)
    return stream.getvalue()


def dump(document: CommentedMap) -> str:
    text = dump_around(document, emit)
    # A blank line before each top-level key, or before the comment on it.
    return re.sub(r"^([^#\n].*\n)(?=[\w#])", r"\1\n", text, flags=re.MULTILINE)


def section(parent: CommentedMap, key: str, *after: str) -> CommentedMap:
    """The mapping under `key`; a new one goes behind the last of `after` that is there."""
    if key not in parent:
        keys = list(parent)
        position = max((keys.index(name) + 1 for name in after if name in keys), default=0)
        parent.insert(position, key, CommentedMap())
    found: CommentedMap = parent[key]
    found.fa.set_block_style()
    return found


def put_first(parent: CommentedMap, values: Mapping[str, Any]) -> None:
    """Comments hang on the end of what precedes them, so additions at the start disturb none."""
    for position, (key, value) in enumerate(values.items()):
        parent.pop(key, None)
        parent.insert(position, key, value)


def prepend(parent: CommentedMap, key: str, items: list[Any]) -> CommentedSeq:
    """Puts `items` at the start of the list under `key`, which may be one value or absent."""
    present = parent.get(key)
    if not isinstance(present, CommentedSeq):
        if key not in parent:
            parent.insert(0, key, None)
        parent[key] = CommentedSeq([] if present is None else [present])
    found: CommentedSeq = parent[key]
    found.fa.set_block_style()
    for item in reversed(items):
        found.insert(0, item)
    return found
