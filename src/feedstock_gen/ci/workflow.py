"""The GitHub Actions workflow. Its jobs come from `matrix --json` when it runs.

A project's text stands only in `env:`, `runs-on:` and `on:`, never in a script.
"""

import json
from collections.abc import Sequence
from functools import cache, partial

import jinja2

from feedstock_gen.ci.schedule import ScheduledJob, schedule, splits
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.generate.write.text import header

WORKFLOW_PATH = ".github/workflows/packages.yml"


@cache
def _template() -> jinja2.Template:
    """Its marks are `<< >>`, `<% %>` and `<# #>`, since GitHub and bash use Jinja's usual ones."""
    environment = jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["json"] = partial(json.dumps, ensure_ascii=False)
    return environment.get_template("packages.yml.jinja")


def _job_id(stage: str) -> str:
    """Names a stage's job: stage 1 is `build`, stage 2 `build-2`, and shards-1 `shards`."""
    return (f"build-{stage}" if stage.isdigit() else stage).removesuffix("-1")


def _needs(stages: Sequence[str]) -> str:
    return ", ".join(["plan", *map(_job_id, stages)])


def _stages(scheduled: list[ScheduledJob]) -> list[str]:
    """Lists the stages in their order, by the names that `matrix --stage` takes."""
    split_jobs = splits(scheduled)
    stages = []
    for number in range(1, max((placed.stage for placed in scheduled), default=1) + 1):
        if any(placed.stage == number and placed.job.name in split_jobs for placed in scheduled):
            stages.append(f"shards-{number}")
        stages.append(str(number))
    return [*stages, "gpu"] if any(placed.gpu_runner for placed in scheduled) else stages


def workflow_text(project: Project, jobs: Sequence[Job]) -> str:
    # The smaller runners may need a stage of shards that a public repository skips.
    ci, scheduled = project.variants.ci, schedule(project, jobs, private=True)
    stages, labels = _stages(scheduled), ci.light_runner
    ran = (f"needs.{_job_id(stage)}.result != 'skipped'" for stage in stages if stage.isdigit())
    return header("variants/") + _template().render(
        ci=ci,
        stages=stages,
        shard_stages=[stage for stage in stages if stage.startswith("shards")],
        job_id=_job_id,
        needs=_needs,
        any_ran=" || ".join(ran),
        guards_license=not ci.public_artifacts
        and any(
            job.recipe in ci.accept_license and project.recipes[job.recipe].feedstock.needs_license
            for job in jobs
        ),
        has_fleet=bool(project.variants.fleet),
        has_needs=any(placed.needs for placed in scheduled),
        light_runner=json.dumps(labels[0] if len(labels) == 1 else labels),
        # Jobs that fill a runner's disk make packages that, taken together, can fill one too.
        frees_disk=any(placed.frees_disk for placed in scheduled),
    )
