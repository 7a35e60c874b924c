"""Limits that the catalog does not give for every release."""

from collections.abc import Mapping
from dataclasses import dataclass

from feedstock_gen.model.versions import short, version_key


@dataclass(frozen=True)
class Limit:
    value: str
    release: str
    """The release that the catalog gives it for."""
    is_assumed: bool

    def warning(self, what: str, title: str) -> str:
        """`what` names the limit and the release that lacks it: `the glibc of TensorRT 11.4.1`."""
        return f"{what} is unknown; taking {self.value}, as for {title} {short(self.release)}"


def limit_of(version: str, values: Mapping[str, str | None]) -> Limit | None:
    """The limit of `version`, or else that of the nearest earlier release that has one.

    A limit that nobody wrote down for a release has rarely gone away with it.
    """
    for release in sorted(values, key=version_key, reverse=True):
        if (value := values[release]) and version_key(release) <= version_key(version):
            return Limit(value, release, is_assumed=release != version)
    return None
