"""`bump`: adds a release. All is worked out in a scratch copy, so a failure changes nothing."""

import json
import re
import textwrap
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.ci.matrix import fleet_of
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.load.catalogs import bundled_root
from feedstock_gen.generate.load.loader import yaml_file
from feedstock_gen.generate.write import generated
from feedstock_gen.maintain.hashing import Hasher
from feedstock_gen.maintain.release_text import (
    EditedFile,
    ReleasesFile,
    release_entry,
    with_version,
)
from feedstock_gen.maintain.render import project_after, project_files
from feedstock_gen.maintain.wheel_release import WheelRelease
from feedstock_gen.maintain.written_sources import outdated_sources
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.fields import FORMAT_VERSION
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.sources import Source, Wheels, url_name
from feedstock_gen.model.versions import short, version_key
from feedstock_gen.tools.cache import Cache


@dataclass(frozen=True)
class Bumped:
    notes: tuple[str, ...]
    """Sentences on what was read, what was copied, and what the user has to check."""
    is_default: bool
    before: tuple[Job, ...]
    after: tuple[Job, ...]
    machines: dict[str, tuple[str, str]]
    """For each machine of the fleet, the build that it had and the one that it gets."""


def _nearest(releases: Iterable[str], version: str) -> str:
    ordered = sorted(releases, key=version_key)
    return next((r for r in reversed(ordered) if version_key(r) < version_key(version)), ordered[0])


def _catalog_in(root: Path, library: str) -> ReleasesFile | None:
    """Returns the file of a project's variants/ that lists releases of a library, if one does."""
    key = ("libraries", library, "releases")
    files = (ReleasesFile(path, root, key) for path in sorted(root.glob("variants/[!.]*.y*ml")))
    return next((file for file in files if file.releases), None)


