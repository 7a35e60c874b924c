"""A conda-forge style feedstock: the recipe, with only what conda-forge-pinning leaves open."""

import json
from collections.abc import Callable, Sequence

from feedstock_gen.engine.names import feature_axes
from feedstock_gen.model.plan import Job, Plan
from feedstock_gen.model.project import Project, Recipe
from feedstock_gen.model.versions import major, version_key
from feedstock_gen.project.generated import MARK
from feedstock_gen.render.files import recipe_files
from feedstock_gen.render.recipe import recipe_text
from feedstock_gen.render.text import on_platform, scalar
from feedstock_gen.render.variant_config import (
    CUDA_KEY,
    OFF,
    Group,
    Row,
    cuda_row,
    group_of,
    python_pin,
)

_HEADER = f"{MARK} (`export feedstock`). Edit it as any feedstock, then rerender.\n"
_COMPILER_KEYS = ("c_compiler_version", "cxx_compiler_version", "fortran_compiler_version")


def _by_cuda(jobs: Sequence[Job], value_of: Callable[[Job], str | int]) -> str:
    """A Jinja expression that gives each job's value from its CUDA and its platform."""
    values: dict[str, dict[str, str | int]] = {}
    for job in jobs:
        cuda = job.variant.cuda if job.variant.has_cuda else OFF
        values.setdefault(cuda, {})[job.platform] = value_of(job)
    cases = []
    for cuda, by_platform in values.items():
        test = f'{CUDA_KEY} == "{cuda}"'
        if len(set(by_platform.values())) == 1:
            cases.append((next(iter(by_platform.values())), test))
        else:
            cases += [(value, f"{test} and {on_platform(p)}") for p, value in by_platform.items()]
    if len({value for value, _ in cases}) <= 1:
        return json.dumps(cases[0][0] if cases else OFF)
    *others, (last, _) = cases
    return "".join(f"{json.dumps(value)} if {test} else " for value, test in others) + json.dumps(
        last
    )


def _library_release(axis: str, jobs: Sequence[Job]) -> str:
    release = _by_cuda([j for j in jobs if axis in j.libraries], lambda job: job.libraries[axis])
    return f'({release}) if {axis} == true else "{OFF}"'


def _derived_keys(project: Project, recipe: Recipe, jobs: Sequence[Job]) -> dict[str, str]:
    """conda-smithy takes only the pinning's zips, so our other zipped keys become context."""
    keys = {"package_origin": json.dumps(recipe.feedstock.origin)}
    # conda-smithy also reads the context with no variant, and then cannot cut up a version.
    keys["cuda_major"] = _by_cuda(
        jobs, lambda j: major(j.variant.cuda) if j.variant.has_cuda else 0
    )
    if recipe.compiles:
        keys["gpu_archs"] = _by_cuda(jobs, lambda job: " ".join(job.gpu_archs) or OFF)
    if recipe.feedstock.library:
        keys["package_version"] = _by_cuda(jobs, lambda job: job.release)
    for axis in feature_axes(project, recipe):
        if project.variants.axes[axis].library:
            keys[f"{axis}_version"] = _library_release(axis, jobs)
    return {key: f"${{{{ {expression} }}}}" for key, expression in keys.items()}


def _pinned_row(project: Project, recipe: Recipe, job: Job) -> Row:
    ours = cuda_row(project, recipe, job)
    row = {key: ours[key] for key in (CUDA_KEY, "c_stdlib_version")}
    return row | (dict.fromkeys(_COMPILER_KEYS, job.gcc) if recipe.compiles else {})


def _variant_config(project: Project, recipe: Recipe, plan: Plan, channels: Sequence[str]) -> str:
    jobs = plan.jobs
    toolchain = group_of((job.platform, _pinned_row(project, recipe, job)) for job in jobs)
    groups = [toolchain]
    groups += [
        group_of((job.platform, {axis: job.variant.has(axis)}) for job in jobs)
        for axis in feature_axes(project, recipe)
    ]
    if pythons := sorted({python for job in jobs for python in job.pythons}, key=version_key):
        rows: list[Row] = [
            {"python": python_pin(python), "is_python_min": python == pythons[0]}
            for python in pythons
        ]
        groups.append(Group({"": rows}))
    lines = [line for group in groups for line in group.lines()]
    if list(channels) != ["conda-forge"]:
        lines += ["channel_sources:", f"  - {scalar(','.join(channels))}"]
    if "compiler('cuda')" not in recipe.template.replace('"', "'"):
        # Only for a recipe with that text does the pinning zip the keys of CUDA.
        first, *rest = toolchain.keys
        lines += ["zip_keys:", f"  - - {first}", *(f"    - {key}" for key in rest)]
    return _HEADER + "".join(f"{line}\n" for line in lines)


def _forge_config(plan: Plan) -> str:
    platforms = {job.platform for job in plan.jobs}
    lines = [
        "conda_build_tool: rattler-build",
        "conda_install_tool: pixi",
        "provider:",
        *(
            f"  {name.replace('-', '_')}: {'github_actions' if name in platforms else 'None'}"
            for name in ("linux-64", "linux-aarch64", "osx-64", "win-64")
        ),
        "azure:",
        "  build_id: 1  # unused; without one, a rerender asks Azure for it",
    ]
    return _HEADER + "".join(f"{line}\n" for line in lines)


def feedstock_files(
    project: Project, recipe: Recipe, plan: Plan, channels: Sequence[str]
) -> dict[str, str]:
    """What is generated in the feedstock before conda-smithy runs."""
    text = recipe_text(project, recipe, plan, context=_derived_keys(project, recipe, plan.jobs))
    files = recipe_files(project, recipe, plan) | {
        "recipe.yaml": _HEADER + text.partition("\n")[2],
        "conda_build_config.yaml": _variant_config(project, recipe, plan, channels),
    }
    return {"conda-forge.yml": _forge_config(plan)} | {f"recipe/{k}": v for k, v in files.items()}
