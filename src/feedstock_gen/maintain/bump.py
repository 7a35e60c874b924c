"""`bump`: adds a release. All is worked out in a scratch copy, so a failure changes nothing."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.build.reporter import Reporter
from feedstock_gen.engine.combination import default_release
from feedstock_gen.engine.planner import plan_recipe
from feedstock_gen.maintain.release_text import ReleasesFile
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.plan import Job, Selection
from feedstock_gen.model.project import Project, Recipe
from feedstock_gen.model.sources import Source, Wheels, wheel_tags
from feedstock_gen.model.versions import short, version_key
from feedstock_gen.project import generated, yaml_reader
from feedstock_gen.project.loader import load_project, yaml_file
from feedstock_gen.render.files import project_files
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.web import Web


@dataclass(frozen=True)
class Bumped:
    model: str
    """The release whose entry the new one was copied from."""
    is_default: bool
    before: tuple[Job, ...]
    after: tuple[Job, ...]


class _Hasher:
    def __init__(self, project: Project, cache: Cache, reporter: Reporter) -> None:
        self.oldest_python = min(map(version_key, project.variants.python), default=())
        self.cache = cache
        self.reporter = reporter
        self.web = Web()

    def download(self, url: str, name: str) -> str:
        """Returns the sha256, and keeps the file where a build will look for it."""
        self.reporter.step(f"downloading {name}")
        self.cache.downloads.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.cache.downloads) as scratch:
            file = Path(scratch, name)
            digest = self.web.download(url, file, lambda n, of: self.reporter.count(n, of, "B"))
            (self.cache.downloads / digest).mkdir(exist_ok=True)
            file.replace(self.cache.downloads / digest / name)
        return digest

    def source(self, source: Source, url: str | None, file: str | None) -> str:
        if url:
            return self.download(url, file or url.rpartition("/")[2])
        for listed in self.web.index_files(source.index) if source.index else ():
            if listed.name == file:
                return listed.sha256 or self.download(listed.url, listed.name)
        raise WorkError(f"cannot get {file} to hash it", "Add this release to the file by hand.")

    def wheels(self, project: str, version: str) -> dict[str, str]:
        self.reporter.step(f"asking the package index for {project} {version}")
        prefix = f"{re.sub(r'[-.]', '_', project)}-{version}-"
        found = {}
        for file in self.web.index_files(project):
            tags = wheel_tags(file.name) if file.name.lower().startswith(prefix) else None
            if tags and not (tags.python and version_key(tags.python) < self.oldest_python):
                found[file.name] = file.sha256 or self.download(file.url, file.name)
        if not found:
            raise WorkError(f"the package index has no Linux wheel of {project} {version}")
        return dict(sorted(found.items()))


def _nearest(releases: Iterable[str], version: str) -> str:
    ordered = sorted(releases, key=version_key)
    return next((r for r in reversed(ordered) if version_key(r) < version_key(version)), ordered[0])


def _with_version(text: str, old: str, new: str) -> str:
    """Replaces the whole version, also as tagged: NCCL's 2.31.2.1 is 2.31.2-1 in an address."""
    dashed = ["-".join(version.rsplit(".", 1)) for version in (old, new)]
    for before, after in {old: new, dashed[0]: dashed[1]}.items():
        text = re.sub(rf"(?<![\d.]){re.escape(before)}(?!\.?\d)", after, text)
    return text


