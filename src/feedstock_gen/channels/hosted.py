"""A channel on a package server: how it is read, and how packages are uploaded to it."""

import json
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2

from feedstock_gen.channels.hosted_address import TOKEN_VARIABLES, HostedAddress, parse_address
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.rattler_config import configured_proxy
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools.http import explaining_proxies, patient_get

TOKEN_VARIABLE = "FEEDSTOCK_GEN_CHANNEL_TOKEN"
_QUETZ_HEADER = "X-API-Key"


def _require_trusted_publishing(where: HostedAddress, env: Mapping[str, str]) -> None:
    if where.kind != "prefix":
        raise no_trusted_publishing()
    on_github = env.get("GITHUB_ACTIONS") == "true" and env.get("ACTIONS_ID_TOKEN_REQUEST_URL")
    on_gitlab = env.get("GITLAB_CI") == "true" and env.get("PREFIX_ID_TOKEN")
    if not (on_github or on_gitlab):
        raise InputError(
            "--trusted-publishing: this is no CI job that can prove who it is",
            "On GitHub Actions, give the job the permission `id-token: write`. On GitLab, list "
            "PREFIX_ID_TOKEN and SIGSTORE_ID_TOKEN under `id_tokens`.",
        )


def no_trusted_publishing() -> InputError:
    return InputError(
        "--trusted-publishing: rattler-build has it only for prefix.dev servers",
        "Leave it out, and give this channel's credentials.",
    )


@dataclass(frozen=True)
class HostedChannel:
    where: HostedAddress
    token: str = field(repr=False)
    trusted: bool = False
    """Uploads use the CI job's identity and are signed. A token then serves only for reading."""

    @classmethod
    def at(cls, address: str, env: Mapping[str, str], *, trusted: bool = False) -> "HostedChannel":
        where = parse_address(address)
        token = where.token or env.get(TOKEN_VARIABLE) or env.get(TOKEN_VARIABLES[where.kind], "")
        token = token.strip()
        if trusted:
            _require_trusted_publishing(where, env)
        if not re.fullmatch(r"[!-~]*" if trusted else r"[!-~]+", token):
            raise InputError(
                f"no usable token for the {where.kind} server", f"Set {TOKEN_VARIABLE}."
            )
        return cls(where, token, trusted)

    @property
    def address(self) -> str:
        """The URL that people install from."""
        return self.where.install_url

    @property
    def secrets(self) -> tuple[str, ...]:
        return (self.token,)

    @property
    def upload_arguments(self) -> list[str]:
        """The arguments of `rattler-build upload`."""
        where = self.where
        start = [where.kind, f"--url={where.upload_url}"]
        if where.kind == "anaconda":
            return [*start, f"--owner={where.channel}", f"--channel={where.label or 'main'}"]
        return [*start, f"--channel={where.channel}", *["--generate-attestation"] * self.trusted]

    @property
    def upload_environment(self) -> dict[str, str]:
        return {} if self.trusted else {TOKEN_VARIABLES[self.where.kind]: self.token}

    @contextmanager
    def _client(self, doing: str, url: str) -> Iterator[httpx2.Client]:
        login = {
            "anaconda": {"Authorization": f"token {self.token}"},
            "quetz": {_QUETZ_HEADER: self.token},
        }.get(self.where.kind, {"Authorization": f"Bearer {self.token}"})
        origin = httpx2.URL(url)

        def keep_key_at_home(request: httpx2.Request) -> None:
            # After a redirect, httpx does this by itself only for Authorization.
            if (request.url.scheme, request.url.netloc) != (origin.scheme, origin.netloc):
                request.headers.pop(_QUETZ_HEADER, None)

        with explaining_proxies():
            client = httpx2.Client(
                headers=login if self.token else None,
                event_hooks={"request": [keep_key_at_home]},
                follow_redirects=True,
                timeout=httpx2.Timeout(600, connect=60),
                verify=ssl.create_default_context(),
                proxy=configured_proxy(urlsplit(url)),
            )
        try:
            with client:
                yield client
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = redact(str(error), self.secrets)
            raise WorkError(f"cannot {doing} {url}: {cause}", "Check the address.") from None

    def _get(self, url: str) -> Iterator[bytes]:
        with self._client("read", url) as client, patient_get(client, url) as reply:
            if reply.status_code == httpx2.codes.NOT_FOUND:
                raise FileNotFoundError(url)
            if not reply.is_success:
                hint = f"Check the address and {TOKEN_VARIABLE}."
                if self.trusted:
                    hint += " Trusted publishing only uploads: a private channel is read by token."
                raise WorkError(f"cannot read {url}: HTTP {reply.status_code}", hint)
            yield from reply.iter_bytes()

    def read(self, path: str) -> Iterator[bytes]:
        """Raises FileNotFoundError for a file that is not there."""
        return self._get(f"{self.address}/{path}")

    def is_private_on_anaconda(self, name: str) -> bool:
        """Tells whether the owner has a package of this name that is not known to be public."""
        url = f"{self.where.upload_url}package/{self.where.channel}/{name}"
        try:
            return json.loads(b"".join(self._get(url)))["public"] is not True
        except FileNotFoundError:
            return False
        except (ValueError, TypeError, KeyError):
            raise WorkError(f"{url} does not say whether the package is public") from None

    def upload_to_quetz(self, package: PackageFile) -> None:
        """Uploads by itself, since rattler-build would follow a redirect, key and all."""
        url = f"{self.where.upload_url}api/channels/{self.where.channel}/upload/{package.path.name}"
        query = {"force": "false", "sha256": package.sha256}
        with self._client("upload to", url) as client, package.path.open("rb") as content:
            reply = client.post(url, params=query, content=content, follow_redirects=False)
        if not reply.is_success:
            said = reply.headers.get("Location") or reply.text[:500]
            raise WorkError(
                redact(
                    f"cannot upload {package.file} to {self.address}: "
                    f"HTTP {reply.status_code} {said}",
                    self.secrets,
                ),
                "If the server has moved, give its new URL. Then run the command again.",
            )
