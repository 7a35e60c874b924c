"""Reads the facts that ship in `verify/data`, with what a project adds to them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from feedstock_gen.model.versions import version_key
from feedstock_gen.tools import yaml_reader
from feedstock_gen.tools.validation import validate

Facts = TypeVar("Facts", bound=BaseModel)
_SHIPPED = Path(__file__).with_name("data")


def _merged(ours: Any, theirs: Any) -> Any:
    """Lists are joined, mappings are merged by key, and for anything else the project wins."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _merged(ours.get(key), value) for key, value in theirs.items()}
    if isinstance(ours, tuple) and isinstance(theirs, tuple):
        return theirs + ours
    return theirs


def _read(kind: type[BaseModel], file: Path, root: Path) -> dict[str, Any]:
    document = yaml_reader.read(file, root)
    return validate(kind, document.data, document.problem).model_dump(exclude_unset=True)


_read_shipped = cache(_read)


def load_facts(kind: type[Facts], name: str, root: Path) -> Facts:
    """Loads `data/NAME`, and over it the project's `variants/verify/NAME` if there is one."""
    facts = _read_shipped(kind, _SHIPPED / name, _SHIPPED)
    if (own := root / "variants" / "verify" / name).exists():
        facts = _merged(facts, _read(kind, own, root))
    return kind.model_validate(facts)


@cache
def at_least(version: str, oldest: str) -> bool:
    return version_key(version) >= version_key(oldest)


def in_order(versions: Iterable[str]) -> list[str]:
    return sorted(versions, key=version_key)
