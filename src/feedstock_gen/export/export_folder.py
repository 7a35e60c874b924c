"""The folder of an export. A later export changes only the files that an earlier one wrote."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import writing
from feedstock_gen.tools.files import folder_files, sha256_of

MANIFEST = ".feedstock-gen-export.json"
_ELSEWHERE = "Nothing was changed. Give --to a new or empty folder."


def _earlier_files(target: Path, kind: str) -> dict[str, str]:
    """Returns the sha256 of each file that the last export wrote there."""
    if target.exists() and not target.is_dir():
        raise InputError(f"--to: {target} is a file", _ELSEWHERE)
    if not target.exists() or not folder_files(target):
        return {}
    try:
        manifest = json.loads((target / MANIFEST).read_bytes())
        if manifest["kind"] == kind:
            return {str(name): str(digest) for name, digest in manifest["files"].items()}
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(f"--to: {target} holds files that `export {kind}` did not write", _ELSEWHERE)


def _refuse_losses(target: Path, earlier: dict[str, str], new: dict[str, str]) -> None:
    def would_be_lost(name: str) -> bool:
        path = target / name
        # A link, or a name with `..`, leads out of the folder.
        if os.path.realpath(path) != str(path) or not path.is_relative_to(target):
            return True
        return path.exists() and (
            not path.is_file() or sha256_of(path) not in (earlier.get(name), new.get(name))
        )

    if lost := sorted(filter(would_be_lost, earlier | new)):
        raise InputError(
            f"--to: the export would overwrite your changes in {target}: {', '.join(lost)}",
            _ELSEWHERE,
        )


def _move_in(staged: Path, target: Path, kind: str) -> None:
    new = {path.relative_to(staged).as_posix(): sha256_of(path) for path in folder_files(staged)}
    earlier = _earlier_files(target, kind)
    _refuse_losses(target, earlier, new)
    stale = [target / name for name in earlier.keys() - new.keys() if (target / name).exists()]
    contents: dict[Path, bytes | Path | None] = {
        target / MANIFEST: json.dumps({"kind": kind, "files": new}, indent=1).encode() + b"\n"
    }
    contents |= {target / name: staged / name for name in new} | dict.fromkeys(stale)
    writing.write_files(target, contents)
    for name in (name for name in new if (staged / name).stat().st_mode & 0o100):
        (target / name).chmod((target / name).stat().st_mode | 0o100)


def copy_file(source: Path, target: Path) -> None:
    """Keeps the executable bit alone: the source may be read-only."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)


@contextmanager
def exporting(target: Path, kind: str, name: str) -> Iterator[Path]:
    """Gives an empty folder called `name`. If the block ends well, its files go to `target`."""
    target = target.resolve()
    with writing.holding(target) if target.is_dir() else nullcontext():
        _earlier_files(target, kind)
    with tempfile.TemporaryDirectory(prefix="feedstock-gen-") as scratch:
        staged = Path(scratch, name)
        staged.mkdir()
        yield staged
        target.mkdir(parents=True, exist_ok=True)
        with writing.holding(target):
            _move_in(staged, target, kind)
