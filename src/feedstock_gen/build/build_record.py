"""Reads what rattler-build records in a package: its folders, sources and resolved packages."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from feedstock_gen.channels.packages import read_files

FILE = "info/recipe/rendered_recipe.yaml"


class BuildRecord:
    def __init__(self, package: Path) -> None:
        # Every value stays text, so that the version 1.10 is not read as a number.
        text = read_files(package, [FILE])[FILE]
        self._document: dict[str, Any] = YAML(typ="base").load(text)
        self.configuration: dict[str, Any] = self._document["build_configuration"]
        self.rattler_build_version: str = self._document["system_tools"]["rattler-build"]

    def _finalized(self, what: str) -> list[Any]:
        """Gives a section for the output's staging output, if it has one, and for itself."""
        sections = (self._document.get(f"finalized_{of}{what}") for of in ("cache_", ""))
        return [section for section in sections if isinstance(section, dict | list)]

    def sources(self) -> list[dict[str, Any]]:
        """Lists the sources as they were fetched, so a git source has its commit as `rev`."""
        return [source for section in self._finalized("sources") for source in section]

    def resolved(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yields `build` or `host` with the record of each package in that environment."""
        for section in self._finalized("dependencies"):
            for kind in ("build", "host"):
                if isinstance(environment := section.get(kind), dict):
                    yield from ((kind, record) for record in environment["resolved"])
