"""The `ci` commands, which the generated workflow runs when its jobs have ended."""

from pathlib import Path
from typing import Annotated

import typer

from feedstock_gen.cli import options

app = typer.Typer(help="Run the workflow's own steps.", no_args_is_help=True)

Reports = Annotated[
    Path, typer.Argument(metavar="REPORTS", help="A folder with a run's report-* artifacts.")
]


@app.command()
def summary(reports: Reports) -> None:
    """Print a run's jobs, packages, checks and cache hits as Markdown."""
    from feedstock_gen.ci import run_reports, run_summary

    print(run_summary.markdown(run_reports.RunReports(reports)))


@app.command()
def gather(
    context: typer.Context,
    reports: Reports,
    packages: Annotated[
        Path, typer.Argument(metavar="PACKAGES", help="A folder with its packages-* artifacts.")
    ],
    to: Annotated[Path, typer.Option("--to", metavar="DIR", help="Where the packages go.")],
) -> None:
    """Move the packages of the jobs that passed into one folder, and route the fleet to them."""
    from feedstock_gen.ci import run_reports

    run = run_reports.RunReports(reports)
    for line in run_reports.gather(run, packages, to):
        print(line)
    if any(row.get("machines") for row in run.rows.values()):
        for line in run_reports.route_fleet(options.open_project(context), run, to):
            print(line)
