"""What `build` says, in order: the plan, the licenses, each job's result, and what comes next."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from feedstock_gen.build import runner, sources
from feedstock_gen.build.order import Step
from feedstock_gen.build.results import Result
from feedstock_gen.build.session import Session
from feedstock_gen.choose.completion import Completion, completion_after, completion_of
from feedstock_gen.cli import build_json, build_report, console, install_lines
from feedstock_gen.cli.estimate import estimate_of
from feedstock_gen.cli.progress import progress
from feedstock_gen.cli.typed_command import command_with
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.reporter import Reporter


def _check_licenses(session: Session, steps: Sequence[Step]) -> None:
    places = {step.job.recipe: session.project.license_of(step.job) for step in steps}
    if lines := [
        f"{name} comes under its maker's license: {at}" for name, at in places.items() if at
    ]:
        raise InputError(
            "\n".join(lines),
            "Read it, and pass --accept-license if you accept it. Nothing was downloaded.",
        )


def _steps(session: Session, planned: Sequence[Job], reporter: Reporter) -> list[Step]:
    if prefix := session.options.install:
        from feedstock_gen.build import environment

        environment.check_request(planned, prefix)
    jobs = [sources.with_given_sources(session, job) for job in planned]
    order = runner.prepare(session, jobs, reporter)
    if order.dependencies and not session.options.with_deps:
        names = ", ".join(f"{job.recipe} {job.release}" for job in order.dependencies)
        reason = f"--install: no channel has the packages of {names}"
        completion = completion_of(session, jobs[0], order, reason, reporter)
        hints = [f"This builds them first:\n  {command_with(completion.options)}"]
        raise WorkError(reason, "\n".join([*hints, *install_lines.other_way_lines(completion)]))
    every = [*(step.job for step in order.steps), *order.up_to_date]
    sources.refuse_unused(session, every, reporter)
    return order.steps


def _download_sizes(
    session: Session, steps: Sequence[Step], dry_run: bool, reporter: Reporter
) -> dict[str, dict[str, int | None]]:
    """Gives each job's downloads. Only --with-deps asks the network for their sizes."""
    if not session.options.with_deps:
        return {}
    reporter.step("asking for the sizes of the downloads")
    return {
        step.job.name: session.fetcher.download_sizes(
            step.job, reporter, must_exist=bool(step.needed_by) and not dry_run
        )
        for step in steps
    }


def _install(session: Session, result: Result, as_json: bool) -> tuple[bool, dict[str, Any]]:
    """Returns whether it went well, and what `--json` tells of the environment."""
    from feedstock_gen.build import environment

    if not (prefix := session.options.install) or result.error:
        return True, {}
    try:
        with progress() as reporter:
            made = environment.install(session, result, prefix, reporter)
    except WorkError as error:
        console.show_error(error.message, error.hint)
        return False, {"environment": {"prefix": str(prefix), "error": error.message}}
    if not as_json:
        build_report.print_environment(made, result.job)
    return not made.failed, {"environment": build_json.environment_json(made)}


def run(
    session: Session,
    jobs: Sequence[Job],
    choice: Mapping[str, Any],
    *,
    dry_run: bool,
    accept_license: bool,
    as_json: bool,
) -> bool:
    """Returns whether all went well. `choice` has what `--json` tells of --for."""
    with progress() as reporter:
        steps = _steps(session, jobs, reporter)
        downloads = _download_sizes(session, steps, dry_run, reporter)
    show = print if dry_run and not as_json else console.say
    entries = []
    for step in steps:
        estimate, sizes = estimate_of(session, step), downloads.get(step.job.name)
        show(build_report.plan_text(session, step, sizes, estimate))
        for warning in step.job.warnings:
            console.warn(warning)
        entries.append(
            build_json.plan_json(session, step, sizes) | {"estimate": estimate and asdict(estimate)}
        )
    if session.options.with_deps:
        show(build_report.total_text(len(steps), downloads.values()))
    if not (accept_license or dry_run):
        _check_licenses(session, steps)
    results: list[tuple[Result, Completion | None]] = []
    for result in () if dry_run else runner.run(session, steps, progress):
        with progress() as reporter:
            completion = completion_after(session, result, reporter)
        results.append((result, completion))
        if result.error:
            console.show_error(result.error.message, result.error.hint)
        elif not as_json:
            build_report.print_result(session, result, is_installable=completion is None)
    installed, environment = True, dict[str, Any]()
    if session.options.install and results:
        installed, environment = _install(session, results[-1][0], as_json)
    options = dict.fromkeys(option for _, each in results if each for option in each.options)
    command = command_with(list(options)) if options else None
    if as_json:
        for entry, (result, completion) in zip(entries, results, strict=False):
            entry |= build_json.result_json(session, result, completion, command)
        console.print_json({"jobs": entries, **choice, **environment})
    elif not environment or "error" in environment["environment"]:
        asked = [step.job for step in steps if not step.needed_by]
        install_lines.print_next_steps(session, results, asked, command)
    return installed and not any(result.error for result, _ in results)
