"""What every command has beside its own options: --verbose, and examples in its --help."""

import inspect
import logging
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from feedstock_gen.cli import console
from feedstock_gen.cli.examples import EXAMPLES


class _ToConsole(logging.Handler):
    """Goes through `console.say`, which hides credentials and keeps clear of the progress line."""

    def emit(self, record: logging.LogRecord) -> None:
        console.say(record.getMessage())


def set_verbose(wanted: bool) -> None:
    logger = logging.getLogger("feedstock_gen")
    if wanted and not logger.handlers:
        logger.addHandler(_ToConsole())
        logger.setLevel(logging.DEBUG)


# typer has its own copy of click, whose classes are not public: hence each Any.
def _write_examples(context: Any, formatter: Any) -> None:
    name = context.command_path.removeprefix(context.find_root().command_path).strip()
    with formatter.section("Examples"):
        for arguments, purpose in EXAMPLES.get(name, {}).items():
            indent = " " * formatter.current_indent
            formatter.write(f"{indent}feedstock-gen {arguments}\n{indent}    {purpose}\n")


def _argument_name(argument: Any) -> str:
    # typer's own spelling adds a Python type, braces or a second pair of brackets.
    return str(argument.metavar or argument.name.upper()).strip("[].")


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = ["[OPTIONS]"]
        for each in self.params:
            if each.param_type_name == "argument":
                name = _argument_name(each) if each.required else f"[{_argument_name(each)}]"
                pieces.append(name if each.nargs == 1 else f"{name}...")
        return pieces

    def get_params(self, ctx: Any) -> list[Any]:
        verbose = [each for each in ctx.find_root().command.params if "--verbose" in each.opts]
        return [*super().get_params(ctx), *verbose]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if not (record := parameter.get_help_record(ctx)):
                continue
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((_argument_name(parameter), record[1]))
            else:
                sections.setdefault(parameter.rich_help_panel or "Options", []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(ctx, formatter)


class _Group(TyperGroup):
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(ctx, formatter)


def complete(app: typer.Typer) -> None:
    """Gives every registered command its --verbose and its examples."""
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
        # Left to itself, the list of commands would cut each summary off at the margin.
        command.short_help = (inspect.getdoc(command.callback) or "").partition("\n\n")[0]
    for group in app.registered_groups:
        assert group.typer_instance
        complete(group.typer_instance)
