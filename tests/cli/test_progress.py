"""The time so far, and the time left on a clock that the test sets."""

import re
from types import SimpleNamespace

import pytest
from support import wait_for

from feedstock_gen.cli import progress


@pytest.fixture
def minutes_left(monkeypatch, capsys):
    """Plays (second, objects done) events, and gives the estimate of each line that has one."""

    def play(events, total):
        clock = SimpleNamespace(monotonic=lambda: 0)
        monkeypatch.setattr(progress, "time", clock)
        with progress.progress() as reporter:
            reporter.step("building")
            for second, done in events:
                clock.monotonic = lambda second=second: second
                reporter.count(done, total)
        return [int(n) for n in re.findall(r"about (\d+) min left", capsys.readouterr().err)]

    return play


pytestmark = pytest.mark.quick
CACHE_HITS = [(second, 10 * second) for second in range(101)]


def test_cache_hits_at_the_start_do_not_shorten_the_time_left(minutes_left):
    compiles = [(100 + 6 * n, 1000 + n) for n in range(1, 101)]
    assert minutes_left(CACHE_HITS + compiles, total=1400)[-1] == 30


@pytest.mark.parametrize("apart", [0.5, 3, 40])
def test_objects_that_take_minutes_give_a_steady_time_left(minutes_left, apart):
    # Two compilers end a kernel each every four minutes, so the last 60 take two hours.
    kernels = [
        (100 + 240 * pair + apart * second, 999 + 2 * pair + second)
        for pair in range(1, 11)
        for second in (0, 1)
    ]
    estimates = minutes_left(CACHE_HITS + kernels, total=1080)[-6:]
    assert len(estimates) == 6
    assert all(90 <= minutes <= 170 for minutes in estimates), estimates


def test_a_step_that_counts_nothing_still_shows_its_time(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.01)
    lines = []
    with progress.progress() as reporter:
        reporter.step("solving")
        wait_for(lambda: lines.extend(capsys.readouterr().err.splitlines()) or len(lines) > 1)
    assert lines[0] == "solving"
    assert re.fullmatch(r"solving: 0:\d\d so far", lines[1])
