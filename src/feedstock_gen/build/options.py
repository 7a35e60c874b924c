"""The options of `build` and `check`, beside the selection of their jobs."""

from dataclasses import dataclass, replace
from pathlib import Path

from feedstock_gen.channels.addresses import Channels
from feedstock_gen.tools.cache import Cache


@dataclass(frozen=True)
class Shard:
    """Share `number` of `count`, from 1, of a job's objects."""

    number: int
    count: int


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    output: Path
    cache: Cache
    channels: Channels
    """Those that come after the output folder."""
    sources: tuple[tuple[str, Path], ...] = ()
    """The name and the path of each --source."""
    jobs: int | None = None
    force: bool = False
    require_tests: bool = False
    tuning: bool = True
    """Off, the compile uses none of our own ways to make it cheaper."""
    shard: Shard | None = None
    with_deps: bool = False
    install: Path | None = None
    more_specs: tuple[str, ...] = ()
    """What --with adds to an environment."""
    kept: frozenset[str] = frozenset()
    """The packages of the command's other jobs, which no job takes the place of."""

    @property
    def for_dependency(self) -> "BuildOptions":
        """--force and --shard are about the jobs that were asked for."""
        return replace(self, force=False, shard=None)

    @property
    def all_channels(self) -> Channels:
        return self.channels.with_first(self.output)
