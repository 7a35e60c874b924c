"""Channels as people give them, and as rattler-build and the solver take them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import url2pathname

from feedstock_gen.channels.repodata import parse, records_of
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.secrets import redact

STATE_FOLDER = ".feedstock-gen"
"""The folder, in a folder channel, for its lock and for what `build` remembers."""


def local_folder(channel: str) -> Path | None:
    return Path(url2pathname(urlsplit(channel).path)) if channel.startswith("file:") else None


def address(channel: str, base: Path) -> str:
    """Turns a folder into a file: address, and leaves a name or another address as it is."""
    if "://" in channel and not channel.startswith("file:"):
        return channel
    folder = local_folder(channel) or base / os.path.expanduser(channel)
    if (folder / "noarch" / "repodata.json").exists():
        return folder.resolve().as_uri()
    if channel.startswith(("/", ".", "~", "file:")):
        raise InputError(
            f"the channel {channel!r} is not indexed: {folder} has no noarch/repodata.json"
        )
    return channel


def local_records(folder: Path, platform: str) -> dict[str, Any]:
    """Returns a folder channel's index entries, by file name."""
    records: dict[str, Any] = {}
    for subdir in (platform, "noarch"):
        if (index := folder / subdir / "repodata.json").exists():
            records |= records_of(parse(index.read_bytes(), str(index)))
    return records


def _token_prefix(url: SplitResult) -> str | None:
    """Returns the path to the token's end: `/t/TOKEN` of `https://host/t/TOKEN/channel`."""
    match = re.match(r".*?/t/[^/]+", url.path) if url.scheme in ("http", "https") else None
    return match[0] if match else None


@dataclass(frozen=True)
class Channels:
    addresses: tuple[str, ...]
    """With their credentials: for the solver alone."""

    @classmethod
    def of(cls, *groups: tuple[Iterable[str], Path]) -> "Channels":
        """Joins groups, each being some channels and the folder where their paths start."""
        return cls(tuple(dict.fromkeys(address(c, base) for names, base in groups for c in names)))

    def with_first(self, *folders: Path) -> "Channels":
        indexed = [f.resolve().as_uri() for f in folders if (f / "noarch/repodata.json").exists()]
        return Channels(tuple(dict.fromkeys((*indexed, *self.addresses))))

    @property
    def public(self) -> list[str]:
        """rattler-build writes its channels into each package, so it gets them without tokens."""
        return [redact(channel) for channel in self.addresses]

    def credentials(self) -> dict[str, Any]:
        """Returns what `public` leaves out, as rattler's file of logins: one for each host."""
        found: dict[str, Any] = {}
        for parts in map(urlsplit, self.addresses):
            if not parts.hostname:
                continue
            if parts.username and not _token_prefix(parts):
                name, password = unquote(parts.username), unquote(parts.password or "")
                login = {"BasicHTTP": {"username": name, "password": password}}
                if found.setdefault(parts.hostname, login) != login:
                    raise InputError(
                        f"the channels on {parts.hostname} have different users or passwords, and "
                        "rattler-build takes one login for each host",
                        "Use a login that reads them all, or tokens: https://HOST/t/TOKEN/CHANNEL.",
                    )
        for host, prefixes in self._token_prefixes().items():
            first, *others = prefixes
            if first.startswith("/t/") and not others:
                found.setdefault(host, {"CondaToken": first.removeprefix("/t/")})
        return found

    def _token_prefixes(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for parts in map(urlsplit, self.addresses):
            if parts.hostname and (prefix := _token_prefix(parts)):
                found.setdefault(parts.hostname, set()).add(prefix)
        return found

    def needs_token_in_url(self, channel: str) -> bool:
        # A file of logins has one token for each host, so any other must stay in the URL.
        parts = urlsplit(channel)
        login = self.credentials().get(parts.hostname or "", {})
        return bool(_token_prefix(parts)) and "CondaToken" not in login
