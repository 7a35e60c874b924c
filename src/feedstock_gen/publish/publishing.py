"""`publish`: verifies a folder's packages, and adds to a channel those that it lacks."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from feedstock_gen.build.installability import warning_of, why_not_installable
from feedstock_gen.build.job_record import JobRecord
from feedstock_gen.build.results import sbom_name
from feedstock_gen.channels import indexing, metapackage
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.channels.destinations import Destination
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.repodata import Entry
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import FeedstockError, InputError, WorkError
from feedstock_gen.model.naming import python_of_build_string
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.publish import fleet_guard, whole_jobs
from feedstock_gen.publish.gpu_builds import incomplete_releases
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.verify.archive import read_archive
from feedstock_gen.verify.claims import Build
from feedstock_gen.verify.registry import content_checks
from feedstock_gen.verify.routing import Outcome
from feedstock_gen.verify.siblings import Archives, build_of

Status = Literal["published", "unchanged", "skipped", "held back"]
_NOTHING = "Nothing was published."
_LICENSED = "under its maker's license; pass --allow-licensed if this channel may have it"
# Those of earlier releases do not say themselves that they are licensed.
_TENSORRT = re.compile(r"(libnvinfer(-plugin|-headers)?|libnvonnxparser)(-devel)?|tensorrt-tools")
_WITHDRAWN = "the channel has withdrawn this file; raise build_number to ship it again"


@dataclass(frozen=True, kw_only=True)
class PublishOptions:
    allow_licensed: bool = False
    skip_existing: bool = False
    require_gpu_builds: bool | None = None
    """With None, a release is held back only if it would take the channel's users off the GPU."""
    dependencies: Channels | None = None
    """The channels in which users find the dependencies. With None, nothing is solved."""
    recipes: whole_jobs.Recipes = field(default_factory=whole_jobs.Recipes)


@dataclass(frozen=True)
class Result:
    file: str
    status: Status
    detail: str = ""
    warning: str = ""
    """Says why the package cannot be installed, or why that is not known."""


@dataclass
class Report:
    results: dict[PackageFile, Result] = field(default_factory=dict)
    incomplete: set[str] = field(default_factory=set)
    """Has a sentence for each release that was held back for want of its GPU builds."""
    to_build: set[str] = field(default_factory=set)
    """Names the jobs that were held back, and of which the folder has no later build."""
    fleet: list[Outcome] = field(default_factory=list)
    """What each machine of the project's fleet gets afterwards."""
    warnings: list[str] = field(default_factory=list)

    def having(self, status: Status) -> list[PackageFile]:
        return [package for package, result in self.results.items() if result.status == status]


class _Listing:
    """What a channel's index says at one time, in some of its subdirs."""

    def __init__(self, destination: Destination, subdirs: Iterable[str]) -> None:
        self.subdirs = sorted({"noarch", *subdirs})
        self.entries: dict[str, Entry] = {}
        self.withdrawn: set[str] = set()
        for subdir in self.subdirs:
            index = destination.index(subdir)
            self.entries |= {f"{subdir}/{name}": entry for name, entry in index.records.items()}
            self.withdrawn |= {f"{subdir}/{name}" for name in index.withdrawn}

    def has(self, package: PackageFile) -> bool:
        entry = self.entries.get(package.file)
        return entry is not None and entry.get("sha256") == package.sha256

    def by_subdir(self, packages: Sequence[PackageFile] = ()) -> dict[str, list[Entry]]:
        entries = self.entries_with(packages).items()
        return {s: [e for file, e in entries if file.startswith(f"{s}/")] for s in self.subdirs}

    def entries_with(self, packages: Sequence[PackageFile]) -> dict[str, Entry]:
        return self.entries | {package.file: package.info("index.json") for package in packages}


def read_packages(folder: Path) -> list[PackageFile]:
    packages = [PackageFile.read(path) for path in sorted(indexing.offered_in(folder))]
    for package in packages:
        if package.path.name != Path(package.file).name:
            raise WorkError(
                f"{package.path} holds the package {package.file}",
                "Give it that name, or remove it.",
            )
    files = [package.file for package in packages]
    if twice := [str(package.path) for package in packages if files.count(package.file) > 1]:
        raise WorkError(f"the same package is in two places: {', '.join(twice)}", "Remove one.")
    return packages


def needs_license(project: Project, package: PackageFile) -> bool:
    """Tells whether a package is licensed, by its own word, its recipe or its name."""
    if package.recorded.get("licensed") == "true" or _TENSORRT.fullmatch(package.name):
        return True
    maker = project.recipes.get(package.recipe or "")
    return any(r.feedstock.needs_license for r in (maker, *project.makers_of(package.name)) if r)


