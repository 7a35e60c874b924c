"""`--for` with several machines: picks the fewest builds that serve them all.

Each class of machines reaches the goal that it would reach alone, and waits no longer for a
compile. Between choices of equally few builds, these decide in turn: no library that is older than
upstream's or has to be fetched by hand, the fewest releases, no advisory, machine code over PTX,
and the order in which one machine would take them.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from feedstock_gen.channels.metapackage import Route, name_for
from feedstock_gen.choose.candidates import Candidate
from feedstock_gen.choose.chooser import NothingServes
from feedstock_gen.choose.classes import Classifier, MachineClass
from feedstock_gen.choose.covering import smallest_covers
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import CPU, Machine
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.versions import major, version_key


@dataclass(frozen=True, kw_only=True, eq=False)
class Build:
    recipe: Recipe
    selection: Selection
    """It names the job. Its machine stands for all that get it."""
    job: Job
    title: str


@dataclass(frozen=True, kw_only=True)
class Assignment:
    machine: Machine
    build: Build
    spec: str
    uses_ptx: bool
    reasons: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Fleet:
    spec: str
    builds: list[Build]
    assignments: list[Assignment]
    routes: list[tuple[Route, Build]]
    warnings: list[str]


class _Key(NamedTuple):
    """What two classes must agree on to share a build."""

    platform: str
    recipe: str
    release: str | None
    variant: Variant
    compiled: str
    pins: tuple[tuple[str, str], ...]


class _Option(NamedTuple):
    """A build as it would be for one class. The fields before `candidate` rank it."""

    is_awkward: bool
    has_advisory: bool
    uses_ptx: bool
    place: int
    candidate: Candidate


_Options = dict[_Key, dict[MachineClass, _Option]]
_Choice = dict[MachineClass, _Key]


def _key(each: MachineClass, candidate: Candidate) -> _Key:
    named = (candidate.recipe.name, candidate.release, candidate.variant, candidate.compiled)
    return _Key(each.chooser.platform, *named, tuple(candidate.pins.items()))


def _peers(each: MachineClass) -> Iterator[Candidate]:
    """Yields the candidates that serve a class as soon as its best one does."""
    best = each.found.candidate
    for candidate in each.found.rivals:
        is_as_plain = candidate.extras == best.extras
        if is_as_plain and candidate.compiled == best.compiled and not candidate.obstacles:
            yield candidate


def _options(classes: Sequence[MachineClass]) -> _Options:
    """Offers each class its own candidates, and those with the libraries of another class."""
    peers = {each: list(_peers(each)) for each in classes}
    pinned: dict[_Key, dict[_Key, Candidate]] = {}
    for each, candidates in peers.items():
        for candidate in candidates:
            key = _key(each, candidate)
            pinned.setdefault(key._replace(pins=()), {})[key] = candidate
    options: _Options = {}
    for each, candidates in peers.items():
        for place, own in enumerate(candidates):
            uses_ptx = each.chooser.uses_ptx(own)
            for key, other in pinned[_key(each, own)._replace(pins=())].items():
                if not any(each.chooser.lister.against(*pin) for pin in key.pins):
                    option = _Option(other.is_awkward, other.has_advisory, uses_ptx, place, other)
                    options.setdefault(key, {})[each] = option
    return options


def _merit(options: _Options, choice: _Choice) -> tuple[int, ...]:
    ranks = [options[key][each][:-1] for each, key in choice.items()]
    awkward, *others = map(sum, zip(*ranks, strict=True))
    return awkward, len({key.release for key in choice.values()}), *others


def _assigned(options: _Options, keys: Collection[_Key]) -> _Choice:
    classes = dict.fromkeys(each for key in keys for each in options[key])
    return {
        each: min((k for k in keys if each in options[k]), key=lambda k: options[k][each][:-1])
        for each in classes
    }


def _choices(options: _Options) -> Iterator[_Choice]:
    """Yields the choices of the fewest builds, each with the fewest releases that it can have."""
    alike: dict[frozenset[MachineClass], list[_Key]] = {}
    for key in sorted(options, key=lambda k: _merit(options, _assigned(options, [k]))):
        alike.setdefault(frozenset(options[key]), []).append(key)
    for served, keys in alike.items():
        awkward = {key: options[key][next(iter(served))].is_awkward for key in keys}
        keys[:] = [key for key in keys if awkward[key] == awkward[keys[0]]]
    order = list(alike)
    for cover in smallest_covers(dict(enumerate(order))):
        by_release: dict[str | None, dict[int, _Key]] = {}
        for number in sorted(cover):
            for key in alike[order[number]]:
                by_release.setdefault(key.release, {}).setdefault(number, key)
        for releases in smallest_covers(by_release):
            firsts = (
                next(key for key in alike[order[number]] if key.release in releases)
                for number in sorted(cover)
            )
            yield _assigned(options, list(firsts))


def _plan(
    classifier: Classifier, options: _Options, key: _Key, users: list[MachineClass]
) -> Build | None:
    """Plans a build. One that the planner refuses is taken out of `options`."""
    candidate = options[key][users[0]].candidate
    chooser = classifier.chooser([machine for each in users for machine in each.machines])
    if job := chooser.job_of(replace(candidate, obstacles=[])):
        selection = replace(chooser.selection_for(candidate), machine=chooser.machine)
        if chooser.own and len(selection.variants) > 1:
            raise InputError(
                f"--python: {job.recipe} has a job for each Python, and each of several machines "
                "gets one job",
                "Name one Python, or one machine.",
            )
        title = chooser.title(candidate, job)
        return Build(recipe=candidate.recipe, selection=selection, job=job, title=title)
    refused = [each for each in users if not each.chooser.job_of(replace(candidate, obstacles=[]))]
    for each in refused or users[1:]:
        del options[key][each]
    if not options[key]:
        del options[key]
    return None


def _builds(
    classifier: Classifier, classes: Sequence[MachineClass]
) -> dict[MachineClass, tuple[Build, _Option]]:
    options = _options(classes)
    while True:
        choice = min(_choices(options), key=lambda each: _merit(options, each))
        builds = {
            key: _plan(classifier, options, key, [c for c in classes if choice[c] == key])
            for key in dict.fromkeys(choice[each] for each in classes)
        }
        if all(builds.values()):
            return {
                each: (build, options[choice[each]][each])
                for each in classes
                if (build := builds[choice[each]])
            }


def _routes(builds: dict[MachineClass, Build]) -> Iterator[tuple[Route, Build]]:
    """Gives each class the drivers from its own up to the next class's."""
    for platform in dict.fromkeys(build.job.platform for build in builds.values()):
        here = {each: build for each, build in builds.items() if build.job.platform == platform}
        on_gpu = [each for each in here if each.chooser.machine.gpus]
        on_gpu.sort(key=lambda each: version_key(each.cuda or ""))
        cudas = list(dict.fromkeys(each.cuda for each in on_gpu))
        routes: list[tuple[Route, Build]] = []
        for each in on_gpu:
            build, place = here[each], cudas.index(each.cuda)
            oldest = each.cuda if place else f"{major(build.job.variant.cuda_version or '0')}.0"
            route = Route(platform, oldest, next(iter(cudas[place + 1 :]), None), each.arch)
            if routes and routes[-1][1] is build and not (each.arch or routes[-1][0].arch):
                route = replace(route, oldest=routes.pop()[0].oldest)
            routes.append((route, build))
        yield from routes
        for each in (each for each in here if each not in on_gpu):
            yield Route(platform, is_exclusive=bool(on_gpu)), here[each]


