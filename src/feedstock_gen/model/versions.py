"""Versions and ranges. py-rattler compares and matches them, so the plan agrees with the solver."""

import re
from functools import lru_cache

from rattler import MatchSpec, Version, VersionSpec
from rattler.exceptions import InvalidVersionError, InvalidVersionSpecError

_NUMERIC_CLAUSE = re.compile(
    r"(?<![^,|(])(>=|<=|==|!=|>|<|=)?([0-9]+(?:\.[0-9]+)*)(?:\.?\*)?(?![^,|)])"
)


@lru_cache(maxsize=4096)
def version_key(version: str) -> tuple[Version, ...]:
    """Sorts by conda's rules. Text that is no version, such as none at all, comes first."""
    try:
        return (Version(version),)
    except InvalidVersionError:
        return ()


@lru_cache(maxsize=4096)
def major(version: str) -> int:
    return int(Version(version).segments()[0][0])


def short(version: str, parts: int = 3) -> str:
    return ".".join(version.split(".")[:parts])


def names_version(prefix: str, version: str) -> bool:
    """Tells whether `prefix` starts `version`: 10.13 names 10.13.3.9, and 10.1 does not."""
    if not re.fullmatch(r"v?[0-9]{1,9}([.-][0-9]{1,9})*", prefix):
        return prefix == version
    return in_range(version, prefix.removeprefix("v").replace("-", "."))


def _whole_series(clause: re.Match[str]) -> str:
    sign, bound = clause[1], clause[2]
    *start, last = bound.split(".")
    next_series = ".".join([*start, str(int(last) + 1), "0a0"])
    match sign:
        case "<=":
            return f"<{next_series}"
        case ">":
            return f">={next_series}"
        case "!=":
            return f"!={bound}.*"
        case "<" | ">=":
            return f"{sign}{bound}"
        case _:
            return f"{bound}.*"


def conda_spec(text: str) -> str:
    """Writes a range of a project's files as the conda version spec that says the same.

    In those files a number stands for its whole series, so `<=10.14` and `10.14` both admit
    10.14.1. To conda they are `<10.15.0a0` and `10.14.*`.
    """
    return _NUMERIC_CLAUSE.sub(_whole_series, text.replace(" ", ""))


@lru_cache(maxsize=4096)
def parse_range(text: str) -> VersionSpec:
    problem = ValueError(f"{text!r} is not a range; write it as '>=12.0,<13' or '13.0'")
    # conda would take any word for a version, and a regular expression too.
    clause = r"\(*([<>=!~]=?)?[0-9][0-9a-z.]*\*?\)*"
    if not re.fullmatch(rf"{clause}([,|]{clause})*", text.replace(" ", "")) or len(text) > 500:
        raise problem
    try:
        return VersionSpec(conda_spec(text))
    except InvalidVersionSpecError:
        raise problem from None


@lru_cache(maxsize=16384)
def in_range(version: str, text: str) -> bool:
    return any(parse_range(text).matches(parsed) for parsed in version_key(version))


def python_in_range(python: str, text: str) -> bool:
    """Tells whether a range holds a Python. `3.14` holds 3.14t too, and `3.14t` only that."""
    return in_range(python if "t" in text else python.removesuffix("t"), text)


@lru_cache(maxsize=4096)
def spec_name(spec: str) -> str:
    return MatchSpec(spec).name.normalized