def _verify(
    project: Project, packages: Sequence[PackageFile], reporter: Reporter
) -> dict[str, Build]:
    failures, builds, archives = [], {}, Archives([], Cache.at().work)
    for package in packages:
        reporter.step(f"verifying {package.file}")
        read = read_archive(package.path, Cache.at().work)
        archives.packages.append(read)
        builds[package.file] = build_of(project, read, archives.find)
        for check in content_checks(read, builds[package.file].claims):
            if check.status == "failed":
                failures.append(f"  {package.file}: {check.name}: {check.explanation}")
    if failures:
        raise WorkError(
            "\n".join(["these packages fail `verify`:", *failures]),
            f"{_NOTHING} Build them again, or remove them.",
        )
    return builds


_SHOWN = 3


def _installed(path: Path) -> Iterator[tuple[str, Any]]:
    """Yields all that decides what an installer or a dependent build makes of a package."""
    # This comes first, because it refuses an archive that is too large to read safely.
    members = read_archive(path, Cache.at().work).members
    package = PackageFile.read(path)
    listed = (package.info("paths.json") or {}).get("paths", ())
    prefixes = {e["_path"]: (e.get("prefix_placeholder"), e.get("file_mode")) for e in listed}
    for name, member in members.items():
        yield name, (member.sha256, member.link, member.executable, prefixes.get(name))
    yield from package.metadata.items()


def difference(ours: Path, published: Path) -> str | None:
    """Says how two packages differ. Their times, recipes and about.json do not count."""
    try:
        before = dict(_installed(published))
    except FeedstockError:
        return "the published file is not a sound package"
    now = dict(_installed(ours))
    names = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
    if not names:
        return None
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return f"it differs in {', '.join(names[:_SHOWN])}{more}"


def _compare(package: PackageFile, destination: Destination, listing: _Listing) -> Result:
    file = package.file
    if file in listing.withdrawn:
        return Result(file, "held back", _WITHDRAWN)
    if listing.has(package):
        return Result(file, "published" if destination.has_lost(file) else "unchanged")
    with destination.fetched(file) as published:
        if published is None and file not in listing.entries:
            return Result(file, "published")
        if published and sha256_of(published) == package.sha256:
            return Result(file, "unchanged")
        cause = difference(package.path, published) if published else "that file cannot be read"
    if cause is None:
        return Result(file, "unchanged", "a rebuild with the same files")
    return Result(file, "skipped", f"published before with other bytes: {cause}")


def _refuse_clashes(report: Report, destination: Destination) -> None:
    if clashes := [report.results[package] for package in report.having("skipped")]:
        lines = [f"  {clash.file}: {clash.detail}" for clash in clashes]
        raise WorkError(
            "\n".join([f"{destination.address} has these files with other bytes:", *lines]),
            f"{_NOTHING} A published file is never replaced: raise the build number "
            "(build_number in the recipe's feedstock.yaml) and build again, or pass "
            "--skip-existing to publish the rest.",
        )


def _beside_another_state(report: Report, destination: Destination) -> dict[PackageFile, str]:
    """Finds the new packages whose skipped sibling the channel has from another recipe text."""
    faults: dict[PackageFile, str] = {}
    for skipped in report.having("skipped"):
        record = JobRecord.of(skipped)
        if not (siblings := [p for p in report.having("published") if p.file in record.packages]):
            continue
        with destination.fetched(skipped.file) as path, suppress(FeedstockError):
            if path and record.is_of_another_state(JobRecord.of(PackageFile.read(path))):
                fault = f"the channel has {skipped.file} from another state of the recipe"
                faults |= dict.fromkeys(siblings, f"{fault}; raise build_number")
    return faults


def _refuse_exposure(
    project: Project, packages: Sequence[PackageFile], destination: Destination
) -> None:
    lines = [
        f"  {package.file}: {cause}"
        for package in packages
        if (cause := destination.would_expose(package, needs_license(project, package)))
    ]
    if lines:
        raise InputError(
            "\n".join([f"an upload to {destination.address} would make these public:", *lines]),
            f"{_NOTHING} rattler-build asks an Anaconda server to make each package public. "
            "Upload these with `anaconda upload --private`, or choose another kind of channel.",
        )


def _obstacles(
    project: Project, new: Sequence[PackageFile], listing: _Listing, dependencies: Channels
) -> Mapping[PackageFile, Check]:
    """Solves each new package against the channel as it would be with all of them in it."""
    with TemporaryDirectory(prefix="feedstock-gen-") as scratch:
        indexing.write_index(Path(scratch), listing.entries_with(new), listing.subdirs)
        return why_not_installable(project, dependencies.with_first(Path(scratch)), new)


