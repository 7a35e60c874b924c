"""A job's variant config: the keys of its plan, over `pins`, over `variant_configs`.

Whatever makes another package is a key here, and so a part of rattler-build's hash.
"""

from collections.abc import Iterator, Sequence

from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.naming import is_free_threaded, python_of_pin, python_order, python_pin
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.variant_keys import COMPILED_KEY, CUDA_KEY, OFF, Row, Value, Zipped

# conda-forge's recipes for noarch and abi3 packages rely on these. Only such a recipe gets them.
ON_DEMAND = ("python_min", "is_python_min", "is_abi3")
# For a project that lists no Python, to learn whether a recipe would need one.
_ANY_PYTHON = "3.12"


def project_pythons(project: Project) -> tuple[str, ...]:
    return tuple(sorted(set(project.variants.python), key=python_order))


def pins_of(project: Project, recipe: Recipe) -> dict[str, tuple[Value, ...]]:
    return {**project.variants.pins, **recipe.feedstock.pins}


def python_min(project: Project, recipe: Recipe) -> str:
    """Gives the Python that noarch and abi3 packages are built with, whatever is selected."""
    oldest = (*pins_of(project, recipe).get("python_min", ()), *project_pythons(project))
    return str((*oldest, _ANY_PYTHON)[0]).removesuffix("t")


def cuda_row(project: Project, recipe: Recipe, job: Job) -> Row:
    """Gives the keys whose values go with the CUDA version."""
    cuda = job.variant.cuda if job.variant.has_cuda else OFF
    toolkit, is_linux = project.variants.toolkits.get(cuda), FACTS[job.platform].is_linux
    row: Row = {CUDA_KEY: cuda}
    if is_linux:
        row["c_stdlib_version"] = job.glibc
    if recipe.compiles:
        row["cuda_compiler"] = (toolkit and toolkit.compiler) or OFF
        if is_linux:
            row |= {"c_compiler_version": job.gcc, "cxx_compiler_version": job.gcc}
        row["gpu_archs"] = " ".join(job.gpu_archs) or OFF
    if recipe.feedstock.library:
        row["package_version"] = job.release
    return row


def axis_row(project: Project, name: str, job: Job) -> Row:
    axis = project.variants.axes[name]
    marker = project.variants.marker_in(name, job.variant)
    row: Row = {name: marker if axis.values else bool(marker)}
    if axis.library or name in job.libraries:
        row[f"{name}_version"] = job.libraries.get(name, OFF)
    return row


def _python_rows(project: Project, recipe: Recipe, pythons: Sequence[str]) -> list[Row]:
    oldest = python_min(project, recipe)
    abi3 = pins_of(project, recipe).get("is_abi3", (True,))[0]
    return [
        {
            "python": python_pin(python),
            "is_python_min": python == oldest,
            "is_abi3": bool(abi3) and not is_free_threaded(python),
        }
        for python in pythons
    ]


def fixed_row(recipe: Recipe, job: Job) -> Row:
    """Gives the planned keys that go with no other."""
    row: Row = {"package_origin": job.origin}
    if recipe.feedstock.wheel_releases:
        row[COMPILED_KEY] = job.compiled
    if folders := {f"{s.name}-{s.sha256[0]}" for s in job.sources if s.is_folder}:
        row["source_folders"] = " ".join(sorted(folders))
    return row


def planned_groups(
    project: Project, recipe: Recipe, job: Job, pythons: Sequence[str]
) -> dict[str, list[Row]]:
    """Gives the keys that the plan decides. Each group is named after its first key."""
    groups = {CUDA_KEY: [cuda_row(project, recipe, job)]}
    for name in project.variants.axes_of(recipe.feedstock.axes):
        groups[name] = [axis_row(project, name, job)]
    groups["python"] = _python_rows(project, recipe, pythons)
    fixed = {"python_min": python_min(project, recipe), **fixed_row(recipe, job)}
    return groups | {key: [{key: value}] for key, value in fixed.items()}


def _nearest(rows: Zipped, own: Row) -> Row:
    """Gives the row that agrees with ours the most, and of those that tie the last."""

    def agreement(row: dict[str, Value]) -> tuple[bool, bool, int]:
        same = [key for key in own if key in row and str(row[key]) == str(own[key])]
        pythons = {python_of_pin(str(each.get("python"))) for each in (row, own)}
        return "python" in own and len(pythons) == 1, CUDA_KEY in same, len(same)

    return max(map(dict, reversed(rows)), key=agreement)


def _under(planned: dict[str, list[Row]], layers: Sequence[Zipped]) -> Iterator[list[Row]]:
    """Adds the keys of `layers` that the plan does not decide. An earlier layer wins a key.

    A key that is zipped to a planned one joins that group in `planned`: with
    `zip_keys: [[python, numpy]]`, each planned Python's row gets its numpy. Every other group of
    zipped keys is yielded as its rows.
    """
    group_with = {key: name for name, rows in planned.items() for row in rows for key in row}
    taken = {*group_with, "python", *ON_DEMAND}
    for rows in layers:
        left = [key for key in rows[0] if key not in taken]
        taken.update(left)
        ours = next((group_with[key] for key in rows[0] if key in group_with), None)
        if ours:
            for own in planned[ours]:
                nearest = _nearest(rows, own)
                own.update({key: nearest[key] for key in left})
        elif left and "python" not in rows[0]:
            kept = dict.fromkeys(tuple(row[key] for key in left) for row in rows)
            yield [dict(zip(left, values, strict=True)) for values in kept]


def default_toolchain(recipe: Recipe, job: Job) -> Row:
    """Gives the compilers that hold where no pin and no variant config names others."""
    return dict(FACTS[job.platform].toolchain) if recipe.compiles else {}


def job_groups(
    project: Project, recipe: Recipe, job: Job, pythons: Sequence[str]
) -> dict[str, list[Row]]:
    """Gives every key that the job's recipe could use. Each group is named after its first key."""
    groups = planned_groups(project, recipe, job, pythons)
    pins = [[{key: value} for value in values] for key, values in pins_of(project, recipe).items()]
    defaults = [[{key: value}] for key, value in default_toolchain(recipe, job).items()]
    layers = [*pins, *project.variant_configs.get(job.platform, ()), *defaults]
    return groups | {next(iter(rows[0])): rows for rows in _under(groups, layers)}
