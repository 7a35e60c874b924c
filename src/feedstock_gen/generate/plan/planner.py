"""Plans a recipe's matrix, or the part of it that a command selects."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from feedstock_gen.feedstock.job import Exclusion, Plan, Selection
from feedstock_gen.feedstock.planning import joined, pin_option, plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan import names
from feedstock_gen.generate.plan.combination import Choices, decide
from feedstock_gen.generate.plan.completion import decide_with_completion
from feedstock_gen.generate.plan.variant_keys import ON_DEMAND, project_pythons
from feedstock_gen.gpu.libraries import find_release
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.fields import clean_option, gpu_arch
from feedstock_gen.model.naming import NO_CUDA, Variant, python_order, python_version
from feedstock_gen.model.platforms import FACTS, platform_name
from feedstock_gen.model.versions import version_key

MAX_COMBINATIONS = 50_000


def platforms_of(project: Project) -> tuple[str, ...]:
    """Gives the project's platforms in the order of the table, in which ours come first."""
    return tuple(name for name in FACTS if name in project.variants.platforms)


def matrix_variants(project: Project, recipe: Recipe) -> tuple[Variant, ...]:
    """Gives every combination of the recipe's axes, the opt-in ones being off."""
    cudas = {NO_CUDA}
    if "cuda" in recipe.feedstock.axes:
        cudas = set(recipe.feedstock.cuda or project.variants.cuda)
    states = [
        (axis.values or ("", name))[: 1 if axis.opt_in else None]
        for name, axis in project.variants.axes_of(recipe.feedstock.axes).items()
    ]
    per_variant = len(platforms_of(project)) * max(len(project_pythons(project)), 1)
    if len(cudas) * math.prod(map(len, states)) * per_variant > MAX_COMBINATIONS:
        raise InputError(
            f"recipes/{recipe.name}: {len(cudas)} CUDA versions and {len(states)} axes, with the "
            f"platforms and Pythons, pass the limit of {MAX_COMBINATIONS} combinations",
            "Mark some axes `opt_in: true` in variants/.",
        )
    markers = project.variants.markers_of()
    combinations = sorted(
        (tuple(filter(None, chosen)) for chosen in itertools.product(*states)),
        key=lambda features: (len(features), [markers.index(each) for each in features]),
    )
    return tuple(
        Variant(cuda, features)
        for cuda in sorted(cudas, key=version_key)
        for features in combinations
    )


def _choices(project: Project, recipe: Recipe, selection: Selection) -> Choices:
    catalogs = project.variants.libraries
    pinned = {}
    for name, wanted in selection.libraries.items():
        if name not in catalogs:
            raise InputError(f"--pin: there is no catalog of {name!r}", suggest(name, catalogs))
        pinned[name] = find_release(pin_option(name), wanted, list(catalogs[name].releases), name)

    library = recipe.feedstock.library
    release = pinned.get(library or "")
    if selection.release:
        releases = list(catalogs[library].releases if library else recipe.feedstock.releases)
        release = find_release("--release", selection.release, releases, recipe.name)
        if pinned.get(library or "", release) != release:
            raise InputError(
                f"--release {release} and {pin_option(str(library))} name two releases",
                "Keep one.",
            )

    typed = [text for text in selection.pythons if text.strip().lower() != "none"]
    pythons = tuple(sorted(clean_option("--python", python_version, typed), key=python_order))
    archs = clean_option("--arch", gpu_arch, selection.archs)
    return Choices(
        pythons if selection.pythons else project_pythons(project), release, pinned, archs
    )


def _with_owners(project: Project, recipe: Recipe, choices: Choices, plan: Plan) -> Plan:
    """Gives each noarch package of a plan's one job to the first platform that makes it."""
    if not any(output.noarch for job in plan.jobs for output in job.outputs):
        return plan
    (job,) = plan.jobs
    order = list(FACTS)
    earlier = [p for p in platforms_of(project) if order.index(p) < order.index(job.platform)]
    owners = {
        output.name: other.name
        for platform in reversed(earlier)
        for other in decide(project, recipe, platform, job.variant, choices).jobs
        for output in other.outputs
        if output.noarch
    }
    outputs = (replace(o, owner=owners.get(o.name)) if o.noarch else o for o in job.outputs)
    return replace(plan, jobs=(replace(job, outputs=tuple(outputs)),))


