"""Checks that each name in the project's files stands for something that exists."""

import re
from collections.abc import Collection, Iterator

from feedstock_gen.model.errors import Problem, suggest
from feedstock_gen.model.feedstock import Condition, Feedstock
from feedstock_gen.model.fields import NO_CUDA
from feedstock_gen.model.variants import Variants
from feedstock_gen.project.validation import Locate
from feedstock_gen.project.yaml_reader import KeyPath

# An axis becomes a variant key, a Jinja name and a FEEDSTOCK_ variable, where these are taken.
_RESERVED_AXES = re.compile(
    r"cpu|cuda\d*|py\d*|python|version|hash|linux|osx|win|unix|aarch64|arm64|numpy|match|compiler"
    r"|stdlib|env|cdt|and|or|not|if|else|in|is|true|false|none|on|off|yes|no|null|y|n"
    r"|host|launcher|origin|profile|sample|tuning|variant"
)


def _unknown(
    locate: Locate, path: KeyPath, what: str, name: str | None, known: Collection[str]
) -> Iterator[Problem]:
    if name is not None and name not in known:
        yield locate(path, f"unknown {what} {name!r}. {suggest(name, known)}")


def _cuda_problems(locate: Locate, cudas: tuple[str, ...], variants: Variants) -> Iterator[Problem]:
    for index, cuda in enumerate(cudas):
        yield from _unknown(locate, ("cuda", index), "CUDA", cuda, [NO_CUDA, *variants.toolkits])


def _ci_problems(variants: Variants, recipes: Collection[str], locate: Locate) -> Iterator[Problem]:
    for name in variants.ci.accept_license:
        yield from _unknown(locate, ("ci", "accept_license"), "recipe", name, recipes)
    for key in ("runners", "gpu_runners"):
        for index, runner in enumerate(getattr(variants.ci, key)):
            path = ("ci", key, index)
            for name in runner.recipes:
                yield from _unknown(locate, path, "recipe", name, recipes)
            for marker in (*runner.markers, *runner.without):
                yield from _unknown(locate, path, "axis", marker, ["cuda", *variants.axes])


def variants_problems(
    variants: Variants, recipes: Collection[str], locate: Locate
) -> Iterator[Problem]:
    for index, name in enumerate(variants.recipes):
        yield from _unknown(locate, ("recipes", index), "recipe", name, recipes)
    yield from _cuda_problems(locate, variants.cuda, variants)
    yield from _ci_problems(variants, recipes, locate)
    for key in ("platforms", "cuda", "channels"):
        if not getattr(variants, key):
            yield locate((key,), f"{key} needs at least one value")
    earlier = ["cuda"]
    for name, axis in variants.axes.items():
        path = ("axes", name)
        if _RESERVED_AXES.fullmatch(name):
            yield locate(path, f"{name!r} already means something in a recipe; rename the axis")
        for needed in axis.requires:
            yield from _unknown(locate, (*path, "requires"), "earlier axis", needed, earlier)
        yield from _unknown(locate, (*path, "library"), "library", axis.library, variants.libraries)
        if axis.library and not axis.requires:
            yield locate(path, "an axis with a library needs `requires: cuda`")
        earlier.append(name)


def _conditions(feedstock: Feedstock) -> Iterator[tuple[KeyPath, Condition]]:
    yield from ((("exclude", i), rule) for i, rule in enumerate(feedstock.exclude))
    yield from ((("costs", i), cost) for i, cost in enumerate(feedstock.costs))
    for version, release in feedstock.releases.items():
        at = ("releases", version)
        yield from (((*at, "exclude", i), rule) for i, rule in enumerate(release.exclude))
        yield from (((*at, "sources", n, "when"), s.when) for n, s in release.sources.items())


def feedstock_problems(
    feedstock: Feedstock, variants: Variants, recipes: Collection[str], locate: Locate
) -> Iterator[Problem]:
    for index, axis in enumerate(feedstock.axes):
        yield from _unknown(locate, ("axes", index), "axis", axis, ["cuda", *variants.axes])
    yield from _cuda_problems(locate, feedstock.cuda, variants)
    yield from _unknown(locate, ("prebuilt",), "recipe", feedstock.prebuilt, recipes)
    yield from _unknown(locate, ("library",), "library", feedstock.library, variants.libraries)
    if bool(feedstock.library) == bool(feedstock.releases):
        yield locate(("releases",), "give either `releases` or `library`")
    elif feedstock.releases:
        default = feedstock.default_release
        yield from _unknown(locate, ("default_release",), "release", default, feedstock.releases)
    for path, condition in _conditions(feedstock):
        for key in ("markers", "without"):
            for marker in getattr(condition, key):
                yield from _unknown(locate, (*path, key), "axis", marker, feedstock.axes)
    for version, release in feedstock.releases.items():
        for name in release.libraries:
            path = ("releases", version, "libraries", name)
            yield from _unknown(locate, path, "library", name, variants.libraries)
        files: dict[str, str] = {}
        for name, source in release.sources.items():
            file = source.file_name(version)
            if files.setdefault(file, name) != name:
                cause = f"{files[file]} and {name} are both named {file}; give one another `file`"
                yield locate(("releases", version, "sources", name), cause)
