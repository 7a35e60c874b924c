"""Edits YAML while keeping a person's comments, quotes and spelling."""

import copy
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import RoundTripRepresenter


class Typed(str):
    """A number, boolean, null or date as it was typed. A bool would turn `True` into `true`."""

    tag: str


class _Constructor(RoundTripConstructor):
    def construct_typed(self, node: ScalarNode) -> Typed | None:
        value = Typed(node.value)
        value.tag = str(node.tag)
        return value or None


class _Representer(RoundTripRepresenter):
    def represent_typed(self, value: Typed) -> Any:
        return self.represent_scalar(value.tag, str(value))


for _kind in ("bool", "float", "int", "null", "timestamp"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_kind}", _Constructor.construct_typed)
_Representer.add_representer(Typed, _Representer.represent_typed)


def unshared(node: Any) -> Any:
    """Gives a copy in which every alias and merge key is written out."""
    result: Any
    if isinstance(node, CommentedMap):
        result = CommentedMap((key, unshared(value)) for key, value in node.items())
        result.ca.items.update(copy.deepcopy(node.ca.items))
    elif isinstance(node, CommentedSeq):
        result = CommentedSeq()
        for index, item in enumerate(map(unshared, node)):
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


def nodes(node: Any) -> Iterator[Any]:
    """Yields a value and every value below it."""
    yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from nodes(child)


def load(text: str) -> CommentedMap:
    """Loads a YAML mapping with its aliases written out."""
    # What stands between two top-level keys would travel with the first one's last value.
    text = re.sub(r"^(#.*\n)+(?=x-)", "", text, flags=re.MULTILINE)
    text = re.sub(r"\n\n+(?=[\w#])", "\n", text)
    yaml = _yaml()
    document: CommentedMap = unshared(next(d for d in yaml.load_all(text) if d is not None))
    return document


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Constructor, yaml.Representer = _Constructor, _Representer
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def representer() -> Any:
    """Gives what turns a loaded value into a node of YAML."""
    return _yaml().representer


def emit(document: CommentedMap) -> str:
    yaml = _yaml()
    yaml.representer.ignore_aliases = lambda _: True
    stream = io.StringIO()
    yaml.dump(document, stream)
    return stream.getvalue()


def dump(document: CommentedMap) -> str:
    # A blank line before each top-level key, or before the comment on it.
    return re.sub(r"^([^#\n].*\n)(?=[\w#])", r"\1\n", emit(document), flags=re.MULTILINE)


def section(parent: CommentedMap, key: str, *after: str) -> CommentedMap:
    """Gives the mapping under `key`; a new one goes behind the last of `after` that is there."""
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
