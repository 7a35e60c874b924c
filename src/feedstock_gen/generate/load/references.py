"""Checks that each name in the project's files stands for something that exists."""

import re
from collections.abc import Collection, Iterator

from feedstock_gen.model.errors import InputError, Problem, suggest
from feedstock_gen.model.feedstock import Condition, Feedstock, Release
from feedstock_gen.model.machines import CPU, FLEET, HERE
from feedstock_gen.model.naming import NO_CUDA
from feedstock_gen.model.variant_keys import PLANNED_KEYS
from feedstock_gen.model.variants import Variants
from feedstock_gen.tools.validation import Locate
from feedstock_gen.tools.yaml_reader import KeyPath

# An axis becomes a variant key, a Jinja name and a FEEDSTOCK_ variable, where these are taken.
_RESERVED_AXES = re.compile(
    r"cpu|cuda\d*|py\d*|python|version|hash|linux|osx|win|unix|aarch64|arm64|numpy|match|compiler"
    r"|stdlib|env|cdt|and|or|not|if|else|in|is|true|false|none|on|off|yes|no|null|y|n"
    r"|host|launcher|origin|profile|sample|tuning|variant"
)
# These would be misread in a build string, or are no text in a variant config.
_RESERVED_VALUES = re.compile(
    r"cpu|gpu|nocuda|cuda\d*|cu\d+|py\d+t?|true|false|none|on|off|yes|no|null|y|n"
)


def _unknown(
    locate: Locate, path: KeyPath, what: str, name: str | None, known: Collection[str]
) -> Iterator[Problem]:
    if name is not None and name not in known:
        yield locate(path, f"unknown {what} {name!r}. {suggest(name, known)}")


def _marker_problems(
    locate: Locate, path: KeyPath, marker: str, variants: Variants, axes: Collection[str]
) -> Iterator[Problem]:
    known = [*(name for name in axes if name not in variants.axes), *variants.markers_of(axes)]
    if marker in axes and marker not in known:
        values = ", ".join(variants.axes[marker].values)
        yield locate(path, f"the axis {marker} has values; name one of them: {values}")
    else:
        yield from _unknown(locate, path, "axis", marker, known)


def _pin_problems(
    pins: Collection[str], variants: Variants, axes: Collection[str], locate: Locate
) -> Iterator[Problem]:
    deciders = dict(PLANNED_KEYS)
    for name, axis in variants.axes_of(axes).items():
        deciders[name] = f"the axis {name}"
        deciders |= {f"{name}_version": "--pin, or the catalog"} if axis.library else {}
    for key in (key for key in pins if key in deciders):
        yield locate(("pins", key), f"pins: {key} is decided by {deciders[key]}; remove it here")


def _axis_problems(variants: Variants, locate: Locate) -> Iterator[Problem]:
    earlier = ["cuda"]
    owners = {name: name for name in variants.axes}
    for name, axis in variants.axes.items():
        path = ("axes", name)
        if _RESERVED_AXES.fullmatch(name):
            yield locate(path, f"{name!r} already means something in a recipe; rename the axis")
        for index, value in enumerate(axis.values):
            place = (*path, "values", index)
            if _RESERVED_VALUES.fullmatch(value):
                cause = f"{value!r} already means something in a variant's name; rename the value"
                yield locate(place, cause + (f", as no{name}" if index == 0 else ""))
            elif owners.setdefault(value, name) != name or value in axis.values[:index]:
                cause = f"{value!r} is a marker of the axis {owners[value]} already; rename one"
                yield locate(place, cause)
        for needed in axis.requires:
            if needed in earlier:
                yield from _marker_problems(locate, (*path, "requires"), needed, variants, earlier)
            else:
                known = ["cuda", *variants.markers_of(earlier)]
                yield from _unknown(locate, (*path, "requires"), "earlier axis", needed, known)
        yield from _unknown(locate, (*path, "library"), "library", axis.library, variants.libraries)
        if axis.library and axis.values:
            yield locate(path, "an axis with a library is on or off, so it takes no `values`")
        elif axis.library and not axis.requires:
            yield locate(path, "an axis with a library needs `requires: cuda`")
        earlier.append(name)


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
                yield from _marker_problems(
                    locate, path, marker, variants, ["cuda", *variants.axes]
                )


