"""A job's recipe as rattler-build gets it, and what that renders to."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.outputs import RenderedOutput, Source

SOURCES = "../../sources"
"""Where a job's recipe finds the sources that it is handed."""


@dataclass(frozen=True, kw_only=True)
class JobRecipe:
    job: Job
    folder: Path
    """The recipe's own folder, with its links resolved."""
    files: Mapping[str, str]
    """The files that are laid over a copy of that folder."""
    outputs: list[RenderedOutput]
    links: Mapping[str, Path]
    """What lies under SOURCES, by its path there. Downloads join it as the build starts."""
    replaced: Mapping[str, Path] = field(default_factory=dict)
    """Those of the job's `replaced_sources` that this recipe has a source for."""

    @property
    def own_sources(self) -> list[Source]:
        """Lists the recipe's sources once each, without those that the job hands over."""
        handed_over = {f"{SOURCES}/{source.file}" for source in self.job.sources}
        sources = {repr(source): source for output in self.outputs for source in output.sources}
        return [source for source in sources.values() if source.get("path") not in handed_over]

    @property
    def names_channels(self) -> bool:
        """It has `channel_sources`, which is in the hash, and beside which no channel may stand."""
        return any("channel_sources" in output.variant for output in self.outputs)

    def real_path(self, path: str) -> Path:
        """Gives the file or folder that a path in the recipe stands for."""
        linked = path.startswith(f"{SOURCES}/") and self.links.get(path.removeprefix(f"{SOURCES}/"))
        return Path(os.path.realpath(linked or self.folder / path))
