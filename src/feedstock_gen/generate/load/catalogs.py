"""The catalogs that ship with feedstock-gen, and how a project's files add to them."""

from functools import cache
from pathlib import Path
from typing import Any

from feedstock_gen.model.fields import as_list
from feedstock_gen.tools import yaml_reader

# These files of variants/ are a project's own choices. Every other one there is a catalog.
SETTINGS_FILES = ("matrix.yaml", "ci.yaml")
_WHOLE_LIBRARY = {"title", "defaults", "releases"}


def bundled_root() -> Path:
    """Finds the project that ships with feedstock-gen: in the wheel, or around a checkout."""
    package = Path(__file__).resolve().parents[2]
    checkout = package.parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else checkout


def catalog_files() -> list[Path]:
    files = (bundled_root() / "variants").glob("*.yaml")
    return sorted(path for path in files if path.name not in SETTINGS_FILES)


def _merged(base: Any, own: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _merged(base.get(key), value) for key, value in own.items()}


@cache
def bundled_facts() -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for path in catalog_files():
        data = yaml_reader.read(path, bundled_root()).data
        facts = _merged(facts, {k: v for k, v in data.items() if not k.startswith("x-")})
    return {key: value for key, value in facts.items() if key != "format"}


def _architectures(base: list[Any], own: list[Any]) -> list[Any]:
    # A project's rows come first, and take their architectures out of the bundled rows.
    taken = [arch for row in own if isinstance(row, dict) for arch in as_list(row.get("archs"))]
    rest = (row | {"archs": [a for a in as_list(row["archs"]) if a not in taken]} for row in base)
    return [*own, *(row for row in rest if row["archs"])]


def over_catalogs(own: dict[str, Any]) -> dict[str, Any]:
    """Lays a project's keys over the catalogs: mappings are merged, and other values replaced.

    A library that is given whole, with its title, defaults and releases, keeps just those
    releases. Otherwise a newer feedstock-gen could change which of them such a project builds.
    """
    base = bundled_facts()
    result: dict[str, Any] = _merged(base, own)
    if "architectures" in own:
        rows = as_list(own["architectures"] or None)
        result["architectures"] = _architectures(base["architectures"], rows)
    libraries = own.get("libraries")
    for name, library in libraries.items() if isinstance(libraries, dict) else ():
        if isinstance(library, dict) and library.keys() >= _WHOLE_LIBRARY:
            result["libraries"][name] = result["libraries"][name] | {
                "releases": library["releases"]
            }
    return result
