"""Reads variant names and the other choices of the command line."""

import re
from collections.abc import Callable, Iterable

from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.fields import NO_CUDA, cuda_version
from feedstock_gen.model.plan import Variant
from feedstock_gen.model.project import Project, Recipe
from feedstock_gen.model.secrets import redact


def feature_axes(project: Project, recipe: Recipe) -> tuple[str, ...]:
    """The recipe's axes in the project's order, which is the order of the markers."""
    return tuple(axis for axis in project.variants.axes if axis in recipe.feedstock.axes)


def clean(option: str, parse: Callable[[str], str], values: Iterable[str]) -> tuple[str, ...]:
    """Each value of a repeatable option in its one spelling; commas separate values too."""
    try:
        return tuple(dict.fromkeys(parse(part) for value in values for part in value.split(",")))
    except ValueError as error:
        raise InputError(redact(f"{option}: {error}")) from None


def parse_variant(project: Project, recipe: Recipe, text: str, known: Iterable[str]) -> Variant:
    """`known` are the names to offer for a mistyped one."""
    first, *markers = re.split(r"[_+-]", text.strip().lower())
    axes = feature_axes(project, recipe)

    def refusal(cause: str, hint: str = "") -> InputError:
        message = f"--variant {text!r} is unknown to {recipe.name}: {cause}"
        return InputError(message, hint or suggest(text, known))

    try:
        cuda = cuda_version(first)
    except ValueError as error:
        cause = str(error) if "ambiguous" in str(error) else "a name starts with cpu or cudaXYZ"
        raise refusal(cause) from None
    if cuda != NO_CUDA and "cuda" not in recipe.feedstock.axes:
        raise refusal("its feedstock.yaml has no cuda axis")
    if cuda != NO_CUDA and cuda not in project.variants.toolkits:
        raise refusal(f"the catalogue in variants/ has no CUDA {cuda}")
    if stray := [marker for marker in markers if marker not in axes]:
        mended = [f"{first}_{'_'.join(markers)}".replace(stray[0], axis) for axis in axes]
        raise refusal(f"it has no axis {stray[0]!r}", suggest(text, [*known, *mended]))
    return Variant(cuda, tuple(axis for axis in axes if axis in markers))
