"""Writes a run's summary in Markdown: each job with its packages, checks and cache hits."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from feedstock_gen.build.results import Uncached
from feedstock_gen.ci.run_reports import JobReport, RunReports
from feedstock_gen.ci.workflow_rows import shard_names
from feedstock_gen.model.secrets import redact

_LONGEST_DETAIL = 300  # GitHub drops a summary of more than 1 MiB


def _text(text: str) -> str:
    # A message may hold anything, and must stay text.
    line = html.escape(" ".join(redact(text).split())[:_LONGEST_DETAIL])
    return re.sub(r"[|*_`\[\]\\~$]", lambda sign: f"&#{ord(sign[0])};", line)


def _table(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> list[str]:
    titles = list(titles)
    return [f"| {' | '.join(cells)} |" for cells in (titles, ["---"] * len(titles), *rows)]


def _tally(checks: Iterable[dict[str, Any]]) -> str:
    counts = Counter(check["status"] for check in checks)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common()) or "none ran"


def _tests(report: JobReport) -> list[dict[str, Any]]:
    return [test for package in report.packages for test in package["tests"]]


def _checks(report: JobReport) -> list[dict[str, Any]]:
    return [check for package in report.verified for check in package["checks"]]


def _cache_hits(report: JobReport) -> str:
    use = report.build.get("compiler_cache")
    lines = [f"{use['hits']} of {use['hits'] + use['misses']}"] if use else []
    if past := report.build.get("uncached"):
        lines.append(f"past the cache: {_text(Uncached(**past).text)}")
    return "<br>".join(lines)


def _job_cells(reports: RunReports, name: str) -> list[str]:
    report, gpu, fault = reports.of(name), reports.on_gpu(name), reports.fault(name)
    files = (
        f"`{PurePosixPath(package['file']).name}` ({package['size'] / 1e6:.1f} MB)"
        for package in report.packages
    )
    return [
        f"`{name}`",
        f"**{_text(fault)}**" if fault else "passed",
        "<br>".join(files),
        _tally(_tests(report)),
        _tally(_checks(report)) + (f"<br>on the GPU: {_tally(_checks(gpu))}" if gpu else ""),
        _cache_hits(report),
    ]


def _causes(name: str, report: JobReport) -> Iterator[str]:
    if error := report.build.get("error"):
        yield f"- `{name}`: {_text(error)}"
    for check in _checks(report):
        if check["status"] == "failed":
            said = f"{check['detail']} {check.get('remedy', '')}".strip()
            yield f"- `{name}`: {_text(check['name'])}: {_text(said)}"


def markdown(reports: RunReports) -> str:
    names = list(reports.rows)
    passed = sum(not reports.fault(name) for name in names)
    lines = [f"## {passed} of {len(names)} jobs passed", ""]
    lines += _table(
        ("Job", "Result", "Packages", "Tests", "Checks", "Cache hits"),
        (_job_cells(reports, name) for name in names),
    )
    shards = {
        shard: reports.of(shard)
        for name, row in reports.rows.items()
        if row["shards_of"] == name
        for shard in shard_names(name, row["shards"])
    }
    if shards:
        lines += ["", "### Shards", ""]
        lines += _table(
            ("Shard", "Result", "Cache hits"),
            ((f"`{name}`", each.result, _cache_hits(each)) for name, each in shards.items()),
        )
    everything = (*shards, *names, *(f"{name}-gpu" for name in names))
    if causes := [line for name in everything for line in _causes(name, reports.of(name))]:
        lines += ["", "### Failures", "", *dict.fromkeys(causes)]
    return "\n".join(lines) + "\n"
