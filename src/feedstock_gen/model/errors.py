"""The errors that reach a user, with their exit codes."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass


class FeedstockError(Exception):
    """Shown as `error: message`, with no traceback. `hint` says what to do next."""

    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class WorkError(FeedstockError):
    """The request was sound, and the work failed."""


class InputError(FeedstockError):
    """Bad input, or an impossible request."""

    exit_code = 2


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


class ProjectError(InputError):
    """Everything that is wrong in a project's files."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(set(problems)))
        lines = [str(problem) for problem in self.problems]
        if len(lines) > 1:
            lines = [f"{len(lines)} problems in the project's files", *(f"  {x}" for x in lines)]
        super().__init__("\n".join(lines))


def suggest(name: str, known: Iterable[str]) -> str:
    """Offers the nearest valid name in a sentence, or failing that all of them."""
    names = list(known)
    if close := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"Perhaps you meant '{close[0]}'."
    return f"Choose from: {', '.join(names)}." if names else "There is none to choose from."
