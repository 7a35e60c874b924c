"""Each tutorial's quick commands run in the page's order, and print what the page shows.

A page starts in an empty folder. `<!-- quick -->` marks the `console` block below it, and
`<!-- setup: COMMAND -->` runs a command that the reader does not see, with the checkout in
$REPOSITORY. In the shown output, `...` stands for anything.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import REPOSITORY

PAGES = sorted(REPOSITORY.glob("docs/tutorials/*.md"))
MARKED = re.compile(
    r"<!-- setup: (?P<setup>.*?) -->|<!-- quick -->\s*```console\n(?P<block>.*?)```", re.DOTALL
)
# A command may go on after a backslash, and what follows it up to the next one is its output.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def quick_commands(text):
    for match in MARKED.finditer(text):
        yield from [(match["setup"], "")] if match["setup"] else COMMAND.findall(match["block"])


def first_missing_line(shown, printed):
    """Blanks do not count, since the width of a column depends on rows that may not be shown."""
    text, position = " ".join(printed.split()), 0
    for line in shown.splitlines():
        for piece in (" ".join(piece.split()) for piece in line.split("...")):
            if (position := text.find(piece, position)) < 0:
                return line
            position += len(piece)
    return None


def follow(text, tmp_path):
    """Runs each command in a new shell that has the folder and variables of the one before."""
    (tmp_path / "home").mkdir()
    (state := tmp_path / "state").touch()
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONUNBUFFERED": "1",
        "REPOSITORY": str(REPOSITORY),
        "STATE": str(state),
    }
    keep_state = """trap '{ export -p; printf "cd %q\\n" "$PWD"; } >"$STATE"' EXIT"""
    for command, shown in quick_commands(text):
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f'. "$STATE"; {keep_state}\n{command}'],
            cwd=tmp_path / "home",
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        report = f"$ {command}\n{result.stdout}"
        must_fail = bool(re.search(r"^error:", shown, re.MULTILINE))
        assert (result.returncode != 0) == must_fail, report
        assert first_missing_line(shown, result.stdout) is None, report


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_tutorial(page, tmp_path):
    text = page.read_text()
    assert "<!-- quick -->" in text
    follow(text, tmp_path)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.quick
@pytest.mark.parametrize(
    ("block", "holds"),
    [
        ("$ mkdir a; cd a\n$ export N=3\n$ basename $PWD; seq $N\na\n...\n3\n", True),
        ("$ seq 3\n3\n1\n", False),
        ("$ false\n", False),
        ("$ echo error: none\nerror: none\n", False),
    ],
)
def test_the_runner_notices_a_page_that_is_wrong(block, holds, tmp_path):
    page = f"<!-- quick -->\n```console\n{block}```\n"
    if holds:
        follow(page, tmp_path)
    else:
        with pytest.raises(AssertionError):
            follow(page, tmp_path)
