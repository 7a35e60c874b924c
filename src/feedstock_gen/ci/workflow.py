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
SHARDS_VARIABLE = "FEEDSTOCK_GEN_SHARDS"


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


def _text(
    project: Project, scheduled: list[ScheduledJob], stages: list[str], **more: object
) -> str:
    ci = project.variants.ci
    labels, recipes = ci.light_runner, {placed.job.recipe for placed in scheduled}
    ran = (f"needs.{_job_id(stage)}.result != 'skipped'" for stage in stages if stage.isdigit())
    return _template().render(
        more,
        SHARDS_VARIABLE=SHARDS_VARIABLE,
        ci=ci,
        stages=stages,
        shard_stages=[stage for stage in stages if stage.startswith("shards")],
        job_id=_job_id,
        needs=_needs,
        any_ran=" || ".join(ran),
        guards_license=not ci.public_artifacts
        and any(project.recipes[r].feedstock.needs_license for r in recipes & {*ci.accept_license}),
        has_fleet=bool(project.variants.fleet),
        has_needs=any(placed.needs for placed in scheduled),
        light_runner=json.dumps(labels[0] if len(labels) == 1 else labels),
        # Jobs that fill a runner's disk make packages that, taken together, can fill one too.
        frees_disk=any(placed.frees_disk for placed in scheduled),
    )


def workflow_text(project: Project, jobs: Sequence[Job]) -> str:
    # The smaller runners may need a stage of shards that a public repository skips.
    scheduled, install = schedule(project, jobs, private=True), project.variants.ci.install
    return header("variants/") + _text(
        project, scheduled, _stages(scheduled), in_feedstock=False, install=install, shards=None
    )


def feedstock_workflow_text(
    project: Project, scheduled: list[ScheduledJob], install: str, shards: int | None
) -> str:
    """Gives the workflow for an existing feedstock, which neither renders nor publishes."""
    # Nothing writes it again when the recipe changes, so it has a place for shards in any case.
    stages = ["shards-1", "1"]
    return _text(project, scheduled, stages, in_feedstock=True, install=install, shards=shards)
