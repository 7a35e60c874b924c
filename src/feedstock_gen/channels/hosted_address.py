"""Reads the URL of a channel on a package server, in each form that the server's users know."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.secrets import redact

# Each kind of server, with the variable from which rattler-build takes its token.
TOKEN_VARIABLES = {
    "anaconda": "ANACONDA_API_KEY",
    "artifactory": "ARTIFACTORY_TOKEN",
    "prefix": "PREFIX_API_KEY",
    "quetz": "QUETZ_API_KEY",
}
_URL = re.compile(
    r"(?P<scheme>[a-z]+)(?P<plain>\+http)?://(?:(?:[^/@:]*:)?(?P<password>[^/@]*)@)?"
    r"(?P<host>[\w.-]+(?::\d{1,5})?)(?P<before>(?:/\w[\w.-]*)*?)(?:/t/(?P<token>[^/]+))?"
    r"(?P<after>(?:/(?!t/)\w[\w.-]*)+)/?",
    re.ASCII,
)
_HOST = re.compile(r"(.+@)?(([\w-]+\.)+[a-z]{2,}|localhost|\d+(\.\d+){3}|[\w-]+(?=:))(:\d+)?", re.I)
_SSH = re.compile(r"([\w.-]+@)?[\w.-]+:(?!\d+$)[^@]*")
# `base` is the path under which the server runs. The first pattern that fits is taken.
_PATHS: Mapping[str, tuple[str, ...]] = {
    "anaconda": (r"(?P<base>.*?)/(?P<channel>[^/]+)(/label/(?P<label>[^/]+))?",),
    "artifactory": (
        r"(?P<base>.*?)/api/conda/(?P<channel>.+)",
        r"(?P<base>.*)/(?P<channel>[^/]+)",
    ),
    "prefix": (r"(?P<base>)(/channels)?/(?P<channel>.+)",),
    "quetz": (r"(?P<base>.*?)(/get)?/(?P<channel>[^/]+)",),
}


@dataclass(frozen=True, kw_only=True)
class HostedAddress:
    kind: str
    upload_url: str
    """The URL that rattler-build's uploader takes, which ends in a slash."""
    channel: str
    label: str | None
    install_url: str
    token: str = field(repr=False)
    """The token that the URL held, if any."""


def _kind(url: re.Match[str]) -> str | None:
    """Reads the kind of server from the scheme or, with https, from the host or the path."""
    if url["scheme"] != "https":
        return url["scheme"] if url["scheme"] in TOKEN_VARIABLES else None
    if f"{url['before']}{url['after']}".startswith("/artifactory/"):
        return "artifactory"
    return next((kind for kind in TOKEN_VARIABLES if kind in url["host"].split(".")), None)


def parse_address(text: str) -> HostedAddress:
    url = _URL.fullmatch(text)
    if not (url and (kind := _kind(url))):
        raise InputError(
            "--to: this address names no kind of channel that can be published to",
            "Give a folder, s3://BUCKET/CHANNEL, or KIND://HOST/CHANNEL, where KIND is one of "
            f"{', '.join(TOKEN_VARIABLES)}.",
        )
    scheme, host = "http" if url["plain"] else "https", url["host"]
    path = url["before"] + url["after"]
    parts = next(filter(None, (re.fullmatch(form, path) for form in _PATHS[kind]))).groupdict()
    base, channel, label = parts["base"], parts["channel"], parts.get("label")
    upload_host = host
    if kind == "anaconda":
        site = re.sub(r"^(conda|api)\.", "", host)
        host, upload_host = f"conda.{site}", f"api.{site}"
    elif kind == "prefix":
        upload_host, path = host.removeprefix("repo."), f"/{channel}"
    elif kind == "quetz":
        path = f"{base}/get/{channel}"
    return HostedAddress(
        kind=kind,
        upload_url=f"{scheme}://{upload_host}{base}/",
        channel=channel,
        label=label,
        install_url=f"{scheme}://{host}{path}",
        token=url["token"] or unquote(url["password"] or ""),
    )


def refuse_as_folder(text: str) -> None:
    """Refuses a text that would make a new folder, though it reads like a server's address."""
    first = text.partition("/")[0]
    if text.startswith(("/", ".", "~", "file:")):
        return
    as_folder = "For a folder of this name, put ./ before it."
    if scheme := re.match(rf"(https?|s3|{'|'.join(TOKEN_VARIABLES)})(:/?|//)(?=\w)", text):
        spelled = redact(f"{scheme[1]}://{text[scheme.end() :]}")
        raise InputError("--to: an address has :// after its scheme", f"Write {spelled}")
    if _SSH.fullmatch(first):
        raise InputError(
            "--to: this is an address for scp or rsync, and publish does not use SSH",
            f"Give a folder: that one mounted here, or a copy that you then rsync. {as_folder}",
        )
    is_known = not TOKEN_VARIABLES.keys().isdisjoint(first.split(".")[:-1])
    is_like_a_server = "/" in text.rstrip("/") and not os.path.exists(first)
    if _HOST.fullmatch(first) and (is_known or is_like_a_server):
        spelled = redact(f"{'https' if is_known else 'KIND'}://{text}")
        kinds = "" if is_known else f", where KIND is one of {', '.join(TOKEN_VARIABLES)}"
        raise InputError(
            "--to: a server's address starts with its scheme",
            f"Write {spelled}{kinds}. {as_folder}",
        )
