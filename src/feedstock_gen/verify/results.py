"""What a check answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from feedstock_gen.model.checks import Check
from feedstock_gen.model.promises import Waiver

_MOST_SHOWN = 12


@dataclass(frozen=True)
class Report:
    file: str
    checks: tuple[Check, ...]
    sha256: str | None = None
    """The hash of the package's archive, where that is known."""
    model: Mapping[str, Any] | None = None
    """What `--model` found, with the whole of each list."""


@dataclass(frozen=True)
class Fault:
    subject: str
    """The file or soname at fault, which is what a waiver names."""
    text: str
    is_warning: bool = False


def printable(text: str) -> str:
    """Names come from a stranger's archive, and must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def listing(items: Iterable[str], separator: str = ", ", most: int = _MOST_SHOWN) -> str:
    unique = list(dict.fromkeys(items))
    rest = [f"and {len(unique) - most} more"] * (len(unique) > most)
    return printable(separator.join(unique[:most] + rest))


def shortened(text: str, most: int = 70) -> str:
    """Cuts the middle out of a name or message from a file, which may be of any length."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"


def not_applicable(name: str, why: str) -> Check:
    return Check(name, "skipped", why, applies=False)


def verdict(
    name: str, faults: Iterable[Fault], sound: str, waivers: Sequence[Waiver] = ()
) -> Check:
    """Turns faults into a check. `sound` is the detail where there is no fault."""
    standing = []
    excused: dict[str, list[str]] = {}
    for fault in faults:
        subject = fault.subject.rpartition("/")[2]
        reasons = [
            waiver.reason
            for waiver in waivers
            if waiver.check == name and any(fnmatchcase(subject, each) for each in waiver.files)
        ]
        if reasons:
            excused.setdefault(reasons[0], []).append(subject)
        else:
            standing.append(fault)
    if failures := [fault.text for fault in standing if not fault.is_warning]:
        return Check(name, "failed", listing(failures, "\n"))
    if standing:
        return Check(name, "warning", listing((fault.text for fault in standing), "\n", most=3))
    if excused:
        lines = (f"{listing(subjects)}: {reason}" for reason, subjects in excused.items())
        return Check(name, "waived", "\n".join(lines))
    return Check(name, "passed", printable(sound))
