"""The GitHub Actions workflow. Its jobs come from `matrix --json` when it runs.

A project's text stands only in `env:`, `runs-on:` and `on:`, never in a script.
"""

import json
from collections.abc import Sequence

from feedstock_gen.ci import workflow_parts as parts
from feedstock_gen.ci.schedule import ScheduledJob, schedule, splits
from feedstock_gen.ci.workflow_parts import fill
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.generate.write.text import header
from feedstock_gen.model.ci import Ci

WORKFLOW_PATH = ".github/workflows/packages.yml"


def _listed(values: Sequence[str]) -> str:
    return f"[{', '.join(map(json.dumps, values))}]"


def _job_id(stage: str) -> str:
    """Stage 1 is the job `build`, stage 2 `build-2`, and shards-1 `shards`."""
    return (f"build-{stage}" if stage.isdigit() else stage).removesuffix("-1")


def _needs(stages: Sequence[str]) -> str:
    return ", ".join(["plan", *map(_job_id, stages)])


def _plan_job(stages: list[str], runner: str) -> str:
    return fill(
        parts.PLAN,
        runner=runner,
        outputs="\n".join(fill(parts.PLAN_OUTPUT, id=_job_id(stage)) for stage in stages),
        stages="\n".join(fill(parts.PLAN_STAGE, id=_job_id(s), stage=s) for s in stages),
    )


def _stage_job(stage: str, earlier: list[str], has_needs: bool) -> str:
    text = {"shards": parts.SHARDS, "gpu": parts.GPU}.get(stage.partition("-")[0], parts.BUILD)
    return fill(
        parts.MATRIX_JOB + text,
        id=_job_id(stage),
        title=" on a GPU" if stage == "gpu" else "",
        needs=_needs(earlier),
        needed=parts.NEEDED_PACKAGES if has_needs and "1" in earlier else "",
        shards=parts.TAKE_SHARDS if any(s.startswith("shards") for s in earlier) else "",
    )


def _merge_job(stages: list[str], runner: str, free_disk: str) -> str:
    ran = (f"needs.{_job_id(stage)}.result != 'skipped'" for stage in stages if stage.isdigit())
    return fill(
        parts.MERGE,
        runner=runner,
        needs=_needs(stages),
        any_ran=" || ".join(ran),
        free_disk=free_disk,
    )


def _publish_job(ci: Ci, runner: str, free_disk: str) -> str:
    options = ["--skip-existing", "--require-gpu-builds"]
    if ci.publish_licensed:
        options.append("--allow-licensed")
    if ci.trusted_publishing:
        options.append("--trusted-publishing")
    return fill(
        parts.PUBLISH,
        runner=runner,
        free_disk=free_disk,
        has_channel="" if ci.publish_to else " && vars.PUBLISH_TO != ''",
        channel=json.dumps(ci.publish_to) if ci.publish_to else "${{ vars.PUBLISH_TO }}",
        identity=parts.IDENTITY if ci.trusted_publishing else "",
        s3_settings="" if ci.trusted_publishing else parts.S3_SETTINGS,
        options=" ".join(options),
    )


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
    stages, has_needs = _stages(scheduled), any(placed.needs for placed in scheduled)
    labels = ci.light_runner
    runner = json.dumps(labels[0]) if len(labels) == 1 else _listed(labels)
    # Jobs that fill a runner's disk make packages that, taken together, can fill one too.
    free_disk = parts.free_disk() if any(placed.frees_disk for placed in scheduled) else ""
    texts = [
        _plan_job(stages, runner),
        *(_stage_job(stage, stages[:index], has_needs) for index, stage in enumerate(stages)),
        _merge_job(stages, runner, free_disk),
        _publish_job(ci, runner, free_disk),
    ]
    install = json.dumps(ci.install, ensure_ascii=False)
    head = fill(parts.HEAD, branches=_listed(ci.branches), install=install)
    return header("variants/") + head + "\n".join(texts)
