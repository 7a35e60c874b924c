"""Printing. Results go to stdout; progress, warnings and errors to stderr."""

import json
import logging
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from feedstock_gen.model.checks import Check
from feedstock_gen.model.secrets import redact

_COLOURS = {"error": 31, "failed": 31, "warning": 33, "skipped": 33, "waived": 33, "passed": 32}


def coloured(word: str, stream: Any = None) -> str:
    """Returns a status word in its colour, if the stream is a terminal that wants colours."""
    wanted = (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR")
    code = _COLOURS.get(word.strip())
    return f"\x1b[{code}m{word}\x1b[0m" if wanted and code else word


def verbose() -> bool:
    """Tells whether --verbose was given. Without it, a report only counts what passed."""
    return logging.getLogger("feedstock_gen").isEnabledFor(logging.DEBUG)


def say(message: str) -> None:
    print(redact(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"{coloured('warning', sys.stderr)}: {message}")


def show_error(message: str, hint: str = "") -> None:
    say(f"{coloured('error', sys.stderr)}: {message}" + (f"\n{hint}" if hint else ""))


def print_json(value: Any, *, one_line: bool = False) -> None:
    print(json.dumps(value, indent=None if one_line else 2))


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]], indent: str = "") -> None:
    """Prints aligned columns. The last one wraps on a terminal, and never in a pipe."""
    lines = [*([titles] if titles else []), *rows]
    if not lines:
        return
    widths = [max(len(line[i]) for line in lines) + 2 for i in range(len(lines[0]) - 1)]
    margin = len(indent) + sum(widths)
    room = shutil.get_terminal_size().columns - margin if sys.stdout.isatty() else 0
    for *cells, last in lines:
        parts = redact(last).splitlines()
        if room >= 30:
            parts = [piece for part in parts for piece in textwrap.wrap(part, room)]
        start = "".join(coloured(cell.ljust(w)) for cell, w in zip(cells, widths, strict=True))
        print(f"{indent}{start}{(chr(10) + ' ' * margin).join(parts)}".rstrip())


def check_row(check: Check) -> tuple[str, str]:
    return check.status, ": ".join(filter(None, (check.name, check.explanation)))


def size_text(count: float) -> str:
    for unit in ("B", "kB", "MB"):
        if count < 1000:
            return f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"
