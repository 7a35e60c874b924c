"""`export environment`: a pixi.toml with an environment for each machine, and its lock."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import rattler

from feedstock_gen.channels import metapackage, solver
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.export.export_folder import exporting
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu import arm
from feedstock_gen.gpu.toolkit import cuda_of_driver
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.machines import CUDA_ARCH, Machine
from feedstock_gen.model.naming import python_of_build_string, python_order, read_build_string
from feedstock_gen.model.platforms import PIXI_DEFAULT_GLIBC, PLATFORMS
from feedstock_gen.model.secrets import redact
from feedstock_gen.model.versions import spec_name, version_key
from feedstock_gen.tools.machine import host_platform
from feedstock_gen.verify.claims import lower_bound
from feedstock_gen.verify.routing import ANY_GLIBC

DEFAULT = "default"
# Where a machine's glibc is not given, its lock needs the oldest of these that it can.
_GLIBCS = (PIXI_DEFAULT_GLIBC, "2.31", "2.34", "2.36", "2.39", ANY_GLIBC)
_PIXI_DEFAULT_LINUX = "4.18"


@dataclass(frozen=True, kw_only=True)
class Locked:
    """One machine's environment."""

    name: str
    machine: Machine
    platform: str
    cuda: str | None
    spec: str
    """What gives the machine its build."""
    records: Sequence[solver.Record]
    main: solver.Record
    """The package that the channel is for."""

    def requirements_on(self, name: str) -> list[str]:
        return [s for record in self.records for s in record.depends if spec_name(s) == name]

    def version_needed(self, name: str, at_least: str) -> str:
        """Gives the oldest version of a virtual package that all its packages take."""
        bounds = (lower_bound([spec]) or at_least for spec in self.requirements_on(name))
        return max([at_least, *bounds], key=version_key)

    @property
    def warnings(self) -> Iterator[str]:
        if self.cuda and not read_build_string(str(self.main.build)).has_cuda:
            yield f"{self.machine.name} gets a build for the CPU, which leaves its GPU idle"
        if specs := self.requirements_on(CUDA_ARCH):
            yield (
                f"a package for {self.machine.name} requires {specs[0]}, so a pixi that lacks "
                f"{CUDA_ARCH} refuses the lock"
            )


def _pixi_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


class _Locker:
    def __init__(
        self, project: Project, package: str, channels: Channels, more: Sequence[str]
    ) -> None:
        self.project, self.package, self.more = project, package, more
        self.solver = solver.Solver(channels.addresses)
        self.published = channels.addresses[0]
        self._solved: dict[tuple[object, ...], tuple[str, list[solver.Record]]] = {}

    def _offers(self, name: str, platform: str) -> list[solver.Record]:
        return self.solver.strict_offers([self.published], [name], platform)

    def _specs(self, machine: Machine, platform: str, cuda: str | None) -> Iterator[str]:
        """Yields the channel's metapackage, or with none its builds, the best for the GPU first."""
        fleet, arch = metapackage.name_for(self.package), machine.cuda_arch
        names = (fleet, metapackage.name_for(self.package, arch))
        routes = [json.loads(r.to_json()) for name in names for r in self._offers(name, platform)]
        if routes:
            yield metapackage.spec_for(routes, fleet, cuda, arch)
            return
        markers = self.project.variants.markers_of()
        merits, of_other_arm = {}, []
        for record in self._offers(self.package, platform):
            build = str(record.build)
            variant, is_tegra = (
                read_build_string(build, markers),
                arm.asks_for_tegra(record.depends),
            )
            if arm.mismatch(self.project.variants, machine.gpus, variant.cuda_version, is_tegra):
                of_other_arm.append(build)
            elif variant.has_cuda == bool(cuda):
                python = python_order(python_of_build_string(build) or "3.0")
                kind = (variant.has("tensorrt"), -len(variant.features), version_key(variant.cuda))
                merits[build] = (*kind, record.version, not python[1], python)
        globs = []
        for build in sorted(merits, key=merits.__getitem__, reverse=True):
            # What comes before the Python and the hash, as in cuda129_tensorrt_py*.
            glob = re.sub(r"(?<=_)(py|h)[0-9a-f]+t?_.*", r"\1*", build)
            # Only the hash tells a build for Tegra from one for Arm servers.
            globs.append(build if any(fnmatchcase(b, glob) for b in of_other_arm) else glob)
        yield from (f"{self.package} * {glob}" for glob in dict.fromkeys(globs))

    def _solve(
        self, machine: Machine, platform: str, cuda: str | None
    ) -> tuple[str, list[solver.Record]]:
        def solve(specs: list[str], glibc: str, pins: Sequence[str] = ()) -> list[solver.Record]:
            virtual = solver.virtual_packages(glibc, cuda, machine.cuda_arch) | solver.ANY_PROCESSOR
            return self.solver.solve(specs, platform, virtual, pins=pins)

        glibcs = [machine.glibc] if machine.glibc else _GLIBCS
        python = [spec for spec in self.more if spec_name(spec) == "python"]
        cause = f"it has no such build of {self.package} for {platform}"
        for spec in self._specs(machine, platform, cuda):
            try:
                alone = solve([spec, *python], glibcs[-1])
            except solver.Unsolvable as error:
                cause = error.summary
                continue
            # Left free, the solver would go back to an earlier build to suit another package.
            (first,) = (r for r in alone if r.name.normalized == spec_name(spec))
            pins = [f"{spec_name(spec)} =={first.version}"]
            for glibc in glibcs:
                try:
                    return spec, solve([spec, *self.more], glibc, pins)
                except solver.Unsolvable as error:
                    cause = error.summary
            raise WorkError(
                f"{', '.join(self.more)} cannot be installed beside what {machine.name} "
                f"gets:\n{cause}",
                "Change --with or --python, or add a channel with another --channel.",
            )
        raise WorkError(
            f"{redact(self.published)} gives {machine.name} nothing that runs there:\n{cause}",
            "Build for it with `build --for`, and publish that.",
        )

    def locked(self, machine: Machine) -> Locked:
        cuda = cuda_of_driver(self.project.variants, machine.driver) if machine.gpus else None
        platform = machine.platform or PLATFORMS[0]
        if (key := (platform, cuda, machine.cuda_arch, machine.glibc)) not in self._solved:
            self._solved[key] = self._solve(machine, platform, cuda)
        spec, records = self._solved[key]
        return Locked(
            name=_pixi_name(machine.name),
            machine=machine,
            platform=platform,
            cuda=cuda,
            spec=spec,
            records=records,
            main=next(record for record in records if record.name.normalized == self.package),
        )


