"""Reads the reports that a workflow run's jobs leave, and gathers the packages that passed.

The folder holds plan.json, from `matrix --json`. Each job adds NAME.status with GitHub's word for
how it ended, NAME.build.json from `build --json`, and NAME.verify.json from `verify --json`.
"""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from feedstock_gen.build.results import sbom_name
from feedstock_gen.choose.routing import add_routes
from feedstock_gen.ci.matrix import matrix_of
from feedstock_gen.ci.workflow_rows import Row
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import InputError, WorkError

_RESULTS = {"success": "passed", "failure": "failed", "cancelled": "was cancelled"}


def _json_in(file: Path) -> dict[str, Any]:
    # A job that was cut off leaves no file, or an empty or partial one.
    try:
        found = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


@dataclass(frozen=True, kw_only=True)
class JobReport:
    result: str
    build: dict[str, Any]
    """Its entry in the answer of `build --json`."""
    verified: list[dict[str, Any]]
    """Each entry has a `file` and its `checks`."""

    @property
    def passed(self) -> bool:
        return self.result == "passed"

    @property
    def packages(self) -> list[dict[str, Any]]:
        return list(self.build.get("packages", ()))


class RunReports:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        plan = _json_in(folder / "plan.json")
        if "include" not in plan:
            raise InputError(
                f"{folder} has no plan.json from `matrix --json`",
                "Name the folder that holds a run's report-* artifacts, merged.",
            )
        self.rows: dict[str, Row] = {row["name"]: row for row in plan["include"]}

    def of(self, name: str) -> JobReport:
        status = self.folder / f"{name}.status"
        word = status.read_text("utf-8").strip() if status.exists() else ""
        jobs = _json_in(self.folder / f"{name}.build.json").get("jobs") or [{}]
        return JobReport(
            result=_RESULTS.get(word, "left no report"),
            build=jobs[-1],
            verified=_json_in(self.folder / f"{name}.verify.json").get("packages", []),
        )

    def on_gpu(self, name: str) -> JobReport | None:
        return self.of(f"{name}-gpu") if self.rows[name]["gpu_runner"] else None

    def _own_fault(self, name: str) -> str | None:
        if not (report := self.of(name)).passed:
            return report.result
        gpu = self.on_gpu(name)
        return f"{gpu.result} on the GPU" if gpu and not gpu.passed else None

    def fault(self, name: str) -> str | None:
        """Says why a job's packages stay out of the channel, if they do."""
        lacking = (other for other in self.rows[name]["needs"] if self._own_fault(other))
        return self._own_fault(name) or next((f"needs {other}" for other in lacking), None)


def _in_channel(package: dict[str, Any]) -> Path:
    return Path(*PurePosixPath(package["file"]).parts[-2:])


def route_fleet(project: Project, reports: RunReports, target: Path) -> Iterator[str]:
    """Adds the fleet's metapackage to the gathered packages, if they have all its builds."""
    matrix = matrix_of(project)
    if not matrix.fleet:
        return
    if lacking := [n for n in matrix.names.values() if n not in reports.rows or reports.fault(n)]:
        yield f"{matrix.fleet.spec}: left out (this run lacks {', '.join(lacking)})"
        return
    files = {
        build: [target / _in_channel(package) for package in reports.of(name).packages]
        for build, name in matrix.names.items()
    }
    add_routes(project, matrix.fleet, files, target)
    yield f"{matrix.fleet.spec}: made"


def gather(reports: RunReports, artifacts: Path, target: Path) -> Iterator[str]:
    """Moves the packages of the jobs that passed into `target`, and yields a line for each job."""
    faults = {name: reports.fault(name) for name in reports.rows}
    for name, fault in faults.items():
        if fault:
            yield f"{name}: left out ({fault})"
            continue
        # actions/download-artifact makes no folder for an artifact that is the only one.
        own = artifacts / f"packages-{name}"
        folder = own if own.is_dir() else artifacts
        for package in reports.of(name).packages:
            file = _in_channel(package)
            if (target / file).exists():  # an earlier job made the same noarch package
                continue
            if not (folder / file).is_file():
                raise WorkError(
                    f"{name} passed, but {artifacts} lacks its {file}",
                    "If its artifact has expired, run that job again.",
                )
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            for moved in (file, sbom_name(str(file))):
                if (folder / moved).exists():
                    shutil.move(folder / moved, target / moved)
        yield f"{name}: taken"
    if all(faults.values()):
        raise WorkError("no job passed, so there is nothing to merge")
