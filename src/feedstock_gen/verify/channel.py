"""Checks of a channel as a whole: which build the solver gives to whom."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from feedstock_gen.channels import indexing, metapackage, solver
from feedstock_gen.channels.addresses import local_records
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check, counted
from feedstock_gen.model.naming import NO_CUDA, read_build_string
from feedstock_gen.model.versions import major, spec_name, version_key
from feedstock_gen.verify.claims import Build
from feedstock_gen.verify.environments import Environments, exact_spec
from feedstock_gen.verify.results import Fault, listing, verdict
from feedstock_gen.verify.routing import ANY_GLIBC, in_both_orders

_Trial = tuple[str, list[str], set[str]]
"""A request, the variants that it is given, and the right ones."""


def _check_index(root: Path, platform: str, builds: Sequence[Build]) -> Check:
    if not (root / platform / "repodata.json").exists():
        return Check("index", "skipped", "the folder has no repodata.json")
    try:
        records = local_records(root, platform)
        indexed = {name: record.get("sha256") for name, record in records.items()}
    except (ValueError, TypeError, AttributeError):
        return Check("index", "failed", "its repodata.json is damaged")
    faults = [
        Fault(name, f"{name} {'differs from its entry' if name in indexed else 'is not'} in it")
        for package in (build.package for build in builds)
        if indexed.get(name := package.path.name) != package.sha256
    ]
    faults += (
        Fault(name, f"it lists {subdir}/{name}, which is gone; `publish --prune` drops the entry")
        for subdir in (platform, "noarch")
        for name in sorted(indexing.read_index(root / subdir).deleted)
    )
    return verdict("index", faults, f"repodata.json has the {counted(len(builds), 'package')}")


class _Chooser:
    def __init__(
        self, project: Project, platform: str, builds: Sequence[Build], environments: Environments
    ) -> None:
        self.project, self.platform = project, platform
        self.builds = [build for build in builds if build.claims.markers.is_marked]
        cudas = {*project.variants.cuda, *(b.claims.cuda for b in self.builds if b.claims.cuda)}
        self.drivers = sorted(cudas - {NO_CUDA}, key=version_key)
        self.defaults = {axis.values[0] for axis in project.variants.axes.values() if axis.values}
        # A build that cannot be installed is never chosen, which would prove nothing.
        self.absent = {
            spec
            for spec in {spec for build in builds for spec in build.package.index.depends}
            if not environments.is_offered(spec, platform)
        }
        entries = {
            package.file: package.index.model_dump()
            | {"depends": [spec for spec in package.index.depends if spec not in self.absent]}
            for package in (build.package for build in builds)
        }
        self.solvers = list(in_both_orders(entries, environments.others, environments.scratch))
        self.solver, self.channel = self.solvers[0], self.solvers[0].channels[0]
        self.releases: dict[tuple[str, str], list[Build]] = {}
        for build in self.builds:
            self.releases.setdefault(build.release, []).append(build)
        indexes = [build.package.index for build in builds]
        fleets = (i for i in indexes if metapackage.is_metapackage(i.name, i.version))
        self.routed = {
            spec_name(s): metapackage.family_of(i.name) for i in fleets for s in i.depends
        }
        """Has the spec that machines install, for each package that a metapackage pins."""
        self._installable: dict[Path, bool] = {}

    def solve(
        self, specs: Sequence[str], driver: str | None, asked: solver.Solver | None = None
    ) -> list[solver.Record] | None:
        try:
            virtual = solver.virtual_packages(ANY_GLIBC, driver)
            return (asked or self.solver).solve(specs, self.platform, virtual)
        except solver.Unsolvable:
            return None

    def fit_together(self, *builds: Build) -> bool:
        specs = [exact_spec(self.channel, build.package) for build in builds]
        return self.solve(specs, self.drivers[-1] if self.drivers else None) is not None

    def installable(self, build: Build) -> bool:
        if build.package.path not in self._installable:
            self._installable[build.package.path] = self.fit_together(build)
        return self._installable[build.package.path]

    def variant_of(self, record: solver.Record) -> str:
        markers = self.project.variants.markers_of()
        return read_build_string(str(record.build), markers, record.build_number).name

    def conflicts(self, driver: str | None) -> Iterator[Fault]:
        """Finds the builds for this driver that the solver cannot install."""
        for build in self.builds:
            own = (
                (build.claims.cuda or self.drivers[-1])
                if build.claims.for_gpu and self.drivers
                else None
            )
            if own != driver or self.installable(build):
                continue
            specs = [exact_spec(self.channel, build.package)]
            try:
                self.solver.solve(specs, self.platform, solver.virtual_packages(ANY_GLIBC, driver))
            except solver.Unsolvable as error:
                text = f"{build.package.index.stem} cannot be installed: {error.summary}"
                yield Fault("", text, is_warning=error.lacks_candidates)

    def passed_over(self, driver: str | None) -> Iterator[Fault]:
        """Finds the packages whose newest release is for the CPU alone, and hides a GPU build."""
        for name in dict.fromkeys(name for name, _ in self.releases):
            versions = {
                v: self.best_plain(b, driver) for (n, v), b in self.releases.items() if n == name
            }
            on_gpu = [version for version, variants in versions.items() if variants - {"cpu"}]
            spec = f'{name}[channel="{self.channel}"]'
            for record in (
                (self.solve([spec], driver) or ()) if on_gpu and len(versions) > 1 else ()
            ):
                version = str(record.version)
                if (
                    record.name.normalized == name
                    and self.variant_of(record) == "cpu"
                    and version not in on_gpu
                ):
                    newest = max(on_gpu, key=version_key)
                    text = f"{name} gets {version} cpu: the newest with a GPU build is {newest}"
                    yield Fault(name, text, is_warning=name in self.routed)

    def left_idle(self, driver: str, request: str, builds: Sequence[Build]) -> Iterator[Fault]:
        """Warns where a plain request gets cpu, since each GPU build for the driver is opt-in."""
        fitting = (b for b in builds if b.claims.for_gpu and b.cuda_major <= major(driver))
        if build := next(filter(self.installable, fitting), None):
            name = build.release[0]
            spec = self.routed.get(name, f"{name}=*={build.variant}_*")
            text = f"{request} gets cpu, which leaves the GPU idle; {spec} gets a GPU build"
            yield Fault(request, text, is_warning=True)

    def given(self, release: tuple[str, str], driver: str | None, pattern: str = "*") -> list[str]:
        """Lists the variant that a request for this release gets, then one that it ties with."""
        name, version = release
        variants = []
        for asked in self.solvers:
            spec = solver.exact_spec(asked.channels[0], name, version, pattern)
            own = (r for r in self.solve([spec], driver, asked) or () if r.name.normalized == name)
            variants.append(next(map(self.variant_of, own), "nothing"))
        return variants

    def conclude(
        self,
        name: str,
        trials: list[_Trial],
        nothing: str,
        more: Sequence[Fault] = (),
    ) -> Check:
        if not (trials or more):
            return Check(name, "skipped", nothing, applies=False)
        faults = [
            Fault(request, f"{request} gets {got}, not {' or '.join(sorted(right))}")
            for request, (got, _), right in trials
            if got not in right
        ]
        faults += (
            Fault(request, f"{request} gets {got}, but only timestamps decide against {rival}")
            for request, (got, rival), right in trials
            if got in right and rival not in right
        )
        sound = listing((f"{request} gets {got}" for request, (got, _), _ in trials), "\n")
        if self.absent:
            sound += f"\nsolved without what no channel has: {listing(sorted(self.absent))}"
        return verdict(name, [*faults, *more], sound)

    def best_plain(self, builds: list[Build], driver: str | None) -> set[str]:
        """Names the plain variants with the newest CUDA that this driver runs."""
        fitting = [
            build
            for build in builds
            if self.defaults.issuperset(build.claims.markers.features)
            and (not build.claims.for_gpu or (driver and build.cuda_major <= major(driver)))
            and self.installable(build)
        ]
        newest = max((build.cuda_major for build in fitting), default=0)
        return {build.variant for build in fitting if build.cuda_major == newest}

    def check_driver(self, driver: str | None) -> Check:
        trials = [
            (" ".join(release), self.given(release, driver), right)
            for release, builds in self.releases.items()
            if (right := self.best_plain(builds, driver))
        ]
        idle = [
            fault
            for release, builds in self.releases.items()
            if driver and self.best_plain(builds, driver) == {"cpu"}
            for fault in self.left_idle(driver, " ".join(release), builds)
        ]
        name = f"CUDA {driver} driver" if driver else "no driver"
        return self.conclude(
            name,
            trials,
            "no installable plain build in it is for such a machine",
            [*self.conflicts(driver), *self.passed_over(driver), *idle],
        )

    def opt_in_trials(self, axis: str) -> Iterator[_Trial]:
        for release, builds in self.releases.items():
            having = [b for b in builds if axis in b.claims.on and self.installable(b)]
            if not having:
                continue
            driver = max((build.claims.cuda or "0" for build in having), key=version_key)
            without = {
                build.variant
                for build in builds
                if axis not in build.claims.on
                and build.cuda_major <= major(driver)
                and self.installable(build)
            }
            if not without:
                continue
            fewest = min(len(build.claims.on) for build in having)
            plainest = {build.variant for build in having if len(build.claims.on) == fewest}
            request = " ".join(release)
            if without != {"cpu"}:  # the driver's own check speaks of that
                yield request, self.given(release, driver), without
            yield f"{request} *{axis}*", self.given(release, driver, f"*{axis}*"), plainest

    def check_opt_in(self, axis: str) -> Check:
        why = f"no package in it has installable builds both with and without {axis}"
        return self.conclude(f"{axis} on request", list(self.opt_in_trials(axis)), why)

    def check_siblings(self) -> Check:
        # One build stands for each variant of an output, as its Pythons share their pins.
        samples = {(build.release, build.variant): build for build in self.builds}
        pairs = [
            (one, other)
            for one, other in combinations(samples.values(), 2)
            if one.release[0] != other.release[0]
            and one.variant != other.variant
            and {r.name for r in one.claims.recipes} & {r.name for r in other.claims.recipes}
            and self.installable(one)
            and self.installable(other)
        ]
        if not pairs:
            return Check(
                "siblings",
                "skipped",
                "no two outputs of a recipe in it differ in variant",
                applies=False,
            )
        faults = [
            Fault("", f"{one.package.index.stem} installs with {other.package.index.stem}")
            for one, other in pairs
            if self.fit_together(one, other)
        ]
        sound = f"the solver refuses {counted(len(pairs), 'pair')} of different variants"
        return verdict("siblings", faults, sound)


def channel_checks(
    project: Project, root: Path, builds: Sequence[Build], environments: Environments
) -> list[Check]:
    """Checks what the solver makes of one platform's builds."""
    platform = builds[0].package.index.subdir
    checks = [_check_index(root, platform, builds)]
    try:
        chooser = _Chooser(project, platform, builds, environments)
        checks += [chooser.check_driver(driver) for driver in (None, *chooser.drivers)]
        checks += [
            chooser.check_opt_in(marker)
            for name, axis in project.variants.axes.items()
            for marker in axis.values[1:] or (name,)
            if not axis.opt_in or any(marker in build.claims.on for build in builds)
        ]
        checks.append(chooser.check_siblings())
    except solver.ChannelUnreachable as error:
        checks.append(Check("solver", "skipped", error.message))
    return checks
