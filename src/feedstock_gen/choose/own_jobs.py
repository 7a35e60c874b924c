"""Judges an existing feedstock's own jobs for one machine, since no option can change them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from feedstock_gen.channels.solver import accepts
from feedstock_gen.choose import suitability
from feedstock_gen.choose.candidates import Candidate
from feedstock_gen.feedstock.existing.planning import without_python
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.gpu import arm, toolkit
from feedstock_gen.model import naming
from feedstock_gen.model.fields import clean_option
from feedstock_gen.model.machines import CUDA_ARCH, Machine
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.versions import spec_name, version_key


def _specs(job: Job, *kinds: str) -> list[str]:
    parts = (part for output in job.outputs for kind in kinds for part in output.specs(kind))
    return list(dict.fromkeys(spec for part in parts for spec in part))


def is_for_tegra(job: Job) -> bool:
    by_key = any(output.variant.get(arm.VARIANT_KEY) == arm.TEGRA for output in job.outputs)
    return by_key or arm.asks_for_tegra(_specs(job, "build", "host", "run"))


def _solver_order(job: Job) -> tuple[int, int]:
    """Sorts first the build that the solver prefers, as a feedstock's `mkl` with its +100."""
    build = job.runtime_outputs[0].recipe["build"]
    demoted = abs(build.get("variant", {}).get("down_prioritize_variant") or 0)
    return demoted, -int(build.get("number") or 0)


def _python_for(job: Job, wanted: str) -> str | None:
    """Gives the Python that the job builds with to serve `wanted`. One for abi3 may be older."""
    if wanted in job.pythons:
        return wanted
    older = (
        output.python
        for output in job.outputs
        if output.python and output.recipe["build"].get("python", {}).get("version_independent")
        if naming.python_order(output.python) < naming.python_order(wanted)
    )
    return None if naming.is_free_threaded(wanted) else next(older, None)


def _newness(python: str | None) -> tuple[object, ...]:
    """A free-threaded Python counts only where there is no other."""
    return (not naming.is_free_threaded(python), naming.python_order(python)) if python else ()


def _pythons(jobs: Iterable[Job]) -> str:
    return ", ".join(sorted({p for job in jobs for p in job.pythons}, key=naming.python_order))


def _is_named(variant: Variant, text: str) -> bool:
    """A part of the name is enough: the machine decides between cuda129_sbsa and cuda129_tegra."""
    first, *words = naming.name_words(text)
    try:
        return naming.cuda_version(first) == variant.cuda and set(words) <= set(variant.features)
    except ValueError:
        return False


