"""Finds the files of `.ci_support/migrations/` that no rerender has applied."""

import re
from dataclasses import dataclass
from typing import Any

from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.model.fields import as_list
from feedstock_gen.tools import yaml_reader


@dataclass(frozen=True)
class Migration:
    file: str
    key: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"{self.file} gives {self.key} {' and '.join(self.values)}, which no job has. "
            "`conda-smithy rerender` applies it, unless the recipe skips or overrides that."
        )


def _values(listed: Any) -> tuple[str, ...]:
    return tuple(each for each in as_list(listed) if isinstance(each, str) and each != "None")


def _timestamp(document: yaml_reader.Document) -> int:
    stamp = re.match(r"\d+", str(document.data.get("migrator_ts")))
    return int(stamp[0]) if stamp else 0


def _migrations(feedstock: FeedstockFolder) -> list[Migration]:
    """Lists what each file sets, but for a value that a later file replaces."""
    files = sorted(feedstock.root.glob(".ci_support/migrations/[!.]*.yaml"))
    documents = [yaml_reader.read(file, feedstock.root) for file in files]
    found: list[Migration] = []
    for document in sorted(documents, key=_timestamp):
        settings = document.data.get("__migrator")
        # A migration that adds a row names its key, and the other keys are only zipped to it.
        added = settings.get("primary_key") if isinstance(settings, dict) else None
        for key, listed in document.data.items():
            if key != "migrator_ts" and added in (None, key) and (values := _values(listed)):
                found = [each for each in found if added or each.key != key]
                found.append(Migration(document.file, key, values))
    return found


def unapplied_migrations(feedstock: FeedstockFolder) -> list[Migration]:
    """Gives, once for each file, a key whose new values are in none of the feedstock's jobs."""
    jobs = [yaml_reader.read(file, feedstock.root).data for file in feedstock.ci_files]
    found: dict[str, Migration] = {}
    for migration in _migrations(feedstock):
        having = [job[migration.key] for job in jobs if migration.key in job]
        in_jobs = {value for listed in having for value in _values(listed)}
        # A key that no job has is one that the recipe does not use.
        if not jobs or (having and in_jobs.isdisjoint(migration.values)):
            found.setdefault(migration.file, migration)
    return list(found.values())
