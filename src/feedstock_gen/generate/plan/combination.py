"""Decides one combination of recipe, platform and variant: a job, or the reasons against it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from feedstock_gen.feedstock.job import GPU_BUILD_NUMBER_BONUS, Exclusion, Job, JobSource, Plan
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.plan import inputs, outputs
from feedstock_gen.generate.plan.outputs import Survey
from feedstock_gen.gpu import libraries, toolkit
from feedstock_gen.gpu.findings import Findings, holds
from feedstock_gen.model.feedstock import Compiled, ExclusionKind, LibraryNeed, Release
from feedstock_gen.model.naming import Variant, python_order
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.versions import in_range, python_in_range, version_key


@dataclass(frozen=True)
class Choices:
    """A selection's values, cleaned and known to exist."""

    pythons: tuple[str, ...]
    release: str | None = None
    libraries: dict[str, str] = field(default_factory=dict)
    archs: tuple[str, ...] = ()


def default_release(recipe: Recipe) -> str:
    return recipe.feedstock.default_release or max(recipe.feedstock.releases, key=version_key)


class _Decision:
    def __init__(
        self,
        project: Project,
        recipe: Recipe,
        platform: str,
        variant: Variant,
        choices: Choices,
        compiled: Compiled,
    ) -> None:
        self.project = project
        self.variants = project.variants
        self.recipe = recipe
        self.platform = platform
        self.variant = variant
        self.choices = choices
        self.compiled = compiled
        self.completes_wheel = recipe.completes_wheel(compiled)
        self.findings = Findings()
        self.glibcs: list[str | None] = [self.variants.glibc]
        self.sources: list[JobSource] = []

    def exclusion(self, kind: ExclusionKind, reason: str, python: str | None = None) -> Exclusion:
        return Exclusion(self.recipe.name, self.platform, self.variant, kind, reason, python)

    def check_axes(self) -> None:
        for name, axis in self.variants.axes_of(self.recipe.feedstock.axes).items():
            marker = self.variants.marker_in(name, self.variant)
            what = f"The value {marker} of {name}" if axis.values else f"The {name} axis"
            for needed in axis.requires if self.variants.is_on(name, self.variant) else ():
                if not self.variant.has(needed):
                    reason = f"{what} needs {needed}, which {self.variant.name} lacks"
                    self.findings.refuse("incompatible", reason)
        if self.variant.has_cuda and not FACTS[self.platform].has_cuda:
            self.findings.refuse("no-artifact", f"There is no CUDA for {self.platform}")

    def toolchain(self) -> tuple[str, tuple[str, ...]]:
        cuda = self.variant.cuda
        if self.variant.has_cuda:
            self.glibcs.append(toolkit.cuda_glibc(self.variants, cuda, self.findings))
        if not self.variant.has_cuda or self.compiled == "nothing":
            return self.variants.gcc or self.variants.preferred_gcc, ()
        if self.completes_wheel:
            return toolkit.host_gcc(self.variants, cuda, self.findings), ()
        facts = self.variants.toolkits[cuda]
        archs = toolkit.cmake_archs(self.choices.archs or facts.default_archs)
        if facts.compiler is None:
            self.findings.refuse("no-artifact", f"No conda package has the nvcc of CUDA {cuda}")
        elif not archs:
            self.findings.refuse("no-artifact", f"CUDA {cuda} has no default_archs; pass --arch")
        toolkit.check_archs(self.variants, cuda, archs, self.findings)
        return toolkit.host_gcc(self.variants, cuda, self.findings), archs

    def catalog_release(self, name: str) -> tuple[str, Release]:
        """Picks the release for a recipe that packages one of the catalog's libraries."""
        if not self.variant.has_cuda:
            self.findings.refuse("incompatible", f"{self.recipe.name} exists only for CUDA")
            return "", Release()
        library = self.variants.libraries[name]
        from_wheels = self.recipe.feedstock.origin == "prebuilt"
        need = LibraryNeed(default=self.recipe.feedstock.default_release)
        picker = libraries.Picker(
            library, self.platform, self.variant.cuda, need, self.recipe.name, (), from_wheels
        )
        version = picker.pick(self.choices.release, self.findings)
        if version is None:
            return "", Release()
        release = library.releases[version]
        if from_wheels:
            return version, Release(wheels=release.wheels)
        if file := libraries.file_for(release, self.platform, self.variant.cuda):
            self.sources.append(inputs.job_source(name, file, version, file.bytes))
            self.glibcs.append(picker.glibc(version, self.findings))
        return version, Release()

    def pick_libraries(self, version: str, release: Release) -> dict[str, str]:
        picked = {}
        axes = self.variants.axes_of(self.variant.features if self.variant.has_cuda else ())
        for axis, facts in axes.items():
            # An axis that is only named after a catalog takes any release, until one is pinned.
            name = facts.library or axis
            if facts.library or name in self.choices.libraries:
                picker = libraries.Picker(
                    self.variants.libraries[name],
                    self.platform,
                    self.variant.cuda,
                    release.libraries.get(name, LibraryNeed()),
                    f"{self.recipe.name} {version}",
                    self.choices.archs,
                )
                if found := picker.pick(self.choices.libraries.get(name), self.findings):
                    picked[axis] = found
        return picked

    def apply_rules(self, release: Release, python: str | None, findings: Findings) -> None:
        for rule in (*self.recipe.feedstock.exclude, *release.exclude):
            binds = (
                python_in_range(python, rule.python) if python and rule.python else not rule.python
            )
            if binds and holds(rule, self.platform, self.variant, self.compiled):
                findings.refuse(rule.kind, rule.reason)

    def pick_wheels(self, version: str, release: Release) -> dict[str | None, JobSource]:
        """Gives each Python's wheel; under None, the wheel that serves any."""
        pythons = self.choices.pythons
        wheels = inputs.wheels_for(release.wheels, self.platform, self.variant.cuda, pythons)
        if release.wheels and not wheels:
            what = f"CUDA {self.variant.cuda}" if self.variant.has_cuda else "the CPU"
            reason = f"No wheel of release {version} serves {what} on {self.platform}"
            self.findings.refuse("no-artifact", reason)
        # All of the wheels set the glibc, so that a package is the same whatever is built with it.
        self.glibcs += [glibc for _, glibc in wheels.values()]
        found = {python: source for python, (source, _) in wheels.items()}
        if found and self.completes_wheel and (self.compiled == "core" or not pythons):
            # Only libraries are taken from it, and those are the same in each Python's wheel.
            given = (found[python] for python in pythons if python in found)
            return {None: replace(next(given, next(iter(found.values()))), python=None)}
        return found

    def against_python(
        self, python: str, job: Job, release: Release, wheels: Collection[str | None], made: Survey
    ) -> Findings:
        findings = Findings()
        self.apply_rules(release, python, findings)
        if wheels and python not in wheels and None not in wheels:
            served = ", ".join(sorted(filter(None, wheels), key=python_order))
            reason = f"Release {job.release} has no wheel for Python {python}, only for {served}"
            findings.refuse("no-artifact", reason)
        if python not in made.pythons:
            findings.refuse("policy", made.why_skipped(python))
        return findings

    def with_outputs(
        self, job: Job, release: Release, wheels: Mapping[str | None, JobSource]
    ) -> Plan:
        """Completes a job with its Pythons and packages, unless that leaves it nothing to make."""
        made = outputs.survey_for(self.project, self.recipe, job, self.choices.pythons)
        kept, dropped = [], []
        for python in self.choices.pythons if made.pythons else ():
            findings = self.against_python(python, job, release, wheels, made)
            if findings.unmet:
                dropped.append(self.exclusion(*findings.verdict(), python))
            else:
                kept.append(python)
        job = replace(
            job,
            pythons=tuple(kept),
            sources=(*(wheels[key] for key in (None, *kept) if key in wheels), *job.sources),
            per_python=frozenset(output.position for output in made.outputs if output.python),
            used_keys=made.used_keys,
        )
        job = replace(job, outputs=outputs.outputs_of(self.project, self.recipe, job, made))
        if self.completes_wheel and self.choices.pythons:
            job = replace(job, outputs=tuple(output for output in job.outputs if output.python))
        if job.outputs:
            return Plan((job,), tuple(dropped))
        if dropped:
            self.findings.unmet += [(exclusion.kind, exclusion.reason) for exclusion in dropped]
        elif made.pythons:
            reason = f"Every output of {self.recipe.name} needs a Python"
            self.findings.refuse("incompatible", reason)
        else:
            self.findings.refuse("policy", "recipe.in.yaml skips every output")
        return Plan((), (self.exclusion(*self.findings.verdict()),))

    def decide(self) -> Plan:
        feedstock = self.recipe.feedstock
        self.check_axes()
        gcc, archs = self.toolchain()
        if feedstock.library:
            version, release = self.catalog_release(feedstock.library)
        else:
            version = self.choices.release or default_release(self.recipe)
            release = self.project.release_of(self.recipe, version, self.compiled)
        archs = toolkit.release_archs(archs, release)
        self.apply_rules(release, None, self.findings)
        picked = self.pick_libraries(version, release)
        wheels = self.pick_wheels(version, release)
        if self.findings.unmet:
            return Plan((), (self.exclusion(*self.findings.verdict()),))

        cuda, tested = self.variant.cuda, release.tested_cuda
        if self.variant.has_cuda and tested and not in_range(cuda, tested):
            self.findings.warnings.append(
                f"upstream tested {self.recipe.name} {version} with CUDA {tested}, not {cuda}"
            )
        self.sources += [
            inputs.job_source(name, source, version)
            for name, source in release.sources.items()
            if holds(source.when, self.platform, self.variant, self.compiled)
        ]
        job = Job(
            recipe=self.recipe.name,
            platform=self.platform,
            variant=self.variant,
            release=version,
            origin="prebuilt" if self.completes_wheel else feedstock.origin,
            compiled=self.compiled,
            build_number=feedstock.build_number + GPU_BUILD_NUMBER_BONUS * self.variant.has_cuda,
            pythons=(),
            gcc=gcc,
            glibc=max(filter(None, self.glibcs), key=version_key),
            gpu_archs=archs,
            libraries=picked,
            sources=tuple(self.sources),
            warnings=tuple(self.findings.warnings),
        )
        job = replace(job, config_path=f".ci_support/{job.name}.yaml")
        return self.with_outputs(job, release, wheels)


def decide(
    project: Project,
    recipe: Recipe,
    platform: str,
    variant: Variant,
    choices: Choices,
    compiled: Compiled | None = None,
) -> Plan:
    """Gives a plan with one job and the Pythons that it leaves out, or with one exclusion.

    `compiled` is given for a job that completes a wheel.
    """
    compiled = compiled or recipe.compiled
    return _Decision(project, recipe, platform, variant, choices, compiled).decide()
