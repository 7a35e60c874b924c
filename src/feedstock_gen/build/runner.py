"""Carries out one `build` command: finds its steps, and runs them in order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from feedstock_gen.build import order, promotion, receipts
from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.order import BuildOrder, Step
from feedstock_gen.build.results import Result, sbom_name
from feedstock_gen.build.session import Session
from feedstock_gen.build.workspace import Workspace, open_workspace
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter


def prepare(session: Session, jobs: Sequence[Job], reporter: Reporter) -> BuildOrder:
    """Stops on a missing requirement that would otherwise show only after hours of other jobs.

    Only --with-deps and --install ask the channels.
    """
    options = session.options
    if not (options.with_deps or options.install):
        return BuildOrder([Step(session=session, job=job) for job in jobs])
    planned = order.with_dependencies(session, jobs, reporter)
    for each in planned.missing:
        can_wait = each.kind == "run" and each.job in jobs and not options.install
        if not (can_wait or each.kind == "test"):
            raise WorkError(
                f"{each.job.name} needs {each.spec!r} ({each.kind} requirements), which no channel "
                "has and no recipe here can make for it",
                "Add a channel that has it with --channel. Nothing was built.",
            )
    return planned


def _unchanged(workspace: Workspace) -> Result | None:
    job, options = workspace.job, workspace.options
    if not (packages := receipts.earlier_packages(workspace.session, job, options)):
        return None
    for package in packages:
        if not (options.output / sbom_name(package.file)).exists():
            from feedstock_gen.build import sbom

            inputs = Inputs(workspace.recipe, options)
            sbom.write(workspace, inputs, options.output / package.file)
    replaced = promotion.clear_rivals(workspace, packages)
    return Result(job=job, packages=packages, up_to_date=True, replaced=replaced)


def _build(step: Step, others: Sequence[Step], reporter: Reporter) -> Result:
    session = step.session
    options = session.options.for_dependency if step.needed_by else session.options
    # A fleet may need one variant twice, with two releases of a library.
    twins = (each for each in others if each.job.name == step.job.name and each.job != step.job)
    outputs = (output for each in twins for output in each.session.recipe_of(each.job).outputs)
    options = replace(options, kept=frozenset(output.file for output in outputs))
    with open_workspace(session, step.job, options, reporter) as workspace:
        if result := _unchanged(workspace):
            return result
        # It is slow to import, and an unchanged job needs none of it.
        from feedstock_gen.build import pipeline

        session.reread_output()
        return pipeline.run(workspace, reporter)


def run(
    steps: Sequence[Step], progress: Callable[[], AbstractContextManager[Reporter]]
) -> Iterator[Result]:
    """Builds each step. A failure stops only the jobs that need it."""
    failed: set[str] = set()
    for number, step in enumerate(steps, 1):
        job = step.job
        try:
            if lacking := failed.intersection(step.needs):
                raise WorkError(f"{job.name} was not built: it needs {', '.join(sorted(lacking))}")
            with progress() as reporter:
                if len(steps) > 1:
                    reporter.note(f"job {number} of {len(steps)}: {job.name}")
                result = _build(step, steps, reporter)
        except WorkError as error:
            failed.add(job.name)
            result = Result(job=job, error=error)
        for each in steps:
            each.session.reread_output()
        yield result
