"""Shows a step's time so far and its count: one live line on a terminal, else plain lines."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from feedstock_gen.cli import console
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.secrets import redact

_SECONDS_BETWEEN_LINES = 30.0
# The rate is taken over at least this much of both: one CUDA kernel can take minutes.
_RATE_WINDOW_SECONDS = 120
_RATE_WINDOW_STEPS = 8


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


class _Progress(Reporter):
    """Keeps the state of the current step. A second thread may read it, to show it."""

    def __init__(self) -> None:
        self.title = ""
        self.started = time.monotonic()
        self.samples: list[tuple[float, int]] = []
        self.amount = ""
        self.share: float | None = None

    def note(self, message: str) -> None:
        console.say(message)

    def warn(self, message: str) -> None:
        console.warn(message)

    def step(self, title: str) -> None:
        self.title, self.started = title, time.monotonic()
        self.samples, self.amount, self.share = [], "", None

    @property
    def so_far(self) -> str:
        return _clock(time.monotonic() - self.started)

    def _time_left(self, done: int, total: int) -> str:
        """Estimates by the recent rate, since early cache hits say nothing of later misses."""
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
        text = console.size_text if unit == "B" else str
        of_total = f"/{text(total)}{self._time_left(done, total)}" if total else ""
        self.amount = f"{text(done)}{of_total}"
        self.share = min(done / total, 1) if total else None


class _LiveLine(_Progress):
    def line(self) -> str:
        bar = "" if (share := self.share) is None else f"[{'#' * int(20 * share):-<20}]"
        return "  ".join(filter(None, [self.so_far, bar, self.amount, redact(self.title)]))


class _PlainLines(_Progress):
    """Writes a line as a step starts, and one each half minute, so that no log looks stuck."""

    def __init__(self) -> None:
        super().__init__()
        self.last_line = self.started

    def step(self, title: str) -> None:
        self.last_line = time.monotonic()
        super().step(title)
        console.say(title)

    def count(self, done: int, total: int | None, unit: str = "") -> None:
        super().count(done, total, unit)
        self.remind()

    def remind(self) -> None:
        if self.title and time.monotonic() - self.last_line >= _SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            state = ", ".join(filter(None, [f"{self.so_far} so far", self.amount]))
            console.say(f"{self.title}: {state}")


@contextmanager
def _plain_lines() -> Iterator[Reporter]:
    lines, ended = _PlainLines(), threading.Event()

    def remind_until_ended() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LINES / 10):
            lines.remind()

    thread = threading.Thread(target=remind_until_ended, daemon=True)
    thread.start()
    try:
        yield lines
    finally:
        ended.set()
        thread.join()


@contextmanager
def _live_line() -> Iterator[Reporter]:
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    state = _LiveLine()
    with Live(
        console=Console(stderr=True),
        get_renderable=lambda: Text(state.line(), no_wrap=True, overflow="ellipsis"),
        transient=True,
        # Results must stay on stdout, where the user may have sent it into a file.
        redirect_stdout=sys.stdout.isatty(),
    ):
        yield state


def progress() -> AbstractContextManager[Reporter]:
    is_live = sys.stderr.isatty() and not os.environ.get("CI") and os.environ.get("TERM") != "dumb"
    return _live_line() if is_live else _plain_lines()
