"""Runs on each package the checks that were asked for and that this machine allows."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from feedstock_gen.channels import indexing
from feedstock_gen.channels.metapackage import is_metapackage
from feedstock_gen.channels.solver import ChannelUnreachable, Solver
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check, Status
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.machines import Machine
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.tools import machine
from feedstock_gen.tools.cache import Cache
from feedstock_gen.verify import fit, gpu, loading, routing, tensorrt
from feedstock_gen.verify.advisories import check_advisories
from feedstock_gen.verify.archive import read_archive
from feedstock_gen.verify.channel import channel_checks
from feedstock_gen.verify.claims import Build
from feedstock_gen.verify.clashes import check_shared_paths
from feedstock_gen.verify.environments import Environments, Unavailable
from feedstock_gen.verify.installed import read_environment
from feedstock_gen.verify.registry import content_checks
from feedstock_gen.verify.results import Report, printable
from feedstock_gen.verify.routing import Routing, names_to_install
from feedstock_gen.verify.siblings import Archives, build_of

if TYPE_CHECKING:
    from feedstock_gen.verify.models.query import Query


@dataclass(frozen=True)
class Settings:
    project: Project
    cache: Cache
    solver: Solver | None = None
    """Gives the packages' dependencies. With None, only their own folders do."""
    output: Path | None = None
    """Gives dependencies too, but not to a channel's machines, which cannot reach it."""
    gpu: bool = False
    model: "Query | None" = None
    archive_only: bool = False
    say: Callable[[str], None] = lambda _: None
    install: bool = True
    machines: Sequence[Machine] = ()
    """Those that each package must run on, or that a channel must serve."""
    hashes: bool = False
    """Whether each report gives its package's hash, which takes another pass over the file."""


def _not_loaded(reason: str, applies: bool = True) -> Check:
    return Check(loading.NAME, "skipped", reason, applies)