def _new_entry(
    entry: str,
    sources: Iterable[Source],
    wheel_sets: Iterable[Wheels],
    old: str,
    new: str,
    hasher: _Hasher,
) -> str:
    """The old release's text, with what belongs to its version replaced."""

    def renamed(text: str | None, release: str) -> str | None:
        return text and _with_version(text, old, release).replace("{version}", release)

    for source in sources:
        url, file = renamed(source.url, new), renamed(source.file, new)
        if (url, file) == (renamed(source.url, old), source.file):
            continue  # a dependency with a version of its own
        if len(source.sha256) > 1 or source.sha256[0] not in entry.lower():
            raise InputError(f"bump replaces one hex sha256, and {file or url} has other hashes")
        digest = hasher.source(source, url, file)
        entry = re.sub(source.sha256[0], digest, entry, flags=re.IGNORECASE)

    for wheels in wheel_sets:
        version = short(new, len(wheels.version.split("."))) if wheels.version else new
        files = hasher.wheels(wheels.project, version)
        names = "|".join(map(re.escape, wheels.files))
        lines = list(re.finditer(rf"^( +)[\"']?({names})[\"']?:.*\n", entry, re.MULTILINE))
        if len(lines) != len(wheels.files):
            raise InputError(f"bump needs the wheels of {wheels.project} {old} on one line each")
        listing = "".join(f"{lines[0][1]}{name}: {digest}\n" for name, digest in files.items())
        entry = entry[: lines[0].start()] + listing + entry[lines[-1].end() :]
        if wheels.version:
            pattern = rf"(version: *)[\"']?{re.escape(wheels.version)}[\"']?"
            entry = re.sub(pattern, rf"\g<1>{json.dumps(version)}", entry)

    return _with_version(entry, old, new)


def _catalog_file(project: Project, library: str) -> Path:
    for path in sorted((project.root / "variants").glob("*.y*ml")):
        if ("libraries", library, "releases") in yaml_reader.read(path, project.root).lines:
            return path
    raise InputError(f"bump cannot find where variants/ lists the releases of {library}")


def _edited(
    project: Project, recipe: Recipe, version: str, hasher: _Hasher
) -> tuple[ReleasesFile, str]:
    feedstock = recipe.feedstock
    known = project.variants.libraries[feedstock.library] if feedstock.library else feedstock
    if version in known.releases:
        raise InputError(f"{recipe.name} already has release {version}")
    model = _nearest(known.releases, version)
    sources: Iterable[Source]
    if feedstock.library:
        listed = project.variants.libraries[feedstock.library].releases[model]
        if any(each.platform for each in listed.files):
            raise InputError(
                f"the files of {recipe.name} are named after CUDA versions that bump cannot know",
                f"Copy release {model} in {_catalog_file(project, feedstock.library)} and edit it.",
            )
        path = _catalog_file(project, feedstock.library)
        file = ReleasesFile(path, project.root, ("libraries", feedstock.library, "releases"))
        sources, wheels = listed.files, listed.wheels
    else:
        file = ReleasesFile(yaml_file(recipe.folder, "feedstock"), project.root, ("releases",))
        sources, wheels = (
            feedstock.releases[model].sources.values(),
            feedstock.releases[model].wheels,
        )
    entry = _new_entry(file.entry(model), sources, wheels, model, version, hasher)
    # That another release was built for a CUDA says nothing of this one.
    file.add(model, re.sub(r"^ +(built_for_cuda|tested_cuda):.*\n", "", entry, flags=re.MULTILINE))
    if feedstock.default_release and version_key(version) > version_key(default_release(recipe)):
        file.set_default(version)
    return file, model


def bump(project: Project, recipe: Recipe, typed: str, cache: Cache, reporter: Reporter) -> Bumped:
    if not re.fullmatch(r"v?[0-9]{1,9}([.-][0-9]{1,9})*", typed):
        raise InputError(f"{typed!r} is not a version such as 1.31.1")
    version = typed.removeprefix("v").replace("-", ".")
    file, model = _edited(project, recipe, version, _Hasher(project, cache, reporter))

    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        shutil.copytree(project.root / "variants", copy / "variants")
        for each in project.recipes.values():
            (copy / "recipes" / each.name).mkdir(parents=True)
            for stem in ("feedstock", "recipe.in"):
                shutil.copy(yaml_file(each.folder, stem), copy / "recipes" / each.name)
        (copy / file.path.relative_to(project.root)).write_bytes(file.content())
        changed = load_project(copy)

    bumped = changed.recipes[recipe.name]
    after = plan_recipe(changed, bumped).jobs
    is_default = any(job.release == version for job in after)
    if not is_default and not plan_recipe(changed, bumped, Selection(release=version)).jobs:
        raise WorkError(f"release {version} would have no job that can be built")
    changes = generated.changes(project.root, project_files(changed))
    generated.apply(project.root, changes, also={file.path: file.content()})
    return Bumped(model, is_default, plan_recipe(project, recipe).jobs, after)
