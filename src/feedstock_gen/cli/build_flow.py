"""What `build` says, in order: the plan, the licenses, each job's result, and what comes next."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from feedstock_gen.build import runner, shards, sources
from feedstock_gen.build.order import BuildOrder, Step
from feedstock_gen.build.results import Result
from feedstock_gen.build.session import Session
from feedstock_gen.choose.completion import Completion, completion_after, completion_of
from feedstock_gen.choose.fleet import Fleet
from feedstock_gen.choose.routing import add_routes
from feedstock_gen.cli import build_json, build_report, console, fleet_report, install_lines
from feedstock_gen.cli.estimate import estimate_of
from feedstock_gen.cli.progress import progress
from feedstock_gen.cli.selecting import Selected
from feedstock_gen.cli.typed_command import command_with
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.reporter import Reporter

Request = tuple[Session, Sequence[Job]]
"""Jobs that share a selection. A fleet has one request for each of its builds."""


def _check_licenses(steps: Sequence[Step]) -> None:
    places = {step.job.recipe: step.session.project.license_of(step.job) for step in steps}
    if lines := [
        f"{name} comes under its maker's license: {at}" for name, at in places.items() if at
    ]:
        raise InputError(
            "\n".join(lines),
            "Read it, and pass --accept-license if you accept it. Nothing was downloaded.",
        )


def _order(session: Session, planned: Sequence[Job], reporter: Reporter) -> BuildOrder:
    for job in planned if session.options.shard else ():
        shards.check_request(session, job)
    if prefix := session.options.install:
        from feedstock_gen.build import environment

        environment.check_request(session, planned, prefix)
    jobs = [sources.with_given_sources(session, job) for job in planned]
    order = runner.prepare(session, jobs, reporter)
    if order.dependencies and not session.options.with_deps:
        names = ", ".join(f"{job.recipe} {job.release}" for job in order.dependencies)
        reason = f"--install: no channel has the packages of {names}"
        completion = completion_of(session, jobs[0], order, reason, reporter)
        hints = [f"This builds them first:\n  {command_with(completion.options)}"]
        raise WorkError(reason, "\n".join([*hints, *install_lines.other_way_lines(completion)]))
    return order


def _steps(requests: Sequence[Request], reporter: Reporter) -> list[Step]:
    orders = [_order(session, jobs, reporter) for session, jobs in requests]
    steps: list[Step] = []
    for step in (step for order in orders for step in order.steps):
        steps += [step] * all(step.job != earlier.job for earlier in steps)
    every = [*(step.job for step in steps), *(job for each in orders for job in each.up_to_date)]
    sources.refuse_unused(requests[0][0], every, reporter)
    return steps


def _download_sizes(step: Step, dry_run: bool, reporter: Reporter) -> dict[str, int | None] | None:
    """Only --with-deps asks the network for them."""
    if not step.session.options.with_deps:
        return None
    must_exist = bool(step.needed_by) and not dry_run
    return step.session.fetcher.download_sizes(step.job, reporter, must_exist=must_exist)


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


def _route(session: Session, fleet: Fleet, asked: Sequence[Result]) -> list[str]:
    """Writes the metapackage if all the fleet's builds are there, and lists its files."""
    if not (asked and all(result.packages for result in asked)):
        return []
    output = session.options.output
    files = {
        build: [output / package.file for package in result.packages]
        for build, result in zip(fleet.builds, asked, strict=True)
    }
    routes = add_routes(session.project, fleet, files, output, force=session.options.force)
    return [str(output / file) for file in routes]


def run(
    requests: Sequence[Request],
    selected: Selected,
    *,
    dry_run: bool,
    accept_license: bool,
    as_json: bool,
) -> bool:
    """Returns whether all went well."""
    session, fleet = requests[0][0], selected.fleet
    with progress() as reporter:
        steps = _steps(requests, reporter)
        if session.options.with_deps:
            reporter.step("asking for the sizes of the downloads")
        downloads = [_download_sizes(step, dry_run, reporter) for step in steps]
    show = print if dry_run and not as_json else console.say
    entries = []
    for step, sizes in zip(steps, downloads, strict=True):
        estimate = estimate_of(step)
        show(build_report.plan_text(step, sizes, estimate))
        for warning in step.job.warnings:
            console.warn(warning)
        entries.append(
            build_json.plan_json(step, sizes) | {"estimate": estimate and asdict(estimate)}
        )
    if session.options.with_deps:
        show(build_report.total_text(len(steps), filter(None, downloads)))
    if not (accept_license or dry_run):
        _check_licenses(steps)
    results: list[tuple[Result, Completion | None]] = []
    for step, result in zip(steps, () if dry_run else runner.run(steps, progress), strict=False):
        with progress() as reporter:
            completion = completion_after(step.session, result, reporter)
        results.append((result, completion))
        if result.error:
            console.show_error(result.error.message, result.error.hint)
        elif not as_json:
            build_report.print_result(session, result, is_installable=completion is None)
    asked = [number for number, step in enumerate(steps) if not step.needed_by]
    installed, more = True, dict(selected.for_json)
    if session.options.install and results:
        installed, environment = _install(session, results[-1][0], as_json)
        more |= environment
    if fleet:
        routes = _route(session, fleet, [results[number][0] for number in asked if results])
        more["fleet"] = fleet_report.as_json(fleet, asked) | {"packages": routes}
    options = dict.fromkeys(option for _, each in results if each for option in each.options)
    command = command_with(list(options)) if options else None
    if as_json:
        for entry, step, (result, completion) in zip(entries, steps, results, strict=False):
            entry |= build_json.result_json(step.session, result, completion, command)
        console.print_json({"jobs": entries, **more})
    elif fleet:
        if dry_run or more["fleet"]["packages"]:
            print(*fleet_report.spec_lines(fleet), sep="\n")
        if more["fleet"]["packages"]:
            print(*install_lines.fleet_lines(session, fleet), sep="\n")
        install_lines.print_next_steps(session, results, (), command)
    elif "environment" not in more or "error" in more["environment"]:
        install_lines.print_next_steps(session, results, [steps[n].job for n in asked], command)
    return installed and not any(result.error for result, _ in results)
