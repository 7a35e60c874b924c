"""`--for MACHINE`: picks the job that gives a machine TensorRT soonest, and says why.

The goals are tried in turn: TensorRT, then CUDA alone, then the CPU. For each, a wheel with machine
code for the GPU comes first, then a wheel with PTX for it, then a wheel with what it lacks
compiled, and last a whole build from source. In an existing feedstock, only its own jobs are tried.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from feedstock_gen.choose import suitability
from feedstock_gen.choose.candidates import Candidate, Lister, Offers
from feedstock_gen.choose.own_jobs import OwnJobs, is_for_tegra
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.gpu import toolkit
from feedstock_gen.gpu.libraries import find_release, oldest_driver
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.feedstock import Compiled
from feedstock_gen.model.fields import clean_option
from feedstock_gen.model.machines import HERE, Machine
from feedstock_gen.model.naming import NO_CUDA, Variant
from feedstock_gen.model.platforms import platform_name
from feedstock_gen.model.sources import Kernels
from feedstock_gen.model.versions import short, version_key

_TENSORRT = "tensorrt"
_USUAL_PLATFORM = "linux-64"
_SOONEST_FIRST: tuple[Compiled, ...] = ("nothing", "provider", "core", "all")
_WHY_COMPILED = {
    "provider": "The wheel does not link that TensorRT, so the provider alone is compiled.",
    "core": "The wheel has no TensorRT provider, nor a core that loads one, so both are compiled.",
}


class NothingServes(InputError):
    """No job that keeps the user's other options serves the machine."""


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    selection: Selection
    """The user's selection, completed so that it names one job."""
    title: str
    """Names the job, whatever GPU architectures it is compiled for."""
    compiles: bool
    reasons: tuple[str, ...]
    """Sentences that say what was taken and why."""
    warnings: tuple[str, ...] = ()
    """Sentences that say what the machine does not get, and why."""


@dataclass(frozen=True)
class _Goal:
    title: str
    variants: list[Variant]


@dataclass(frozen=True, kw_only=True)
class Found:
    """The best that one machine can get."""

    candidate: Candidate
    job: Job
    rivals: list[Candidate]
    """All the candidates for the same goal, in their listed order."""
    goals_missed: int
    warnings: list[str]


def platform_for(machine: Machine, selection: Selection) -> str:
    asked = clean_option("--platform", platform_name, selection.platforms)
    if len(asked) > 1 or len(set(selection.variants)) > 1:
        raise InputError("--for picks one job, so it takes at most one --variant and --platform")
    if asked and machine.platform not in (None, *asked):
        raise InputError(
            f"--for {machine.name} is a {machine.platform} machine, and --platform says {asked[0]}",
            "Leave out --platform.",
        )
    return machine.platform or next(iter(asked), _USUAL_PLATFORM)


def _sentence(text: str) -> str:
    """Makes a sentence of a clause. The name of a recipe keeps its small letter."""
    capitalized = re.sub(r"^(the|this|under|which)\b", lambda word: word[0].title(), text)
    return f"{capitalized.removesuffix('.')}."


