"""The `ci` commands, which the generated workflow runs when its jobs have ended."""

from pathlib import Path
from typing import Annotated

import typer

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
    reports: Reports,
    packages: Annotated[
        Path, typer.Argument(metavar="PACKAGES", help="A folder with its packages-* artifacts.")
    ],
    to: Annotated[Path, typer.Option("--to", metavar="DIR", help="Where the packages go.")],
) -> None:
    """Move the packages of the jobs that passed into one folder."""
    from feedstock_gen.ci import run_reports

    for line in run_reports.gather(run_reports.RunReports(reports), packages, to):
        print(line)
