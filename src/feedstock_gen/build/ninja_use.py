"""Tells from a recipe alone whether Ninja can be what drives a job's compile, as shards need."""

import re
from dataclasses import replace

from feedstock_gen.build.recipe_scripts import Scripts
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.project import Recipe

_MESON = {"meson", "meson-python"}
_BRING_NINJA = {"ninja", "ninja-base", *_MESON}
_SCIKIT_BUILD = {"scikit-build", "scikit-build-core"}
_COMMENT = re.compile(r"(^|\s)#.*")
_RUNS_MAKE_OR_CMAKE = re.compile(r"(?<![\w./-])c?make\s")
_BUILDS_WITH_CMAKE = re.compile(r"(?<![\w./-])cmake +--build\b")
_RUNS_SETUP = re.compile(r"\bpip\b|setup\.py|-m build\b")
_MAY_CHOOSE_NINJA = re.compile(r"ninja|--preset|(unset|-u) +CMAKE_GENERATOR", re.IGNORECASE)
_TURNS_NINJA_OFF = re.compile(r"""-G ?["']?Unix Makefiles|USE_NINJA=["']?(0|OFF)""")


def has_ninja(names: frozenset[str]) -> bool:
    return not _BRING_NINJA.isdisjoint(names)


def _script_of(recipe: Recipe, output: RenderedOutput) -> str:
    without_tests = replace(output, recipe=output.recipe | {"tests": []})
    return _COMMENT.sub("", Scripts(recipe.folder, [without_tests]).named_text)


def chooses_ninja(recipe: Recipe, output: RenderedOutput) -> bool:
    """Tells whether the recipe itself chooses Ninja. If it does not, its source still may."""
    names, script = output.named_in("build", "host"), _script_of(recipe, output)
    if names & _MESON or _MAY_CHOOSE_NINJA.search(_TURNS_NINJA_OFF.sub("", script)):
        return True
    # A generated recipe gets Ninja as its generator.
    return {"cmake", "ninja"} <= names and not (recipe.is_fixed or _TURNS_NINJA_OFF.search(script))


def _obstacle(recipe: Recipe, output: RenderedOutput) -> str | None:
    names = output.named_in("build", "host")
    if "bazel" in names:
        return "Bazel drives its compile"
    if not has_ninja(names):
        return "it has neither ninja nor meson in its build or host requirements"
    if chooses_ninja(recipe, output):
        return None
    script = _script_of(recipe, output)
    if turned_off := _TURNS_NINJA_OFF.search(script):
        return f"its script has `{turned_off[0]}`"
    runs_only_make = _RUNS_MAKE_OR_CMAKE.search(script) and not _RUNS_SETUP.search(script)
    if (
        runs_only_make
        or _BUILDS_WITH_CMAKE.search(script)
        or ("make" in names and names & _SCIKIT_BUILD)
    ):
        return "its script builds with make, as CMake does without CMAKE_GENERATOR=Ninja"
    return None


def why_no_shards(recipe: Recipe, job: Job) -> str | None:
    """Gives the reason why Ninja drives none of a job's outputs, or None if it may drive one."""
    # The outputs that have ninja come first, since their reason says more.
    outputs = sorted(job.outputs, key=lambda each: not has_ninja(each.named_in("build", "host")))
    obstacles = [_obstacle(recipe, output) for output in outputs]
    return obstacles[0] if obstacles and all(obstacles) else None
