"""Makes the JSON Schemas for editors from the models: python scripts/write_schemas.py [FOLDER]

They are stored in the package, so that `render` neither pays for them nor varies with pydantic.
"""

import json
import sys
from pathlib import Path
from typing import Any

from feedstock_gen.model.fields import Data

STORED = Path(__file__).resolve().parents[1] / "src/feedstock_gen/maintain/schemas"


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


def main(folder: Path) -> None:
    # Reading the fields' docstrings is slow, and must be asked for before a model is defined.
    Data.model_config["use_attribute_docstrings"] = True
    from feedstock_gen.generate.write.generated import JSON_MARK
    from feedstock_gen.model.feedstock import Feedstock
    from feedstock_gen.model.variants import Variants

    for name, model in (("variants", Variants), ("feedstock", Feedstock)):
        schema = _as_people_type(model.model_json_schema()) | {"patternProperties": {"^x-": {}}}
        body = json.dumps(schema, indent=1, sort_keys=True).removeprefix("{")
        (folder / f"{name}.schema.json").write_text(f'{JSON_MARK}. Do not edit.",{body}\n')


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else STORED)
