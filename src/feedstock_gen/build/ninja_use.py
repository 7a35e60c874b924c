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
_RUNS_SETUP = re.compile(r"\bpip\b|setup\.py|-m build\b")
_MAY_CHOOSE_NINJA = re.compile(r"ninja|--preset|(unset|-u) +CMAKE_GENERATOR", re.IGNORECASE)
_TURNS_NINJA_OFF = re.compile(r"""-G ?["']?Unix Makefiles|USE_NINJA=["']?(0|OFF)""")


def has_ninja(names: frozenset[str]) -> bool:
    return not _BRING_NINJA.isdisjoint(names)


def _obstacle(recipe: Recipe, output: RenderedOutput) -> str | None:
    names = output.named_in("build", "host")
    if "bazel" in names:
        return "Bazel drives its compile"
    if not has_ninja(names):
        return "it has neither ninja nor meson in its build or host requirements"
    without_tests = replace(output, recipe=output.recipe | {"tests": []})
    script = _COMMENT.sub("", Scripts(recipe.folder, [without_tests]).text)
    if names & _MESON or _MAY_CHOOSE_NINJA.search(_TURNS_NINJA_OFF.sub("", script)):
        return None
    if turned_off := _TURNS_NINJA_OFF.search(script):
        return f"its script has `{turned_off[0]}`"
    # A generated recipe gets Ninja as its generator. A setup.py may choose it, as PyTorch's does.
    if "cmake" in names and not recipe.is_fixed:
        return None
    if names & _SCIKIT_BUILD or (
        _RUNS_MAKE_OR_CMAKE.search(script) and not _RUNS_SETUP.search(script)
    ):
        return "its script builds with make, as CMake does without CMAKE_GENERATOR=Ninja"
    return None


def why_no_shards(recipe: Recipe, job: Job) -> str | None:
    """Gives the reason why Ninja drives none of a job's outputs, or None if it may drive one."""
    # The outputs that have ninja come first, since their reason says more.
    outputs = sorted(job.outputs, key=lambda each: not has_ninja(each.named_in("build", "host")))
    obstacles = [_obstacle(recipe, output) for output in outputs]
    return obstacles[0] if obstacles and all(obstacles) else None
