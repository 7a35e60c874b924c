"""Asks rattler-build which packages a job makes, what they require, and what it skips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate import preview
from feedstock_gen.generate.plan.variant_keys import job_groups, project_pythons, python_min
from feedstock_gen.generate.recipe_context import generated_context
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import is_free_threaded, python_order


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What a job would make, were it built for all of the given Pythons."""

    outputs: tuple[RenderedOutput, ...]
    used_keys: frozenset[str]
    stable_abi: tuple[str, ...]
    """The Pythons with which it builds an abi3 package."""

    @property
    def pythons(self) -> set[str]:
        return {output.python for output in self.outputs if output.python}

    def why_skipped(self, python: str) -> str:
        older = [each for each in self.stable_abi if python_order(each) < python_order(python)]
        if older and not is_free_threaded(python):
            return f"The abi3 package that is built with Python {older[-1]} serves the later ones"
        return f"recipe.in.yaml skips Python {python}"


def context_of(project: Project, recipe: Recipe, job: Job) -> dict[str, str]:
    release = project.release_of(recipe, job.release, job.compiled)
    return generated_context(project.variants, recipe.feedstock, job.release, release)


def preview_of(project: Project, recipe: Recipe, job: Job) -> preview.Preview:
    context = context_of(project, recipe, job)
    return preview.of_recipe(recipe.template, recipe.template_path, tuple(context.items()))


def _python_of(package: RenderedOutput, packages: Sequence[RenderedOutput]) -> str | None:
    # An exact pin on a sibling that is built for one Python binds a package to that Python.
    if package.python:
        return package.python
    pinned = (
        sibling
        for sibling in packages
        if f"{sibling.version} {sibling.build}" in package.variant.values()
        if sibling is not package
    )
    return next(filter(None, (_python_of(sibling, packages) for sibling in pinned)), None)


def _refuse_namesakes(recipe: Recipe, job: Job, outputs: Sequence[RenderedOutput]) -> None:
    positions = {(output.name, output.position) for output in outputs}
    for name, count in Counter(name for name, _ in positions).items():
        if count > 1:
            raise InputError(
                f"{recipe.template_path}: {count} outputs are named {name} in {job.variant.name}",
                "Rename one, or give them conditions that exclude each other.",
            )


def _survey(project: Project, recipe: Recipe, job: Job, pythons: Sequence[str]) -> Survey:
    recipe_preview = preview_of(project, recipe, job)
    axes = project.variants.axes_of(recipe.feedstock.axes)
    groups = job_groups(project, recipe, job, pythons)
    # Where no expression looks at the Python, the render for one stands for all the others.
    are_alike = recipe_preview.deciding.isdisjoint(groups["python"][0])
    if are_alike:
        del groups["python"][1:]
    axis_keys = [key for axis in axes for key in groups[axis][0]]
    packages = recipe_preview.render(groups.values(), job.platform, axis_keys)

    outputs, stable_abi = [], []
    for package in sorted(packages, key=preview.position_of):
        position, own_python = preview.position_of(package), _python_of(package, packages)
        for python in pythons if own_python and are_alike else [own_python]:
            build = job.build_string(python)
            if position in recipe_preview.own_strings:
                build = package.build.replace(package.hash, "*")
            if python and package.recipe["build"].get("python", {}).get("version_independent"):
                stable_abi.append(python)
            outputs.append(replace(package, build=build, python=python, position=position))
    _refuse_namesakes(recipe, job, outputs)
    return Survey(
        outputs=tuple(outputs),
        used_keys=frozenset(key for package in packages for key in package.variant),
        stable_abi=tuple(stable_abi),
    )


def survey_for(project: Project, recipe: Recipe, job: Job, selected: Sequence[str]) -> Survey:
    """Renders the recipe for a job whose Pythons and outputs are yet to be filled in.

    Every Python of the project takes part, so that the selection does not change what is learned.
    """
    listed = {*project_pythons(project), *selected}
    made = _survey(
        project, recipe, job, sorted({*listed, python_min(project, recipe)}, key=python_order)
    )
    if made.pythons and not project.variants.python and not selected:
        raise InputError(
            f"variants/: {recipe.name} builds for Python, so `python` needs at least one version"
        )
    return made


def outputs_of(
    project: Project, recipe: Recipe, job: Job, made: Survey
) -> tuple[RenderedOutput, ...]:
    """Gives the packages that are left once a job has its Pythons."""
    if any(output.noarch for output in made.outputs):
        # A noarch package is bound to no Python, yet its skip may ask for one that is left out.
        made = _survey(project, recipe, job, job.pythons or [python_min(project, recipe)])
    return tuple(output for output in made.outputs if output.python in (None, *job.pythons))
