"""What every request of ours shares: certificates, proxies, and patience with a busy server."""

import os
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from email.utils import mktime_tz, parsedate_tz

import httpx2

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.secrets import redact

ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 120


def trusting(certificates: str | None) -> ssl.SSLContext:
    """Trusts a file or a folder of certificates, or else those of the system."""
    if certificates and os.path.isdir(certificates):
        return ssl.create_default_context(capath=certificates)
    try:
        return ssl.create_default_context(cafile=certificates)
    except OSError as error:
        raise InputError(
            f"cannot read the certificates in {certificates}: {error.strerror}",
            "Check `cert` in `pip config list`, and REQUESTS_CA_BUNDLE.",
        ) from None


@contextmanager
def explaining_proxies() -> Iterator[None]:
    """Goes around the making of a client, which fails on a proxy that it cannot use."""
    try:
        yield
    except (ImportError, ValueError, httpx2.InvalidURL) as error:
        raise InputError(
            redact(f"cannot use the proxy: {error}"),
            "Check ALL_PROXY, HTTPS_PROXY, HTTP_PROXY and pip's `proxy`. "
            "A SOCKS proxy needs `pip install socksio`.",
        ) from None


def _seconds_to_wait(response: httpx2.Response, attempt: int) -> float:
    asked = response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return int(asked)
    if date := parsedate_tz(asked):
        return max(mktime_tz(date) - time.time(), 0)
    return attempt / 2


def patient_get(
    client: httpx2.Client, url: str, headers: Mapping[str, str] | None = None
) -> closing[httpx2.Response]:
    """Gets a URL, and leaves the body to be read. A busy server is asked again when it says."""
    for attempt in range(1, ATTEMPTS + 1):
        response = client.send(client.build_request("GET", url, headers=headers), stream=True)
        is_busy = response.is_server_error or response.status_code == httpx2.codes.TOO_MANY_REQUESTS
        seconds = _seconds_to_wait(response, attempt)
        if not is_busy or attempt == ATTEMPTS or seconds > _LONGEST_WAIT_SECONDS:
            break
        response.close()
        time.sleep(seconds)
    return closing(response)
