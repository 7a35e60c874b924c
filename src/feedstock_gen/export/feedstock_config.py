"""The configs of an exported feedstock, which hold only what conda-forge-pinning leaves open."""

from collections.abc import Iterator, Mapping, Sequence

from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.generate.plan import variant_keys
from feedstock_gen.generate.write.generated import MARK
from feedstock_gen.generate.write.text import on_platform, scalar
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import python_order
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.variant_keys import CUDA_KEY, OFF, Row, Value

HEADER = f"{MARK} (`export feedstock`). Edit it as any feedstock, then rerender.\n"
_COMPILER_KEYS = ("c_compiler_version", "cxx_compiler_version", "fortran_compiler_version")
# conda-smithy takes only the pinning's zips, so the recipe's context derives these.
_IN_CONTEXT = ("gpu_archs", "package_version", "package_origin")
Columns = dict[str, list[Value]]


def _columns(rows: Sequence[Row]) -> Columns:
    distinct = {tuple(row.values()): row for row in rows}.values()
    return {key: [row[key] for row in distinct] for key in rows[0]}


class _Platform:
    """The variant keys of one platform's jobs."""

    def __init__(
        self, project: Project, recipe: Recipe, jobs: Sequence[Job], pinning: VariantConfig
    ) -> None:
        self.project, self.recipe, self.jobs, self.pinning = project, recipe, jobs, pinning
        self.pythons = sorted({p for job in jobs for p in job.pythons}, key=python_order)
        self.axes = project.variants.axes_of(recipe.feedstock.axes)
        self.rows: dict[str, list[Row]] = {}
        for job in jobs:
            for name, rows in variant_keys.job_groups(project, recipe, job, self.pythons).items():
                self.rows.setdefault(name, []).extend(rows)

    def _toolchain(self, job: Job) -> Row:
        row: Row = {CUDA_KEY: job.variant.cuda if job.variant.has_cuda else OFF}
        if FACTS[job.platform].is_linux:
            row["c_stdlib_version"] = job.glibc
            row |= dict.fromkeys(_COMPILER_KEYS, job.gcc) if self.recipe.compiles else {}
        return row

    def planned(self) -> Iterator[Columns]:
        """Yields the keys that the plan decides, in the groups in which the pinning zips them."""
        yield _columns([self._toolchain(job) for job in self.jobs])
        for axis in self.axes:
            yield _columns([{axis: row[axis]} for row in self.rows[axis]])
        if self.pythons:
            keys = ("python", "is_python_min")
            yield _columns([{key: row[key] for key in keys} for row in self.rows["python"]])

    def _is_the_pinnings(self, key: str, values: Sequence[Value]) -> bool:
        default = variant_keys.default_toolchain(self.recipe, self.jobs[0]).get(key)
        pinned = self.pinning.values.get(key, ())
        return list(values) == [default] or [*map(str, values)] == [*map(str, pinned)]

    def pinned(self) -> Iterator[Columns]:
        """Yields the other keys that the recipe uses, where the pinning has other values."""
        planned = {key for group in self.planned() for key in group}
        derived = {*_IN_CONTEXT, *(f"{axis}_version" for axis in self.axes)}
        used = {key for job in self.jobs for key in job.used_keys} - planned - derived
        for name, rows in self.rows.items():
            if name == CUDA_KEY:  # a CPU job has no CUDA compiler
                rows = [row for row in rows if row[CUDA_KEY] != OFF] or rows
            if not rows or not (keys := [key for key in rows[0] if key in used]):
                continue
            group = _columns([{key: row[key] for key in keys} for row in rows])
            if name in planned and len(group[keys[0]]) > 1:
                raise InputError(
                    f"{self.recipe.name} cannot be a feedstock: {', '.join(keys)} changes with "
                    f"{name}, and conda-smithy takes no other zip_keys for that than the pinning's",
                    f"Export fewer values of {name}, or derive it in the recipe's context.",
                )
            if not all(self._is_the_pinnings(key, values) for key, values in group.items()):
                yield group


def _selected(lines: Mapping[str, Sequence[str]], platforms: Sequence[str]) -> list[str]:
    """Joins the lines of a key, of which the first is its name, with selectors where needed."""
    (title, *first), *others = lines.values()
    linux = [name for name in platforms if FACTS[name].is_linux]
    selectors = {name: on_platform(name, platforms) for name in lines}
    if all(other[1:] == first for other in others):
        if len(lines) == len(platforms):
            return [title, *first]
        test = "linux" if list(lines) == linux else " or ".join(selectors.values())
        return [f"{line}  # [{test}]" for line in (title, *first)]
    items = [f"{line}  # [{selectors[name]}]" for name in lines for line in lines[name][1:]]
    return [f"{title}  # [{' or '.join(selectors.values())}]", *items]


def variant_config_text(
    project: Project,
    recipe: Recipe,
    jobs: Sequence[Job],
    channels: Sequence[str],
    pinning: Mapping[str, VariantConfig],
) -> str:
    """Writes conda_build_config.yaml. `pinning` has conda-forge's keys for each platform."""
    platforms = list(dict.fromkeys(job.platform for job in jobs))
    # Only for a recipe with this text does the pinning zip the keys of CUDA.
    pinning_zips_cuda = "compiler('cuda')" in recipe.template.replace('"', "'")
    keys: dict[str, dict[str, list[str]]] = {}
    for name in platforms:
        own = _Platform(project, recipe, [j for j in jobs if j.platform == name], pinning[name])
        planned, pinned = list(own.planned()), list(own.pinned())
        for key, values in (item for group in (*planned, *pinned) for item in group.items()):
            keys.setdefault(key, {})[name] = [f"{key}:", *(f"  - {scalar(v)}" for v in values)]
        already_zipped = {key for group in pinning[name].zip_keys for key in group}
        for first, *rest in pinned if pinning_zips_cuda else (planned[0], *pinned):
            if rest and first not in already_zipped:
                zipped = keys.setdefault("zip_keys", {}).setdefault(name, ["zip_keys:"])
                zipped += [f"  - - {first}", *(f"    - {key}" for key in rest)]
    order = sorted(keys, key=lambda key: key == "zip_keys")
    lines = [line for key in order for line in _selected(keys[key], platforms)]
    if list(channels) != ["conda-forge"]:
        lines += ["channel_sources:", f"  - {scalar(','.join(channels))}"]
    return HEADER + "".join(f"{line}\n" for line in lines)


def forge_config_text(jobs: Sequence[Job]) -> str:
    """Gives conda-forge.yml, which turns off those of conda-smithy's platforms that have no job."""
    providers = dict.fromkeys(("linux-64", "linux-aarch64", "osx-64", "win-64"), "None")
    for job in jobs:
        providers[job.platform] = "github_actions" if FACTS[job.platform].built_here else "default"
    lines = [
        "conda_build_tool: rattler-build",
        "conda_install_tool: pixi",
        "provider:",
        *(f"  {name.replace('-', '_')}: {provider}" for name, provider in providers.items()),
        "azure:",
        "  build_id: 1  # without one, a rerender asks Azure for it",
    ]
    return HEADER + "".join(f"{line}\n" for line in lines)
