"""The rows of `matrix --json`, from which the workflow makes its jobs."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from feedstock_gen.ci.schedule import ScheduledJob, splits
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.ci import Runner
from feedstock_gen.model.errors import InputError

Row = dict[str, Any]


def shard_names(job: str, count: int) -> list[str]:
    return [f"{job}-shard-{number}-of-{count}" for number in range(1, count + 1)]


def _runs_on(runner: Runner | None) -> str | list[str] | None:
    if runner is None:
        return None
    return runner.label[0] if len(runner.label) == 1 else list(runner.label)


def config_of(project: Project, job: Job) -> str | None:
    is_rendered = not job.label and project.recipes[job.recipe] in project.matrix_recipes()
    return job.config_path if is_rendered else None


class Rows:
    """Describes the jobs of one run, and the shards that they need."""

    def __init__(
        self,
        project: Project,
        scheduled: Sequence[ScheduledJob],
        machines_of: Callable[[str], list[str]],
    ) -> None:
        self.project = project
        self.machines_of = machines_of
        self.scheduled = scheduled
        self.splits = splits(scheduled)

    def _row(self, placed: ScheduledJob) -> Row:
        project, job = self.project, placed.job
        recipe, split = project.recipes[job.recipe], self.splits.get(job.name)
        # This is a glob, in which braces around one name alone would be taken literally.
        needed = ",".join(f"packages-{other.name}" for other in placed.needs)
        return {
            "recipe": job.recipe,
            "platform": job.platform,
            "variant": job.variant.name,
            "config": config_of(project, job),
            "runner": _runs_on(placed.runner),
            "release": job.release,
            "python": list(job.pythons),
            "name": job.name,
            "options": " ".join(job.options),
            "machines": self.machines_of(job.name),
            "stage": placed.stage,
            "needed_artifacts": f"{{{needed}}}" if len(placed.needs) > 1 else needed,
            "gpu_runner": _runs_on(placed.gpu_runner),
            "compiles": recipe.compiles,
            "accept_license": job.recipe in project.variants.ci.accept_license,
            "job_minutes": placed.job_minutes,
            "build_minutes": placed.build_minutes,
            "job": job.name,
            "needs": [other.name for other in placed.needs],
            "free_disk": placed.frees_disk,
            "shard": None,
            "shards": split.count if split else 0,
            "shards_of": split and split.compiled.job.name,
            "shard_artifacts": f"ccache-{split.compiled.job.name}-shard-*" if split else "",
        }

    def jobs(self) -> list[Row]:
        return [self._row(placed) for placed in self.scheduled]

    def shards(self) -> list[Row]:
        return [
            row | {"name": name, "shard": f"{number}/{row['shards']}"}
            for row in self.jobs()
            if row["shards_of"] == row["name"]
            for number, name in enumerate(shard_names(row["name"], row["shards"]), 1)
        ]

    def of_stage(self, stage: str) -> list[Row]:
        if stage == "gpu":
            return [row for row in self.jobs() if row["gpu_runner"]]
        if stage == "shards":
            return self.shards()
        if not (named := re.fullmatch(r"(shards-)?0*([1-9][0-9]{0,8})", stage)):
            raise InputError(
                f"--stage {stage!r}: expected a number from 1, shards, shards-N or gpu"
            )
        rows = self.shards() if named[1] else self.jobs()
        return [row for row in rows if row["stage"] == int(named[2])]

    def shards_note(self, row: Row) -> str:
        """Gives the text for the column SHARDS of `matrix`."""
        if not (split := self.splits.get(row["job"])):
            return ""
        if split.compiled.job.name != row["job"]:
            return f"those of {split.compiled.job.variant.name}"
        return str(row["shard"] or split.count)
