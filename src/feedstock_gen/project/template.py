"""What the loader needs to know of a recipe.in.yaml, and what it must not hold."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from feedstock_gen.model.errors import Problem
from feedstock_gen.model.project import Output
from feedstock_gen.project.yaml_reader import Document, KeyPath

_GENERATED_CONTEXT = ("version", "build_number", "variant_name", "cuda_enabled", "cuda_major")
_NAME = r"[a-z0-9_][a-z0-9_.-]*"


def _section(node: Any, key: str) -> dict[str, Any]:
    value = node.get(key) if isinstance(node, dict) else None
    return value if isinstance(value, dict) else {}


def _specs(node: Any) -> Iterator[str]:
    """The entries of a requirements list, under whatever conditions they stand."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _specs(item)
    elif isinstance(node, dict):
        yield from _specs([node.get("then"), node.get("else")])


def _names(output: Any, *kinds: str) -> set[str]:
    specs = _specs([_section(output, "requirements").get(kind) for kind in kinds])
    return {match[0] for spec in specs if (match := re.match(_NAME, spec))}


def _output_nodes(document: Document) -> list[tuple[KeyPath, Any]]:
    outputs = document.data.get("outputs")
    if isinstance(outputs, list):
        return [(("outputs", index), output) for index, output in enumerate(outputs)]
    return [((), document.data)]


def _package_name(document: Document, output: Any) -> str:
    def expand(match: re.Match[str]) -> str:
        value = str(_section(document.data, "context").get(match[1], match[0]))
        return value.lower() if match[2] else value

    name = str(_section(output, "package").get("name") or "")
    return re.sub(r"\$\{\{\s*(\w+)\s*(\|\s*lower\s*)?\}\}", expand, name)


def outputs_of(document: Document) -> tuple[Output, ...]:
    def per_python(output: Any) -> bool:
        host = _specs(_section(output, "requirements").get("host"))
        return "python" in host and "noarch" not in _section(output, "build")

    return tuple(
        Output(
            _package_name(document, output), per_python(output), "skip" in _section(output, "build")
        )
        for _, output in _output_nodes(document)
        if not (isinstance(output, dict) and "staging" in output)
    )


def requirements_of(document: Document) -> frozenset[str]:
    nodes = _output_nodes(document)
    return frozenset().union(*(_names(output, "build", "host", "run") for _, output in nodes))


def _shape_problems(document: Document, path: KeyPath, node: dict[str, Any]) -> Iterator[Problem]:
    for key in ("context", "build", "requirements", "package", "recipe", "extra", "staging"):
        if key in node and not isinstance(node[key], dict):
            yield document.problem((*path, key), f"{key}: expected `key: value` lines")
    build = _section(node, "build")
    for key in ("number", "string"):
        if key in build:
            cause = f"build.{key} is generated; remove it (feedstock.yaml has build_number)"
            yield document.problem((*path, "build", key), cause)
    if not isinstance(build.get("variant", {}), dict):
        yield document.problem((*path, "build", "variant"), "variant: expected `key: value` lines")
    if not isinstance(_section(build, "script").get("env", {}), dict):
        yield document.problem((*path, "build", "script"), "env: expected `key: value` lines")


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
    if not outputs_of(document):
        yield document.problem(("outputs",), "outputs: none of them makes a package")
    seen = set()
    for path, output in _output_nodes(document):
        for kind in ("build", "host"):
            for spec in set(_specs(_section(output, "requirements").get(kind))) & set(axes):
                yield document.problem(
                    (*path, "requirements", kind),
                    f"a bare {spec!r} would be pinned to that axis's value; write '{spec} >=0'",
                )
        if isinstance(output, dict) and "staging" in output:
            yield from _shape_problems(document, path, output)
            continue
        name = _package_name(document, output)
        if not re.fullmatch(_NAME, name):
            yield document.problem(
                (*path, "package", "name"),
                f"an output needs a plain package.name (a-z 0-9 _ . -), not {name!r}; "
                "put a condition on it in its build.skip",
            )
            continue
        if name in seen:
            yield document.problem((*path, "package", "name"), f"a second output named {name!r}")
        seen.add(name)
        yield from _shape_problems(document, path, output)
