"""Gets a job's sources: from the user's files, the cache, the package index or their address."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from feedstock_gen.build.reporter import Reporter
from feedstock_gen.engine.inputs import WHEEL
from feedstock_gen.model.errors import InputError, WorkError, suggest
from feedstock_gen.model.plan import Job, JobSource
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import folder_digest, locked, sha256_of

if TYPE_CHECKING:
    from feedstock_gen.tools.web import Web


def _remembered_sha256(path: Path, cache: Cache) -> str:
    """Hashing 9 GB on each run would make an unchanged job slow. Any write changes the ctime."""
    stat = path.stat()
    if stat.st_size < 2**27:
        return sha256_of(path)
    key = f"{stat.st_dev}-{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"
    memo = cache.downloads / "hashes" / key
    if not memo.exists() or len(memo.read_text()) != 64:
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(sha256_of(path))
    return memo.read_text()


def _given_source(name: str, path: Path, listed: list[JobSource], cache: Cache) -> JobSource:
    """What a job takes in place of the `listed` source that `path` stands for."""
    if path.is_dir():
        if any(source.name == WHEEL for source in listed):
            raise InputError(f"--source {name}: {path} is a folder; give the wheel itself")
        return JobSource(name, name, (folder_digest(path),), is_folder=True)
    if not path.is_file():
        raise InputError(f"--source {name}: {path} does not exist")
    digest = _remembered_sha256(path, cache)
    if source := next((source for source in listed if digest in source.sha256), None):
        return replace(source, sha256=(digest,), size=path.stat().st_size)
    expected = dict.fromkeys(f"  {s.file}: {' or '.join(s.sha256)}" for s in listed)
    raise WorkError(
        "\n".join(
            [f"--source {name}: {path} has sha256 {digest}, which is not listed:", *expected]
        ),
        "Get the file again, list its hash, or unpack it and give the folder.",
    )


def with_given_sources(
    jobs: Sequence[Job], options: Iterable[str], cache: Cache
) -> list[tuple[Job, dict[str, Path]]]:
    """Applies each --source NAME=PATH. Gives each job, and the paths by their sources' files."""
    all_sources = [source for job in jobs for source in job.sources]
    replacements: dict[JobSource, JobSource] = {}
    paths = {}
    for option in options:
        name, _, text = option.partition("=")
        if not text:
            raise InputError(f"--source {option!r}: expected NAME=PATH")
        listed = [source for source in all_sources if source.name == name]
        if not listed:
            hint = suggest(name, dict.fromkeys(source.name for source in all_sources))
            raise InputError(f"--source: this job has no source {name!r}", hint)
        path = Path(os.path.expanduser(text)).resolve()
        given = _given_source(name, path, listed, cache)
        replacements |= {s: given for s in listed if given.is_folder or s.file == given.file}
        paths[given.file] = path
    return [
        (replace(job, sources=tuple(replacements.get(s, s) for s in job.sources)), paths)
        for job in jobs
    ]


class Fetcher:
    def __init__(self, cache: Cache, project_root: Path, reporter: Reporter) -> None:
        self.cache = cache
        self.drop_folder = project_root / "sources"
        self.reporter = reporter
        self._listings: dict[str, dict[str, str]] = {}

    @cached_property
    def web(self) -> "Web":
        from feedstock_gen.tools.web import Web

        return Web()

    def _cached(self, source: JobSource) -> Path:
        return self.cache.downloads / source.sha256[0] / source.file

    def at_hand(self, source: JobSource) -> Path | None:
        places = (self._cached(source), self.drop_folder / source.file)
        return next((path for path in places if path.is_file()), None)

    def locate(self, source: JobSource) -> str:
        """The address to download it from."""
        by_hand = f"Pass it with --source {source.name}=PATH, or put it into sources/."
        if source.url:
            return source.url
        if source.index is None:
            raise WorkError(f"{source.file} cannot be downloaded. {source.note}".strip(), by_hand)
        if source.index not in self._listings:
            files = self.web.index_files(source.index)
            self._listings[source.index] = {file.name: file.url for file in reversed(list(files))}
        if url := self._listings[source.index].get(source.file):
            return url
        raise WorkError(
            f"the package index has no {source.file}", f"Check `pip config list`. {by_hand}"
        )

    def fetch(self, source: JobSource) -> Path:
        """Only a file with the right hash ever gets the name that later runs look for."""
        target = self._cached(source)
        waiting = f"waiting for another build to download {source.file}"
        with locked(target.parent.with_suffix(".lock"), lambda: self.reporter.note(waiting)):
            if found := self.at_hand(source):
                if _remembered_sha256(found, self.cache) == source.sha256[0]:
                    return found
                if found != target:
                    raise WorkError(f"{found} does not have the listed sha256 {source.sha256[0]}")
                self.reporter.warn(f"the cached {source.file} is damaged; downloading it again")
                target.unlink()
            url = self.locate(source)
            self.reporter.step(f"downloading {source.file}")
            target.parent.mkdir(exist_ok=True)
            partial = target.with_name(f"{target.name}.partial")
            digest = self.web.download(url, partial, lambda n, of: self.reporter.count(n, of, "B"))
            if digest != source.sha256[0]:
                partial.unlink()
                raise WorkError(
                    f"{source.file} came with sha256 {digest},\nand should have {source.sha256[0]}",
                    "Nothing was kept. Run the command again; if it recurs, check the listed hash.",
                )
            os.replace(partial, target)
            return target
