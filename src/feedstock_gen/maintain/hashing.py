"""Gets the files of a new release for `bump`, and their hashes."""

import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.naming import is_free_threaded, python_order
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.sources import Source, WheelTags, url_name, wheel_tags
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.web import IndexFile, Web


class Hasher:
    def __init__(self, project: Project, cache: Cache, reporter: Reporter) -> None:
        self.pythons = project.variants.python
        self.cache = cache
        self.reporter = reporter
        self.web = Web()

    def download(self, url: str, name: str) -> str:
        """Returns the sha256, and keeps the file where a build will look for it."""
        self.reporter.step(f"downloading {name}")
        self.cache.downloads.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix="feedstock-gen-", dir=self.cache.downloads
        ) as scratch:
            file = Path(scratch, name)
            digest = self.web.download(url, file, lambda n, of: self.reporter.count(n, of, "B"))
            (self.cache.downloads / digest).mkdir(exist_ok=True)
            file.replace(self.cache.downloads / digest / name)
        return digest

    def fetch(self, file: IndexFile) -> Path:
        """Returns the file in the cache, having downloaded it if it was not there."""
        path = self.cache.downloads / str(file.sha256) / file.name
        if not path.exists() and (digest := self.download(file.url, file.name)) != file.sha256:
            raise WorkError(f"{file.name} has sha256 {digest}, and the index says {file.sha256}")
        return path

    def source(self, source: Source, url: str | None, file: str | None) -> str:
        if url:
            return self.download(url, file or url_name(url))
        for listed in self.web.index_files(source.index) if source.index else ():
            if listed.name == file:
                return listed.sha256 or self.download(listed.url, listed.name)
        raise WorkError(f"cannot get {file} to hash it", "Add this release to the file by hand.")

    def _is_wanted(self, tags: WheelTags) -> bool:
        """Leaves out Pythons older than the project's, and free-threaded ones if it has none."""
        if tags.python is None or tags.stable_abi or not self.pythons:
            return True
        if is_free_threaded(tags.python) and not any(map(is_free_threaded, self.pythons)):
            return False
        return python_order(tags.python) >= min(map(python_order, self.pythons))

    def wheels(self, project: str, version: str) -> list[IndexFile]:
        """Returns the Linux wheels of that version on the package index, each with its hash."""
        self.reporter.step(f"asking the package index for {project} {version}")
        wanted = (canonicalize_name(project), Version(version))
        found = {}
        for file in self.web.index_files(project):
            tags = wheel_tags(file.name)
            if tags and parse_wheel_filename(file.name)[:2] == wanted and self._is_wanted(tags):
                digest = file.sha256 or self.download(file.url, file.name)
                found[file.name] = IndexFile(file.name, file.url, digest)
        return [found[name] for name in sorted(found)]
