"""Tells a rebuild, which installs the same files, from another package of the same name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.model.errors import FeedstockError
from feedstock_gen.tools.cache import Cache
from feedstock_gen.verify.archive import read_archive

_SHOWN = 3


def _installed(path: Path) -> Iterator[tuple[str, Any]]:
    """Yields all that decides what an installer or a dependent build makes of a package."""
    # This comes first, because it refuses an archive that is too large to read safely.
    members = read_archive(path, Cache.at().work).members
    package = PackageFile.read(path)
    listed = (package.info("paths.json") or {}).get("paths", ())
    prefixes = {e["_path"]: (e.get("prefix_placeholder"), e.get("file_mode")) for e in listed}
    for name, member in members.items():
        yield name, (member.sha256, member.link, member.executable, prefixes.get(name))
    yield from package.metadata.items()


def difference(ours: Path, published: Path) -> str | None:
    """Says how two packages differ. Their times, recipes and about.json do not count."""
    try:
        before = dict(_installed(published))
    except FeedstockError:
        return "the published file is not a sound package"
    now = dict(_installed(ours))
    names = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
    if not names:
        return None
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return f"it differs in {', '.join(names[:_SHOWN])}{more}"
