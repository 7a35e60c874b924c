"""Everything that decides what a job's packages hold, and one digest of it."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from feedstock_gen import __version__
from feedstock_gen.build import recipe_sources
from feedstock_gen.build.job_recipe import JobRecipe
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.build.recipe_scripts import Scripts
from feedstock_gen.channels.addresses import local_folder, local_records
from feedstock_gen.feedstock.outputs import Source
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools import git, machine
from feedstock_gen.tools.fingerprints import TooLarge, Tree, stamp_of

# Variables that change what rattler-build solves or links, or how we compile.
_SETTINGS = ("CONDA_OVERRIDE_", "FEEDSTOCK_TUNING", "LD_RUN_PATH", "QEMU_LD_PREFIX", "QEMU_UNAME")


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _disguised(secrets: Collection[str]) -> str:
    # The digest is stored, so a secret goes in through a hash that is slow to guess at.
    if not secrets:
        return ""
    values = json.dumps({name: os.environ.get(name) for name in sorted(secrets)}).encode()
    return hashlib.scrypt(values, salt=b"feedstock-gen", n=2**14, r=8, p=1).hex()


class Inputs:
    """A job's inputs as they are at this moment. No remote channel or server is asked."""

    def __init__(self, recipe: JobRecipe, options: BuildOptions) -> None:
        self._recipe, self._options, job = recipe, options, recipe.job
        self.unknown: list[str] = []
        """Why the job has to be built every time, if it has."""
        self.digests: dict[Path, str] = {}
        """The digest of each file and folder that the job reads."""
        self._trees: list[Tree] = []
        self._is_self_contained = True
        self._source_paths = {
            recipe.real_path(s["path"]) for s in recipe.own_sources if "path" in s
        }
        scripts = Scripts(recipe.folder, recipe.outputs)
        variables = {*scripts.variables, *(n for n in os.environ if n.startswith(_SETTINGS))}
        self.digest = _digest(
            {
                "feedstock-gen": __version__,
                "rattler-build": version("py-rattler-build"),
                "job": job.name,
                "rendered": recipe.files,
                "outputs": [(output.recipe, output.variant) for output in recipe.outputs],
                "folder": self._read(recipe.folder, self.is_left_out),
                "given": [self._read(s.path) for s in job.sources if s.path and s.is_folder],
                "sources": list(map(self._source, recipe.own_sources)),
                "scripts": [self._read_named(str(file)) for file in scripts.files],
                "variables": {name: os.environ.get(name) for name in variables},
                "secrets": _disguised(scripts.secrets),
                "channels": options.channels.public,
                "tuning": options.tuning,
            }
        )
        if expression := scripts.unknowable_expression:
            self.unknown.append(f"a script evaluates {expression} only as it runs")
        if scripts.leave_the_recipe:
            self._is_self_contained = False
            self.unknown.append("a script reads above $RECIPE_DIR (list that path under `source`)")
        if command := scripts.downloader:
            self.unknown.append(f"a script runs `{command}` (list that download under `source`)")
        self.named_paths = {path: self._state_of(Path(path)) for path in scripts.absolute_paths}
        """The state of what scripts name by its absolute path, be it to read it or to write it."""

        channels = list(filter(None, map(local_folder, options.all_channels.addresses)))
        self._local_packages = {
            platform: [local_records(channel, platform) for channel in channels]
            for platform in {machine.host_platform(), job.platform}
        }

    def _is_ours(self, path: Path) -> bool:
        return path in (self._options.output.resolve(), self._options.cache.root)

    def is_left_out(self, path: Path) -> bool:
        """Tells whether a path in the recipe's folder stays out of the job's copy of it."""
        folder, files = self._recipe.folder, self._recipe.files
        if (
            path.name == "__pycache__"
        ):  # it holds local paths, and the package takes the folder along
            return self._source_paths.isdisjoint(path.parents)
        # The job's variant config holds all that a feedstock's variants.yaml says.
        if path in {folder / name for name in (*files, "variants.yaml")} or self._is_ours(path):
            return True
        return path.is_symlink() and any(path == (folder / name).parent for name in files)

    def _read(self, path: Path, is_left_out: Callable[[Path], bool] | None = None) -> str | None:
        try:
            tree = Tree(path, is_left_out or self._is_ours)
            self.digests[tree.root] = tree.digest(self._options.cache)
        except OSError as error:
            self.unknown.append(f"{error.filename} cannot be read: {error.strerror}")
            return None
        if tree.root == self._recipe.folder and tree.special_files:
            raise WorkError(
                f"{tree.special_files[0]} is a named pipe, socket or device, and cannot be copied",
                "Move it out of the recipe's folder.",
            )
        self._trees.append(tree)
        # A file's digest is its sha256, which says nothing of its mode.
        return f"{self.digests[tree.root]} {tree.root.stat().st_mode * tree.root.is_file():o}"

    def _state_of(self, path: Path) -> str | None:
        try:
            return stamp_of(path, self._is_ours)
        except TooLarge:
            self.unknown.append(f"a script names {path}, which has too many files to list")
        except (OSError, RuntimeError):  # the latter for a loop of links
            pass
        return None

    def paths_only_read(self) -> dict[str, str | None]:
        """Gives those of `named_paths` that are after the build as they were before it."""
        return {p: was for p, was in self.named_paths.items() if self._state_of(Path(p)) == was}

    def _read_named(self, name: str, *, use_gitignore: bool = False) -> str | None:
        """Reads a path as the recipe spells it."""
        path = self._recipe.real_path(name)
        if ".." in Path(name).parts:
            self._is_self_contained = False
        ignored = git.ignored_in(path) if use_gitignore else set()
        return self._read(path, lambda each: each in ignored or self._is_ours(each))

    def _commit(self, source: Source) -> str | None:
        revision = source.get("expected_commit") or source.get("rev", "HEAD")
        self._is_self_contained &= not source["git"].startswith(".")
        if re.fullmatch(r"[0-9a-f]{40}", revision):
            return str(revision)
        folder = recipe_sources.local_repository(self._recipe, source)
        if commit := folder and git.resolve(folder, revision):
            return commit
        self.unknown.append(
            f"{revision} of {redact(source['git'])} may have moved (give a full commit as `rev` "
            "or `expected_commit`)"
        )
        return None

    def _source(self, source: Source) -> list[str | None]:
        found = [self._read_named(patch) for patch in source.get("patches", ())]
        if "path" in source:
            ignoring = source.get("use_gitignore", True)
            found.append(self._read_named(source["path"], use_gitignore=ignoring))
        elif "git" in source:
            found.append(self._commit(source))
        elif not source.keys() & {"sha256", "md5"}:
            for url in recipe_sources.urls_of(source):
                if file := local_folder(url):
                    found.append(self._read(file))
                else:
                    self.unknown.append(f"{redact(url)} has no sha256")
        return found

    @property
    def reach_outside(self) -> bool:
        """Tells whether the build needs what lies around the recipe's folder."""
        return not self._is_self_contained or any(tree.has_links_out for tree in self._trees)

    def touched(self) -> list[Path]:
        """Lists the files and folders that have been written to since they were read."""
        return list(dict.fromkeys(tree.root for tree in self._trees if tree.was_touched()))

    def local_packages(self, names: Mapping[str, Collection[str]]) -> str:
        """Digests the packages that the local channels had, of the names given for each platform.

        Every build of such a name counts, as the solver may prefer any of them.
        """
        return _digest(
            [
                (platform, file, record)
                for platform in sorted(names)
                for records in self._local_packages.get(platform, ())
                for file, record in sorted(records.items())
                if record.get("name") in names[platform]
            ]
        )