def _without_drivers(
    classifier: Classifier, classes: Sequence[MachineClass]
) -> Iterator[MachineClass]:
    """Yields a class with no driver for each platform that lacks one, if a wheel serves it."""
    has_one = {each.chooser.platform for each in classes if not each.chooser.machine.gpus}
    for platform in dict.fromkeys(each.chooser.platform for each in classes):
        with suppress(NothingServes):
            machines = [Machine(name=CPU, gpus=(), platform=platform)]
            each = None if platform in has_one else classifier.class_of(machines, None)
            yield from [each] if each and not each.found.job.compiles else []


def _conflicts(classes: Sequence[MachineClass]) -> Iterator[str]:
    parted: dict[tuple[str, str | None], list[str]] = {}
    for each in (each for each in classes if each.arch):
        parted.setdefault((each.chooser.platform, each.cuda), []).append(each.chooser.machine.name)
    for (_, cuda), names in (each for each in parted.items() if len(each[1]) > 1):
        alike = f"they all have __cuda {cuda}" if cuda else "not all their drivers are given"
        if not cuda and all(
            machine.driver for each in classes for machine in each.machines if machine.gpus
        ):
            alike = "the driver of an older JetPack does not tell its __cuda"
        yield (
            f"no one build serves {' and '.join(names)}, and a client that lacks __cuda_arch "
            f"cannot tell them apart, since {alike}. Each has a spec of its own."
        )


def choose_for_fleet(
    project: Project,
    recipe: Recipe,
    selection: Selection,
    machines: Sequence[Machine],
    *,
    from_source: bool = False,
) -> Fleet:
    classifier = Classifier(project, recipe, selection, from_source=from_source)
    asked = list(classifier.classes(machines))
    chosen = _builds(classifier, [*asked, *_without_drivers(classifier, asked)])
    builds = {each: build for each, (build, _) in chosen.items()}
    package = builds[asked[0]].job.runtime_outputs[0].name
    assignments, warnings = {}, list(_conflicts(asked))
    for each in asked:
        build, candidate = builds[each], chosen[each][1].candidate
        warnings += (*each.found.warnings, *each.chooser.doubts(candidate, build.job))
        for machine in each.machines:
            chooser = classifier.chooser([machine])
            assignments[machine.name] = Assignment(
                machine=machine,
                build=build,
                spec=name_for(package, each.arch),
                uses_ptx=chooser.uses_ptx(candidate),
                reasons=(
                    *chooser.how(candidate, build.job, each.found.rivals),
                    *_sharing(each, machine, build),
                ),
            )
    return Fleet(
        spec=name_for(package),
        builds=list(dict.fromkeys(builds.values())),
        assignments=[assignments[machine.name] for machine in machines],
        routes=list(_routes(builds)),
        warnings=list(dict.fromkeys(warnings)),
    )


def _sharing(each: MachineClass, machine: Machine, build: Build) -> Iterator[str]:
    """Says why a machine may get another build than it would get alone."""
    others = [other.name for other in each.machines if other.cuda_arch != machine.cuda_arch]
    if others:
        some = ", ".join(others[:3]) + " and others" * (len(others) > 3)
        yield f"It shares a build with {some}, which __cuda does not tell from it."
    elif (alone := each.chooser.title(each.found.candidate, each.found.job)) != build.title:
        yield f"Alone it would get {alone}; this keeps the fleet's builds and releases few."
