"""A channel on a package server: how rattler-build uploads to it, and how it is read."""

import re
import ssl
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

import httpx2

from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.secrets import redact

TOKEN_VARIABLE = "FEEDSTOCK_GEN_CHANNEL_TOKEN"
_TOKEN_VARIABLES = {
    "anaconda": "ANACONDA_API_KEY",
    "artifactory": "ARTIFACTORY_TOKEN",
    "prefix": "PREFIX_API_KEY",
    "quetz": "QUETZ_API_KEY",
}
_ADDRESS = re.compile(
    r"(?P<scheme>[a-z]+)(?P<plain>\+http)?://(?:(?:[^/@:]*:)?(?P<password>[^/@]*)@)?"
    r"(?P<host>[\w.-]+(?::\d{1,5})?)(?:/t/(?P<token>[^/]+))?"
    r"(?P<path>(?:/\w[\w.-]*)*)/(?P<channel>\w[\w.-]*)/?",
    re.ASCII,
)


@dataclass(frozen=True)
class HostedChannel:
    kind: str
    server: str
    channel: str
    token: str = field(repr=False)

    @classmethod
    def at(cls, address: str, env: Mapping[str, str]) -> "HostedChannel":
        """The scheme names the kind of server. With https, a part of the host's name must."""
        match = _ADDRESS.fullmatch(address)
        names = match["host"].split(".") if match and match["scheme"] == "https" else []
        kinds = [k for k in _TOKEN_VARIABLES if match and k in (match["scheme"], *names)]
        if not (match and kinds):
            raise InputError(
                "--to: this address names no kind of channel that can be published to",
                "Give a folder, s3://BUCKET/CHANNEL, or KIND://HOST/CHANNEL, where KIND is one of "
                f"{', '.join(_TOKEN_VARIABLES)}.",
            )
        kind = kinds[0]
        token = match["token"] or unquote(match["password"] or "")
        token = (token or env.get(TOKEN_VARIABLE) or env.get(_TOKEN_VARIABLES[kind], "")).strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError(f"no usable token for the {kind} server", f"Set {TOKEN_VARIABLE}.")
        host = re.sub(r"^(conda|api)\.", "", match["host"]) if kind == "anaconda" else match["host"]
        server = f"{'http' if match['plain'] else 'https'}://{host}{match['path']}"
        return cls(kind, server, match["channel"], token)

    @property
    def address(self) -> str:
        """Where people install from."""
        if self.kind == "anaconda":
            return f"{self.server.replace('://', '://conda.')}/{self.channel}"
        return f"{self.server}{'/get' * (self.kind == 'quetz')}/{self.channel}"

    @property
    def secrets(self) -> tuple[str, ...]:
        return (self.token,)

    @property
    def upload_arguments(self) -> list[str]:
        if self.kind == "anaconda":
            api = self.server.replace("://", "://api.")
            return [self.kind, f"--url={api}/", f"--owner={self.channel}"]
        return [self.kind, f"--url={self.server}/", f"--channel={self.channel}"]

    @property
    def upload_environment(self) -> dict[str, str]:
        return {_TOKEN_VARIABLES[self.kind]: self.token}

    def read(self, path: str) -> Iterator[bytes]:
        """Raises FileNotFoundError for a file that is not there."""
        headers = {
            "anaconda": {"Authorization": f"token {self.token}"},
            "quetz": {"X-API-Key": self.token},
        }.get(self.kind, {"Authorization": f"Bearer {self.token}"})
        url = f"{self.address}/{path}"
        try:
            with httpx2.stream(
                "GET",
                url,
                headers=headers,
                follow_redirects=True,
                timeout=60,
                verify=ssl.create_default_context(),
            ) as reply:
                if reply.status_code == httpx2.codes.NOT_FOUND:
                    raise FileNotFoundError(path)
                if not reply.is_success:
                    hint = f"Check the address and {TOKEN_VARIABLE}."
                    raise WorkError(f"cannot read {url}: HTTP {reply.status_code}", hint)
                yield from reply.iter_bytes()
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = redact(str(error), self.secrets)
            raise WorkError(f"cannot read {url}: {cause}", "Check the address.") from None
