"""Reads a project's files as they were at a commit."""

from collections.abc import Sequence
from pathlib import Path

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import process


def commit_of(folder: Path, ref: str) -> str:
    if process.run(["git", "rev-parse", "--git-dir"], cwd=folder).code:
        raise InputError(f"--changed-since: {folder} is not in a git repository")
    found = process.run(
        ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"],
        cwd=folder,
    )
    if found.code:
        raise InputError(
            f"--changed-since: git knows no commit {ref!r}",
            "Check the name. In a shallow clone, fetch that commit first.",
        )
    return found.stdout.strip()


def extract(folder: Path, commit: str, paths: Sequence[str], into: Path) -> bool:
    """Writes `paths` of `folder`, as at `commit`, under `into`. False if they cannot be had."""
    archive = into / "tree.tar"
    if process.run(["git", "archive", f"--output={archive}", commit, *paths], cwd=folder).code:
        return False
    # Python's tarfile can extract safely only from 3.11.4, and Debian 12 has 3.11.2.
    return not process.run(["tar", "-xf", archive.name], cwd=into).code
