"""Estimates what a run from empty caches costs a private repository, which pays for it."""

from collections.abc import Sequence

from feedstock_gen.ci.schedule import ScheduledJob, splits

# A job installs feedstock-gen and its build environment, and moves its artifacts.
_MINUTES_TO_SET_UP = 5
_LIGHT_JOBS = 2  # plan and merge


def _billed_minutes(scheduled: Sequence[ScheduledJob]) -> float:
    """Counts only GitHub's standard runners."""
    split_of, minutes = splits(scheduled), float(_LIGHT_JOBS * _MINUTES_TO_SET_UP)
    for placed in (each for each in scheduled if each.runner.is_standard):
        cost, split = placed.cost, split_of.get(placed.job.name)
        cpu_hours = cost.cached_cpu_hours if split else cost.cpu_hours
        minutes += _MINUTES_TO_SET_UP + 60 * placed.hours_for(cpu_hours)
        if split and split.compiled is placed:
            minutes += split.count * _MINUTES_TO_SET_UP + 60 * placed.hours_for(cost.cpu_hours)
    return minutes


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def cost_text(scheduled: Sequence[ScheduledJob]) -> str:
    """Takes jobs that are scheduled for a private repository."""
    minutes = _billed_minutes(scheduled)
    # Each package is kept twice: in its job's artifact, and in the channel.
    size = 2 * sum(placed.cost.packages_gb or 0 for placed in scheduled)
    kept = [f"{_roughly(size)} GB of packages"] if size else []
    if unknown := {placed.job.recipe for placed in scheduled if not placed.cost.packages_gb}:
        kept.append(f"the packages of {', '.join(sorted(unknown))} (no `packages_gb` in `costs`)")
    if splits(scheduled):
        kept.append("the shards' objects")
    return (
        f"In a private repository, a cold run of the workflow costs about {_roughly(minutes)} "
        f"minutes on GitHub's runners, and artifact storage for {' and '.join(kept) or 'nothing'}."
    )
