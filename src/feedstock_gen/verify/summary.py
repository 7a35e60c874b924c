"""The reports in sum: a line for a terminal, JSON, and Markdown for a pull request."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from feedstock_gen import __version__
from feedstock_gen.model.checks import Status
from feedstock_gen.model.secrets import redact
from feedstock_gen.verify.results import Report, listing


def tally(reports: Iterable[Report]) -> str:
    """Counts the checks that apply."""
    counts = Counter(c.status for report in reports for c in report.checks if c.applies)
    order: tuple[Status, ...] = ("passed", "failed", "warning", "waived", "skipped")
    return (
        ", ".join(f"{counts[status]} {status}" for status in order if counts[status])
        or "no check applies"
    )


def has_failure(reports: Iterable[Report]) -> bool:
    return any(check.status == "failed" for report in reports for check in report.checks)


def left_out_lines(left_out: Mapping[str, Sequence[str]], most: int) -> list[str]:
    return [f"left out ({why}): {listing(names, most=most)}" for why, names in left_out.items()]


def as_json(reports: Iterable[Report]) -> dict[str, Any]:
    entries = []
    for report in reports:
        checks = [check.as_json() for check in report.checks]
        model = {"model": report.model} if report.model else {}
        entries.append({"file": report.file, "checks": checks, **model})
    return {"packages": entries}


def _cell(text: str) -> str:
    plain = re.sub(r"[|*_`\[\]\\~$]", lambda m: f"&#{ord(m[0])};", html.escape(redact(text)))
    return plain.replace("\n", "<br>")


def markdown(reports: Sequence[Report], notes: Iterable[str] = ()) -> str:
    lines = [f"## feedstock-gen verify: {tally(reports)}", "", f"feedstock-gen {__version__}", ""]
    for report in reports:
        title = f"{html.escape(Path(report.file).name)}: {tally([report])}"
        lines += [f"<details{' open' * has_failure([report])}><summary>{title}</summary>", ""]
        lines += [f"sha256: <code>{_cell(report.sha256)}</code>", ""] if report.sha256 else []
        lines += ["| status | check | detail |", "|---|---|---|"]
        for check in report.checks:
            status = "**failed**" if check.status == "failed" else check.status
            lines.append(f"| {status} | {_cell(check.name)} | {_cell(check.explanation)} |")
        lines += ["", "</details>", ""]
    return "\n".join([*lines, *(f"{_cell(note)}\n" for note in notes)]) + "\n"
