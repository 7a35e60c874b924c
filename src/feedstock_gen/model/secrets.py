"""Credentials in addresses: keeping them out of what is shown and stored."""

import re
from collections.abc import Iterable

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_CONDA_TOKEN = re.compile(r"((?<!file)(?<!s3)://\S+?)/t/[^/\s]+")
_QUERY = re.compile(r"(://[^\s?]+)\?\S*(?:token|key|sig|secret)\S*", re.IGNORECASE)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Removes `secrets` from a text, and the user, password and token of any address in it."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    if "://" not in text:
        return text
    return _QUERY.sub(r"\1", _CONDA_TOKEN.sub(r"\1", _USER_INFO.sub("", text)))
