"""JSON Schemas for editors, made from the models that validate the files."""

import json
from typing import Any

from feedstock_gen.model.feedstock import Feedstock
from feedstock_gen.model.variants import Variants
from feedstock_gen.project.generated import JSON_MARK


def _as_people_type(node: Any) -> Any:
    """The loader also takes an unquoted version, one value for a list, and `x-` keys."""
    if isinstance(node, list):
        return [_as_people_type(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _as_people_type(value) for key, value in node.items()}
    if node.get("type") == "string" and "enum" not in node:
        node["type"] = ["string", "number"]
    elif node.get("type") == "array":
        items = node.pop("items", {})
        del node["type"]
        node["anyOf"] = [{"type": "array", "items": items}, items]
    return node


def schema_files() -> dict[str, str]:
    files = {}
    for name, model in (("variants", Variants), ("feedstock", Feedstock)):
        schema = _as_people_type(model.model_json_schema()) | {"patternProperties": {"^x-": {}}}
        body = json.dumps(schema, indent=1, sort_keys=True).removeprefix("{")
        files[f"schemas/{name}.schema.json"] = f'{JSON_MARK}. Do not edit.",{body}\n'
    return files
