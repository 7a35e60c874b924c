"""The workflow that `export workflow` keeps in a feedstock, beside conda-smithy's files."""

import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from feedstock_gen.ci.workflow import SHARDS_VARIABLE
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import writing

PATH = ".github/workflows/feedstock-gen.yml"
WHEEL_FOLDER = ".github/feedstock-gen"
_HEADER = "# Written by `feedstock-gen export workflow`, with this digest of the lines below: "


def _text_in(root: Path) -> str | None:
    return (root / PATH).read_text("utf-8-sig", "replace") if (root / PATH).is_file() else None


def _with_header(body: str) -> str:
    return f"{_HEADER}{hashlib.sha256(body.encode()).hexdigest()[:12]}\n{body}"


def exists(root: Path) -> bool:
    return (root / PATH).is_file()


def shards_in(root: Path) -> int | None:
    """Reads the number of shards that the workflow was given, if any."""
    found = re.search(rf"""^ +{SHARDS_VARIABLE}: *["']?([1-9]\d*)""", _text_in(root) or "", re.M)
    return int(found[1]) if found else None


def write(
    root: Path, body: str, wheels: Mapping[str, bytes], say: Callable[[str], None]
) -> list[str]:
    """Writes the workflow and the wheel that it installs, and lists them."""
    with writing.holding(root, say):
        old = _text_in(root)
        if old is not None and old != _with_header(old.partition("\n")[2]):
            raise InputError(
                f"{root / PATH} has changes that `export workflow` did not write",
                "Nothing was changed. To write it anew, move it away first.",
            )
        files = {PATH: _with_header(body).encode(), **wheels}
        earlier = dict.fromkeys((root / WHEEL_FOLDER).glob("feedstock_gen-*.whl"))
        writing.write_files(root, earlier | {root / path: each for path, each in files.items()})
    return list(files)
