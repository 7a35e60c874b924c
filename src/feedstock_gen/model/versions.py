"""Dotted versions and ranges of them. Kept free of the solver, so that planning starts fast."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

Key = tuple[int, ...]

_OPERATORS: dict[str, Callable[[Key, Key], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_CLAUSE = re.compile(r"(>=|<=|==|!=|>|<)?([0-9]{1,9}(?:\.[0-9]{1,9})*)(?:\.\*)?")


@lru_cache(maxsize=4096)
def version_key(version: str) -> Key:
    if early := re.fullmatch(r"([0-9.]*[0-9])(dev|a|b|rc)([0-9]{1,9})", version):
        # Just below its final release, and above all that come before that.
        *start, last = version_key(early[1])
        return (*start, last - 1, 10**9, ("dev", "a", "b", "rc").index(early[2]), int(early[3]))
    return tuple(int(part) for part in re.findall(r"[0-9]{1,9}", version))


def major(version: str) -> int:
    return version_key(version)[0]


def short(version: str, parts: int = 3) -> str:
    return ".".join(version.split(".")[:parts])


def names_version(prefix: str, version: str) -> bool:
    """Whether `prefix` is `version` or its start: 10.13 names 10.13.3.9, and 10.1 does not."""
    if not re.fullmatch(r"v?[0-9]+([.-][0-9]+)*", prefix):
        return prefix == version
    wanted = version_key(prefix)
    return version_key(version)[: len(wanted)] == wanted


@lru_cache(maxsize=4096)
def parse_range(text: str) -> tuple[tuple[str, Key], ...]:
    clauses = []
    for clause in text.replace(" ", "").split(","):
        match = _CLAUSE.fullmatch(clause)
        if match is None:
            raise ValueError(f"{text!r} is not a range; write it as '>=12.0,<13' or '13.0'")
        clauses.append((match[1] or "==", version_key(match[2])))
    return tuple(clauses)


def in_range(version: str, text: str) -> bool:
    """Each clause compares as many parts as it has: `<=12.9` takes in 12.9.1."""
    key = version_key(version)
    return all(
        _OPERATORS[sign]((key + (0,) * len(bound))[: len(bound)], bound)
        for sign, bound in parse_range(text)
    )
