"""Progress: one live line on a terminal, and plain lines anywhere else."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from feedstock_gen.build.reporter import Reporter
from feedstock_gen.cli import console

if TYPE_CHECKING:
    from rich.status import Status

_SECONDS_BETWEEN_LINES = 30
# The rate is taken over at least this much of both: one CUDA kernel can take minutes.
_RATE_WINDOW_SECONDS = 120
_RATE_WINDOW_STEPS = 8


class _Progress(Reporter):
    def __init__(self, status: "Status | None") -> None:
        self.status = status
        self.title = ""
        self.samples: list[tuple[float, int]] = []
        self.last_line = 0.0

    def note(self, message: str) -> None:
        console.say(message)

    def warn(self, message: str) -> None:
        console.warn(message)

    def _show(self, text: str) -> None:
        if self.status:
            from rich.text import Text

            self.status.update(Text(text, no_wrap=True, overflow="ellipsis"))
        else:
            console.say(text)
        self.last_line = time.monotonic()

    def step(self, title: str) -> None:
        self.title, self.samples = title, []
        self._show(title)

    def _time_left(self, done: int, total: int) -> str:
        """By the recent rate: cache hits at the start say nothing of the misses that follow."""
        now = time.monotonic()
        far_enough = [
            (when, count)
            for when, count in self.samples
            if now - when >= _RATE_WINDOW_SECONDS and done - count >= _RATE_WINDOW_STEPS
        ]
        then, before = far_enough[-1] if far_enough else self.samples[0]
        if done <= before or now - then < 2:
            return ""
        seconds = (total - done) * (now - then) / (done - before)
        return f", about {seconds / 60:.0f} min left" if seconds > 90 else f", {seconds:.0f} s left"

    def count(self, done: int, total: int | None, unit: str = "") -> None:
        now = time.monotonic()
        if not self.samples or now - self.samples[-1][0] >= 1:
            self.samples = [*self.samples[-_RATE_WINDOW_SECONDS:], (now, done)]
        if now - self.last_line < (0.1 if self.status else _SECONDS_BETWEEN_LINES):
            return
        text = console.size_text if unit == "B" else str
        amount = text(done)
        if total:
            filled = min(20 * done // total, 20)
            bar = f"[{'#' * filled}{'-' * (20 - filled)}] " if self.status else ""
            amount = f"{bar}{amount}/{text(total)}{self._time_left(done, total)}"
        self._show(f"{amount}  {self.title}" if self.status else f"{self.title}: {amount}")


@contextmanager
def progress() -> Iterator[Reporter]:
    if not sys.stderr.isatty() or os.environ.get("CI") or os.environ.get("TERM") == "dumb":
        yield _Progress(None)
        return
    from rich.console import Console

    with Console(stderr=True).status("starting", spinner_style="none") as status:
        yield _Progress(status)
