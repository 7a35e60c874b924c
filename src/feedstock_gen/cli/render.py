"""`render`."""

import sys
from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.tools import writing


def render(
    context: typer.Context,
    recipe: options.RecipeName = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; show the diff and exit 1 on drift.")
    ] = False,
) -> None:
    """Write the recipes, their variant configs and the workflow."""
    from feedstock_gen.ci import cold_run, schedule
    from feedstock_gen.ci.matrix import matrix_of
    from feedstock_gen.cli.opening import own_root
    from feedstock_gen.generate.load.loader import load_project
    from feedstock_gen.generate.plan.planner import unused_pins
    from feedstock_gen.generate.write import generated
    from feedstock_gen.maintain.render import project_files

    root = own_root(context.obj)
    with writing.holding(root, console.say):
        project = load_project(root)
        only = project.recipe(recipe).name if recipe else None
        rendering = generated.Rendering(root, project_files(project), only)
        notes = [] if check else rendering.apply()
    for warning in (*unused_pins(project), *notes):
        console.warn(warning)
    if not (changes := rendering.changes):
        print("The generated files are up to date.")
    elif check:
        for change in changes:
            sys.stdout.writelines(change.diff())
        console.show_error(
            f"generated files out of date: {len(changes)}", "Run `feedstock-gen render`."
        )
        raise typer.Exit(1)
    else:
        for change in changes:
            print(f"{'removed' if change.new is None else 'wrote'} {change.path}")
    if not check:
        jobs = matrix_of(project).plan.jobs
        for warning in schedule.warnings(project, schedule.schedule(project, jobs)) * bool(changes):
            console.warn(warning)
        console.say(cold_run.cost_text(schedule.schedule(project, jobs, private=True)))