def _refuse_shared_files(recipe: Recipe, plan: Plan) -> None:
    # A recipe's own build string, if it has no hash, may give two packages one file name.
    makers: dict[tuple[str, str], str] = {}
    for job in plan.all_jobs:
        for output in (each for each in job.outputs if "*" not in each.build and not each.owner):
            file = f"{output.name}-{output.version}-{output.build}.conda"
            maker = job.variant.name + (f" for Python {output.python}" if output.python else "")
            place = ("noarch" if output.noarch else job.platform, file)
            if place in makers:
                raise InputError(
                    f"{recipe.template_path}: {makers[place]} and {maker} would both make {file}",
                    "Put ${{ hash }} into its build.string, or remove that line.",
                )
            makers[place] = maker


def _buildable_names(project: Project, recipe: Recipe) -> Iterator[str]:
    # This is a generator so that the matrix is planned only when a name is mistyped.
    yield from dict.fromkeys(job.variant.name for job in plan_recipe(project, recipe).jobs)


def plan_selection(project: Project, recipe: Recipe, selection: Selection) -> Plan:
    """Turns each selected combination into either a job or an exclusion."""
    choices = _choices(project, recipe, selection)
    platforms = clean_option("--platform", platform_name, selection.platforms)
    known = _buildable_names(project, recipe)
    typed = [names.parse_variant(project, recipe, text, known) for text in selection.variants]
    variants = tuple(dict.fromkeys(typed)) or matrix_variants(project, recipe)
    # A recipe's own matrix holds its own jobs alone: a wheel is completed on request.
    is_request = typed or choices.libraries or (selection.pythons and not choices.pythons)
    deciding = decide_with_completion if is_request else decide
    plan = joined(
        _with_owners(
            project, recipe, choices, deciding(project, recipe, platform, variant, choices)
        )
        for platform in platforms or platforms_of(project)
        for variant in variants
    )
    _refuse_shared_files(recipe, plan)
    return plan


def ways_that_work(
    project: Project, recipe: Recipe, exclusion: Exclusion, selection: Selection
) -> Iterator[str]:
    choices = _choices(project, recipe, selection)

    def works(other: Recipe, release: str | None) -> bool:
        changed = replace(choices, release=release)
        plan = decide_with_completion(
            project, other, exclusion.platform, exclusion.variant, changed
        )
        return bool(plan.jobs) and not (selection.pythons and plan.exclusions)

    releases = sorted(recipe.feedstock.releases, key=version_key, reverse=True)
    if release := next((release for release in releases if works(recipe, release)), None):
        yield f"--release {release}"
    sibling = project.source_sibling(recipe)
    if sibling and set(exclusion.variant.features) <= set(sibling.feedstock.axes):
        release = choices.release if sibling.feedstock.library else None
        if works(sibling, release):
            how = "from source" if sibling.compiles else "from its maker's archive"
            yield f"{how} (`build {sibling.name}` without --prebuilt)"


def unused_pins(project: Project) -> Iterator[str]:
    """Yields a warning for each pin that has no effect, which rattler-build would not mention."""

    def warnings(where: str, pins: Iterable[str], recipes: Iterable[Recipe]) -> Iterator[str]:
        jobs = (job for recipe in recipes for job in plan_recipe(project, recipe).all_jobs)
        unused = set(pins) - set(ON_DEMAND)
        while unused and (job := next(jobs, None)):
            unused -= job.used_keys
        for key in sorted(unused):
            yield (
                f"{where}: no package uses the pin of {key}. A pin applies to a build or host "
                "requirement that has no version of its own."
            )

    yield from warnings("variants/", project.variants.pins, project.recipes.values())
    for name, recipe in project.recipes.items():
        yield from warnings(f"recipes/{name}/feedstock.yaml", recipe.feedstock.pins, [recipe])
