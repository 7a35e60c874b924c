"""The recipe's conditions: what it skips, and which job takes which source."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from feedstock_gen.feedstock.job import Job, JobSource, Plan
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan.names import feature_axes
from feedstock_gen.generate.write.text import on_platform, one_of
from feedstock_gen.model.naming import Variant, is_free_threaded, python_pin
from feedstock_gen.model.platforms import FACTS

Place = tuple[str, str]
"""A platform and a variant's name."""
Skip = tuple[str, str]
"""A condition and its reason."""


def _places(jobs: Sequence[Job]) -> list[Place]:
    return [(job.platform, job.variant.name) for job in jobs]


def _selecting(places: list[Place], among: list[Place]) -> list[str]:
    """Gives tests that, joined by `and`, hold for `places` and for nothing else of `among`."""
    wanted = set(places)
    if wanted >= set(among):
        return []
    names = dict.fromkeys(name for _, name in places)
    if wanted == {place for place in among if place[1] in names}:
        return [one_of("variant_name", names)]
    platforms = {platform for platform, _ in among}
    alternatives = [
        [
            on_platform(platform, platforms),
            *_selecting(here, [p for p in among if p[0] == platform]),
        ]
        for platform in dict.fromkeys(platform for platform, _ in places)
        for here in [[place for place in places if place[0] == platform]]
    ]
    if len(alternatives) == 1:
        return alternatives[0]
    return [f"({' or '.join(' and '.join(tests) for tests in alternatives)})"]


def test_for(jobs: Sequence[Job], among: Sequence[Job]) -> str:
    """Gives a test that tells `jobs` from the rest of `among`, which is empty if there is none."""
    return " and ".join(_selecting(_places(jobs), _places(among)))


def _is_python(python: str, among: Collection[str]) -> str:
    # A version matches both the standard and the free-threaded interpreter.
    if is_free_threaded(python) or f"{python}t" in among:
        return f'python == "{python_pin(python)}"'
    return f'match(python, "{python}.*")'


def _spanned(project: Project, recipe: Recipe, jobs: Sequence[Job]) -> Iterator[Place]:
    """Yields what the variant config's product holds: the jobs, and what must be skipped."""
    for platform in dict.fromkeys(job.platform for job in jobs):
        variants = [job.variant for job in jobs if job.platform == platform]
        states = [
            dict.fromkeys(project.variants.marker_in(axis, variant) for variant in variants)
            for axis in feature_axes(project, recipe)
        ]
        for cuda, *features in itertools.product(dict.fromkeys(v.cuda for v in variants), *states):
            yield platform, Variant(cuda, tuple(filter(None, features))).name


def recipe_skips(project: Project, recipe: Recipe, plan: Plan) -> list[Skip]:
    platforms = list(dict.fromkeys(job.platform for job in plan.all_jobs))
    skips = [("not linux", "")] if all(FACTS[name].is_linux for name in platforms) else []
    skips.append((f"not ({' or '.join(on_platform(name, platforms) for name in platforms)})", ""))

    reasons = {
        (x.platform, x.variant.name): f"{x.kind}: {x.reason}"
        for x in plan.exclusions
        if not x.python
    }
    spanned = list(_spanned(project, recipe, plan.all_jobs))
    built = set(_places(plan.all_jobs))
    by_reason: dict[str, list[Place]] = {}
    for place in (place for place in spanned if place not in built):
        by_reason.setdefault(reasons.get(place, "Not in the matrix."), []).append(place)
    skips += [(" and ".join(_selecting(ps, spanned)), why) for why, ps in by_reason.items()]

    for axis in feature_axes(project, recipe):
        users = tuple(job for job in plan.all_jobs if axis in job.libraries)
        by_release: dict[str, list[Job]] = {}
        for job in users:
            by_release.setdefault(job.libraries[axis], []).append(job)
        for release, jobs in by_release.items() if len(by_release) > 1 else ():
            tests = [f"{axis}_enabled", *_selecting(_places(jobs), _places(users))]
            tests.append(f'{axis}_version != "{release}"')
            skips.append((" and ".join(tests), f"The {axis} release that fits there."))
    return skips


def python_skips(plan: Plan) -> list[Skip]:
    """Gives the skips of the outputs that are built per Python."""
    pythons = {python for job in plan.all_jobs for python in job.pythons}
    grouped: dict[tuple[str, str], list[Place]] = {}
    for x in plan.exclusions:
        if x.python and x.python in pythons:
            key = (x.python, f"{x.kind}: {x.reason}")
            grouped.setdefault(key, []).append((x.platform, x.variant.name))
    return [
        (
            " and ".join(
                [*_selecting(places, _places(plan.all_jobs)), _is_python(python, pythons)]
            ),
            reason,
        )
        for (python, reason), places in grouped.items()
    ]


def _source_entry(source: JobSource, local: bool) -> dict[str, Any]:
    entry: dict[str, Any]
    if source.is_folder:
        entry = {"path": f"../../sources/{source.name}", "use_gitignore": False}
    elif local:
        # `build` has checked the hash, and records it under `extra`. To check it again,
        # rattler-build would hold the whole file in memory.
        entry = {"path": f"../../sources/{source.file}"}
    elif source.url:
        entry = {"url": source.url, "sha256": source.sha256[0]}
    else:
        entry = {"path": f"../../sources/{source.file}", "sha256": source.sha256[0]}
    return entry | {"target_directory": source.name}


def source_entries(jobs: Sequence[Job], local: bool) -> list[dict[str, Any]]:
    """Writes the recipe's `source`. With `local`, each is a file in the sources/ folder."""
    users: dict[JobSource, list[Place]] = {}
    for job in jobs:
        for source in job.sources:
            users.setdefault(source, []).append((job.platform, job.variant.name))
    pythons = {python for job in jobs for python in job.pythons}
    entries = []
    for source, places in users.items():
        tests = _selecting(places, _places(jobs))
        tests += [_is_python(source.python, pythons)] if source.python else []
        entry = _source_entry(source, local)
        entries.append({"if": " and ".join(tests), "then": entry} if tests else entry)
    return entries
