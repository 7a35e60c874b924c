"""`matrix`."""

from typing import Annotated

import typer

from feedstock_gen.cli import console, options


def matrix(
    context: typer.Context,
    recipe: options.RecipeName = None,
    why: Annotated[
        bool, typer.Option("--why", help="Also show what is left out, and why.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show the jobs that CI builds."""
    from feedstock_gen.engine.planner import plan_matrix

    project = options.open_project(context)
    plan = plan_matrix(project, recipe)
    in_ci = {each.name for each in project.matrix_recipes()}
    if as_json:
        answer = {
            "include": [
                {
                    "recipe": job.recipe,
                    "platform": job.platform,
                    "variant": job.variant.name,
                    "config": job.config_path if job.recipe in in_ci else None,
                    "runner": "ubuntu-24.04" if job.platform == "linux-64" else "ubuntu-24.04-arm",
                    "release": job.release,
                    "python": list(job.pythons),
                }
                for job in plan.jobs
            ]
        }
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

    console.print_table(
        ("RECIPE", "RELEASE", "PLATFORM", "VARIANT", "PYTHON"),
        [(j.recipe, j.release, j.platform, j.variant.name, " ".join(j.pythons)) for j in plan.jobs],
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