def _fleet_problems(variants: Variants, locate: Locate) -> Iterator[Problem]:
    for name in variants.fleet:
        try:
            machine = variants.machine_of_fleet(name)
        except InputError as error:
            yield locate(("fleet", name), f"{error.message}. {error.hint}".strip())
            continue
        if name in (HERE, FLEET) or (name == CPU and machine.gpus):
            yield locate(("fleet", name), f"{name!r} already means something to --for; rename it")


def variants_problems(
    variants: Variants, recipes: Collection[str], locate: Locate
) -> Iterator[Problem]:
    for index, name in enumerate(variants.recipes):
        yield from _unknown(locate, ("recipes", index), "recipe", name, recipes)
    yield from _cuda_problems(locate, variants.cuda, variants)
    yield from _ci_problems(variants, recipes, locate)
    yield from _fleet_problems(variants, locate)
    for key in ("platforms", "cuda", "channels"):
        if not getattr(variants, key):
            yield locate((key,), f"{key} needs at least one value")
    yield from _axis_problems(variants, locate)
    yield from _pin_problems(variants.pins, variants, variants.axes, locate)


def _releases(feedstock: Feedstock) -> Iterator[tuple[KeyPath, str, Release]]:
    for key in ("releases", "wheel_releases"):
        for version, release in getattr(feedstock, key).items():
            yield (key, version), version, release


def _conditions(feedstock: Feedstock) -> Iterator[tuple[KeyPath, Condition]]:
    yield from ((("exclude", i), rule) for i, rule in enumerate(feedstock.exclude))
    yield from ((("costs", i), cost) for i, cost in enumerate(feedstock.costs))
    for at, _, release in _releases(feedstock):
        yield from (((*at, "exclude", i), rule) for i, rule in enumerate(release.exclude))
        yield from (((*at, "sources", n, "when"), s.when) for n, s in release.sources.items())


def feedstock_problems(
    feedstock: Feedstock, variants: Variants, recipes: Collection[str], locate: Locate
) -> Iterator[Problem]:
    for index, axis in enumerate(feedstock.axes):
        yield from _unknown(locate, ("axes", index), "axis", axis, ["cuda", *variants.axes])
    yield from _cuda_problems(locate, feedstock.cuda, variants)
    yield from _pin_problems(feedstock.pins, variants, feedstock.axes, locate)
    yield from _unknown(locate, ("prebuilt",), "recipe", feedstock.prebuilt, recipes)
    yield from _unknown(locate, ("library",), "library", feedstock.library, variants.libraries)
    if bool(feedstock.library) == bool(feedstock.releases):
        yield locate(("releases",), "give either `releases` or `library`")
    elif feedstock.releases:
        default = feedstock.default_release
        yield from _unknown(locate, ("default_release",), "release", default, feedstock.releases)
    for path, condition in _conditions(feedstock):
        for key in ("markers", "without", "same_objects_without"):
            for marker in getattr(condition, key, None) or ():
                yield from _marker_problems(locate, (*path, key), marker, variants, feedstock.axes)
    if feedstock.wheel_releases and not (feedstock.prebuilt and feedstock.origin == "source"):
        cause = (
            "`wheel_releases` needs `origin: source`, and the recipe of the wheels as `prebuilt`"
        )
        yield locate(("wheel_releases",), cause)
    for at, version, release in _releases(feedstock):
        for name in release.libraries:
            path = (*at, "libraries", name)
            yield from _unknown(locate, path, "library", name, variants.libraries)
        files: dict[str, str] = {}
        for name, source in release.sources.items():
            file = source.file_name(version)
            if files.setdefault(file, name) != name:
                cause = f"{files[file]} and {name} are both named {file}; give one another `file`"
                yield locate((*at, "sources", name), cause)
