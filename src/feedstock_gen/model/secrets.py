"""Credentials in addresses: keeping them out of what is shown and stored."""

import re

_USER_INFO = re.compile(r"(?<=://)[^/\s@]+@")
_CONDA_TOKEN = re.compile(r"(://[^/\s]+)/t/[^/\s]+")
_QUERY = re.compile(r"(://[^\s?]+)\?\S*(?:token|key|sig|secret)\S*", re.IGNORECASE)


def redact(text: str) -> str:
    """`text` with the user, password and token taken out of every address in it."""
    if "://" not in text:
        return text
    return _QUERY.sub(r"\1", _CONDA_TOKEN.sub(r"\1", _USER_INFO.sub("", text)))
