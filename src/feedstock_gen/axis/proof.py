"""Compares rattler-build's renders from before and after a change."""

import copy
import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from rattler import BuildString, MatchSpec, PackageRecord

from feedstock_gen.axis.builds import Build
from feedstock_gen.axis.contents import priority_of
from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.markers import broken_pins
from feedstock_gen.axis.scripts import script_parts
from feedstock_gen.model.variant_keys import CUDA_KEY


def _essence(build: Build, recipe_folder: Path) -> dict[str, Any]:
    """Gives the rendered recipe less the hash, with each default in one spelling."""
    recipe = copy.deepcopy(build.recipe)
    recipe.pop("context", None)
    recipe["build"]["string"] = build.string_form
    for part in (recipe, *recipe.get("staging_caches", [])):
        settings = part.setdefault("build", {})
        settings.pop("skip", None)
        settings["script"] = script_parts(
            settings.get("script"), recipe_folder, build.stack.platform
        )
        settings["variant"] = {k: v for k, v in settings.get("variant", {}).items() if v}
    return recipe


def _first_difference(old: Any, new: Any, path: str = "") -> str:
    if isinstance(old, dict) and isinstance(new, dict):
        key = next(key for key in old | new if old.get(key) != new.get(key))
        return _first_difference(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    return f"{path} was {json.dumps(old):.200}, and would be {json.dumps(new):.200}"


def _descends(new: Build, old: Build, but_for: Collection[str] = ()) -> bool:
    """Tells whether `new` is built from the same variant values as `old`; it may read more keys."""
    return (new.stack, new.name) == (old.stack, old.name) and all(
        new.variant.get(key) == value for key, value in old.settings.items() if key not in but_for
    )


def changes_to_others(
    before: Sequence[Build], others: Sequence[Build], recipe_folder: Path
) -> Iterator[str]:
    """Yields each way in which the builds without the new axis differ from the earlier ones."""
    for old in before:
        heirs = [new for new in others if _descends(new, old)]
        if not heirs:
            yield f"{old} would no longer be built"
        for new in heirs:
            was, would_be = (_essence(each, recipe_folder) for each in (old, new))
            if was != would_be:
                yield f"{old}: {_first_difference(was, would_be)}"
    for new in others:
        if not any(_descends(new, old) for old in before):
            yield f"{new} would be built too"


def faults_of_new(
    new_builds: Sequence[Build], before: Sequence[Build], gate: Gate
) -> Iterator[str]:
    """Yields each way in which a build with the axis would not stand beside the one without."""
    bases = []
    for new in new_builds:
        base = next((old for old in before if _descends(new, old, [gate.variant_key])), None)
        if base is None:
            yield f"{new} has no sibling without {gate.axis}"
            continue
        bases.append(base)
        if abs(priority_of(new.recipe)) <= abs(priority_of(base.recipe)):
            yield f"{new} would lack a lower priority"
    for owner, name, glob in sorted(broken_pins(bases, new_builds)):
        yield f"{owner} would require `{name} * {glob}`, which no new build string fits"


def spec_of(name: str, gate: Gate) -> str:
    """Spells what a user asks for to get a package with the axis."""
    return f"{name}=*={gate.selector}"


def faults_of_selector(new: Sequence[Build], others: Sequence[Build], gate: Gate) -> Iterator[str]:
    """Asks rattler whether the spec that users are told finds the axis's builds, and no other."""
    names = {build.name for build in new}
    for build in (each for each in (*new, *others) if each.name in names):
        spec = spec_of(build.name, gate)
        string = BuildString.new_unchecked(build.build)
        record = PackageRecord(build.name, build.version, string, 0, build.subdir)
        if MatchSpec(spec).matches(record) != gate.is_on(build):
            yield f"`{spec}` would {'miss' if gate.is_on(build) else 'also match'} {build}"


def follows_cuda(builds: Sequence[Build]) -> set[str]:
    """Names the packages that are built for each CUDA, or that pin exactly one that is."""
    names = {build.name for build in builds if CUDA_KEY in build.variant}
    while more := {b.name for b in builds if b.exact_pins & names} - names:
        names |= more
    return names
