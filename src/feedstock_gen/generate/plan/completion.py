"""--prebuilt: decides what a wheel lacks for a request, and plans the job that compiles it."""

from collections.abc import Mapping
from dataclasses import replace

from feedstock_gen.feedstock.job import Exclusion, Plan
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan.combination import Choices, decide, default_release
from feedstock_gen.gpu.findings import holds
from feedstock_gen.gpu.libraries import Picker, serving
from feedstock_gen.model.feedstock import Compiled, LibraryNeed, Release, Rule
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.versions import in_range, version_key


def _links(
    project: Project, release: Release, name: str, platform: str, cuda: str, pinned: str | None
) -> bool:
    """Tells whether the wheel's provider links the release of a library that the job would get."""
    need = release.libraries.get(name, LibraryNeed())
    if pinned:
        return not need.works or in_range(pinned, need.works)
    return any(Picker(project.variants.libraries[name], platform, cuda, need, "").fitting())


def _rules_against(recipe: Recipe, release: Release, platform: str, variant: Variant) -> list[Rule]:
    rules = (*recipe.feedstock.exclude, *release.exclude)
    return [rule for rule in rules if not rule.python and holds(rule, platform, variant, "nothing")]


def lacking(
    project: Project,
    recipe: Recipe,
    release: Release,
    platform: str,
    variant: Variant,
    pins: Mapping[str, str],
) -> Compiled | None:
    """Gives what has to be compiled beside the wheel of a release of `recipe`.

    That is None where the wheel's libraries serve, and where no compile would make them serve.
    """
    if not any(serving(release.wheels, platform, variant.cuda)):
        return None
    if binding := _rules_against(recipe, release, platform, variant):
        # A core that was built without a provider cannot load one either.
        lacks_provider = all(rule.kind == "no-artifact" and rule.markers for rule in binding)
        return "core" if lacks_provider else None
    for axis in project.variants.axes_of(variant.features if variant.has_cuda else ()).values():
        if (name := axis.library) and not _links(
            project, release, name, platform, variant.cuda, pins.get(name)
        ):
            return "provider"
    return None


def _without_source(completer: Recipe, version: str, refused: Plan) -> Plan:
    known = sorted(completer.feedstock.wheel_releases, key=version_key)
    reason = (
        f"The rest would come from the source of {version}, which is not known. Take a release "
        f"from {known[0]} to {known[-1]}, or list this one's source under `wheel_releases` in "
        f"{completer.settings_path}."
    )

    def with_reason(each: Exclusion) -> Exclusion:
        return replace(each, reason=f"{each.reason} {reason}")

    return replace(refused, exclusions=tuple(map(with_reason, refused.exclusions)))


def decide_with_completion(
    project: Project, recipe: Recipe, platform: str, variant: Variant, choices: Choices
) -> Plan:
    """Decides as `decide` does, but compiles what the wheel of a prebuilt recipe lacks."""
    completer = project.completer_of(recipe)
    if completer is None:
        return decide(project, recipe, platform, variant, choices)
    version = choices.release or default_release(recipe)
    release = recipe.feedstock.releases[version]
    compiled = lacking(project, recipe, release, platform, variant, choices.libraries)
    if not (compiled or choices.pythons or _rules_against(recipe, release, platform, variant)):
        compiled = "nothing"  # the C++ package takes its headers from the source
    if compiled is None:
        return decide(project, recipe, platform, variant, choices)
    if version not in completer.feedstock.wheel_releases:
        refused = decide(project, recipe, platform, variant, choices)
        return _without_source(completer, version, refused)
    return decide(
        project, completer, platform, variant, replace(choices, release=version), compiled
    )
