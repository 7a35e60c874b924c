"""Finds the commands that complete a job whose packages cannot be installed."""

from contextlib import suppress
from dataclasses import dataclass, replace

from feedstock_gen.build import installability, order, suppliers
from feedstock_gen.build.order import BuildOrder
from feedstock_gen.build.results import INSTALLABLE, Result
from feedstock_gen.build.session import Session
from feedstock_gen.channels.solver import ChannelUnreachable
from feedstock_gen.choose.advice import with_compiled_provider
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.versions import short


@dataclass(frozen=True, kw_only=True)
class Completion:
    reason: str
    """Why the packages cannot be installed."""
    options: tuple[str, ...] = ()
    """What the same command needs in order to complete them. Empty if no recipe here can."""
    other_library: str = ""
    """Another release of the missing library, for which the wheel's provider can be compiled."""
    other_options: tuple[str, ...] = ()
    """What the same command needs for that."""


def _options(project: Project, planned: BuildOrder) -> tuple[str, ...]:
    jobs = planned.dependencies
    if not jobs or any(each.kind != "test" for each in planned.missing):
        return ()
    by_hand = (name for job in jobs for name in suppliers.sources_by_hand(project, job))
    options = ["--with-deps", *(f"--source={name}=PATH" for name in by_hand)]
    if any(project.recipes[job.recipe].feedstock.needs_license for job in jobs):
        options.append("--accept-license")
    return tuple(options)


def completion_of(
    session: Session, job: Job, planned: BuildOrder, reason: str, reporter: Reporter
) -> Completion:
    """Finds the options that complete `job`. `planned` has the dependencies that it lacks."""
    project = session.project
    completion = Completion(reason=reason, options=_options(project, planned))
    libraries = (project.recipes[each.recipe].feedstock.library for each in planned.dependencies)
    # The first way stands, even if the other cannot be planned.
    with suppress(ChannelUnreachable, InputError):
        for name in filter(None, libraries):
            if not (found := with_compiled_provider(project, job, name, session.selection.machine)):
                continue
            other_job, release = found
            pinned = session.for_selection(replace(session.selection, libraries={name: release}))
            other = order.with_dependencies(pinned, [other_job], reporter)
            if all(each.kind == "test" for each in other.missing):
                is_tensorrt = name == "tensorrt"
                pin = ("--tensorrt", release) if is_tensorrt else ("--pin", f"{name}={release}")
                return replace(
                    completion,
                    other_library=f"{project.variants.libraries[name].title} {short(release)}",
                    other_options=(*pin, *_options(project, other)),
                )
    return completion


def completion_after(session: Session, result: Result, reporter: Reporter) -> Completion | None:
    """Returns None if all of the built packages can be installed."""
    job = result.job
    found = [c for package in result.packages for c in package.checks if c.name == INSTALLABLE]
    if found and result.up_to_date:
        # A channel may have gained the missing package since.
        files = [package.file for package in result.packages]
        now = list(installability.obstacles(session, job, session.options.output, files).values())
        found = now if all(check.status == "warning" for check in now) else found
    if not found:
        return None
    reason = "\n".join(dict.fromkeys(check.detail for check in found))
    try:
        planned = order.with_dependencies(session, [job], reporter)
    except (ChannelUnreachable, InputError):
        return Completion(reason=reason)  # The packages are built, so this is no failure.
    return completion_of(session, job, planned, reason, reporter)