def _dependencies(specs: Iterable[str]) -> Iterator[str]:
    by_name: dict[str, list[rattler.MatchSpec]] = {}
    for spec in specs:
        by_name.setdefault(spec_name(spec), []).append(rattler.MatchSpec(spec))
    for name, alike in by_name.items():
        ranges = [each.version for each in alike if each.version not in (None, "*")]
        value = json.dumps(",".join(f"({r})" if ranges[1:] else str(r) for r in ranges) or "*")
        if build := next((each.build for each in alike if each.build), None):
            value = f"{{ version = {value}, build = {json.dumps(build)} }}"
        yield f"{json.dumps(name)} = {value}"


def _feature(each: Locked) -> Iterator[str]:
    yield from (f"\n[feature.{each.name}]", f'platforms = ["{each.platform}"]')
    requirements = [f'cuda = "{each.cuda}"'] if each.cuda else []
    glibc = each.machine.glibc or each.version_needed("__glibc", PIXI_DEFAULT_GLIBC)
    if glibc != PIXI_DEFAULT_GLIBC:
        requirements.append(f'libc = "{glibc}"')
    linux = each.version_needed("__linux", _PIXI_DEFAULT_LINUX)
    if linux != _PIXI_DEFAULT_LINUX:
        requirements.append(f'linux = "{linux}"')
    if requirements:
        yield f"system-requirements = {{ {', '.join(requirements)} }}"
    yield f"dependencies = {{ {', '.join(_dependencies([each.spec]))} }}"


def _manifest(
    name: str, channels: Channels, more: Sequence[str], all_locked: dict[str, Locked]
) -> str:
    features = {each.name: each for each in all_locked.values()}
    platforms = list(dict.fromkeys(each.platform for each in features.values()))
    lines = [
        "# Written by `feedstock-gen export environment`. Each machine has an environment.",
        "[workspace]",
        f"name = {json.dumps(name)}",
        f"channels = {json.dumps(channels.public, ensure_ascii=False)}",
        f"platforms = {json.dumps(platforms)}",
        "\n[dependencies]",
        *_dependencies(more),
        *(line for each in features.values() for line in _feature(each)),
        "\n[environments]",
        *(f'{environment} = ["{each.name}"]' for environment, each in all_locked.items()),
    ]
    return "\n".join(lines) + "\n"


def _write_lock(path: Path, channels: Channels, all_locked: dict[str, Locked]) -> None:
    platforms = {each.platform: rattler.LockPlatform(each.platform) for each in all_locked.values()}
    lock = rattler.LockFile(list(platforms.values()))
    urls = [rattler.Channel(channel).base_url for channel in channels.public]
    for environment, each in all_locked.items():
        lock.set_channels(environment, list(map(rattler.LockChannel, urls)))
        for record in each.records:
            url = redact(record.url)
            public = rattler.RepoDataRecord(record, record.file_name, url, url.rsplit("/", 2)[0])
            lock.add_conda_package(environment, platforms[each.platform], public)
    lock.to_path(path)


def export_environment(
    project: Project,
    package: str,
    machines: Sequence[Machine],
    channels: Channels,
    more: Sequence[str],
    target: Path,
) -> dict[str, Locked]:
    """Gives the environments by their names. The first of `channels` is the published one."""
    with exporting(target, "environment", "workspace") as staged:
        all_locked: dict[str, Locked] = {}
        for each in map(_Locker(project, package, channels, more).locked, machines):
            if each.name == DEFAULT or all_locked.setdefault(each.name, each) is not each:
                raise InputError(
                    f"{each.machine.name} cannot have the pixi environment {each.name!r}, as that "
                    "name is taken",
                    "Rename the machine.",
                )
        # pixi wants a default, and one that needs no driver installs wherever the lock is edited.
        all_locked[DEFAULT] = min(
            all_locked.values(),
            key=lambda each: (each.platform != host_platform(), bool(each.cuda)),
        )
        name = _pixi_name(target.resolve().name) or package
        (staged / "pixi.toml").write_text(_manifest(name, channels, more, all_locked), "utf-8")
        _write_lock(staged / "pixi.lock", channels, all_locked)
    return all_locked
