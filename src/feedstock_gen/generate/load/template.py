"""Checks the shape of a recipe.in.yaml, and that it holds nothing which is generated."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from feedstock_gen.model.errors import Problem
from feedstock_gen.tools.yaml_reader import Document, KeyPath

_GENERATED_CONTEXT = ("version", "build_number", "variant_name", "cuda_enabled", "cuda_major")
_NAME = r"[a-z0-9_][a-z0-9_.-]*"
_MAPPINGS = ("context", "build", "requirements", "package", "recipe", "about", "extra", "staging")


def _section(node: Any, key: str) -> dict[str, Any]:
    value = node.get(key) if isinstance(node, dict) else None
    return value if isinstance(value, dict) else {}


def _entries(node: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """Yields the entries of a list with their paths, under whatever conditions they stand."""
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _entries(item, (*path, index))
    elif isinstance(node, dict) and "if" in node:
        for branch in ("then", "else"):
            if node.get(branch) is not None:
                yield from _entries(node[branch], (*path, branch))
    else:
        yield path, node


def _outputs(document: Document) -> list[tuple[KeyPath, Any]]:
    if "outputs" in document.data:
        return list(_entries(document.data["outputs"], ("outputs",)))
    return [((), document.data)]


def _is_staging(output: Any) -> bool:
    return isinstance(output, dict) and "staging" in output


def _name_of(output: Any) -> str:
    return str(_section(output, "package").get("name") or "")


def written_names(document: Document) -> list[str]:
    """Gives each package's name as the recipe has it, which may be a template."""
    return [_name_of(output) for _, output in _outputs(document) if not _is_staging(output)]


def _shape_problems(document: Document, path: KeyPath, node: dict[str, Any]) -> Iterator[Problem]:
    for key in _MAPPINGS:
        if key in node and not isinstance(node[key], dict):
            yield document.problem((*path, key), f"{key}: expected `key: value` lines")
    build = _section(node, "build")
    if "number" in build:
        cause = "build.number is generated; remove it (feedstock.yaml has build_number)"
        yield document.problem((*path, "build", "number"), cause)
    if not isinstance(build.get("string", ""), str):
        yield document.problem((*path, "build", "string"), "string: expected one value")
    if not isinstance(build.get("variant", {}), dict):
        yield document.problem((*path, "build", "variant"), "variant: expected `key: value` lines")
    if not isinstance(_section(build, "script").get("env", {}), dict):
        yield document.problem((*path, "build", "script"), "env: expected `key: value` lines")


def _bare_axes(
    document: Document, path: KeyPath, output: Any, axes: Collection[str]
) -> Iterator[Problem]:
    for kind in ("build", "host"):
        specs = _section(output, "requirements").get(kind)
        for place, spec in _entries(specs, (*path, "requirements", kind)):
            if isinstance(spec, str) and spec in axes:
                cause = f"a bare {spec!r} would be pinned to that axis's value; write '{spec} >=0'"
                yield document.problem(place, cause)


def problems_of(document: Document, axes: Collection[str]) -> Iterator[Problem]:
    for key in _GENERATED_CONTEXT:
        if key in _section(document.data, "context"):
            yield document.problem(("context", key), f"context.{key} is generated; remove it")
    yield from _shape_problems(document, (), document.data)
    if "outputs" in document.data and not (
        isinstance(document.data["outputs"], list) and document.data["outputs"]
    ):
        yield document.problem(("outputs",), "outputs: expected a list of outputs")
        return
    if not written_names(document):
        yield document.problem(("outputs",), "outputs: none of them makes a package")
    for path, output in _outputs(document):
        yield from _bare_axes(document, path, output, axes)
        name = _name_of(output)
        if _is_staging(output) or "${{" in name or re.fullmatch(_NAME, name):
            yield from _shape_problems(document, path, output)
        else:
            yield document.problem(
                (*path, "package", "name"),
                f"an output needs a package.name of a-z 0-9 _ . - or a template, not {name!r}",
            )
