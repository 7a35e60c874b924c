"""The channels that `publish` writes to: a folder, a bucket or a package server."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from feedstock_gen.channels import indexing
from feedstock_gen.channels.addresses import local_folder
from feedstock_gen.channels.hosted import HostedChannel, no_trusted_publishing
from feedstock_gen.channels.hosted_address import refuse_as_folder
from feedstock_gen.channels.metapackage import is_metapackage
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.programs import rattler_build_program
from feedstock_gen.channels.rattler_config import proxy_variables, user_config
from feedstock_gen.channels.repodata import MAIN, Entry, SubdirIndex, entry_of
from feedstock_gen.channels.s3 import Bucket
from feedstock_gen.model.checks import counted
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools import process
from feedstock_gen.tools.cache import Cache

# rattler-build reads these by itself, and they would replace a file or bypass trusted publishing.
_UNWANTED_VARIABLES = ("ANACONDA_FORCE", "PREFIX_API_KEY")


class Destination(Protocol):
    @property
    def address(self) -> str: ...

    def held(self) -> AbstractContextManager[None]:
        """Keeps other publishers out, where the channel has a way to."""

    def index(self, subdir: str) -> SubdirIndex:
        """Reads what the channel lists now."""

    def fetched(self, file: str) -> AbstractContextManager[Path | None]:
        """Gives the channel's own file of this name, listed or not, if it has one."""

    def has_lost(self, file: str) -> bool:
        """Tells whether the channel lists a file that it does not have."""

    def would_expose(self, package: PackageFile, licensed: bool) -> str | None:
        """Says why an upload would make public what should not be, if it would."""

    def add(
        self, packages: Sequence[PackageFile], unlisted: Sequence[str], beside: Mapping[str, Path]
    ) -> None:
        """Adds packages, and indexes the `unlisted` files that an earlier run left behind.

        It adds those of the files `beside` that it lacks, if it can hold more than packages.
        """

    def edit_index(self, subdir: str, edit: Callable[[SubdirIndex], None]) -> None:
        """Changes an index that is there, and no other file."""


class Folder:
    def __init__(self, path: Path, reporter: Reporter, *, prune: bool = False) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"--to: {path} is a file", "Give a folder.")
        self.path = path
        self.prune = prune
        self.reporter = reporter

    @property
    def address(self) -> str:
        return str(self.path)

    @contextmanager
    def held(self) -> Iterator[None]:
        # Whoever installs from it must be able to read it, whatever the publisher's umask.
        before = os.umask(0)
        os.umask(before & 0o022)
        try:
            with indexing.held(self.path, self.reporter.note):
                yield
        finally:
            os.umask(before)

    def index(self, subdir: str) -> SubdirIndex:
        index = indexing.read_index(self.path / subdir)
        if self.prune:
            index.edit({}, index.deleted)
        return index

    def fetched(self, file: str) -> AbstractContextManager[Path | None]:
        return nullcontext(self.path / file if (self.path / file).exists() else None)

    def has_lost(self, file: str) -> bool:
        path = self.path / file
        return not path.exists() and path.name in self.index(path.parent.name).deleted

    def would_expose(self, package: PackageFile, licensed: bool) -> str | None:
        return None

    def edit_index(self, subdir: str, edit: Callable[[SubdirIndex], None]) -> None:
        indexing.edit(self.path, subdir, edit)

    def add(
        self, packages: Sequence[PackageFile], unlisted: Sequence[str], beside: Mapping[str, Path]
    ) -> None:
        self.reporter.step(f"adding to {self.path}")
        files = {file: self.path / file for file in unlisted} | {p.file: p.path for p in packages}
        also = {self.path / f: path for f, path in beside.items() if not (self.path / f).exists()}
        for path in indexing.change(self.path, add=files, prune=self.prune, also=also):
            self.reporter.warn(f"{path} is not a whole conda package, and is not indexed")
        for subdir in sorted({file.partition("/")[0] for file in files}):
            if gone := self.index(subdir).deleted:
                self.reporter.warn(
                    f"the index of {self.path / subdir} lists {counted(len(gone), 'file')} that "
                    f"the folder lacks, such as {min(gone)}; --prune drops such entries"
                )


