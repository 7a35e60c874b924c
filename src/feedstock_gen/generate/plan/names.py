"""Reads the name of a variant."""

import difflib
from collections.abc import Iterable

from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.naming import NO_CUDA, AmbiguousVersion, Variant, cuda_version, name_words


def feature_axes(project: Project, recipe: Recipe) -> tuple[str, ...]:
    """Names the recipe's axes in the project's order, which is the order of the markers."""
    return tuple(project.variants.axes_of(recipe.feedstock.axes))


def parse_variant(project: Project, recipe: Recipe, text: str, known: Iterable[str]) -> Variant:
    """Reads a variant's name, in which an axis that is left out is off or has its first value.

    `known` are the names that can be built, which are offered for a mistyped one.
    """
    first, *markers = name_words(text)

    def refusal(cause: str, hint: str = "") -> InputError:
        message = f"--variant {text!r} is unknown to {recipe.name}: {cause}"
        return InputError(message, hint or suggest(text, known))

    try:
        cuda = cuda_version(first)
    except AmbiguousVersion as error:
        raise refusal(str(error)) from None
    except ValueError:
        raise refusal("a name starts with cpu or cudaXYZ") from None
    if cuda != NO_CUDA and "cuda" not in recipe.feedstock.axes:
        raise refusal("its feedstock.yaml has no cuda axis")
    if cuda != NO_CUDA and cuda not in project.variants.toolkits:
        raise refusal(f"the catalog has no CUDA {cuda}")

    axes = project.variants.axes_of(recipe.feedstock.axes)
    valid = project.variants.markers_of(axes)
    for stray in (marker for marker in markers if marker not in valid):
        if stray in axes:
            raise refusal(f"the axis {stray} has values", suggest("", axes[stray].values))
        # An opt-in axis is in none of the known names, so its marker is offered on its own.
        opt_in = project.variants.markers_of([name for name in axes if axes[name].opt_in])
        close = difflib.get_close_matches(stray, opt_in, n=1)
        raise refusal(f"it has no axis {stray!r}", suggest(stray, close) if close else "")
    features: list[str] = []
    for name, axis in axes.items():
        given = [marker for marker in axis.values or (name,) if marker in markers]
        if len(given) > 1:
            raise refusal(f"{' and '.join(given)} are values of one axis, {name}", "Keep one.")
        features += given or axis.values[:1]
    return Variant(cuda, tuple(features))
