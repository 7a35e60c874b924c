"""The generated files of an exported feedstock."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from feedstock_gen.export import feedstock_config, feedstock_recipe
from feedstock_gen.export.branch_probe import BranchProbe
from feedstock_gen.export.dead_branches import without_dead_branches
from feedstock_gen.feedstock.job import Job, Plan
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.feedstock.rendering import parse_variant_config, read_variant_config
from feedstock_gen.generate import recipe_document
from feedstock_gen.generate.plan.names import feature_axes
from feedstock_gen.generate.write.recipe import recipe_text
from feedstock_gen.generate.write.text import on_platform
from feedstock_gen.generate.write.variant_config import variant_config
from feedstock_gen.model.variant_keys import COMPILED_KEY, CUDA_KEY, OFF
from feedstock_gen.model.versions import major
from feedstock_gen.tools import round_trip


def _by_cuda(jobs: Sequence[Job], value_of: Callable[[Job], str | int]) -> str:
    """Writes a Jinja expression that gives each job's value from its CUDA and its platform."""
    values: dict[str, dict[str, str | int]] = {}
    for job in jobs:
        cuda = job.variant.cuda if job.variant.has_cuda else OFF
        values.setdefault(cuda, {})[job.platform] = value_of(job)
    cases, platforms = [], {job.platform for job in jobs}
    for cuda, by_platform in values.items():
        test = f'{CUDA_KEY} == "{cuda}"'
        if len(set(by_platform.values())) == 1:
            cases.append((next(iter(by_platform.values())), test))
        else:
            cases += [
                (value, f"{test} and {on_platform(p, platforms)}")
                for p, value in by_platform.items()
            ]
    if len({value for value, _ in cases}) <= 1:
        return json.dumps(cases[0][0] if cases else OFF)
    *others, (last, _) = cases
    return "".join(f"{json.dumps(value)} if {test} else " for value, test in others) + json.dumps(
        last
    )


def _library_release(axis: str, jobs: Sequence[Job]) -> str:
    release = _by_cuda([j for j in jobs if axis in j.libraries], lambda job: job.libraries[axis])
    release = f"({release})" if " if " in release else release
    return f'{release} if {axis} == true else "{OFF}"'


def _value(expression: str) -> str:
    """Writes an expression that is one string as plain text, which the bot can read and set."""
    if plain := re.fullmatch(r'"([^"]*)"', expression):
        quoted: str = Quoted(plain[1])
        return quoted
    return f"${{{{ {expression} }}}}"


def _derived_keys(project: Project, recipe: Recipe, jobs: Sequence[Job]) -> dict[str, str]:
    """Turns our zipped keys into context, since conda-smithy takes only the pinning's zips."""
    keys = {"package_origin": json.dumps(recipe.feedstock.origin)}
    if recipe.feedstock.wheel_releases:
        keys[COMPILED_KEY] = json.dumps(jobs[0].compiled)
    # conda-smithy also reads the context with no variant, and then cannot cut up a version.
    keys["cuda_major"] = _by_cuda(
        jobs, lambda j: major(j.variant.cuda) if j.variant.has_cuda else 0
    )
    if recipe.compiles:
        keys["gpu_archs"] = _by_cuda(jobs, lambda job: " ".join(job.gpu_archs) or OFF)
    if recipe.feedstock.library:
        keys["version"] = _by_cuda(jobs, lambda job: job.release)
        keys["package_version"] = "version"
    for axis in feature_axes(project, recipe):
        if project.variants.axes[axis].library:
            keys[f"{axis}_version"] = _library_release(axis, jobs)
    return {key: _value(expression) for key, expression in keys.items()}


def _bumpable_urls(recipe: Recipe, plan: Plan) -> dict[str, str]:
    """Writes `${{ version }}` into the URL of each source that is the release's own."""
    urls = {}
    for job in plan.all_jobs:
        release = recipe.feedstock.releases.get(job.release)
        listed = release.sources if release else {}
        version = re.compile(rf"(?<![0-9.]){re.escape(job.release)}(?!\.?[0-9])")
        for source in job.sources:
            template = listed[source.name].url if source.name in listed else None
            if template and "{version}" in template:
                urls[str(source.url)] = template.replace("{version}", "${{ version }}")
            elif source.url and source == job.sources[0]:
                urls[source.url] = version.sub("${{ version }}", source.url)
    return urls


def _probe(project: Project, recipe: Recipe, plan: Plan) -> BranchProbe:
    text = variant_config(project, recipe, plan.all_jobs)
    platforms = {job.platform for job in plan.all_jobs}
    configs = {platform: parse_variant_config(text, platform) for platform in platforms}
    return BranchProbe(round_trip.load(recipe_text(project, recipe, plan)), configs)


def feedstock_files(
    project: Project,
    recipe: Recipe,
    plan: Plan,
    *,
    channels: Sequence[str],
    maintainers: Sequence[str],
    in_files: set[str],
    pinning: Path,
) -> dict[str, str]:
    """Gives what is generated in the feedstock before conda-smithy runs.

    `in_files` has the words of the other files that go into its recipe folder.
    """
    probe = _probe(project, recipe, plan)
    never_on = [
        name
        for name in feature_axes(project, recipe)
        if not project.variants.axes[name].values
        and not any(job.variant.has(name) for job in plan.all_jobs)
    ]
    axes = tuple(axis for axis in recipe.feedstock.axes if axis not in never_on)
    recipe = replace(recipe, feedstock=recipe.feedstock.model_copy(update={"axes": axes}))

    context: dict[str, Any] = _derived_keys(project, recipe, plan.all_jobs)
    for axis in never_on:
        context |= {axis: False, f"{axis}_enabled": False, f"{axis}_version": Quoted(OFF)}
    text = feedstock_recipe.for_conda_forge(
        recipe_text(project, recipe, plan, context=context).partition("\n")[2],
        recipe,
        urls=_bumpable_urls(recipe, plan),
        in_files=in_files,
        never_on=never_on,
        maintainers=maintainers,
    )
    own_keys = set(recipe_document.load(recipe.template, recipe.template_path).get("context", ()))
    text = feedstock_recipe.without_unused_context(
        without_dead_branches(text, probe), keep={"version", *own_keys}
    )
    platforms = {job.platform for job in plan.all_jobs}
    pins = {platform: read_variant_config([pinning], platform) for platform in platforms}
    config = feedstock_config.variant_config_text(project, recipe, plan.all_jobs, channels, pins)
    return {
        "conda-forge.yml": feedstock_config.forge_config_text(plan.all_jobs),
        "recipe/recipe.yaml": text,
        "recipe/conda_build_config.yaml": config,
    }
