"""Loads a recipe.in.yaml as rattler-build must get it, with the person's comments and quotes.

rattler-build reads neither aliases, nor `x-` keys, nor an `if` among the outputs.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from feedstock_gen.model.errors import Problem, ProjectError
from feedstock_gen.model.fields import as_list
from feedstock_gen.tools import round_trip
from feedstock_gen.tools.round_trip import unshared


def _unconditional(items: Any, skips: tuple[str, ...] = ()) -> Iterator[CommentedMap]:
    """Yields the outputs under any `if`, each with a `skip` for the conditions above it."""
    for item in as_list(items):
        if "if" in item:
            condition = item["if"]
            yield from _unconditional(item.get("then"), (*skips, f"not ({condition})"))
            yield from _unconditional(item.get("else"), (*skips, str(condition)))
            continue
        # A staging output has no `skip`, and is built only for an output that inherits it.
        if skips and "staging" not in item:
            build = item.setdefault("build", CommentedMap())
            build["skip"] = CommentedSeq([*skips, *as_list(build.get("skip"))])
        yield item


@lru_cache(maxsize=32)
def _parsed(text: str) -> CommentedMap:
    document = round_trip.load(text)
    for key in [key for key in document if str(key).startswith("x-")]:
        del document[key]
    if any("if" in output for output in document.get("outputs", ())):
        document["outputs"] = CommentedSeq(_unconditional(document["outputs"]))
    for output in package_outputs(document):
        output["package"].setdefault("version", "${{ version }}")
    return document


def load(text: str, file: str) -> CommentedMap:
    """Gives a document that the caller may change. `file` is its path, for errors."""
    try:
        document: CommentedMap = unshared(_parsed(text))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"not valid YAML: {getattr(error, 'problem', error)}"
        raise ProjectError([Problem(file, mark.line + 1 if mark else 1, cause)]) from None
    return document


def package_outputs(document: CommentedMap) -> list[CommentedMap]:
    """Gives the outputs that make a package. A recipe with no `outputs` is its own."""
    return [output for output in document.get("outputs", [document]) if "staging" not in output]


def as_multi_output(document: CommentedMap) -> None:
    """Moves the one package of a recipe under `outputs`, where a second can join it."""
    if "outputs" not in document:
        place = list(document).index("package")
        keys = [key for key in ("package", "build", "requirements", "tests") if key in document]
        output = CommentedMap((key, document.pop(key)) for key in keys)
        document.insert(min(place, len(document)), "recipe", unshared(output["package"]))
        before_about = [key for key in document if key not in ("about", "extra")]
        document.insert(len(before_about), "outputs", CommentedSeq([output]))
