"""Lets rattler-build take the packages that our solver takes.

It knows only strict priority, and its library reads no configuration. So it is given mirrors in
place of their channels, and a package that it would not find is put into its output folder, which
it always searches first.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import rattler

from feedstock_gen.channels import indexing, rattler_config, solver
from feedstock_gen.channels.addresses import Channels, local_folder
from feedstock_gen.channels.solver import Record, Solver
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import link_or_copy, locked, sha256_of, write_private

_ALWAYS_VERIFIES = (
    "rattler-build checks the certificates of channels in spite of tls-no-verify. If it cannot "
    "reach one, name a file that has the server's certificate in SSL_CERT_FILE."
)


def _answers(mirror: str) -> bool:
    probe = Solver([mirror])
    try:
        probe.candidates("python", "noarch")
    except solver.ChannelUnreachable:
        return False
    return not probe.is_offline


def _logins(file: Path | None) -> dict[str, object]:
    try:
        return dict(json.loads(file.read_bytes())) if file and file.exists() else {}
    except (ValueError, TypeError):
        raise InputError(f"{file} is not a file of logins", "Mend or remove it.") from None


class ChannelAccess:
    """Writes a file that holds secrets into `folder`, which the caller removes afterwards."""

    def __init__(self, channels: Channels, cache: Cache, folder: Path) -> None:
        self._channels, self._cache = channels, cache
        config = rattler_config.user_config()
        self.warning = _ALWAYS_VERIFIES if config.tls_no_verify else None
        self.env = rattler_config.proxy_variables(config)
        logins = rattler_config.logins_file(config)
        if credentials := channels.credentials():
            write_private(folder / "credentials.json", json.dumps(_logins(logins) | credentials))
            logins = folder / "credentials.json"
        if logins:
            self.env["RATTLER_AUTH_FILE"] = str(logins)
        self.public_urls: dict[str, str] = {}
        """The URL for a package to record, by the one that rattler-build was given."""
        self._urls = {channel: self._url_of(channel) for channel in channels.addresses}

    def _url_of(self, channel: str) -> str:
        public = rattler.Channel(redact(channel)).base_url.rstrip("/")
        if mirrors := rattler_config.mirrors_of(redact(channel)):
            url = next(filter(_answers, mirrors[:-1]), mirrors[-1]).rstrip("/")
        elif self._channels.needs_token_in_url(channel):
            url = channel.rstrip("/")
        else:
            return redact(channel)
        self.public_urls |= dict.fromkeys((url, redact(url)), public)
        return url

    @staticmethod
    def _reachable(channels: Iterable[str]) -> list[str]:
        return [channel for channel in channels if not rattler_config.has_s3_options(channel)]

    def urls(self, channels: Iterable[str]) -> list[str]:
        """Gives what to name to rattler-build for these channels."""
        return [self._urls.get(channel, channel) for channel in self._reachable(channels)]

    def _file_of(self, record: Record) -> Path:
        if path := local_folder(record.url):
            return path
        digest = record.sha256.hex() if record.sha256 else None
        path = self._cache.downloads / (digest or "unlisted") / record.file_name
        with locked(path.parent.with_suffix(".lock")):
            if not (digest and path.exists()):
                partial = path.with_name(f"{path.name}.partial")
                partial.parent.mkdir(exist_ok=True)
                solver.download(record, partial)
                if digest not in (None, sha256_of(partial)):
                    raise WorkError(f"{redact(record.url)} does not have its channel's sha256")
                os.replace(partial, path)
        return path

    def missed(
        self, asked: Solver, searched: Iterable[str], records: Iterable[Record], platform: str
    ) -> dict[str, tuple[Record, bool]]:
        """Gives the records that strict priority among `searched` would miss, by their files.

        With each comes whether it is of the first channel that has its name.
        """
        by_url = {record.url: record for record in records}
        names = {record.name.normalized for record in by_url.values()}
        found = {r.url for r in asked.strict_offers(self._reachable(searched), names, platform)}
        names = {by_url[url].name.normalized for url in by_url.keys() - found}
        first = {record.url for record in asked.strict_offers(asked.channels, names, platform)}
        # One lent package hides all others of its name, so each that is wanted must go along.
        return {
            f"{record.subdir}/{record.file_name}": (record, record.url in first)
            for record in by_url.values()
            if record.name.normalized in names
        }

    def lend(
        self, missed: Mapping[str, tuple[Record, bool]], outputs: Sequence[RenderedOutput], to: Path
    ) -> None:
        """Puts packages into the channel `to`, in which a job makes `outputs`."""
        added, demoted = {}, []
        for file, (record, is_first) in missed.items():
            if (to / file).exists() or any(output.file == file for output in outputs):
                continue
            link_or_copy(self._file_of(record), to / file)
            added[file] = to / file
            # Within one channel the higher version would win, whoever made it.
            if not is_first or any(output.name == record.name.normalized for output in outputs):
                demoted.append(record.file_name)
            if not local_folder(record.url):
                self.public_urls[(to / file).as_uri()] = redact(record.url)
        if added:
            indexing.change(to, add=added, demoted=demoted)
