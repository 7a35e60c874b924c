"""The user's Python package index, and downloads, both as pip is configured to reach them."""

import ast
import gzip
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx2
from unearth import Link, PackageFinder
from unearth.auth import MultiDomainBasicAuth
from unearth.collector import collect_links_from_location
from unearth.fetchers import Fetcher, PyPIClient

from feedstock_gen.model.errors import FeedstockError, InputError, WorkError
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools import process
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.tools.http import ATTEMPTS, explaining_proxies, patient_get, trusting

_GZIP_MAGIC = b"\x1f\x8b"
OnProgress = Callable[[int, int | None], None]

# It warns of each index that lacks a project; we report a file that none of them has.
logging.getLogger("unearth").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class IndexFile:
    name: str
    url: str
    sha256: str | None


def _pip_settings() -> dict[str, str]:
    listing = process.run([sys.executable, "-m", "pip", "config", "list"]).stdout
    entries = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    return {
        key.removeprefix(section): str(ast.literal_eval(value))
        for section in ("global.", "install.", "download.", ":env:.")
        for key, value in entries.items()
        if key.startswith(section)
    }


class _IndexClient(PyPIClient):
    def get(  # type: ignore[override]
        self, url: str, *, headers: Mapping[str, str] | None = None
    ) -> httpx2.Response:
        """Raises for an index that refuses or fails, which unearth would take for an empty one."""
        with patient_get(self, url, headers) as response:
            response.read()
        if response.status_code != httpx2.codes.NOT_FOUND:
            response.raise_for_status()
        return response


def _remove_outer_gzip(path: Path) -> None:
    # A server may call a .tar.gz "gzip-encoded" as it is, or may have compressed it again.
    with gzip.open(path) as inner:
        if inner.read(2) != _GZIP_MAGIC:
            return
        inner.seek(0)
        path.unlink()
        with path.open("wb") as file:
            shutil.copyfileobj(inner, file)


class Web:
    @cached_property
    def _settings(self) -> dict[str, str]:
        return _pip_settings()

    @cached_property
    def _indexes(self) -> list[str]:
        if self._settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
            return []
        first = self._settings.get("index-url") or PackageFinder().sources[0]["url"]
        return [first, *self._settings.get("extra-index-url", "").split()]

    @cached_property
    def _client(self) -> PyPIClient:
        context = trusting(self._settings.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"))
        if client_certificate := self._settings.get("client-cert"):
            try:
                context.load_cert_chain(client_certificate)
            except OSError as error:
                cause = f"cannot read pip's client-cert {client_certificate}: {error.strerror}"
                raise InputError(cause, "Check `pip config list`.") from None
        with explaining_proxies():
            client = _IndexClient(
                trusted_hosts=self._settings.get("trusted-host", "").split(),
                verify=context,
                timeout=60,
                follow_redirects=True,
                proxy=self._settings.get("proxy") or None,
            )
        client.auth = MultiDomainBasicAuth(prompting=False, index_urls=self._indexes)
        return client

    def index_files(self, project: str) -> Iterator[IndexFile]:
        """Yields each file that pip could see for `project`.

        An index that fails is reported last, so a caller that has found its file does not mind.
        """
        places = [
            (Link(place) if "://" in place else Link.from_path(place), True)
            for place in self._settings.get("find-links", "").split()
        ]
        places += [(Link(f"{index.rstrip('/')}/{project}/"), False) for index in self._indexes]
        refusals: dict[str, int] = {}
        found_any = False
        for place, expand in places:
            try:
                links = list(
                    collect_links_from_location(cast(Fetcher, self._client), place, expand)
                )
            except httpx2.HTTPStatusError as error:
                refusals[place.url] = error.response.status_code
                continue
            except (httpx2.HTTPError, OSError) as error:
                raise WorkError(
                    redact(f"cannot reach the package index for {project}: {error}"),
                    "Check the network and `pip config list`.",
                ) from None
            for link in links:
                found_any |= not expand and link != place
                sha256 = (link.hash_option or {}).get("sha256", [None])[0]
                yield IndexFile(link.filename, link.url_without_fragment, sha256)
        for url, status in refusals.items():
            # An index that is kept in a bucket answers 403 for each project that it lacks.
            if not (found_any and status == httpx2.codes.FORBIDDEN):
                raise WorkError(
                    redact(f"the package index answers HTTP {status} for {url}"),
                    "Check its URL and your login in `pip config list`, or try again later.",
                )

    def _append(self, url: str, partial: Path, on_progress: OnProgress) -> None:
        have = partial.stat().st_size if partial.exists() else 0
        headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={have}-"} if have else {})}
        with patient_get(self._client, url, headers) as response:
            if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
                return
            response.raise_for_status()
            encoding = response.headers.get("Content-Encoding", "identity")
            if response.status_code != httpx2.codes.PARTIAL_CONTENT:
                have = 0
            elif have and encoding != "identity":
                # The range counts encoded bytes, so it does not continue what we have.
                partial.unlink()
                return self._append(url, partial, on_progress)
            raw = encoding == "identity" or urlsplit(url).path.endswith((".gz", ".tgz"))
            length = response.headers.get("Content-Length", "")
            total = have + int(length) if raw and length.isdigit() else None
            with partial.open("ab" if have else "wb") as file:
                for chunk in response.iter_raw() if raw else response.iter_bytes():
                    have += file.write(chunk)
                    on_progress(have, total)
        if raw and encoding == "gzip":
            _remove_outer_gzip(partial)

    def download(self, url: str, partial: Path, on_progress: OnProgress) -> str:
        """Completes `partial` from where it stopped, and returns its sha256."""
        if url.startswith("file:"):
            return sha256_of(Path(shutil.copyfile(url2pathname(urlsplit(url).path), partial)))
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                self._append(url, partial, on_progress)
                break
            except httpx2.HTTPStatusError as error:
                status = error.response.status_code
                raise WorkError(redact(f"cannot download {url}: HTTP {status}")) from None
            except httpx2.HTTPError as error:
                if not attempts_left:
                    raise WorkError(
                        redact(f"cannot download {url}: {error}"),
                        "Run the command again: it goes on from what it has.",
                    ) from None
        return sha256_of(partial)

    def is_served(self, url: str) -> bool:
        try:
            with self._client.stream(
                "GET", url, headers={"Range": "bytes=0-0"}, timeout=5
            ) as reply:
                return bool(reply.is_success)
        except (httpx2.HTTPError, OSError):
            return False

    def size_of(self, url: str) -> int | None:
        """Returns the size of the file, if its server tells without sending it."""
        headers = {"Range": "bytes=0-0", "Accept-Encoding": "identity"}
        try:
            if url.startswith("file:"):
                return Path(url2pathname(urlsplit(url).path)).stat().st_size
            with self._client.stream("GET", url, headers=headers, timeout=5) as reply:
                reply.raise_for_status()
                size = reply.headers.get("Content-Range") or reply.headers["Content-Length"]
                return int(size.rpartition("/")[2])
        except (httpx2.HTTPError, FeedstockError, OSError, KeyError, ValueError):
            return None
