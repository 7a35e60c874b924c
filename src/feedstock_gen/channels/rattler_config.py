"""The user's configuration of rattler, pixi and rattler-build: mirrors, proxies, TLS and logins."""

import os
from pathlib import Path
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import rattler

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.secrets import redact


def user_config() -> rattler.Config:
    """Reads the user's configuration. For the same key, rattler-build's file wins over pixi's."""
    tools = ("pixi", "rattler-build")
    places = dict(place for tool in tools for place in rattler.Config.config_search_paths(tool))
    found = [(path, is_shared) for path, is_shared in places.items() if path.is_file()]
    try:
        return rattler.Config.load_from_locations(list(found))
    except Exception as error:  # py-rattler's errors share no base class
        files = " or ".join(str(path) for path, _ in found)
        raise InputError(redact(f"cannot use {files}: {error}"), "Mend that file.") from None


def proxy_variables(config: rattler.Config) -> dict[str, str]:
    """Returns the configured proxies as variables, unless the environment has its own."""
    if getproxies_environment().keys() - {"no"}:
        return {}
    variables = {
        "https_proxy": config.proxy_https,
        "http_proxy": config.proxy_http,
        "no_proxy": ",".join(config.proxy_non_proxy_hosts),
    }
    return {name: value for name, value in variables.items() if value}


def configured_proxy(url: SplitResult) -> str | None:
    """Returns the configured proxy for a URL, unless the environment names its own."""
    variables = proxy_variables(user_config())
    if proxy_bypass_environment(url.netloc, {"no": variables.get("no_proxy", "")}):
        return None
    return variables.get(f"{url.scheme}_proxy")


def logins_file(config: rattler.Config) -> Path | None:
    """Returns the file of logins that takes the place of the keychain, if the user names one."""
    named = os.environ.get("RATTLER_AUTH_FILE")
    return Path(named) if named else config.authentication_override_file


def mirrors_of(channel: str) -> list[str]:
    """Gives the URLs that the configuration puts in a channel's place, in their order."""
    mirrors = {key.rstrip("/") + "/": urls for key, urls in user_config().mirrors.items()}
    url = rattler.Channel(channel).base_url
    start = max(filter(url.startswith, mirrors), key=len, default=None)
    if start is None:
        return []
    return [f"{mirror.rstrip('/')}/{url.removeprefix(start)}" for mirror in mirrors[start]]


def is_redirected(channel: str) -> bool:
    """Tells whether the configuration, which py-rattler-build does not read, says where it is."""
    return bool(mirrors_of(channel)) or has_s3_options(channel)


def has_s3_options(channel: str) -> bool:
    return channel.startswith("s3:") and urlsplit(channel).hostname in user_config().s3_options