class OwnJobs:
    def __init__(
        self, project: Project, recipe: Recipe, selection: Selection, machine: Machine
    ) -> None:
        """`selection` names the machine's platform."""
        self.project, self.recipe, self.machine = project, recipe, machine
        self.selection, (self.platform,) = selection, selection.platforms
        # This refuses the options that the recipe decides, such as --release.
        none = tuple(python for python in selection.pythons if python.lower() == "none")
        whole = replace(selection, variants=(), platforms=(), pythons=none)
        self.all_jobs = plan_recipe(project, recipe, whole).jobs
        self.pythons = clean_option("--python", naming.python_version, selection.pythons)

    @cached_property
    def _families(self) -> dict[Variant, list[Job]]:
        """Groups the jobs that differ only in Python. The best group and newest Python lead."""
        has_jetson = any(gpu.jetson for gpu in self.machine.gpus)

        def preference(job: Job) -> tuple[object, ...]:
            is_other_arm = is_for_tegra(job) != has_jetson
            return is_other_arm, _solver_order(job), len(without_python(job.variant).features)

        jobs = [job for job in self.all_jobs if job.platform == self.platform]
        jobs = [j for j in jobs if all(_is_named(j.variant, v) for v in self.selection.variants)]
        if self.selection.variants:  # cuda130 does not mean cuda130_tensorrt where both exist
            fewest = min((len(without_python(job.variant).features) for job in jobs), default=0)
            jobs = [job for job in jobs if len(without_python(job.variant).features) == fewest]
        jobs.sort(key=lambda job: _newness(job.newest_python), reverse=True)
        jobs.sort(key=preference)
        jobs.sort(key=lambda job: version_key(job.variant.cuda), reverse=True)
        families: dict[Variant, list[Job]] = {}
        for job in jobs:
            families.setdefault(without_python(job.variant), []).append(job)
        for family in families.values():
            family.sort(key=lambda job: _newness(job.newest_python), reverse=True)
        return families

    @property
    def variants(self) -> list[Variant]:
        """Lists what the options leave, the best first, and without the Pythons in the names."""
        return list(self._families)

    def _serving(self, variant: Variant, python: str) -> Job | None:
        family = self._families[variant]
        exact = (job for job in family if python in job.pythons or not job.pythons)
        return next(exact, None) or next((j for j in family if _python_for(j, python)), None)

    def selection_for(self, variant: Variant) -> Selection:
        """Names the job of each Python that was asked for, or else that of the newest."""
        served = {python: job for python in self.pythons if (job := self._serving(variant, python))}
        jobs = list(served.values()) or self._families[variant][:1]
        pythons = filter(None, (_python_for(job, python) for python, job in served.items()))
        return replace(
            self.selection,
            variants=tuple(dict.fromkeys(job.variant.name for job in jobs)),
            pythons=tuple(dict.fromkeys(pythons)),
        )

    def _requirement_obstacles(self, job: Job, name: str) -> Iterator[str]:
        """Holds the machine to what the recipe itself says of the driver and the GPU."""
        machine = self.machine
        offered = {CUDA_ARCH: machine.cuda_arch}
        if machine.tells_cuda:
            offered["__cuda"] = toolkit.cuda_of_driver(self.project.variants, machine.driver)
        for spec in _specs(job, "run", "run_constraints"):
            if (version := offered.get(spec_name(spec))) and not accepts(spec, version):
                yield f"{name} asks for {spec}, and this machine has {version}"

    def _library_obstacles(self, job: Job) -> Iterator[str]:
        """Objects where no release of a library that the recipe admits runs on the machine."""
        for name, library in self.project.variants.libraries.items():
            makers = (r for r in self.project.recipes.values() if r.feedstock.library == name)
            packages = {package for maker in makers for package in maker.outputs}
            specs = [spec for spec in _specs(job, "host") if spec_name(spec) in packages]
            against = [
                list(suitability.library_obstacles(library, self.machine, version))
                for version in sorted(library.releases, key=version_key, reverse=True)
                if specs and all(accepts(spec, version) for spec in specs)
            ]
            if against and all(against):
                yield from against[0]

    def _obstacles(self, variant: Variant) -> Iterator[str]:
        family, machine, variants = self._families[variant], self.machine, self.project.variants
        job, name, is_tegra = family[0], variant.name, is_for_tegra(family[0])
        if lacking := [python for python in self.pythons if not self._serving(variant, python)]:
            yield f"{name} is built for Python {_pythons(family)}, and not for {lacking[0]}"
        if not machine.has_glibc(job.glibc):
            yield f"{name} needs glibc {job.glibc}, and this machine has {machine.glibc}"
        if variant.has_cuda and not machine.gpus:
            yield "this machine has no GPU"
        elif mismatch := arm.mismatch(variants, machine.gpus, variant.cuda_version, is_tegra):
            yield f"{name} {mismatch}"
        elif variant.has_cuda:
            yield from suitability.cuda_obstacles(variants, machine, variant.cuda, tegra=is_tegra)
            yield from self._requirement_obstacles(job, name)
            yield from self._library_obstacles(job)

    def candidate(self, variant: Variant) -> Candidate:
        obstacles = list(self._obstacles(variant))
        return Candidate(
            recipe=self.recipe, release=None, variant=variant, compiled="all", obstacles=obstacles
        )

    def alternatives(self, chosen: Candidate, rivals: Sequence[Candidate]) -> Iterator[str]:
        """Says which other jobs suit as well, and why this one is taken."""
        job, *others = self._families[chosen.variant]
        if others and not self.pythons:
            yield (
                f"It has a job for each of Python {_pythons([job, *others])}, so the newest "
                "standard one is taken; --python takes another."
            )
        if built := sorted(set(self.selection_for(chosen.variant).pythons) - set(self.pythons)):
            yield f"It is built with Python {built[0]} for the stable ABI, which later ones load."
        equals = [
            each.variant
            for each in rivals
            if each.variant != chosen.variant and each.variant.cuda == chosen.variant.cuda
            if not each.obstacles
        ]
        if equals:
            why = "the solver prefers it"
            if _solver_order(job) == _solver_order(self._families[equals[0]][0]):
                why = "the recipe ranks none higher"
            names = ", ".join(each.name for each in equals)
            yield f"This is taken before {names}, since {why}; --variant takes another."

    def warnings(self, job: Job) -> Iterator[str]:
        for gpu in self.machine.gpus if job.variant.has_cuda and is_for_tegra(job) else ():
            if gpu.driver and self.machine.has_driver(gpu.driver):
                yield (
                    f"Tegra's toolkit is for a JetPack before 7, and whether its packages run with "
                    f"driver {self.machine.driver} is unknown. For JetPack 6, give driver=540."
                )

    def inventory(self) -> Iterator[str]:
        """Says what the feedstock has on each platform."""
        for platform in dict.fromkeys(job.platform for job in self.all_jobs):
            jobs = [job for job in self.all_jobs if job.platform == platform]
            names = ", ".join(dict.fromkeys(without_python(job.variant).name for job in jobs))
            pythons = f" (Python {_pythons(jobs)})" if _pythons(jobs) else ""
            yield f"For {platform} it has {names}{pythons}."
