"""The sources that a recipe itself lists: their names, `check`'s probe, and --source.

All is read from rattler-build's render, so it does not matter who wrote the recipe.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from feedstock_gen.build.job_recipe import SOURCES, JobRecipe
from feedstock_gen.channels.addresses import local_folder
from feedstock_gen.feedstock.outputs import Source
from feedstock_gen.feedstock.rendering import RECIPE_FILE, render_files
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools import round_trip
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.fingerprints import Tree

_ARCHIVES = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst", ".zip", ".7z")
_KEPT_FOR_ALL = {"patches", "target_directory"}
_KEPT_FOR_A_FILE = {*_KEPT_FOR_ALL, "file_name", "sha256", "md5"}
_KEPT_FOR_A_FOLDER = {*_KEPT_FOR_ALL, "filter"}


def urls_of(source: Source) -> list[str]:
    urls = source.get("url", [])
    return [urls] if isinstance(urls, str) else urls


def file_name(source: Source) -> str:
    place = source.get("path") or source.get("git") or urlsplit(urls_of(source)[0]).path
    return PurePosixPath(place).name


def name_of(source: Source) -> str:
    """Gives the name for --source: its `target_directory`, or `source` if it has none."""
    return str(source.get("target_directory", "source")).rstrip("/")


def local_repository(recipe: JobRecipe, source: Source) -> Path | None:
    """Gives the folder of a git source that is on this machine."""
    place = source["git"]
    return local_folder(place) if ":" in place.partition("/")[0] else recipe.real_path(place)


def _names(source: Source) -> set[str | None]:
    file = file_name(source)
    return {name_of(source), source.get("file_name"), file, re.split(r"[-_]v?\d|\.", file)[0]}


def _matching(recipe: JobRecipe, name: str) -> list[Source]:
    """Gives the sources that `name` may mean in --source.

    A source answers to its `target_directory`, and to its file's name with or without the version.
    The main source, which is the only one or has no such directory, also answers to `source` and
    to the name of the recipe and of each package.
    """
    job, sources = recipe.job, recipe.own_sources
    if named := [source for source in sources if name in _names(source)]:
        return named
    if name not in ("source", job.recipe, *(output.name for output in job.outputs)):
        return []
    return [source for source in sources if "target_directory" not in source or len(sources) == 1]


def _chosen(name: str, path: Path, sources: list[Source], cache: Cache) -> Source:
    """Picks the source that `--source NAME=PATH` stands for. A file must have its hash."""
    if path.is_file() and (hashed := [s for s in sources if s.keys() & {"sha256", "md5"}]):
        sha256, md5 = Tree(path).digest(cache), None
        if not all("sha256" in source for source in hashed):
            with path.open("rb") as stream:
                md5 = hashlib.file_digest(stream, "md5").hexdigest()
        for source in hashed:
            if source.get("sha256", source.get("md5")) in (sha256, md5):
                return source
        expected = (f"  {file_name(s)}: {s.get('sha256') or s['md5']}" for s in hashed)
        raise WorkError(
            "\n".join(
                [f"--source {name}: {path} has sha256 {sha256}, which is not listed:", *expected]
            ),
            "Get the file again, list its hash, or unpack it and give the folder.",
        )
    # A recipe often adds a few local files to its upstream source.
    sources = [source for source in sources if "path" not in source] or sources
    if len(sources) > 1:
        raise InputError(
            f"--source {name}: the recipe has {len(sources)} sources of that name",
            f"Name one by its file: {', '.join(map(file_name, sources))}.",
        )
    return sources[0]


def _entries(node: Any) -> Iterator[Any]:
    """Yields the entries of a recipe's `source`, under any condition."""
    if isinstance(node, list):
        for item in node:
            yield from _entries(item)
    elif isinstance(node, dict) and "if" in node:
        yield from _entries([node.get("then"), node.get("else")])
    elif isinstance(node, dict):
        yield node


def _source_entries(node: Any) -> Iterator[Any]:
    for part in _entries(node):
        yield from _entries(part.get("source"))
        yield from _source_entries([part.get("outputs"), part.get("cache")])


def _is_archive(name: str) -> bool:
    return name.endswith(_ARCHIVES) or PurePosixPath(name).stem.endswith(".tar")


