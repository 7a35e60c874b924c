"""Parses a repodata.json. It is apart from the editing, so that it imports nothing slow."""

import json
from typing import Any

from feedstock_gen.model.errors import WorkError

SECTIONS = ("packages", "packages.conda")


def _is_index(index: Any) -> bool:
    if not isinstance(index, dict):
        return False
    sections = [index.get(section, {}) for section in SECTIONS]
    removed = index.get("removed", [])
    return (
        all(isinstance(part, dict) for part in (index.get("info", {}), *sections))
        and all(isinstance(entry, dict) for section in sections for entry in section.values())
        and isinstance(removed, list)
        and all(isinstance(name, str) for name in removed)
    )


def parse(text: bytes, where: str) -> dict[str, Any]:
    try:
        index: dict[str, Any] | None = json.loads(text)
    except ValueError:
        index = None
    if index is None or not _is_index(index):
        raise WorkError(
            f"{where} is damaged: it is not a channel's index",
            "Restore it. If you remove it from a folder, the next build or publish into that "
            "folder indexes all its packages again, without any patches that it had.",
        )
    return index


def records_of(index: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Its entries, by file name."""
    return {name: entry for section in SECTIONS for name, entry in index.get(section, {}).items()}