class Remote:
    def __init__(self, channel: Bucket | HostedChannel, cache: Cache, reporter: Reporter) -> None:
        self.channel = channel
        self.cache = cache
        self.reporter = reporter
        self._indexes: dict[str, SubdirIndex] = {}

    @property
    def address(self) -> str:
        return self.channel.address

    def held(self) -> AbstractContextManager[None]:
        return nullcontext()

    def index(self, subdir: str) -> SubdirIndex:
        if subdir not in self._indexes:
            files = {}
            with suppress(FileNotFoundError):
                files[MAIN] = b"".join(self.channel.read(f"{subdir}/{MAIN}"))
            where = f"{self.address}/{subdir}"
            self._indexes[subdir] = SubdirIndex(where, files, files.__getitem__)
        return self._indexes[subdir]

    @contextmanager
    def fetched(self, file: str) -> Iterator[Path | None]:
        self.reporter.step(f"looking for {file} in {self.address}")
        self.cache.work.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.cache.work) as scratch:
            copy, is_there = Path(scratch, Path(file).name), False
            with copy.open("wb") as stream, suppress(FileNotFoundError):
                for chunk in self.channel.read(file):
                    stream.write(chunk)
                    self.reporter.count(stream.tell(), None, "B")
                is_there = True
            yield copy if is_there else None

    def has_lost(self, file: str) -> bool:
        return False

    def would_expose(self, package: PackageFile, licensed: bool) -> str | None:
        # rattler-build's uploader asks an Anaconda server to make each package public.
        if isinstance(self.channel, Bucket) or self.channel.where.kind != "anaconda":
            return None
        if licensed:
            return "it is under its maker's license"
        return "it is private there" if self.channel.is_private_on_anaconda(package.name) else None

    def _upload(self, package: PackageFile) -> None:
        channel = self.channel
        if isinstance(channel, HostedChannel) and channel.where.kind == "quetz":
            self.reporter.step(f"uploading {package.file}")
            return channel.upload_to_quetz(package)
        program = rattler_build_program(self.cache, self.reporter.note)
        self.reporter.step(f"uploading {package.file}")
        env = {name: value for name, value in os.environ.items() if name not in _UNWANTED_VARIABLES}
        env |= proxy_variables(user_config()) | channel.upload_environment | {"NO_COLOR": "1"}
        command: process.Command = [program, "upload", *channel.upload_arguments, package.path]
        result = process.run(command, env=env, inherit_env=False)
        if result.code:
            said = redact(result.stderr, channel.secrets)
            # Why trusted publishing failed stands in a warning before the error.
            start = max(said.find("Checked for trusted publishing"), 0) or said.find("Error")
            raise WorkError(
                f"cannot upload {package.file} to {self.address}:\n{said[max(start, 0) :].strip()}",
                "Run the command again when that is mended: it goes on from what is there.",
            )

    def _index_bucket(
        self, bucket: Bucket, packages: Sequence[PackageFile], unlisted: Sequence[str]
    ) -> None:
        entries = {package.file: entry_of(package.path) for package in packages}
        subdirs = sorted({"noarch", *(file.partition("/")[0] for file in (*entries, *unlisted))})
        found = (f"{subdir}/{name}" for subdir in subdirs for name in bucket.unindexed(subdir))
        for file in sorted({*unlisted, *found} - entries.keys()):
            with self.fetched(file) as copy:
                try:
                    entries |= {file: entry_of(copy)} if copy else {}
                except WorkError:
                    self.reporter.warn(f"{file} is not a whole conda package, and is not indexed")
        self.reporter.step(f"indexing {self.address}")
        for subdir in subdirs:
            own: dict[str, Entry] = {
                Path(file).name: entry
                for file, entry in entries.items()
                if file.startswith(f"{subdir}/")
            }
            bucket.edit_index(subdir, partial(SubdirIndex.edit, added=own), only_if_new=not own)

    def edit_index(self, subdir: str, edit: Callable[[SubdirIndex], None]) -> None:
        assert isinstance(self.channel, Bucket), "a package server keeps its own index"
        self.channel.edit_index(subdir, edit)
        self._indexes.pop(subdir, None)

    def add(
        self, packages: Sequence[PackageFile], unlisted: Sequence[str], beside: Mapping[str, Path]
    ) -> None:
        # A server lists each file at once, so a metapackage follows the packages that it pins.
        for package in sorted(packages, key=lambda each: is_metapackage(each.name, each.version)):
            self._upload(package)
        if isinstance(self.channel, Bucket):
            for file, path in beside.items():
                self.channel.put_new(file, path.read_bytes())
            self._index_bucket(self.channel, packages, unlisted)


def destination(
    address: str, cache: Cache, reporter: Reporter, *, trusted: bool = False, prune: bool = False
) -> Destination:
    if not address.strip() or not address.isprintable():
        raise InputError("--to: expected a folder or an address")
    is_hosted = "://" in address and not address.startswith(("file:", "s3:"))
    if prune and (is_hosted or address.startswith("s3:")):
        raise InputError("--prune is for a folder channel")
    if is_hosted:
        return Remote(HostedChannel.at(address, os.environ, trusted=trusted), cache, reporter)
    if not address.startswith("s3:"):
        refuse_as_folder(address)
    if trusted:
        raise no_trusted_publishing()
    if address.startswith("s3:"):
        return Remote(Bucket.at(address, os.environ), cache, reporter)
    folder = (local_folder(address) or Path(address).expanduser()).resolve()
    return Folder(folder, reporter, prune=prune)


def editable_channel(address: str, cache: Cache, reporter: Reporter) -> Destination:
    """Opens a channel that is there already, and whose index is ours to change."""
    if "://" in address and not address.startswith(("file:", "s3:")):
        raise InputError(
            "--from: a package server keeps its own index",
            "Withdraw the package there, or name a folder or s3://BUCKET/CHANNEL.",
        )
    try:
        found = destination(address, cache, reporter)
    except InputError as error:
        raise InputError(error.message.replace("--to", "--from"), error.hint) from None
    if isinstance(found, Folder) and not any(found.path.glob(f"*/{MAIN}")):
        raise InputError(f"--from: {found.path} is no channel: it has no {MAIN} in any subdir")
    return found
