"""Writes conda_build_config.yaml and the .ci_support files."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan import variant_keys
from feedstock_gen.generate.plan.outputs import preview_of
from feedstock_gen.generate.write.text import header, on_platform, scalar
from feedstock_gen.model.naming import python_order
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.variant_keys import Row, Value


def _selector(platforms: Sequence[str], among: Collection[str]) -> str:
    """Names a system alone where that takes in no other platform of `among`."""
    shared = {FACTS[other].system for other in among if other not in platforms}
    tests = (
        on_platform(p, among) if FACTS[p].system in shared else FACTS[p].system for p in platforms
    )
    return " or ".join(dict.fromkeys(tests))


def _selected(lines: Mapping[str, Sequence[str]]) -> list[str]:
    """Joins each platform's lines, with selectors where the platforms differ."""
    users: dict[tuple[str, ...], list[str]] = {}
    for platform, own in lines.items():
        users.setdefault(tuple(own), []).append(platform)
    first, *others = users
    if not others:
        return list(first)
    # The first lines also serve any platform that is not listed, so that the recipe can skip it.
    rest = _selector([platform for own in others for platform in users[own]], lines)
    selectors = {first: f"not ({rest})" if " " in rest else f"not {rest}"}
    selectors |= {own: _selector(users[own], lines) for own in others}
    return [f"{line}  # [{selector}]" for own, selector in selectors.items() for line in own]


def _key_lines(key: str, columns: Mapping[str, Sequence[Value]]) -> list[str]:
    items = {name: [f"  - {scalar(value)}" for value in column] for name, column in columns.items()}
    return [f"{key}:", *_selected(items)]


def _distinct(rows: Iterable[Row]) -> list[Row]:
    return list({tuple(row.items()): row for row in rows}.values())


def _wanted_keys(project: Project, recipe: Recipe, jobs: Sequence[Job]) -> set[str]:
    """Picks the keys that are in use, of the hundreds that a variant config may have."""
    wanted = set(preview_of(project, recipe, jobs[0]).words)
    for job in jobs:
        planned = variant_keys.planned_groups(project, recipe, job, ()).values()
        wanted |= {key for rows in planned for row in rows for key in row} - {"python_min"}
        wanted |= {"python", *job.used_keys, *variant_keys.default_toolchain(recipe, job)}
    return wanted


def _platform_groups(
    project: Project, recipe: Recipe, jobs: Sequence[Job]
) -> dict[str, list[list[Row]]]:
    pythons = sorted({python for job in jobs for python in job.pythons}, key=python_order)
    if not pythons and any(output.noarch for job in jobs for output in job.outputs):
        pythons = [variant_keys.python_min(project, recipe)]
    wanted = _wanted_keys(project, recipe, jobs)
    found: dict[str, dict[str, list[Row]]] = {}
    for job in jobs:
        for name, rows in variant_keys.job_groups(project, recipe, job, pythons).items():
            for row in rows:
                if kept := {key: value for key, value in row.items() if key in wanted}:
                    found.setdefault(job.platform, {}).setdefault(name, []).append(kept)
    return {platform: list(map(_distinct, groups.values())) for platform, groups in found.items()}


def _zip_lines(groups: Iterable[list[Row]]) -> list[str]:
    zipped = (list(rows[0]) for rows in groups if len(rows[0]) > 1)
    return [f"  {'-' if key == keys[0] else ' '} - {key}" for keys in zipped for key in keys]


def variant_config(project: Project, recipe: Recipe, jobs: Sequence[Job]) -> str:
    """Gives the config for a whole matrix, or for one job."""
    if not jobs:
        return header("variants/") + "{}\n"
    groups = _platform_groups(project, recipe, jobs)
    columns: dict[str, dict[str, list[Value]]] = {}
    for platform, found in groups.items():
        for key, value in (item for rows in found for row in rows for item in row.items()):
            columns.setdefault(key, {name: [] for name in groups})[platform].append(value)
    lines = [line for key, column in columns.items() for line in _key_lines(key, column)]
    if zipped := _selected({platform: _zip_lines(found) for platform, found in groups.items()}):
        lines += ["zip_keys:", *zipped]
    if len(jobs) == 1:
        lines += ["target_platform:", f"  - {jobs[0].platform}"]
    return header("variants/") + "".join(f"{line}\n" for line in lines)
