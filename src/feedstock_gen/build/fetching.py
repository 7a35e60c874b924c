"""Gets a job's sources: from sources/, the cache, the package index or their URL."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from feedstock_gen.feedstock.job import Job, JobSource
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import locked
from feedstock_gen.tools.fingerprints import Tree

if TYPE_CHECKING:
    from feedstock_gen.tools.web import Web


class Fetcher:
    def __init__(self, cache: Cache, project_root: Path) -> None:
        self.cache = cache
        self.drop_folder = project_root / "sources"
        self._listings: dict[str, dict[str, str]] = {}
        self._served: dict[str, bool] = {}

    @cached_property
    def web(self) -> "Web":
        from feedstock_gen.tools.web import Web

        return Web()

    def is_served(self, url: str) -> bool:
        if url not in self._served:
            self._served[url] = self.web.is_served(url)
        return self._served[url]

    def _cached(self, source: JobSource) -> Path:
        return self.cache.downloads / source.sha256[0] / source.file

    def at_hand(self, source: JobSource) -> Path | None:
        places = (self._cached(source), self.drop_folder / source.file)
        return next((path for path in places if path.is_file()), None)

    def lacking(self, job: Job) -> list[JobSource]:
        """Lists the job's sources that are not on this machine yet."""
        return [source for source in job.sources if not (source.path or self.at_hand(source))]

    def download_sizes(
        self, job: Job, reporter: Reporter, *, must_exist: bool
    ) -> dict[str, int | None]:
        """Gives the size of each file to download, or None where nobody tells it.

        With `must_exist`, a source that cannot be had is an error, and otherwise a warning.
        """
        sizes = {}
        for source in self.lacking(job):
            try:
                url = self.locate(source)
            except WorkError as error:
                if must_exist:
                    raise
                reporter.warn(" ".join(str(error).split()))
            else:
                sizes[source.file] = source.size or self.web.size_of(url)
        return sizes

    def is_listed(self, source: JobSource) -> bool:
        """Tells whether the file comes from the package index itself."""
        if source.url or source.index is None:
            return False
        return source.file in self._listing(source.index)

    def _listing(self, project: str) -> dict[str, str]:
        if project not in self._listings:
            files = self.web.index_files(project)
            self._listings[project] = {file.name: file.url for file in reversed(list(files))}
        return self._listings[project]

    def locate(self, source: JobSource) -> str:
        """Gives the URL to download the source from."""
        by_hand = f"Pass it with --source {source.name}=PATH, or put it into sources/."
        if source.url:
            return source.url
        if source.index is None:
            raise WorkError(f"{source.file} cannot be downloaded. {source.note}".strip(), by_hand)
        from feedstock_gen.tools.wheel_stub import wheel_url

        listing = self._listing(source.index)
        if url := listing.get(source.file) or wheel_url(
            self.web, source.index, source.file, listing
        ):
            return url
        raise WorkError(
            f"the package index has no {source.file}", f"Check `pip config list`. {by_hand}"
        )

    def fetch(self, source: JobSource, reporter: Reporter) -> Path:
        """Downloads a source if need be. Only a file with the right hash gets the cached name."""
        target = self._cached(source)
        waiting = f"waiting for another build to download {source.file}"
        with locked(target.parent.with_suffix(".lock"), lambda: reporter.note(waiting)):
            if found := self.at_hand(source):
                if Tree(found).digest(self.cache) == source.sha256[0]:
                    return found
                if found != target:
                    raise WorkError(f"{found} does not have the listed sha256 {source.sha256[0]}")
                reporter.warn(f"the cached {source.file} is damaged; downloading it again")
                target.unlink()
            url = self.locate(source)
            reporter.step(f"downloading {source.file}")
            target.parent.mkdir(exist_ok=True)
            partial = target.with_name(f"{target.name}.partial")
            digest = self.web.download(url, partial, lambda n, of: reporter.count(n, of, "B"))
            if digest != source.sha256[0]:
                partial.unlink()
                raise WorkError(
                    f"{source.file} came with sha256 {digest},\nand should have {source.sha256[0]}",
                    "Nothing was kept. Run the command again; if it recurs, check the listed hash.",
                )
            os.replace(partial, target)
            return target
