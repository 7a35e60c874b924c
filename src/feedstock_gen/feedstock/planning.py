"""Plans the jobs of a recipe or of a project's matrix, and says what each costs."""

from collections.abc import Iterable

from feedstock_gen.feedstock.job import Job, Plan, Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.gpu.findings import holds
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.feedstock import Condition, Cost
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.versions import in_range


def joined(plans: Iterable[Plan]) -> Plan:
    parts = list(plans)
    jobs = [job for part in parts for job in part.all_jobs]
    return Plan(
        tuple(job for job in jobs if FACTS[job.platform].built_here),
        tuple(exclusion for part in parts for exclusion in part.exclusions),
        tuple(job for job in jobs if not FACTS[job.platform].built_here),
    )


def pin_option(library: str) -> str:
    return "--tensorrt" if library == "tensorrt" else f"--pin {library}"


def plan_recipe(project: Project, recipe: Recipe, selection: Selection | None = None) -> Plan:
    return recipe.plan(project, selection or Selection())


def plan_matrix(
    project: Project, recipe_name: str | None = None, selection: Selection | None = None
) -> Plan:
    """Plans the jobs that CI builds, or those of one recipe."""
    recipes = project.matrix_recipes(recipe_name)
    return joined(plan_recipe(project, recipe, selection) for recipe in recipes)


def plan_request(project: Project, recipe: Recipe, selection: Selection) -> Plan:
    """Plans as `plan_recipe` does, but refuses an impossible variant or Python that was named."""
    plan = plan_recipe(project, recipe, selection)
    lines = []
    for exclusion in plan.exclusions:
        has_a_job = any(job.variant == exclusion.variant for job in plan.jobs)
        if exclusion.python:
            refused = bool(selection.pythons)
        else:
            named = bool(selection.variants) and (bool(selection.platforms) or not has_a_job)
            refused = named or not plan.jobs
        if refused:
            lines.append(
                f"{recipe.name} {exclusion.variant.name} on {exclusion.platform} is excluded "
                f"({exclusion.kind}): {exclusion.reason}"
            )
            if ways := recipe.alternatives(project, exclusion, selection):
                lines.append(f"  What works: {', or '.join(ways)}.")
    if lines:
        raise InputError("\n".join(lines))
    if selection.archs and not any(job.gpu_archs for job in plan.jobs):
        raise InputError("--arch: this job compiles no GPU code", "Leave out --arch.")
    for name in selection.libraries:
        axes = project.variants.axes
        used = {axes[axis].library or axis for job in plan.jobs for axis in job.libraries}
        if name not in used | {recipe.feedstock.library}:
            option = pin_option(name)
            raise InputError(f"{option}: this job does not use {name}", f"Leave out {option}.")
    return plan


def cost_of(recipe: Recipe, job: Job) -> Cost:
    figures = {"memory_per_compiler_gb": 1.0, "disk_gb": 2.0, "cpu_hours": 0.1}
    for cost in recipe.feedstock.costs:
        if holds(cost, job.platform, job.variant, job.compiled):
            figures |= cost.model_dump(exclude=set(Condition.model_fields), exclude_none=True)
    figures["cpu_hours"] += figures.pop("cpu_hours_per_arch", 0) * len(job.gpu_archs)
    return Cost.model_validate(figures)


def has_gpu_test(project: Project, job: Job) -> bool:
    """Tells whether `verify --gpu` has a script to run for one of a job's packages."""
    markers = {"cuda", *job.variant.features}
    return job.variant.has_cuda and any(
        output.name in (test.packages or (output.name,))
        and (test.release is None or in_range(output.version, test.release))
        and markers.issuperset(test.markers)
        and markers.isdisjoint(test.without)
        for output in job.outputs
        for maker in project.makers_of(output.name)
        for test in (maker.feedstock.promises.gpu_tests if maker.feedstock.promises else ())
    )
