"""Counts, after a job, the compiles that the cache took and those that went past it."""

from collections import Counter
from pathlib import Path, PurePath

from feedstock_gen.build.results import CacheUse, Uncached
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.build.wrappers import COMPILES

_HITS = ("direct_cache_hit", "preprocessed_cache_hit")
_MISS = "cache_miss"
_EXAMPLES = 3


def _lines(log: Path) -> list[str]:
    return log.read_text("utf-8", "replace").splitlines() if log.exists() else []


def _taken(workspace: Workspace) -> list[tuple[str, str]]:
    """Gives the source's name and the outcome of each compile that was a hit or was stored."""
    taken, source = [], ""
    for line in _lines(workspace.ccache_log):
        if line.startswith("# "):
            source = PurePath(line[2:]).name
        elif line in (*_HITS, _MISS):
            taken.append((source, line))
    return taken


def cache_use(workspace: Workspace) -> CacheUse | None:
    outcomes = Counter(outcome for _, outcome in _taken(workspace))
    hits = sum(outcomes[name] for name in _HITS)
    return CacheUse(hits, outcomes[_MISS]) if outcomes else None


def uncached(workspace: Workspace) -> Uncached | None:
    if not (workspace.root / COMPILES).exists():
        return None
    sources = (line.partition("\t")[2] for line in _lines(workspace.root / COMPILES))
    compiled = Counter(PurePath(source).name for source in sources if source)
    past = compiled - Counter(source for source, _ in _taken(workspace))
    examples = tuple(sorted(past)[:_EXAMPLES])
    # In Bazel's sandbox a wrapper cannot write to the list, and the objects may be gone by now.
    if any("bazel" in output.named_in("build") for output in workspace.recipe.outputs):
        return Uncached(None, examples)
    return Uncached(past.total(), examples) if past else None