class _Run:
    def __init__(self, settings: Settings, builds: list[Build], environments: Environments) -> None:
        self.settings, self.builds, self.environments = settings, builds, environments
        # Under --gpu the test runs even if every GPU is hidden, so that CUDA gives its own error.
        looks = settings.gpu or builds[0].package.prefix
        self.gpus = machine.gpu_archs(or_hidden=settings.gpu) if looks else ()
        self.routed: dict[Path, set[str]] = {}
        """Has for each package of a channel the names of the machines that get it."""
        # Where a package can run the model, the libraries beside it need not answer as well.
        self.model_runners = [
            build
            for build in self.builds
            if build.package.binaries("onnxruntime_pybind11_state*.so")
            and tensorrt.declared(settings.project, build)
        ]

    def environment(self, build: Build, stack: ExitStack) -> Path | Check:
        """Returns an environment with the package, or the check that says why there is none."""
        package, claims = build.package, build.claims
        if self.settings.archive_only:
            return _not_loaded("--archive-only makes no environment")
        if not self.settings.install:
            return _not_loaded("--no-install makes no environment")
        if package.prefix:
            if package.index.subdir in (machine.host_platform(), "noarch"):
                return package.prefix
            return _not_loaded(f"this machine cannot run {package.index.subdir}")
        self.settings.say(f"making an environment for {package.path.name}")
        # Where its CUDA is not known, a driver that takes any.
        driver = (claims.cuda or "99") if claims.for_gpu else None
        try:
            return stack.enter_context(self.environments.holding(package, driver))
        except WorkError as error:
            status: Status = "skipped" if isinstance(error, Unavailable) else "failed"
            return Check(loading.NAME, status, printable(error.message))

    def gpu_obstacle(self, build: Build) -> Check | None:
        """Says why no GPU test runs. With --gpu, a run that proves nothing is a failure."""
        claims, variant = build.claims, build.variant
        if not self.settings.gpu:
            why = "not asked for with --gpu"
            if not claims.for_gpu:
                why = f"it is built for the CPU alone ({variant})"
            elif build.package.prefix and not self.gpus:
                why = f"{gpu.NO_GPU}, so nothing here runs on one"
            return Check(gpu.NAME, "skipped", why, applies=bool(claims.gpu_scripts))
        if not self.gpus:
            return Check(gpu.NAME, "failed", f"--gpu was given, and {gpu.NO_GPU}")
        if claims.gpu_scripts and build.package.index.subdir == machine.host_platform():
            return None
        why = f"this machine cannot run {build.package.index.subdir}"
        if not claims.for_gpu:
            why = f"it is built for the CPU alone ({variant})"
        elif not claims.gpu_scripts:
            why = "no recipe has a GPU test for it"
        some_run = any(
            other.claims.gpu_scripts and other.package.index.subdir == machine.host_platform()
            for other in self.builds
        )
        return Check(
            gpu.NAME,
            "skipped" if some_run else "failed",
            why,
            not some_run or bool(claims.gpu_scripts),
        )

    def model_report(self, build: Build, query: "Query", place: Path | Check) -> Report:
        package = build.package
        declared = tensorrt.declared(self.settings.project, build)
        if declared is None:
            others = any(tensorrt.declared(self.settings.project, other) for other in self.builds)
            why = f"this {build.variant} package has no TensorRT"
            # In an environment one failure says it, and its other GPU libraries need not.
            first = next((each for each in self.builds if each.claims.recipes), self.builds[0])
            is_excused = others or bool(package.prefix and build is not first)
            check = Check("model", "skipped" if is_excused else "failed", why, not is_excused)
            return Report("", (check,))
        if self.model_runners and build not in self.model_runners:
            return Report("", ())
        prefix = place if isinstance(place, Path) else package.prefix
        return query.report(
            found=(tensorrt.ask_installed(prefix) if prefix else None) or declared,
            runtime=package.index.version if package.index.name.startswith("onnxruntime") else None,
            inference=build.claims.shape_inference,
            environment=prefix,
            has_gpu=bool(self.gpus) and build in self.model_runners,
        )

    def fits(self, build: Build) -> Iterator[Check]:
        index, given_to = build.package.index, self.routed.get(build.package.path)
        for each in () if is_metapackage(index.name, index.version) else self.settings.machines:
            check = fit.check_machine(self.settings.project, build, each)
            if given_to is not None and each.name not in given_to and check.status != "passed":
                detail = f"{check.detail}\nThe channel does not give it to {each.name}."
                check = Check(check.name, "skipped", detail, applies=False)
            yield check

    def routing_report(self, folder: Path, files: list[Path]) -> Report:
        """Says what each machine gets, and notes that for the reports of the packages."""
        builds = {b.package.file: b for b in self.builds if b.package.path in files}
        root = files[0].resolve().parents[1]
        listed = {}
        with suppress(WorkError):  # the check `index` reports a damaged one
            listed = indexing.entries_in(root)
        entries = {
            file: listed.get(file) or b.package.index.model_dump() for file, b in builds.items()
        }
        self.settings.say(f"solving for each machine in {folder}")
        others = self.settings.solver or Solver([])
        asked = Routing(self.settings.project, entries, others, self.environments.scratch, builds)
        try:
            outcomes = [
                asked.outcome(each, name)
                for each in self.settings.machines
                for name in names_to_install(entries.values())
            ]
        except ChannelUnreachable as error:
            return Report(str(folder), (Check(routing.NAME, "skipped", error.message),))
        for file, build in builds.items():
            self.routed[build.package.path] = {o.machine.name for o in outcomes if file in o.files}
        return Report(str(folder), tuple(outcome.check for outcome in outcomes))

    def report(self, build: Build) -> Report:
        package, whole, claims = build.package, build.whole, build.claims
        checks = content_checks(package, claims)
        if not package.prefix:
            checks.append(check_shared_paths(build, self.builds))
        checks.append(fit.check_served(self.settings.project, build))
        checks += check_advisories(self.settings.project, build)
        checks += self.fits(build)
        obstacle = self.gpu_obstacle(build)
        has_libraries = bool(loading.libraries_to_load(whole, claims) or claims.unsettled)
        model = None
        with ExitStack() as stack:
            place: Path | Check
            if not has_libraries and obstacle:
                place = _not_loaded("it has no promised library, and none for a GPU", False)
            elif not package.prefix and checks[0].status == "failed":
                place = _not_loaded("its files are not as listed, so it is not installed")
            else:
                place = self.environment(build, stack)

            if isinstance(place, Path):
                loaded = loading.check_loading(whole, claims, place, self.settings.cache)
                is_open = claims.unsettled and loaded.status != "failed"
                checks.append(claims.left_open(loading.NAME) if is_open else loaded)
                checks.append(obstacle or gpu.check_gpu(whole, claims, place, self.gpus))
            else:
                checks.append(place)
                unrun = Check(gpu.NAME, "failed", f"it could not run: {place.detail}")
                checks.append(obstacle or unrun)
            if self.settings.model:
                answer = self.model_report(build, self.settings.model, place)
                checks, model = [*checks, *answer.checks], answer.model
        sha256 = package.sha256 if self.settings.hashes and not package.prefix else None
        return Report(str(package.path), tuple(checks), sha256 or package.archive_sha256, model)

    def reports(self) -> list[Report]:
        return [self.report(build) for build in self.builds]

    def channel_reports(self, folder: Path, files: list[Path]) -> Iterator[Report]:
        for platform in PLATFORMS:
            builds = [
                build
                for build in self.builds
                if build.package.path in files and build.package.index.subdir == platform
            ]
            if not builds:
                continue
            place = builds[0].package.path.parent
            if self.settings.archive_only:
                checks = [Check("solver", "skipped", "--archive-only solves nothing")]
            else:
                self.settings.say(f"solving for {platform} in {folder}")
                root = place.resolve().parent if place.resolve().name == platform else place
                checks = channel_checks(self.settings.project, root, builds, self.environments)
            yield Report(str(place), tuple(checks))


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="verify-", dir=parent) as folder:
        yield Path(folder)