def _hold_back_incomplete(
    project: Project,
    report: Report,
    listing: _Listing,
    obstacles: Mapping[PackageFile, Check],
    *,
    is_strict: bool,
) -> None:
    new = report.having("published")
    # The solver passes over a GPU build that cannot be installed, as if it were absent.
    broken = [package for package, check in obstacles.items() if check.status == "warning"]
    usable = listing.by_subdir([package for package in new if package not in broken])
    # A fleet has only the builds that its machines need, so the strict rule does not bind it.
    entries = listing.entries_with(new)
    pins = {spec for e in entries.values() if metapackage.is_route(e) for spec in e["depends"]}
    lenient = [
        p
        for p in new
        if not is_strict or any(metapackage.matches(s, entries[p.file]) for s in pins)
    ]
    reasons = incomplete_releases(project, lenient, usable, listing.by_subdir())
    reasons |= incomplete_releases(project, (p for p in new if p not in lenient), usable)
    for package, reason in reasons.items():
        report.results[package] = replace(
            report.results[package], status="held back", detail=reason
        )
        report.incomplete.add(reason)


def _guard_fleet(
    project: Project,
    report: Report,
    listing: _Listing,
    options: PublishOptions,
    builds: Mapping[str, Build],
) -> None:
    judge = partial(
        fleet_guard.changes,
        project,
        project.variants.machines,
        dependencies=options.dependencies,
        builds=builds,
    )
    new = report.having("published")
    for routes, is_there, why in fleet_guard.routes_not_to_publish(new, listing.entries, judge):
        status: Status = "unchanged" if is_there else "held back"
        report.results |= {p: Result(p.file, status, why) for p in routes.packages}
    after = listing.entries_with(report.having("published"))
    changes = judge(listing.entries, after)
    fleet_guard.refuse_harm(changes)
    report.fleet = [then for _, then in changes]
    report.warnings += fleet_guard.changed_specs(changes)
    offered = fleet_guard.routes_among(report.results)
    if offered and (warning := offered[-1].passed_by(after)):
        report.warnings.append(warning)


def _sboms(report: Report, listing: _Listing) -> dict[str, Path]:
    """Gives the SBOMs of the packages that the channel is to have byte for byte."""
    packages = (*report.having("published"), *filter(listing.has, report.having("unchanged")))
    paths = {sbom_name(each.file): Path(sbom_name(str(each.path))) for each in packages}
    return {file: path for file, path in paths.items() if path.is_file()}


def _place(package: PackageFile) -> tuple[str, str | None]:
    """Gives its job and its Python."""
    return package.recorded.get("job") or str(package.recipe), python_of_build_string(package.build)


def publish_packages(
    project: Project,
    packages: Sequence[PackageFile],
    destination: Destination,
    reporter: Reporter,
    options: PublishOptions,
) -> Report:
    """Adds the packages that the channel lacks. Every refusal comes before the first write."""
    licensed = [p for p in packages if not options.allow_licensed and needs_license(project, p)]
    offered = [package for package in packages if package not in licensed]
    reporter.step(f"comparing with {destination.address}")
    subdirs = {
        *(p.subdir for p in offered),
        *(m.platform or PLATFORMS[0] for m in project.variants.machines),
    }
    listing = _Listing(destination, subdirs)
    faults = whole_jobs.faults(packages, options.recipes, listing.entries)
    faults = {p: fault for p, fault in faults.items() if p in offered and not listing.has(p)}
    offered = [package for package in offered if package not in faults]
    builds = _verify(
        project, [package for package in offered if not listing.has(package)], reporter
    )
    with destination.held():
        listing = _Listing(destination, subdirs)
        report = Report({package: _compare(package, destination, listing) for package in offered})
        if not options.skip_existing:
            _refuse_clashes(report, destination)
        for package in report.having("skipped"):
            detail = f"{report.results[package].detail}; raise build_number to ship this one"
            report.results[package] = replace(report.results[package], detail=detail)
        halves = _beside_another_state(report, destination)
        report.results |= {p: Result(p.file, "held back", fault) for p, fault in halves.items()}
        new = report.having("published")
        _refuse_exposure(project, new, destination)
        obstacles: Mapping[PackageFile, Check] = {}
        if options.dependencies and new:
            reporter.step("checking that the packages can be installed")
            obstacles = _obstacles(project, new, listing, options.dependencies)
        for package, check in obstacles.items():
            warning = warning_of(check)
            report.results[package] = replace(report.results[package], warning=warning)
        if (is_strict := options.require_gpu_builds) is not False:
            _hold_back_incomplete(project, report, listing, obstacles, is_strict=bool(is_strict))
        unlisted = [p.file for p in report.having("unchanged") if p.file not in listing.entries]
        _guard_fleet(project, report, listing, options, builds)
        destination.add(report.having("published"), unlisted, _sboms(report, listing))
    report.results |= {p: Result(p.file, "held back", _LICENSED) for p in licensed}
    report.results |= {p: Result(p.file, "held back", fault) for p, fault in faults.items()}
    lacking = set(map(_place, faults)) - set(map(_place, offered)) | set(map(_place, halves))
    report.to_build = {job for job, _ in lacking}
    return report