class _Bump:
    def __init__(self, project: Project, recipe: Recipe, version: str, hasher: Hasher) -> None:
        self.project = project
        self.recipe = recipe
        self.version = version
        self.hasher = hasher
        self.library = project.variants.libraries.get(recipe.feedstock.library or "")
        known = releases_of(project, recipe)
        if version in known:
            raise InputError(f"{recipe.name} already has release {version}")
        # The new release starts as a copy of this one.
        self.model = _nearest(known, version)
        self.notes: list[str] = []

    def _with_sources(self, entry: str, sources: Iterable[Source]) -> str:
        def renamed(text: str | None, release: str) -> str | None:
            return text and with_version(text, self.model, release).replace("{version}", release)

        for source in sources:
            url, file = renamed(source.url, self.version), renamed(source.file, self.version)
            if (url, file) == (renamed(source.url, self.model), source.file):
                continue  # a dependency with a version of its own
            if len(source.sha256) > 1 or source.sha256[0] not in entry.lower():
                raise InputError(
                    f"bump replaces one hex sha256, and {file or url} has other hashes"
                )
            digest = self.hasher.source(source, url, file)
            entry = re.sub(source.sha256[0], digest, entry, flags=re.IGNORECASE)
        return entry

    def _with_library_wheels(self, entry: str, wheel_sets: Iterable[Wheels]) -> str:
        # A library has a project for each CUDA major version, so only the files change.
        for wheels in wheel_sets:
            version = self.version
            if wheels.version:
                version = short(version, len(wheels.version.split(".")))
                pattern = rf"(version: *)[\"']?{re.escape(wheels.version)}[\"']?"
                entry = re.sub(pattern, rf"\g<1>{json.dumps(version)}", entry)
            files = self.hasher.wheels(wheels.project, version)
            if not files:
                raise WorkError(
                    f"the package index has no Linux wheel of {wheels.project} {version}"
                )
            names = "|".join(map(re.escape, wheels.files))
            lines = list(re.finditer(rf"^( +)[\"']?({names})[\"']?:.*\n", entry, re.MULTILINE))
            if len(lines) != len(wheels.files):
                raise InputError(
                    f"bump needs the wheels of {wheels.project} {self.model} on one line each"
                )
            listing = "".join(f"{lines[0][1]}{file.name}: {file.sha256}\n" for file in files)
            entry = entry[: lines[0].start()] + listing + entry[lines[-1].end() :]
        return entry

    def _model_entry(self) -> str:
        """Returns the text of the release that is copied, which a bundled catalog may hold."""
        root, name = self.project.root, self.recipe.feedstock.library
        if name is None:
            path = yaml_file(self.recipe.folder, "feedstock")
            return ReleasesFile(path, root, ("releases",)).entry(self.model)
        files = (_catalog_in(each, name) for each in (bundled_root(), root))
        holders = [file for file in files if file and self.model in file.releases]
        return holders[-1].entry(self.model)

    def entry(self) -> str:
        """Returns the new release's text."""
        entry = self._model_entry()
        copied = f"Its ranges and exclusions are copied from {self.model}: check that they hold."
        if self.library:
            listed = self.library.releases[self.model]
            if any(each.platform for each in listed.files):
                raise InputError(
                    f"the files of {self.recipe.name} are named after CUDA versions that bump "
                    "cannot know",
                    f"Add it by hand, in variants/{self.recipe.feedstock.library}.yaml; "
                    "docs/extending.md shows how.",
                )
            entry = self._with_library_wheels(entry, listed.wheels)
            entry = self._with_sources(entry, listed.files)
        else:
            release = self.recipe.feedstock.releases[self.model]
            if release.wheels:
                wheels = WheelRelease(self.project, self.recipe, self.version, self.hasher)
                entry = release_entry(self.version, wheels.entry(release), like=entry)
                self.notes += wheels.notes
                completer = self.project.completer_of(self.recipe)
                if completer and self.version not in completer.feedstock.wheel_releases:
                    self.notes.append(
                        "To compile what its wheels lack, list its source under `wheel_releases` "
                        f"in {completer.settings_path}."
                    )
                copied = f"The rest of its entry is copied from {self.model}."
            entry = self._with_sources(entry, release.sources.values())
        self.notes.append(copied)
        # That another release was built for a CUDA says nothing of this one.
        entry = re.sub(r"^ +(built_for_cuda|tested_cuda):.*\n", "", entry, flags=re.MULTILINE)
        return with_version(entry, self.model, self.version)

    def load(self, files: Iterable[EditedFile]) -> AbstractContextManager[Project]:
        return project_after(self.project.root, {file.name: file.content() for file in files})

    def is_default_of(self, project: Project) -> bool:
        jobs = plan_recipe(project, project.recipes[self.recipe.name]).jobs
        return any(job.release == self.version for job in jobs)

    def _catalog_with(self, entry: str, name: str) -> EditedFile:
        """Adds to the project's own catalog of a library, or starts one over the bundled one."""
        if file := _catalog_in(self.project.root, name):
            file.add(_nearest(file.releases, self.version), entry)
            return file
        path = yaml_file(self.project.root / "variants", name)
        if path.exists():
            raise InputError(
                f"variants/{path.name} lists no release of {name} for bump to add to",
                "Add this one by hand, under `releases`.",
            )
        heading = f"format: {FORMAT_VERSION}\n\nlibraries:\n  {name}:\n    releases:\n"
        text = heading + textwrap.indent(textwrap.dedent(entry), " " * 6)
        return EditedFile(path, self.project.root, text.encode())

    def _with_entry(self, entry: str) -> EditedFile:
        feedstock = self.recipe.feedstock
        if feedstock.library:
            return self._catalog_with(entry, feedstock.library)
        path = yaml_file(self.recipe.folder, "feedstock")
        file = ReleasesFile(path, self.project.root, ("releases",))
        file.add(self.model, entry)
        if version_key(self.version) > version_key(feedstock.default_release or self.version):
            file.set_value("default_release", json.dumps(self.version))
        return file

    def edit(self) -> list[EditedFile]:
        """Returns the files that people write, as they are with the new release."""
        root, folder = self.project.root, self.recipe.folder
        entry = self.entry()
        with self.load([self._with_entry(entry)]) as trial:
            is_default, recipe = self.is_default_of(trial), trial.recipes[self.recipe.name]
            outdated = outdated_sources(trial, recipe, self.model, self.version)

        edited: list[EditedFile] = []
        # The files are read after the downloads, during which someone may edit them.
        digests = [self.hasher.download(source.url, url_name(source.url)) for source in outdated]
        template = EditedFile(yaml_file(folder, "recipe.in"), root)
        for source, digest in zip(outdated, digests, strict=True):
            entry, in_context = re.subn(source.sha256, digest, entry, flags=re.IGNORECASE)
            if in_context:
                continue
            keep_both = (
                "To keep several releases, give each its hash under `context` in feedstock.yaml, "
                "and name that key in the recipe."
            )
            if not (is_default and template.substitute(source.sha256, digest)):
                raise InputError(
                    f"{template.name} has one sha256 for every release, and that of "
                    f"{source.url} is {digest}",
                    keep_both,
                )
            edited = [template]
            self.notes.append(
                f"{template.name} now has the sha256 of {source.url}, so {self.model} no "
                f"longer builds: its hash was {source.sha256}. {keep_both}"
            )

        releases = self._with_entry(entry)
        edited.append(releases)
        if is_default and self.recipe.feedstock.build_number:
            settings = (
                EditedFile(yaml_file(folder, "feedstock"), root) if self.library else releases
            )
            settings.set_value("build_number", "0")
            edited.append(settings)
            self.notes.append("The build number starts again at 0.")
        return edited


def version_of(typed: str) -> str:
    if not re.fullmatch(r"v?[0-9]{1,9}([.-][0-9]{1,9})*", typed):
        raise InputError(f"{typed!r} is not a version such as 1.31.1")
    return typed.removeprefix("v").replace("-", ".")


def releases_of(project: Project, recipe: Recipe) -> Collection[str]:
    library = project.variants.libraries.get(recipe.feedstock.library or "")
    return (library or recipe.feedstock).releases


def _builds_of_machines(old: Project, new: Project) -> dict[str, tuple[str, str]]:
    before, after = (fleet.assignments if (fleet := fleet_of(p)) else [] for p in (old, new))
    return {
        was.machine.name: (was.build.title, now.build.title)
        for was, now in zip(before, after, strict=True)
    }


def bump(
    project: Project, recipe: Recipe, version: str, cache: Cache, reporter: Reporter
) -> Bumped:
    work = _Bump(project, recipe, version, Hasher(project, cache, reporter))
    files = work.edit()
    with work.load(files) as changed:
        bumped = changed.recipes[recipe.name]
        if not plan_recipe(changed, bumped, Selection(release=version)).jobs:
            raise WorkError(f"release {version} would have no job that can be built")
        result = Bumped(
            notes=tuple(work.notes),
            is_default=work.is_default_of(changed),
            before=plan_recipe(project, recipe).jobs,
            after=plan_recipe(changed, bumped).jobs,
            machines=_builds_of_machines(project, changed),
        )
        rendering = generated.Rendering(project.root, project_files(changed))
    edited = {project.root / file.name: file.content() for file in files}
    for note in rendering.apply(also=edited):
        reporter.warn(note)
    return result