class Chooser:
    def __init__(
        self,
        project: Project,
        recipe: Recipe,
        selection: Selection,
        machine: Machine,
        offers: Offers | None = None,
    ) -> None:
        self.project = project
        self.recipe = recipe
        self.selection = selection
        self.machine = machine
        self.platform = platform_for(machine, selection)
        shared = {} if offers is None else offers
        self.lister = Lister(project, machine, self.platform, selection, shared)
        placed = replace(selection, platforms=(self.platform,))
        self.own = OwnJobs(project, recipe, placed, machine) if recipe.is_fixed else None

    def recipes(self, *, from_source: bool) -> list[Recipe]:
        """Returns the recipes to try, with the one that is made from wheels first."""
        feedstock = self.recipe.feedstock
        found = [self.recipe]
        if self.own:
            return found
        # A library's wheel has no headers, so it does not stand in for the library's recipe.
        if feedstock.prebuilt and not (from_source or self.selection.archs or feedstock.library):
            found.insert(0, self.project.recipes[feedstock.prebuilt])
        catalogs = self.project.variants.libraries
        for name, wanted in self.selection.libraries.items():
            if name in catalogs:
                find_release(f"--pin {name}", wanted, list(catalogs[name].releases), name)
        if self.selection.release and not any(map(self.lister.releases, found)):
            plan_recipe(self.project, found[0], self.selection)  # raises, with the releases
        return found

    def _axis_of(self, library: str) -> str | None:
        axes = self.project.variants.axes
        own = (name for name in self.recipe.feedstock.axes if name in axes)
        return next((name for name in own if (axes[name].library or name) == library), None)

    def _opt_ins_over(self, axis: str) -> list[str]:
        """Names the axes, such as slim, that are off unless asked for and that build on `axis`."""
        axes = self.project.variants.axes.items()
        return [
            name
            for name, each in axes
            if name in self.recipe.feedstock.axes and each.opt_in and not each.values
            if axis in each.requires
        ]

    def _with_markers(self, *markers: str) -> list[Variant]:
        """Returns the recipe's variants for each CUDA that have these markers, the best first."""
        if "cuda" not in self.recipe.feedstock.axes:
            return []
        ordered = tuple(name for name in self.project.variants.axes if name in markers)
        return [Variant(cuda, ordered) for cuda in self.lister.cudas(self.recipe)]

    def _insists_on_gpu(self, narrowed: object) -> bool:
        """Whoever narrows the choice, or has a Jetson or an unknown GPU, is better off refused."""
        known = {arch for row in self.project.variants.architectures for arch in row.archs}
        return any(narrowed or gpu.jetson or gpu.arch not in known for gpu in self.machine.gpus)

    def _own_goals(self, variants: list[Variant]) -> list[_Goal]:
        if self.selection.variants:
            return [_Goal(self.selection.variants[0], variants)]
        on_gpu = [each for each in variants if each.has_cuda and self.machine.gpus]
        goals = [
            _Goal("TensorRT", [each for each in on_gpu if each.has(_TENSORRT)]),
            _Goal("CUDA", [each for each in on_gpu if not each.has(_TENSORRT)]),
        ]
        if not (on_gpu and self._insists_on_gpu(self.selection.pythons)):
            goals.append(_Goal("the CPU", [each for each in variants if not each.has_cuda]))
        return goals

    def goals(self) -> Iterator[_Goal]:
        """Yields what the machine could get, the best first."""
        selection, machine = self.selection, self.machine
        if self.own:
            yield from (goal for goal in self._own_goals(self.own.variants) if goal.variants)
            return
        if selection.variants:
            asked = Selection(variants=selection.variants[:1], platforms=(self.platform,))
            plan = plan_recipe(self.project, self.recipe, asked)
            variant = [*(job.variant for job in plan.jobs), *(x.variant for x in plan.exclusions)]
            yield _Goal(variant[0].name, variant[:1])
            return
        pinned = [axis for name in selection.libraries if (axis := self._axis_of(name))]
        tensorrt = self._axis_of(_TENSORRT)
        if machine.gpus and tensorrt:
            extras = [(), *((axis,) for axis in self._opt_ins_over(tensorrt))]
            found = [v for extra in extras for v in self._with_markers(tensorrt, *pinned, *extra)]
            yield from [_Goal("TensorRT", found)] if found else []
        if machine.gpus and tensorrt not in pinned and (found := self._with_markers(*pinned)):
            yield _Goal("CUDA", found)
        narrowed = selection.release or selection.libraries or selection.archs
        if not (self._insists_on_gpu(narrowed) and self._with_markers()):
            yield _Goal("the CPU", [Variant(NO_CUDA)])

    def selection_for(self, candidate: Candidate) -> Selection:
        if self.own:
            return self.own.selection_for(candidate.variant)
        compiles = candidate.recipe.compiles
        archs = [gpu.arch for gpu in self.machine.gpus if compiles and candidate.variant.has_cuda]
        return replace(
            self.selection,
            variants=self.selection.variants or (candidate.variant.name,),
            platforms=(self.platform,),
            release=candidate.release or self.selection.release,
            libraries={**self.selection.libraries, **candidate.pins},
            archs=self.selection.archs or tuple(archs),
        )

    def job_of(self, candidate: Candidate) -> Job | None:
        """Plans a candidate. Returns None, and adds to its obstacles, if it does not serve."""
        machine, variants = self.machine, self.project.variants
        plan = plan_recipe(self.project, candidate.recipe, self.selection_for(candidate))
        if not plan.jobs or (self.selection.pythons and plan.exclusions):
            candidate.obstacles += [exclusion.reason for exclusion in plan.exclusions]
            return None
        job = plan.jobs[0]
        if job.variant.has_cuda and not machine.gpus:
            candidate.obstacles.append("this machine has no GPU")
        if job.gpu_archs:
            held = Kernels.of_cmake(job.gpu_archs)
            candidate.obstacles += suitability.code_obstacles(
                variants, machine, held, job.variant.cuda, "the build that --arch asks for"
            )
        if not machine.has_glibc(job.glibc):
            needs = f"{candidate.title} needs glibc {job.glibc}"
            candidate.obstacles.append(f"{needs}, and this machine has {machine.glibc}")
        return None if candidate.obstacles else job

    def uses_ptx(self, candidate: Candidate) -> bool:
        codes = suitability.codes_run(self.machine, candidate.kernels or Kernels())
        return any(code.kind == "PTX" for code in codes)

    def candidates(self, recipes: list[Recipe], goal: _Goal) -> list[Candidate]:
        """Returns the candidates of each recipe that has the goal's axes, in their listed order."""
        if self.own:
            return [self.own.candidate(variant) for variant in goal.variants if recipes]
        own_axes = set(self.recipe.feedstock.axes)
        found: list[Candidate] = []
        for recipe in recipes:
            lacking = self.project.variants.markers_of(own_axes - {"cuda", *recipe.feedstock.axes})
            variants = [each for each in goal.variants if not set(each.features) & set(lacking)]
            found += self.lister.candidates(recipe, variants)
        return found

    def best(self, candidates: list[Candidate]) -> tuple[Candidate, Job] | None:
        def rank(each: Candidate) -> tuple[int, int, bool, bool, bool]:
            wait = _SOONEST_FIRST.index(each.compiled)
            return wait, each.extras, each.has_advisory, each.is_awkward, self.uses_ptx(each)

        for candidate in sorted(candidates, key=rank):
            if not candidate.obstacles and (job := self.job_of(candidate)):
                return candidate, job
        return None

    def objections(self, candidates: list[Candidate]) -> list[str]:
        """Says what stands against each recipe's first release, for the CUDAs of its matrix."""
        if self.own:
            return list(dict.fromkeys(_sentence(o) for each in candidates for o in each.obstacles))
        found: list[str] = []
        for name in dict.fromkeys(each.recipe.name for each in candidates):
            own = [each for each in candidates if each.recipe.name == name]
            first = own[0]
            in_matrix = first.recipe.feedstock.cuda or self.project.variants.cuda
            alike = [c for c in own if c.variant.features == first.variant.features]
            alike = [c for c in alike if c.release == first.release or c.recipe.feedstock.library]
            for each in [c for c in alike if c.variant.cuda in in_matrix] or [first]:
                found += map(_sentence, each.obstacles)
        return list(dict.fromkeys(found))

    def how(self, candidate: Candidate, job: Job, rivals: Sequence[Candidate]) -> Iterator[str]:
        """Says why the job suits the machine."""
        machine, variants = self.machine, self.project.variants
        if self.own:
            yield from self.own.alternatives(candidate, rivals)
        if not machine.gpus:
            seen = " that nvidia-smi lists and CUDA_VISIBLE_DEVICES admits" * (machine.name == HERE)
            yield f"This machine has no GPU{seen}."
        if not job.variant.has_cuda:
            if machine.gpus:
                yield "A build for the CPU leaves its GPU idle."
            return
        gpus = " and ".join(map(suitability.gpu_name, machine.gpus))
        oldest = toolkit.toolkit_limit(variants, job.variant.cuda, "min_driver")
        drivers = [oldest and oldest.value, *self._library_drivers(candidate)]
        if is_for_tegra(job):
            yield "It is built with Tegra's toolkit; install it with `arm-variant=*=tegra`."
        else:
            drivers += [gpu.driver for gpu in machine.gpus if gpu.jetson]
        if candidate.kernels and candidate.built_with:
            codes = " and ".join(map(str, suitability.codes_run(machine, candidate.kernels)))
            yield _sentence(f"{candidate.title} holds {codes}, which runs on {gpus}")
            if self.uses_ptx(candidate):
                yield "The driver compiles PTX on first use, so the first session starts slowly."
            kernels, cuda = candidate.kernels, candidate.built_with
            drivers.append(suitability.ptx_driver(variants, machine, kernels, cuda))
        elif job.gpu_archs:
            yield f"It is compiled for {gpus}, as architecture {' and '.join(job.gpu_archs)}."
        elif self.own:
            yield f"Its build script chooses the GPU architectures; `verify --for` checks {gpus}."
        if needed := max(filter(None, drivers), key=version_key, default=None):
            remark = f"say --for {machine.name},driver=N if the machine's is older"
            if machine.name in variants.fleet:
                remark = "give it driver=N in the fleet if the machine's is older"
            if machine.driver:
                remark = f"the machine has {machine.driver}"
            yield f"The package needs driver {needed} or later; {remark}."

    def _library_drivers(self, candidate: Candidate) -> Iterator[str]:
        for name, version in candidate.pins.items():
            library = self.project.variants.libraries[name]
            if limit := oldest_driver(library, version):
                yield limit.value

    def doubts(self, candidate: Candidate, job: Job) -> Iterator[str]:
        """Says what nobody has promised of the job on a Jetson."""
        if self.own:
            yield from self.own.warnings(job)
        for name, version in candidate.pins.items():
            library = self.project.variants.libraries[name]
            if suitability.is_unpromised(library, self.machine, version):
                yield (
                    f"{library.title} {short(version)} is not known to serve a Jetson. The "
                    f"releases that do are {' and '.join(library.on_jetson)}."
                )

    def title(self, candidate: Candidate, job: Job) -> str:
        catalogs = self.project.variants.libraries
        names = self.selection_for(candidate).variants if self.own else [job.variant.name]
        parts = [f"{job.recipe} {job.release} {' and '.join(names)} on {job.platform}"]
        parts += [
            f"{catalogs[name].title} {short(version)}"
            for name, version in candidate.pins.items()
            if name != candidate.recipe.feedstock.library
        ]
        return " with ".join(parts)

    def choice(self, found: Found) -> Choice:
        candidate, job, candidates = found.candidate, found.job, found.rivals
        title = self.title(candidate, job)
        reasons = [f"For {self.machine.name}: {title}."]
        # What a build without --for would take is the one to account for.
        if (usual := candidates[0]).obstacles:
            passed_over = f"{usual.title} is passed over for {usual.variant.name}"
            if self.own:
                passed_over = f"{usual.variant.name} is passed over"
            reasons.append(" ".join(map(_sentence, [passed_over, *usual.obstacles])))
        if candidates[0].from_wheel and not candidate.from_wheel:
            reasons.append("No wheel serves this machine, so the package is built from source.")
        if why := _WHY_COMPILED.get(job.compiled):
            reasons.append(why)
        reasons += self.how(candidate, job, candidates)
        return Choice(
            candidate.recipe,
            self.selection_for(candidate),
            title,
            job.compiles,
            tuple(reasons),
            (*found.warnings, *self.doubts(candidate, job)),
        )

    def search(self, *, from_source: bool) -> Found:
        recipes, name = self.recipes(from_source=from_source), self.machine.name
        missed: dict[str, list[str]] = {}
        for goal in self.goals():
            is_prebuilt = self.recipe.feedstock.origin == "prebuilt"
            if missed and not goal.variants[0].has_cuda and is_prebuilt:
                break  # without --prebuilt, the GPU might be served
            candidates = self.candidates(recipes[:1], goal)
            # Nothing comes sooner than a wheel as it is, so the other recipe need not be listed.
            if not ((best := self.best(candidates)) and not best[1].compiles):
                candidates += self.candidates(recipes[1:], goal)
                best = self.best(candidates)
            if best:
                warnings = [
                    f"{' and '.join(missed)} cannot be had for {name}, so it gets "
                    f"{goal.title} alone. {' '.join(objections)}"
                    for objections in list(missed.values())[-1:]
                ]
                return Found(
                    candidate=best[0],
                    job=best[1],
                    rivals=candidates,
                    goals_missed=len(missed),
                    warnings=warnings,
                )
            missed[goal.title] = self.objections(candidates)
        raise self.refusal(list(dict.fromkeys(line for lines in missed.values() for line in lines)))

    def refusal(self, lines: list[str]) -> NothingServes:
        hint = "Leave out some of the other options, or pass --variant in place of --for."
        if self.own:
            wanted = "".join(f" {name}" for name in self.selection.variants[:1])
            wanted = wanted or " cpu" * (not self.machine.gpus)
            lines = [*(lines or [f"It has no{wanted} job for {self.platform}."])]
            lines += self.own.inventory()
            hint = "To build one of them all the same, pass --variant in place of --for."
        elif any(gpu.jetson for gpu in self.machine.gpus):
            hint = (
                "feedstock-gen builds with the server toolkit, which serves a Thor from JetPack "
                "7.0 and an Orin from 7.2. With an older JetPack, take its own TensorRT, or pass "
                "--variant cpu."
            )
        heading = f"--for {self.machine.name}: no job of {self.recipe.name} serves this machine"
        return NothingServes("\n  ".join([heading, *lines]), hint)


def choose(
    project: Project,
    recipe: Recipe,
    selection: Selection,
    machine: Machine,
    *,
    from_source: bool = False,
) -> Choice:
    """Completes `selection` for a machine, keeping all that it already says.

    A `recipe` that has a sibling made from wheels may give way to it, unless `from_source` is set
    or the selection names GPU architectures.
    """
    chooser = Chooser(project, recipe, selection, machine)
    return chooser.choice(chooser.search(from_source=from_source))
