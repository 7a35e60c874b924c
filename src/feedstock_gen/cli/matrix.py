"""The `matrix` command."""

from dataclasses import replace
from typing import Annotated

import typer

from feedstock_gen.cli import console, options


def matrix(
    context: typer.Context,
    recipe: options.RecipeName = None,
    why: Annotated[
        bool, typer.Option("--why", help="Also show what is left out, and why.")
    ] = False,
    changed_since: Annotated[
        str | None,
        typer.Option("--changed-since", metavar="REF", help="Only what changed since a commit."),
    ] = None,
    stage: Annotated[
        str | None,
        typer.Option(
            "--stage", metavar="STAGE", help="One stage of the workflow: N, shards[-N] or gpu."
        ),
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Plan for a private repository's smaller runners.")
    ] = False,
    shards: options.Shards = None,
    as_json: options.Json = False,
) -> None:
    """Show the jobs that CI builds."""
    from feedstock_gen.ci import feedstock_workflow, schedule
    from feedstock_gen.ci.matrix import matrix_of
    from feedstock_gen.ci.workflow_rows import Rows, config_of

    project = options.open_project(context)
    whole = matrix_of(project, recipe)
    plan = whole.plan
    in_feedstock = any(each.is_fixed for each in project.recipes.values())
    shards = shards or (feedstock_workflow.shards_in(project.root) if in_feedstock else None)
    scheduled = schedule.schedule(project, plan.jobs, private=private, shards=shards)
    if changed_since is not None:
        from feedstock_gen.ci import changes

        scheduled = changes.changed_since(project, scheduled, changed_since, recipe, console.warn)
    in_ci = {each.name for each in project.matrix_recipes()}
    built = [each for each in scheduled if each.job.recipe in in_ci or each.job.label]
    for warning in schedule.warnings(project, built):
        console.warn(warning)
    for reason in dict.fromkeys(each.why_no_shards for each in scheduled if shards):
        if reason:
            console.say(f"A job has no shards, as {reason}.")
    # Whoever asks for a stage or for a number of shards is about to run them.
    if stage is None and shards is None:
        has_workflow = not in_feedstock or feedstock_workflow.exists(project.root)
        if not has_workflow and schedule.splits(built):
            console.say("`feedstock-gen export workflow` would split the long jobs into shards.")
        run = {each.job.name for each in built if has_workflow}
        scheduled = [
            each if each.job.name in run else replace(each, why_no_shards="no workflow runs it")
            for each in scheduled
        ]
    all_rows = Rows(project, scheduled, whole.machines_of)
    rows = all_rows.jobs() if stage is None else all_rows.of_stage(stage)

    if as_json:
        if stage is not None:
            schedule.refuse_too_many(rows)
        answer = {"include": rows}
        if why:
            answer["excluded"] = [
                {
                    "recipe": x.recipe,
                    "platform": x.platform,
                    "variant": x.variant.name,
                    "kind": x.kind,
                    "reason": x.reason,
                    "python": x.python,
                }
                for x in plan.exclusions
            ]
        console.print_json(answer, one_line=True)
        return

    titles = ["RECIPE", "RELEASE", "PLATFORM", "VARIANT", "PYTHON"]
    table = [
        [row["recipe"], row["release"], row["platform"], row["variant"], " ".join(row["python"])]
        for row in rows
    ]
    if any(notes := [all_rows.shards_note(row) for row in rows]):
        titles.append("SHARDS")
        table = [[*cells, note] for cells, note in zip(table, notes, strict=True)]
    if any(row["machines"] for row in rows):
        titles.append("MACHINES")
        table = [
            [*cells, " ".join(row["machines"])] for cells, row in zip(table, rows, strict=True)
        ]
    console.print_table(titles, table)
    if plan.stock_jobs and stage is None:
        print("\nLeft to stock rattler-build:")
        console.print_table(
            ("RECIPE", "PLATFORM", "VARIANT", "CONFIG"),
            [
                (j.recipe, j.platform, j.variant.name, config_of(project, j) or "")
                for j in plan.stock_jobs
            ],
        )
    if why and plan.exclusions:
        print("\nLeft out:")
        console.print_table(
            ("RECIPE", "PLATFORM", "VARIANT", "KIND", "REASON"),
            [
                (x.recipe, x.platform, f"{x.variant.name} {x.python or ''}", x.kind, x.reason)
                for x in plan.exclusions
            ],
        )
