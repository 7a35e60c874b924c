"""With no network, channels that hold just what the package cache has.

rattler-build has no offline mode: it stops when it cannot ask a channel for its index.
"""

import itertools
import json
from contextlib import suppress
from pathlib import Path

from feedstock_gen.channels import package_cache
from feedstock_gen.channels.addresses import Channels, local_folder
from feedstock_gen.channels.indexing import write_index
from feedstock_gen.channels.solver import ChannelUnreachable, Solver
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools import machine


def _cached_packages(target: str) -> set[str]:
    indexes = package_cache.packages(target).glob("*/info/index.json")
    return {index.parents[1].name for index in indexes}


def _write_snapshot(channel: str, target: str, folder: Path) -> None:
    cached = _cached_packages(target)
    names = sorted({stem.rsplit("-", 2)[0] for stem in cached})
    solver = Solver([channel], offline=True)
    records = []
    for name, platform in itertools.product(names, {machine.host_platform(), target}):
        # A sharded index is cached name by name, and this one may be another channel's.
        with suppress(ChannelUnreachable):
            records += solver.candidates(name, platform)
    kept = [r for r in records if f"{r.name.normalized}-{r.version}-{r.build}" in cached]
    # Each package keeps its real URL, under which the cache knows it.
    base_url = redact(kept[0].url).rsplit("/", 2)[0] if kept else None
    entries = {f"{r.subdir}/{r.file_name}": json.loads(r.to_json()) for r in kept}
    write_index(folder, entries, PLATFORMS, base_url)


def cached_channels(channels: Channels, target: str, folder: Path) -> Channels:
    """Replaces each remote channel by a snapshot of what the cache has for `target`."""
    addresses = []
    for number, channel in enumerate(channels.addresses):
        if not local_folder(channel):
            _write_snapshot(channel, target, folder / str(number))
            channel = (folder / str(number)).as_uri()
        addresses.append(channel)
    return Channels(tuple(addresses))
