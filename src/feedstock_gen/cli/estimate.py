"""What `build` says before a long compile: how long it takes, and the quicker command."""

from dataclasses import dataclass, replace

from feedstock_gen.build.order import Step
from feedstock_gen.build.preflight import parallel_jobs
from feedstock_gen.choose.advice import quicker_than
from feedstock_gen.cli.typed_command import command_with
from feedstock_gen.feedstock.planning import cost_of

_LONG_CPU_HOURS = 1
_OF_A_SOURCE_BUILD = ("--arch", "--no-tuning", "--release")


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """For an empty compiler cache."""

    cpu_hours: float
    gpu_archs: int
    """How many the time grows with; 0 where the recipe's costs do not depend on them."""
    compilers: int
    quicker: str | None = None
    """The command."""
    quicker_cpu_hours: float | None = None
    quicker_differs: tuple[str, ...] = ()
    """How that command's packages differ from this one's."""


def estimate_of(step: Step) -> Estimate | None:
    """Returns None for a job that is soon done, and for a shard, whose user has seen the plan."""
    session, job, selection = step.session, step.job, step.session.selection
    recipe = session.project.recipes[job.recipe]
    cost = cost_of(recipe, job)
    hours = round(cost.cpu_hours or 0, 2)
    if not job.compiles or hours <= _LONG_CPU_HOURS or session.options.shard:
        return None
    scales = cost_of(recipe, replace(job, gpu_archs=())) != cost
    estimate = Estimate(
        cpu_hours=hours,
        gpu_archs=len(job.gpu_archs) * scales,
        compilers=parallel_jobs(session, job)[0],
    )
    other = not step.needed_by and quicker_than(session.project, job, selection, selection.machine)
    if not other:
        return estimate
    added, replaced, differences = [*other.options], ["--variant"], [*other.differences]
    if other.job.origin == "prebuilt":
        replaced += _OF_A_SOURCE_BUILD
    if len(selection.platforms) > 1:
        added += ["--platform", job.platform]
        replaced.append("--platform")
    if session.options.sources and (other.job.recipe, other.job.release) != (
        job.recipe,
        job.release,
    ):
        replaced.append("--source")
        differences.append("does not use your --source")
    return replace(
        estimate,
        quicker=command_with(added, without=replaced),
        quicker_cpu_hours=round(other.cpu_hours, 2),
        quicker_differs=tuple(differences),
    )
