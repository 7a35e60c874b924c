"""`init`: a working project, made from the bundled recipes."""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.generate.write import generated
from feedstock_gen.maintain import starter
from feedstock_gen.maintain.own_install import own_install
from feedstock_gen.maintain.render import project_files
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import writing


@dataclass(frozen=True)
class Started:
    written: list[str]
    left: list[str]
    """The optional files that the folder had of its own."""
    recipes: list[str]
    install: str


def _with_generated(files: dict[str, bytes]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory(prefix="feedstock-gen-") as scratch:
        for path, content in files.items():
            writing.write_file(Path(scratch, path), content)
        rendered = project_files(load_project(Path(scratch)))
    texts = rendered | {generated.RECORD_PATH: generated.record_text(rendered)}
    return files | {path: text.encode() for path, text in texts.items()}


def _has_other(path: Path, content: bytes) -> bool:
    return os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content)


def init(folder: Path, typed_recipes: Sequence[str] = ()) -> Started:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; init needs a folder")
    matrix = starter.recipe_names(typed_recipes)
    recipes = starter.with_siblings(matrix or starter.bundled_recipes())
    texts = starter.starter_files(recipes, matrix)
    left = [p for p in starter.OPTIONAL_FILES if _has_other(folder / p, starter.bytes_of(texts[p]))]
    texts = {path: text for path, text in texts.items() if path not in left}
    install = own_install()
    origin = starter.Origin(matrix=matrix, install=install.requirement, files=texts)
    ci = starter.with_install(texts[starter.CI_PATH], json.dumps(install.requirement))
    files = {path: starter.bytes_of(text) for path, text in (texts | {starter.CI_PATH: ci}).items()}
    files = _with_generated(files) | install.files | {starter.ORIGIN_PATH: origin.to_bytes()}
    if clashes := sorted(path for path in files if _has_other(folder / path, files[path])):
        more = f" and {len(clashes) - 5} more" if len(clashes) > 5 else ""
        raise InputError(
            f"{folder} already has {', '.join(clashes[:5])}{more}, and init overwrites nothing",
            "Nothing was written. Choose another folder. In a project, `feedstock-gen upgrade` "
            "refreshes these files, and `upgrade --recipe NAME` adds a recipe.",
        )
    folder.mkdir(parents=True, exist_ok=True)
    with writing.holding(folder):
        missing = [path for path in files if not (folder / path).exists()]
        writing.write_files(folder, {folder / path: files[path] for path in missing})
    return Started(missing, left, recipes, install.requirement)
