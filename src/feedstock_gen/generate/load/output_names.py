"""Finds the names of the packages that a recipe can make, under any variant and release."""

import itertools
import math
from collections.abc import Mapping, Sequence

from feedstock_gen.generate import preview
from feedstock_gen.generate.load import template
from feedstock_gen.generate.preview import Preview
from feedstock_gen.generate.recipe_context import generated_context
from feedstock_gen.model.errors import Problem, ProjectError
from feedstock_gen.model.feedstock import Feedstock, Release
from feedstock_gen.model.naming import python_order, python_pin
from feedstock_gen.model.variant_keys import CUDA_KEY, OFF, Value, Zipped
from feedstock_gen.model.variants import Variants
from feedstock_gen.tools.yaml_reader import Document

MAX_NAMINGS = 5_000


def _every_value(
    variants: Variants, feedstock: Feedstock, layered: Sequence[Zipped]
) -> dict[str, Sequence[Value]]:
    def releases(library: str | None) -> list[str]:
        known = variants.libraries.get(library or "")
        return list(known.releases) if known else []

    pythons = sorted(variants.python, key=python_order)
    ceilings = (toolkit.gcc_max for toolkit in variants.toolkits.values())
    gccs = [gcc for gcc in (variants.gcc, variants.preferred_gcc, *ceilings) if gcc]
    values: dict[str, Sequence[Value]] = {
        **{key: [row[key] for row in rows] for rows in layered for key in rows[0]},
        "python_min": [python.removesuffix("t") for python in pythons[:1]],
        "is_abi3": [True, False],
        **variants.pins,
        **feedstock.pins,
        CUDA_KEY: [OFF, *(variants.toolkits if "cuda" in feedstock.axes else ())],
        "python": [python_pin(python) for python in pythons],
        "c_compiler_version": gccs,
        "cxx_compiler_version": gccs,
        "is_python_min": [True, False],
        "package_origin": [feedstock.origin],
        "package_version": releases(feedstock.library),
    }
    for name, axis in variants.axes_of(feedstock.axes).items():
        values[name] = axis.values or [False, True]
        values[f"{name}_version"] = [OFF, *releases(axis.library)]
    return values


def _names_under(name: Preview, values: Mapping[str, Sequence[Value]], platform: str) -> list[str]:
    """Gives what a name becomes under each combination of the values that it uses."""
    columns = {key: set(column) for key, column in values.items() if key in name.words and column}
    if math.prod(map(len, columns.values())) > MAX_NAMINGS:
        cause = f"an output's name depends on over {MAX_NAMINGS} combinations of variant keys"
        raise ProjectError([Problem(name.file, 1, f"{cause}; name it from fewer")])
    names: set[str] = set()
    errors = []
    for row in itertools.product(*columns.values()):
        groups = [[{key: value}] for key, value in zip(columns, row, strict=True)]
        try:
            names |= {package.name for package in name.render(groups, platform)}
        except ProjectError as error:
            # Many of these combinations are never built. For one that is, its plan fails.
            errors.append(error)
    if errors and not names:
        raise errors[0]
    return sorted(names)


def output_names(
    source: Document,
    variants: Variants,
    feedstock: Feedstock,
    layers: Mapping[str, Sequence[Zipped]],
) -> tuple[str, ...]:
    """Gives each name once. Where one is a template, rattler-build says what it can become."""
    names = []
    for written in template.written_names(source):
        if "${{" not in written:
            names.append(written)
            continue
        for version, release in (feedstock.releases or {"": Release()}).items():
            context = generated_context(variants, feedstock, version, release)
            name = preview.of_name(source.text, source.file, written, context)
            for platform in variants.planned_platforms:
                values = _every_value(variants, feedstock, layers.get(platform, ()))
                names += _names_under(name, values, platform)
    return tuple(dict.fromkeys(names))
