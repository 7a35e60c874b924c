"""Asks git about a project or a source: its commit, its changes and its files at a commit."""

import shutil
import tempfile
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


def _answer(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> str | None:
    """Gives None where git is not installed, or has no answer in `folder`."""
    if not shutil.which("git") or not folder.is_dir():
        return None
    result = process.run(["git", "--no-optional-locks", *arguments], cwd=folder, env=env)
    return None if result.code else result.stdout.rstrip("\n")


def resolve(folder: Path, revision: str = "HEAD") -> str | None:
    """Gives the commit that `revision` names in the repository that `folder` is in."""
    return _answer(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def description(folder: Path) -> str:
    """Gives the checked-out commit with its nearest tag, or nothing if there is none."""
    return _answer(folder, "describe", "--always", "--tags", "--long", "--abbrev=40") or ""


def has_files(folder: Path) -> bool:
    """Tells whether the last commit of the repository that `folder` is in has files in it."""
    return bool(_answer(folder, "ls-tree", "HEAD"))


def has_uncommitted(folder: Path, paths: Sequence[Path]) -> bool:
    """Tells whether any of `paths` has files that are new or differ from the last commit."""
    literal = [f":(literal){path}" for path in paths]
    listed = _answer(folder, "status", "--porcelain", "--untracked-files=normal", "--", *literal)
    return listed != ""


def ignored_in(folder: Path) -> set[Path]:
    """Lists what the .gitignore files inside `folder` name, if it is in a repository.

    As in rattler-build, the files of its parents and the user's own patterns do not count.
    """
    if not (repository := _answer(folder, "rev-parse", "--absolute-git-dir")):
        return set()

    def listed(*options: str) -> list[str]:
        names = _answer(
            folder,
            *(f"--git-dir={repository}", "--work-tree=.", "-c", "core.ignoreCase=false"),
            *("ls-files", "-z", "--others", *options),
            # With no index, a file that is both tracked and ignored counts as ignored.
            env={"GIT_INDEX_FILE": f"{repository}/no-index"},
        )
        return list(filter(None, (names or "").split("\0")))

    # rattler-build lets such a file take back what a .gitignore names.
    if listed("--", ":(glob)**/.condapackageignore"):
        return set()
    ignored = listed("--ignored", "--directory", "--exclude-per-directory=.gitignore")
    return {folder / name for name in ignored}


def differ(folder: Path, commit: str, paths: Sequence[str]) -> bool:
    """Tells whether paths differ from a commit. New files count, and so does any doubt."""
    literal = [f":(literal){path}" for path in paths]
    for question in (
        ("diff", "--name-only", commit),
        ("ls-files", "--others", "--exclude-standard"),
    ):
        answer = process.run(["git", *question, "--", *literal], cwd=folder)
        if answer.code or answer.stdout:
            return True
    return False


def merged(base: bytes, one: bytes, other: bytes) -> bytes | None:
    """Gives None where the changes touch each other, or where there is no git to merge them."""
    if not shutil.which("git"):
        return None
    with tempfile.TemporaryDirectory(prefix="feedstock-gen-") as scratch:
        files = {"one": one, "base": base, "other": other}
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        failed = process.run(["git", "merge-file", *files], cwd=Path(scratch)).code
        return None if failed else Path(scratch, "one").read_bytes()
