"""What every command has: a --help that a newcomer can read, and --verbose."""

import os
import pty
import re
import shlex
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from feedstock_gen.cli import app
from feedstock_gen.cli.examples import EXAMPLES


def command_names(command, start=()):
    yield " ".join(start)
    for name, each in getattr(command, "commands", {}).items():
        yield from command_names(each, (*start, name))


ROOT = typer.main.get_command(app)
NAMES = list(command_names(ROOT))


@pytest.mark.quick
@pytest.mark.parametrize("name", NAMES)
def test_help_has_examples_and_no_python_types(name):
    text = CliRunner().invoke(app, [*name.split(), "--help"], prog_name="feedstock-gen").output
    assert f"Examples:\n  feedstock-gen {name}" in text
    assert not re.search(r"<(bool|str|path|int)>|\[\[|\{[A-Za-z]+\}", text)


@pytest.mark.quick
@pytest.mark.parametrize("example", [each for name in NAMES for each in EXAMPLES.get(name, ())])
def test_an_example_is_a_valid_command_line(example):
    words, command, context = shlex.split(example), ROOT, None
    while hasattr(command, "commands"):
        context = command.context_class(command, parent=context)
        command = command.commands[words.pop(0)]
    if words != ["--help"]:
        command.make_context(command.name, words, parent=context)  # raises if it cannot parse


def test_verbose_shows_the_programs_that_run_and_every_check(sandbox):
    sandbox.add_tiny_recipe(tests="tests:\n  - script: test -e $PREFIX/share/tiny.txt\n")
    build = ("build", "tiny", "--variant", "cpu")
    loud = sandbox.run(*build, "--verbose")
    assert re.search(r"^\$ .*call_rattler_build\.py$", loud.stderr, re.MULTILINE)
    assert "test -e" in loud.stdout
    assert "test -e" in sandbox.run("-v", *build).stdout
    quiet = sandbox.run(*build)
    assert re.search(r"passed +1 test and \d+ checks of `verify`", quiet.stdout)
    assert "test -e" not in quiet.stdout


def test_a_terminal_shows_the_time_so_far_and_the_bytes():
    script = (
        "import time\nfrom feedstock_gen.cli.progress import progress\n"
        "with progress() as reporter:\n"
        "    reporter.step('downloading x'); reporter.count(5e6, 2e7, 'B'); time.sleep(1.1)\n"
        "    print('the result')\n"
    )
    ours, theirs = pty.openpty()
    env = os.environ | {"CI": "", "TERM": "xterm", "COLUMNS": "100"}
    result = subprocess.run(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=theirs, env=env, text=True
    )
    shown = os.read(ours, 100_000).decode()
    os.close(ours), os.close(theirs)
    assert re.search(r"0:0[1-9]  \[#{5}-{15}\]  5 MB/20 MB  downloading x", shown)
    assert result.stdout == "the result\n"
