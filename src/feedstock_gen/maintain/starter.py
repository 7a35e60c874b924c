"""The files that `init` hands to a user to edit, and the project's record of them."""

import json
import re
import tarfile
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from importlib import resources
from pathlib import Path

from pydantic import BaseModel, ValidationError

from feedstock_gen import __version__
from feedstock_gen.generate.load.catalogs import SETTINGS_FILES, bundled_root
from feedstock_gen.generate.write.generated import JSON_MARK, MARK, RECORD_PATH
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.tools import yaml_reader
from feedstock_gen.tools.files import folder_files

ORIGIN_PATH = ".feedstock-gen/origin.json"
CI_PATH = "variants/ci.yaml"
# A folder may have these of its own already.
OPTIONAL_FILES = ("README.md", ".gitignore", ".gitattributes")
INSTALL_VALUE = re.compile(r"(?m)(?<=^  install: )\S+")
_GITIGNORE = "# Built packages, and downloads that were put here by hand.\n/output/\n/sources/\n"
_GITATTRIBUTES = f"""\
# A shell script with CRLF line ends does not run.
*.sh text eol=lf

# feedstock-gen writes these, and GitHub folds them in a diff.
/{ORIGIN_PATH} linguist-generated
/{RECORD_PATH} linguist-generated merge=union
/.ci_support/*.yaml linguist-generated
/recipes/*/conda_build_config.yaml linguist-generated
/recipes/*/recipe.yaml linguist-generated
/recipes/*/toolchain/* linguist-generated
/schemas/*.json linguist-generated
"""


class Origin(BaseModel):
    """What `init` or the last `upgrade` wrote. `upgrade` tells the user's edits from it."""

    version: str = __version__
    matrix: list[str] = []
    """The recipes that were named with --recipe."""
    install: str | None = None
    files: dict[str, str] = {}
    """The text of each file as it was handed out, with `install: .` in variants/ci.yaml."""

    def to_bytes(self) -> bytes:
        return f"{json.dumps(self.model_dump(), indent=1, sort_keys=True)}\n".encode()


def read_origin(root: Path) -> Origin | None:
    try:
        return Origin.model_validate(json.loads((root / ORIGIN_PATH).read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, ValidationError):
        raise InputError(
            f"{ORIGIN_PATH} is damaged",
            "Restore it from git. After a merge conflict in it, take either side.",
        ) from None


def text_of(content: bytes) -> str:
    """Bytes that are not UTF-8 survive this and `bytes_of`."""
    return content.decode(errors="surrogateescape").replace("\r\n", "\n")


def bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _editable(files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    texts = {path: text_of(content) for path, content in files}
    return {path: text for path, text in texts.items() if not text.startswith((MARK, JSON_MARK))}


def first_release_files() -> dict[str, bytes]:
    """Returns the project that the first release's `init` wrote, with no record of it."""
    archive = resources.files(__package__).joinpath("first_release.tar.gz")
    with archive.open("rb") as stream, tarfile.open(fileobj=stream) as tar:
        files = {entry.name: file.read() for entry in tar if (file := tar.extractfile(entry))}
    return files | {".gitignore": _GITIGNORE.encode()}


def first_release_origin() -> Origin:
    return Origin(version="0.1.0", files=_editable(first_release_files().items()))


def recipe_of(path: str) -> str | None:
    return path.split("/")[1] if path.startswith("recipes/") else None


@cache
def _prebuilt_siblings() -> dict[str, str | None]:
    """Has every bundled recipe, with the one that its --prebuilt takes."""
    files = sorted(bundled_root().glob("recipes/*/feedstock.yaml"))
    return {f.parent.name: yaml_reader.read(f, bundled_root()).data.get("prebuilt") for f in files}


def bundled_recipes() -> list[str]:
    return list(_prebuilt_siblings())


def recipe_names(typed: Iterable[str]) -> list[str]:
    """Checks the values of --recipe."""
    names = list(dict.fromkeys(n.strip().lower() for value in typed for n in value.split(",")))
    for name in names:
        if name not in bundled_recipes():
            raise InputError(
                f"--recipe: feedstock-gen has no recipe {name!r}",
                f"{suggest(name, bundled_recipes())} For a package of your own, start from "
                "`--recipe example`.",
            )
    return names


def with_siblings(names: Collection[str]) -> list[str]:
    """Adds each recipe's prebuilt sibling, since the two share their promises."""
    pairs = (pair for pair in _prebuilt_siblings().items() if set(pair) & set(names))
    return sorted({name for pair in pairs for name in pair if name})


def starter_files(recipes: Iterable[str], matrix: Sequence[str]) -> dict[str, str]:
    """Gives the files of `recipes` and of the project itself, in which CI builds `matrix`."""
    root = bundled_root()
    paths = [root / "variants" / name for name in SETTINGS_FILES]
    paths += [path for name in recipes for path in folder_files(root / "recipes" / name)]
    files = _editable((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths)
    if matrix:
        listed = f"recipes: [{', '.join(matrix)}]"
        settings = files["variants/matrix.yaml"]
        files["variants/matrix.yaml"] = re.sub(r"(?m)^recipes: .*", listed, settings)
    readme = resources.files(__package__).joinpath("starter_readme.md").read_text("utf-8")
    return files | {"README.md": readme, ".gitignore": _GITIGNORE, ".gitattributes": _GITATTRIBUTES}


def with_install(ci_text: str, value: str) -> str:
    """Sets `install` in the text of variants/ci.yaml. `value` is YAML, with its quotes."""
    return INSTALL_VALUE.sub(lambda _: value, ci_text, count=1)