def verify_files(
    settings: Settings,
    targets: Sequence[Path],
    work: Path | None = None,
    unpacked: Mapping[Path, Path] | None = None,
) -> list[Report]:
    """Reports on each package, and then on each platform of each channel folder.

    `unpacked` has the folder of each file that has been unpacked already.
    """
    folders = {target: indexing.offered_in(target) for target in targets if target.is_dir()}
    files = dict.fromkeys(file for target in targets for file in folders.get(target, [target]))
    with _scratch(work or settings.cache.work) as scratch:
        packages = []
        for file in files:
            settings.say(f"reading {file}")
            packages.append(read_archive(file, scratch, (unpacked or {}).get(file)))
        # A package's dependencies may lie beside it, in the channel that it is in.
        beside = [file.resolve().parent.parent for file in files]
        beside += filter(None, [settings.output])
        archives = Archives([*packages], scratch, beside, settings.solver, settings.install)
        builds = [build_of(settings.project, each, archives.find) for each in packages]
        environments = Environments(archives.packages, settings.solver, scratch, beside)
        run = _Run(settings, builds, environments)
        is_routed = settings.machines and not settings.archive_only
        routes = [run.routing_report(*each) for each in folders.items() if is_routed]
        reports = run.reports()
        for folder, members in folders.items():
            reports += run.channel_reports(folder, members)
        return reports + routes


def examine_prefix(settings: Settings, prefix: Path) -> tuple[list[Report], dict[str, list[str]]]:
    """Gives the reports, and the names of the packages that were left out, by the reason.

    It needs no network, and writes nothing into the environment or the cache.
    """
    settings.say(f"reading {prefix}")
    found = read_environment(settings.project, prefix)
    builds = [build_of(settings.project, each, found.find) for each in found.packages]
    return _Run(settings, builds, Environments((), None, prefix)).reports(), found.left_out
