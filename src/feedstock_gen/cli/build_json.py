"""The answer of `build --json`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from feedstock_gen.build.order import Step
from feedstock_gen.build.results import Result, sbom_name
from feedstock_gen.build.session import Session
from feedstock_gen.choose.completion import Completion
from feedstock_gen.cli import install_lines
from feedstock_gen.cli.build_report import planned_packages

if TYPE_CHECKING:
    from feedstock_gen.build.environment import Environment


def plan_json(step: Step, downloads: Mapping[str, int | None] | None) -> dict[str, Any]:
    session, job, shard = step.session, step.job, step.session.options.shard
    answer: dict[str, Any] = {
        "recipe": job.recipe,
        "platform": job.platform,
        "variant": job.variant.name,
        "release": job.release,
        "python": list(job.pythons),
        "libraries": dict(job.libraries),
        "compiled": job.compiled,
        "gpu_archs": list(job.gpu_archs),
        "planned": planned_packages(job),
        "warnings": list(job.warnings),
        "needed_by": step.needed_by,
        "needs_license": session.project.recipes[job.recipe].feedstock.needs_license,
    }
    if downloads is not None:
        answer["downloads"] = [{"file": file, "size": size} for file, size in downloads.items()]
    if shard and not step.needed_by:
        answer["shard"] = asdict(shard)
    return answer


def result_json(
    session: Session, result: Result, completion: Completion | None, command: str | None
) -> dict[str, Any]:
    """Describes a job's result. `command` completes the packages that cannot be installed."""
    if result.error:
        return {"error": result.error.message}

    def absolute(file: str) -> str:
        return str(session.options.output / file)

    answer: dict[str, Any] = {
        "up_to_date": result.up_to_date,
        "packages": [
            {
                "file": absolute(package.file),
                "size": package.size,
                "sha256": package.sha256,
                "tests": [test.as_json() for test in package.tests],
                "checks": [check.as_json() for check in package.checks],
                "sbom": absolute(sbom_name(package.file)),
            }
            for package in result.packages
        ],
        "replaced": [
            {"file": absolute(old.file), "moved_to": absolute(old.moved_to)}
            for old in result.replaced
        ],
        "note": session.project.release_of_job(result.job).note or None,
        "compiler_cache": result.compiler_cache and asdict(result.compiler_cache),
        "uncached": result.uncached and asdict(result.uncached),
        "log": result.log and str(result.log),
        "install": None,
    }
    if not result.packages:
        return answer
    return answer | {
        "install": install_lines.conda_line(session, result),
        "install_pixi": install_lines.pixi_lines(session, result),
        "installable": completion is None,
        "complete_with": command if completion and completion.options else None,
        "or_build": completion and install_lines.other_way_command(completion),
    }


def environment_json(environment: "Environment") -> dict[str, Any]:
    from feedstock_gen.verify import summary

    return {
        "prefix": str(environment.prefix),
        "python": environment.python,
        "changes": list(map(asdict, environment.changes)),
        "verified_on_gpu": environment.on_gpu and not environment.failed,
        **summary.as_json(environment.reports),
    }
