"""The plan of a feedstock that we did not generate, and the part of it that a command selects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ruamel.yaml import YAML

from feedstock_gen.feedstock.existing import jobs
from feedstock_gen.feedstock.existing.configs import ConfigStack
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.feedstock.existing.jobs import Candidate
from feedstock_gen.feedstock.existing.migrations import unapplied_migrations
from feedstock_gen.feedstock.job import Exclusion, Job, Plan, Selection
from feedstock_gen.model import naming
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.fields import clean_option
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.platforms import PLATFORMS, platform_name

DRIVER = "__cuda"
_NO_DRIVER = (
    f"no output of this CUDA build has {DRIVER} among its run requirements, so the solver may give "
    "it to machines with no driver."
)
_PYTHON_MARKER = re.compile(r"py3\d+t?")


def without_python(variant: Variant) -> Variant:
    features = (word for word in variant.features if not _PYTHON_MARKER.fullmatch(word))
    return replace(variant, features=tuple(features))


def _is_named(variant: Variant, text: str) -> bool:
    """Tells whether `text` names the variant. A name such as cpu also stands for cpu_py312."""
    first, *words = naming.name_words(text)
    try:
        cuda = naming.cuda_version(first)
    except ValueError:
        return False
    spellings = (set(variant.features), set(without_python(variant).features))
    return cuda == variant.cuda and set(words) in spellings


def _refuse_what_the_recipe_decides(selection: Selection) -> None:
    config = "Set its version in recipe/conda_build_config.yaml."
    for option, given, hint in (
        ("--release", selection.release, "Change the version in recipe/recipe.yaml."),
        ("--arch", selection.archs, "Its build script chooses the GPU architectures."),
        *((f"--pin {library}", True, config) for library in selection.libraries),
        ("--python none", "none" in map(str.lower, selection.pythons), "Leave it out."),
    ):
        if given:
            raise InputError(f"{option}: an existing feedstock is built as it is written", hint)


def _recipe_name(feedstock: FeedstockFolder, candidates: Sequence[Candidate]) -> str:
    """Takes the package that the recipe is named after, or else the one with the shortest name."""
    packages = sorted({output.name for each in candidates for output in each.outputs})
    written = YAML(typ="base").load(feedstock.recipe_text).get("recipe", {}).get("name")
    return str(written) if written in packages else min(packages, key=len)


def _clashes(named: Sequence[tuple[Variant, Candidate]]) -> Iterator[tuple[Candidate, str]]:
    """Finds the jobs that give one file name to packages that differ."""
    makers = defaultdict(list)
    for variant, candidate in named:
        for output in candidate.outputs:
            file = f"{output.name}-{output.version}-{output.build}"
            makers[candidate.platform, file].append((variant, candidate, output.hash))
    for (_, file), found in makers.items():
        if len({digest for *_, digest in found}) > 1:
            names = " and ".join(dict.fromkeys(variant.name for variant, *_ in found))
            warning = (
                f"different builds of {names} are all named {file}, so one replaces the other. "
                "Put ${{ hash }} into the build string."
            )
            yield from ((candidate, warning) for _, candidate, _ in found)


@dataclass(frozen=True)
class FeedstockPlanner:
    recipe: str
    named: Sequence[tuple[Variant, Candidate]]
    exclusions: Sequence[Exclusion]

    @classmethod
    def of(
        cls, feedstock: FeedstockFolder, stacks: Sequence[ConfigStack], axes: Sequence[str]
    ) -> "FeedstockPlanner":
        """Plans a feedstock. `axes` are the variant keys that are markers of ours."""
        ours = [stack for stack in stacks if stack.platform in PLATFORMS]
        candidates = [each for stack in ours for each in jobs.candidates_of(feedstock, stack)]
        built = jobs.distinct(each for each in candidates if each.outputs)
        if not built:
            raise InputError(
                f"{feedstock.recipe_file} makes no package for {' or '.join(PLATFORMS)}, the "
                "platforms that feedstock-gen builds for",
                "See its `skip` lines, and the files of .ci_support/ if it has any.",
            )
        named = sorted(
            zip(jobs.variants_of(built, axes), built, strict=True),
            key=lambda pair: (
                pair[1].platform,
                [int(part) for part in re.findall(r"\d+", pair[0].cuda)],
                without_python(pair[0]).features,
                [*map(naming.python_order, pair[1].pythons)],
            ),
        )
        recipe = _recipe_name(feedstock, built)
        has_a_job = {(each.platform, each.cuda) for each in built}
        skipped = {(each.platform, each.cuda) for each in candidates} - has_a_job
        exclusions = [
            Exclusion(recipe, platform, Variant(cuda), "policy", "recipe/recipe.yaml skips it.")
            for platform, cuda in sorted(skipped)
        ]
        for stack in (stack for stack in stacks if stack.platform not in PLATFORMS):
            reason = f"It is left to stock rattler-build, with .ci_support/{stack.files[-1].name}."
            variant = Variant(jobs.cuda_of_stack(stack))
            exclusions.append(Exclusion(recipe, stack.platform, variant, "policy", reason))
        return cls(recipe, named, exclusions)

    def without_channels(self) -> "FeedstockPlanner":
        """Leaves out `channel_sources`, so that rattler-build can be given other channels."""
        return replace(self, named=[(name, each.without_channels()) for name, each in self.named])

    @cached_property
    def _owners(self) -> dict[str, str]:
        """Of the jobs that make one file, such as a noarch package, the first one's copy counts."""
        owners: dict[str, str] = {}
        for variant, candidate in self.named:
            job = candidate.job(self.recipe, variant)
            for output in job.outputs:
                owners.setdefault(output.file, job.name)
        return owners

    def _with_owners(self, job: Job) -> Job:
        outputs = (
            output if owner == job.name else replace(output, owner=owner)
            for output in job.outputs
            for owner in [self._owners.get(output.file)]
        )
        return replace(job, outputs=tuple(outputs))

    def _jobs(self, chosen: Sequence[tuple[Variant, Candidate]]) -> Iterator[Job]:
        clashes = list(_clashes(self.named))
        for variant, candidate in chosen:
            warnings = [text for other, text in clashes if other.config == candidate.config]
            job = candidate.job(self.recipe, variant)
            if not warnings:
                job = self._with_owners(job)
            if variant.has_cuda and DRIVER not in job.requirements:
                warnings.append(_NO_DRIVER)
            yield replace(job, warnings=tuple(dict.fromkeys(warnings)))

    def _check_names(self, selection: Selection, platforms: Sequence[str]) -> None:
        known = [variant for variant, each in self.named if each.platform in platforms]
        left_out = [each.variant for each in self.exclusions if each.platform in platforms]
        for text in selection.variants:
            if not any(_is_named(variant, text) for variant in (*known, *left_out)):
                names = dict.fromkeys(without_python(variant).name for variant in known)
                hint = f"It has: {', '.join(names)}." if names else suggest(text, names)
                waiting = unapplied_migrations(self.named[0][1].feedstock)
                raise InputError(
                    f"--variant {text!r}: {self.recipe} has no such job for "
                    f"{' or '.join(platforms)}",
                    "\n".join([hint, *map(str, waiting)]),
                )

    def _for_pythons(
        self, chosen: Sequence[tuple[Variant, Candidate]], selection: Selection
    ) -> Iterator[tuple[Variant, Candidate]]:
        wanted = clean_option("--python", naming.python_version, selection.pythons)
        known = sorted({p for _, each in chosen for p in each.pythons}, key=naming.python_order)
        if known and (unknown := [python for python in wanted if python not in known]):
            raise InputError(
                f"--python {unknown[0]}: {self.recipe} builds for {', '.join(known)}",
                "Its Pythons come from .ci_support/, or else from conda-forge-pinning and "
                "recipe/conda_build_config.yaml.",
            )
        for variant, candidate in chosen:
            if not (wanted and candidate.pythons):
                yield variant, candidate
            elif set(wanted) & set(candidate.pythons):
                yield variant, candidate.for_pythons(wanted)

    def variant_config(self, job: Job) -> str:
        """Gives a conda_build_config.yaml with no selectors, for this job's packages alone."""
        candidate = next(
            each
            for variant, each in self.named
            if (each.platform, variant) == (job.platform, job.variant)
        )
        is_whole = candidate.pythons == job.pythons
        return (candidate if is_whole else candidate.for_pythons(job.pythons)).config.text()

    def plan(self, selection: Selection) -> Plan:
        _refuse_what_the_recipe_decides(selection)
        platforms = clean_option("--platform", platform_name, selection.platforms)
        self._check_names(selection, platforms or PLATFORMS)

        def is_selected(platform: str, variant: Variant) -> bool:
            named = any(_is_named(variant, text) for text in selection.variants)
            return (not platforms or platform in platforms) and (named or not selection.variants)

        chosen = [pair for pair in self.named if is_selected(pair[1].platform, pair[0])]
        return Plan(
            tuple(self._jobs(list(self._for_pythons(chosen, selection)))),
            tuple(each for each in self.exclusions if is_selected(each.platform, each.variant)),
        )
