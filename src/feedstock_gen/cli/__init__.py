"""The command line: a thin module for each command, which parses, calls and prints."""

import atexit
import errno
import gc
import os
import signal
import sys
from pathlib import Path
from types import FrameType
from typing import Annotated

import typer

from feedstock_gen import __version__
from feedstock_gen.cli import (
    add_axis,
    build,
    bump,
    catalog,
    check,
    ci,
    clean,
    commands,
    export,
    init,
    matrix,
    publish,
    render,
    upgrade,
    verify,
    withdraw,
)
from feedstock_gen.cli.console import show_error
from feedstock_gen.model.errors import FeedstockError

app = typer.Typer(
    name="feedstock-gen",
    help="Plan, render, build and verify conda packages of GPU software.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(render.render)
app.command()(matrix.matrix)
app.command()(catalog.catalog)
app.command()(check.check)
app.command()(build.build)
app.command()(verify.verify)
app.command()(add_axis.add_axis)
app.command()(bump.bump)
app.add_typer(export.app, name="export")
app.command()(publish.publish)
app.command()(withdraw.withdraw)
app.add_typer(ci.app, name="ci")
app.command()(clean.clean)
app.command()(init.init)
app.command()(upgrade.upgrade)

_HINTS = {
    errno.ENOSPC: "Free some space (`feedstock-gen clean` shows ours), and run it again.",
    errno.EACCES: "Make it writable, or choose another folder.",
    errno.EROFS: "Choose a folder that can be written.",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"feedstock-gen {__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    context: typer.Context,
    directory: Annotated[
        Path, typer.Option("-C", metavar="DIR", help="Look for the project from this folder.")
    ] = Path(),
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    _verbose: Annotated[
        bool,
        typer.Option(
            "--verbose",
            "-v",
            callback=commands.set_verbose,
            expose_value=False,
            is_eager=True,
            help="Show every check, and each program that is run.",
        ),
    ] = False,
) -> None:
    context.obj = directory


commands.complete(app)


def _interrupt(_number: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def main() -> None:
    # Imports and parsing make many objects and little garbage: collecting often only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="feedstock-gen")
    except FeedstockError as error:
        show_error(error.message, error.hint)
        sys.exit(error.exit_code)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | Path) else ""
        show_error(f"{place}{error.strerror or error}", _HINTS.get(error.errno or 0, ""))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