def _point_at(recipe: JobRecipe, entry: Any, link: str, source: Source, path: Path) -> str:
    """Makes a source's entry take `path`, with its patches as they were. Gives the link's name."""
    kept = _KEPT_FOR_A_FOLDER if path.is_dir() else _KEPT_FOR_A_FILE
    if "path" in source and recipe.real_path(source["path"]) == path:
        kept = set(entry)
    for key in set(entry) - kept:
        del entry[key]
    if path.is_file():
        # rattler-build unpacks by the name, and a URL may lack the suffix that its server gives.
        link += f"/{path.name if _is_archive(path.name) else file_name(source)}"
    elif kept is _KEPT_FOR_A_FOLDER:
        entry["use_gitignore"] = False
    entry["path"] = f"{SOURCES}/{link}"
    return link


def _with_paths(recipe: JobRecipe, replacements: dict[str, Path]) -> JobRecipe:
    """Rewrites each source entry whose rendered form is in `replacements`, and renders again."""

    def rendered(document: Any) -> JobRecipe:
        files = {**recipe.files, RECIPE_FILE: round_trip.emit(document)}
        return replace(recipe, files=files, outputs=render_files(files, recipe.job.platform))

    # A render with a number on each entry shows which entry gives which source.
    numbered, document = (round_trip.load(recipe.files[RECIPE_FILE]) for _ in range(2))
    for number, entry in enumerate(_source_entries(numbered)):
        entry["target_directory"] = f"entry-{number}"
    given_by: dict[str, dict[str, Source]] = {}
    for output, twin in zip(recipe.outputs, rendered(numbered).outputs, strict=True):
        for source, marked in zip(output.sources, twin.sources, strict=True):
            given_by.setdefault(marked["target_directory"], {})[repr(source)] = source
    links = dict(recipe.links)
    for number, entry in enumerate(_source_entries(document)):
        sources = given_by.get(f"entry-{number}", {})
        for key in sources.keys() & replacements.keys():
            if len(sources) > 1:
                raise InputError(
                    f"--source: the entry for {file_name(sources[key])} gives {len(sources)} "
                    "different sources in this job",
                    "Build for one Python at a time, with --python.",
                )
            link = _point_at(recipe, entry, f"entry-{number}", sources[key], replacements[key])
            links[link] = replacements[key]
    return replace(rendered(document), links=links)


def with_replaced_sources(recipe: JobRecipe, cache: Cache) -> JobRecipe:
    """Applies what --source gave for the sources that the recipe itself lists."""
    # In the work folder these hold only links, which rattler-build would copy as links.
    mirrored = {*recipe.folder.parents, recipe.real_path(SOURCES)}
    replacements = {
        repr(source): path
        for source in recipe.own_sources
        if "path" in source and (path := recipe.real_path(source["path"])) in mirrored
    }
    used = {}
    for name, path in recipe.job.replaced_sources.items():
        if candidates := _matching(recipe, name):
            replacements[repr(_chosen(name, path, candidates, cache))] = used[name] = path
    return replace(_with_paths(recipe, replacements), replaced=used) if replacements else recipe


def _is_there(recipe: JobRecipe, source: Source, is_served: Callable[[str], bool]) -> bool:
    if "path" in source:
        return recipe.real_path(source["path"]).exists()
    if "git" in source:
        folder = local_repository(recipe, source)
        return folder is None or folder.is_dir()
    return any(
        file.is_file() if (file := local_folder(url)) else is_served(url) for url in urls_of(source)
    )


def problems(recipe: JobRecipe, is_served: Callable[[str], bool]) -> list[str]:
    """Names the sources and patches that are not there. One mirror that answers is enough."""
    found = []
    for source in recipe.own_sources:
        if not _is_there(recipe, source, is_served):
            place = source.get("path") or source.get("git") or " or ".join(urls_of(source))
            fault = "does not answer" if place.startswith("http") else "does not exist"
            found.append(f"{redact(place)} {fault}. Pass it with --source {name_of(source)}=PATH.")
        found += [
            f"the patch {patch} does not exist."
            for patch in source.get("patches", ())
            if not recipe.real_path(patch).is_file()
        ]
    return found
