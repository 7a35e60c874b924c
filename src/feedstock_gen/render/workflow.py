"""The GitHub Actions workflow. Its jobs come from `matrix --json` when it runs.

A project's text stands only in `env:`, `runs-on:` and `on:`, never in a script.
"""

import json
from collections.abc import Sequence

from feedstock_gen.engine.schedule import ScheduledJob, refuse_too_many, schedule
from feedstock_gen.model.ci import Ci
from feedstock_gen.model.plan import Job
from feedstock_gen.model.project import Project
from feedstock_gen.render import workflow_parts as parts
from feedstock_gen.render.text import header
from feedstock_gen.render.workflow_parts import fill

WORKFLOW_PATH = ".github/workflows/packages.yml"
GPU_STAGE = "gpu"


def _listed(values: Sequence[str]) -> str:
    return f"[{', '.join(map(json.dumps, values))}]"


def _job_id(stage: str) -> str:
    return {"1": "build", GPU_STAGE: "gpu"}.get(stage, f"build-{stage}")


def _plan_job(stages: list[str], runner: str) -> str:
    return fill(
        parts.PLAN,
        runner=runner,
        outputs="\n".join(fill(parts.PLAN_OUTPUT, id=_job_id(stage)) for stage in stages),
        stages="\n".join(fill(parts.PLAN_STAGE, id=_job_id(s), stage=s) for s in stages),
    )


def _stage_job(stage: str, earlier: list[str], has_needs: bool) -> str:
    return fill(
        parts.GPU if stage == GPU_STAGE else parts.BUILD,
        id=_job_id(stage),
        needs=", ".join(["plan", *map(_job_id, earlier)]),
        needed=parts.NEEDED_PACKAGES if earlier and has_needs else "",
    )


def _merge_job(stages: list[str], runner: str) -> str:
    built = (f"needs.{_job_id(s)}.result == 'success'" for s in stages if s != GPU_STAGE)
    needs = ", ".join(["plan", *map(_job_id, stages)])
    return fill(parts.MERGE, runner=runner, needs=needs, any_built=" || ".join(built))


def _publish_job(ci: Ci, runner: str) -> str:
    return fill(
        parts.PUBLISH,
        runner=runner,
        has_channel="" if ci.publish_to else " && vars.PUBLISH_TO != ''",
        channel=json.dumps(ci.publish_to) if ci.publish_to else "${{ vars.PUBLISH_TO }}",
        licensed=" --allow-licensed" if ci.publish_licensed else "",
    )


def _stages(scheduled: list[ScheduledJob]) -> list[str]:
    last = max((placed.stage for placed in scheduled), default=1)
    on_gpu = any(placed.gpu_runner for placed in scheduled)
    return [str(number) for number in range(1, last + 1)] + [GPU_STAGE] * on_gpu


def workflow_text(project: Project, jobs: Sequence[Job]) -> str:
    refuse_too_many(jobs)
    ci, scheduled = project.variants.ci, schedule(project, jobs)
    stages, has_needs = _stages(scheduled), any(placed.needs for placed in scheduled)
    labels = ci.light_runner
    runner = json.dumps(labels[0]) if len(labels) == 1 else _listed(labels)
    install = json.dumps(ci.install, ensure_ascii=False)
    texts = [
        _plan_job(stages, runner),
        *(_stage_job(stage, stages[:index], has_needs) for index, stage in enumerate(stages)),
        _merge_job(stages, runner),
        _publish_job(ci, runner),
    ]
    head = fill(parts.HEAD, branches=_listed(ci.branches), install=install)
    return header("variants/") + head + "\n".join(texts)
