"""Turns pydantic's findings into problems with a file, a line and a cause."""

import typing
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from feedstock_gen.model.errors import Problem, ProjectError, suggest
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools.yaml_reader import KeyPath

Model = TypeVar("Model", bound=BaseModel)
Locate = Callable[[KeyPath, str], Problem]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)


def _keys_at(model: type[BaseModel], path: KeyPath) -> list[str]:
    for step in path:
        if info := model.model_fields.get(str(step)):
            model = next(_models_in(info.annotation), model)
    return list(model.model_fields)


def _cause(model: type[BaseModel], error: Any) -> str:
    path = tuple(step for step in error["loc"] if step != "[key]")
    where = ".".join(step for step in path if isinstance(step, str))
    match error["type"]:
        case "extra_forbidden":
            return f"unknown key {path[-1]!r}. {suggest(path[-1], _keys_at(model, path[:-1]))}"
        case "missing":
            return f"{where} is missing"
        case "value_error":
            return f"{where}: {error['ctx']['error']}"
        case _ if error["input"] is None:
            return f"{where} is empty; give it a value, or remove the line"
        case "model_type" | "dict_type":
            return f"{where}: expected `key: value` lines"
        case "string_type":
            return f"{where}: expected one value"
        case _:
            return f"{where}: {error['msg'].lower()}, not {error['input']!r:.80}"


def validate(model: type[Model], data: dict[str, Any], locate: Locate) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        errors = failure.errors()
        # A newer format's other keys would be noise.
        errors = [error for error in errors if error["loc"] == ("format",)] or errors
        raise ProjectError(
            locate(tuple(error["loc"]), redact(_cause(model, error))) for error in errors
        ) from None
