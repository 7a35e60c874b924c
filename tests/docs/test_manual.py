"""The manual's commands run, and print what it shows. Its builds run as far as their plans."""

import re
import shlex

import pytest
from support import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
TUTORIALS = sorted(REPOSITORY.glob("docs/tutorials/*.md"))
QUICK = ("matrix", "catalog", "render", "init", "build")
EXAMPLES = [
    pytest.param(shlex.split(command), shown, id=f"{page.name}: {command}")
    for page in PAGES
    for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    for command, shown in re.findall(
        r"^\$ feedstock-gen (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE
    )
    if command.split()[0] in QUICK
]


@pytest.mark.parametrize(("arguments", "shown"), EXAMPLES)
def test_a_quick_command(sandbox, arguments, shown):
    is_build, is_refusal = arguments[0] == "build", shown.startswith("error:")
    result = sandbox.run(*arguments, *["--dry-run"] * is_build, code=2 if is_refusal else 0)
    if is_refusal or not is_build:
        assert " ".join(shown.split()) in " ".join((result.stdout + result.stderr).split())


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", PAGES[0].read_text(), re.MULTILINE)
    setup, _, tests = command.rpartition(" && ")
    assert {setup, tests} <= set((REPOSITORY / ".ci/run").read_text().splitlines())


@pytest.mark.parametrize("page", [*PAGES, *TUTORIALS], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
