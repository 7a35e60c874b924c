"""Finds what a channel gives each machine, and whether that is of use there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from tempfile import mkdtemp

from feedstock_gen.channels import indexing, metapackage, solver
from feedstock_gen.channels.repodata import Entry
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu import arm
from feedstock_gen.gpu.toolkit import cuda_of_driver
from feedstock_gen.model.checks import Check
from feedstock_gen.model.machines import CUDA_ARCH, Machine
from feedstock_gen.model.naming import python_of_build_string, read_build_string
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.model.versions import spec_name
from feedstock_gen.verify import fit, tensorrt
from feedstock_gen.verify.claims import Build
from feedstock_gen.verify.results import printable

NAME = "routing"
ANY_GLIBC = "2.99"
_OLD_CLIENT = f"a client that lacks {CUDA_ARCH}"


class Service(IntEnum):
    """How well a machine is served, the worst first."""

    NOTHING, CPU, CUDA, TENSORRT = range(4)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    machine: Machine
    spec: str
    also: tuple[str, ...] = ()
    """What it must ask for beside `spec`."""
    service: Service = Service.NOTHING
    """The worst that any client gives it."""
    files: tuple[str, ...] = ()
    """What it gets from the channel, by the paths there."""
    summary: str = "nothing"
    faults: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        asked = " with ".join((self.spec, *self.also))
        return printable("\n".join([f"{asked} gives {self.summary}", *self.faults]))

    @property
    def check(self) -> Check:
        return Check(
            NAME, "failed" if self.faults else "passed", f"{self.machine.name}: {self.text}"
        )


def _file(record: solver.Record) -> str:
    return "/".join(record.url.rsplit("/", 2)[1:])


def names_to_install(entries: Iterable[Entry]) -> list[str]:
    """Names a channel's metapackages, or else its packages with variants that no other needs."""
    listed = list(entries)
    if fleets := {metapackage.family_of(e["name"]) for e in listed if metapackage.is_route(e)}:
        return sorted(fleets)
    needed = {spec_name(spec) for entry in listed for spec in entry.get("depends", ())}
    marked = {e["name"] for e in listed if read_build_string(e["build"]).is_marked}
    return sorted((marked or {entry["name"] for entry in listed}) - needed)


def in_both_orders(
    entries: Mapping[str, Entry], others: solver.Solver, scratch: Path
) -> Iterator[solver.Solver]:
    """Yields a solver for a channel as it is, and one for it with its timestamps reversed.

    Where the two give different builds, only the timestamps decide.
    """
    by_age = sorted(entries, key=lambda file: (entries[file].get("timestamp") or 0, file))
    for files in (by_age, by_age[::-1]):
        stamped = {f: entries[f] | {"timestamp": 10**12 + 1000 * n} for n, f in enumerate(files)}
        folder = Path(mkdtemp(dir=scratch)).resolve()
        indexing.write_index(folder, stamped, PLATFORMS)
        yield others.with_first(folder)


class Routing:
    """Solves against a channel's index as it is, or as it would be."""

    def __init__(
        self,
        project: Project,
        entries: Mapping[str, Entry],
        others: solver.Solver | None,
        scratch: Path,
        builds: Mapping[str, Build] | None = None,
    ) -> None:
        """With no `others`, the requirements that the channel itself does not meet are left out.

        `builds` has the packages whose binaries were read. The rest are judged by their entries.
        """
        self.project, self.entries, self.builds = project, entries, builds or {}
        self._outcomes: dict[tuple[object, ...], Outcome] = {}
        names = {entry["name"] for entry in entries.values()}

        def is_kept(spec: str) -> bool:
            return bool(others) or spec.startswith("__") or spec_name(spec) in names

        kept = {
            file: entry | {"depends": list(filter(is_kept, entry.get("depends", ())))}
            for file, entry in entries.items()
        }
        self._solvers = list(in_both_orders(kept, others or solver.Solver([]), scratch))

    def _platform(self, machine: Machine) -> str:
        # A compute capability alone says nothing of the processor.
        subdirs = {file.partition("/")[0] for file in self.entries}
        may_be_any = not any(gpu.title for gpu in machine.gpus)
        present = [name for name in PLATFORMS if name in subdirs and may_be_any]
        return machine.platform or next(iter(present), PLATFORMS[0])

    def _faults(self, machine: Machine, records: Sequence[solver.Record]) -> Iterator[str]:
        for record in records:
            stem = f"{record.name.normalized} {record.version} {record.build}"
            if build := self.builds.get(_file(record)):
                faults = fit.faults_on(self.project, build, machine)
            else:
                specs = (s for s in record.constrains if spec_name(s) == CUDA_ARCH)
                arch = machine.cuda_arch
                faults = [f"it asks for {s}" for s in specs if arch and not solver.accepts(s, arch)]
            yield from (f"{stem} cannot run there: {fault}" for fault in faults[:1])

    def _solved(self, asked: solver.Solver, start: Outcome, virtual: Mapping[str, str]) -> Outcome:
        machine, channel = start.machine, asked.channels[0]
        try:
            spec = f'{start.spec}[channel="{channel}"]'
            records = asked.solve([spec, *start.also], self._platform(machine), virtual)
        except solver.Unsolvable as error:
            return replace(start, faults=(error.summary.replace(channel, "the channel"),))
        own = sorted((r for r in records if r.url.startswith(channel)), key=_file)
        payload = [r for r in own if not metapackage.is_route(self.entries[_file(r)])]
        named = {spec_name(s) for r in own if r not in payload for s in r.depends} | {start.spec}
        main = [r for r in payload if r.name.normalized in named] or payload
        service = Service.CPU
        if any(read_build_string(str(r.build)).has_cuda or _needs_driver(r) for r in payload):
            has_it = any(read_build_string(str(r.build), [tensorrt.AXIS]).features for r in payload)
            service = Service.TENSORRT if has_it else Service.CUDA
        if faults := list(self._faults(machine, records)):
            service = Service.NOTHING
        elif machine.gpus and service == Service.CPU:
            faults.append("that leaves its GPU idle")
        main.sort(key=lambda record: not start.spec.startswith(record.name.normalized))
        return replace(
            start,
            service=service,
            files=tuple(map(_file, own)),
            summary=", ".join(
                f"{r.name.normalized} {r.version}" + f" {r.build}" * (r is main[0]) for r in main
            ),
            faults=tuple(faults),
        )

    def _for_client(self, start: Outcome, virtual: Mapping[str, str]) -> Outcome:
        usual, other = (self._solved(asked, start, virtual) for asked in self._solvers)
        pythons = [set(map(python_of_build_string, each.files)) for each in (usual, other)]
        rivals = sorted(set(other.files) - set(usual.files))
        if not rivals or pythons[0] != pythons[1]:
            return usual
        tie = f"only timestamps decide against {', '.join(Path(file).name for file in rivals)}"
        return replace(
            usual, faults=(*usual.faults, tie), service=min(usual.service, other.service)
        )

    def _outcome(self, machine: Machine, name: str, *also: str) -> Outcome:
        variants, arch = self.project.variants, machine.cuda_arch
        cuda = cuda_of_driver(variants, machine.driver) if machine.gpus else None
        spec = metapackage.spec_for(list(self.entries.values()), name, cuda, arch)
        start, glibc = Outcome(machine=machine, spec=spec, also=also), machine.glibc or ANY_GLIBC
        new = self._for_client(start, solver.virtual_packages(glibc, cuda, arch))
        if not cuda or new.service == Service.NOTHING:
            return new
        old = self._for_client(start, solver.virtual_packages(glibc, cuda, None))
        # Anyone's package may require __cuda_arch. Only our own routes must hold without it.
        is_refused = not old.files and not metapackage.versions_of(self.entries.values(), name)
        if is_refused or not (more := [each for each in old.faults if each not in new.faults]):
            return new
        faults = (*new.faults, f"{_OLD_CLIENT} gets {old.summary}: {'; '.join(more)}")
        return replace(new, faults=faults, service=min(new.service, old.service))

    def outcome(self, machine: Machine, name: str) -> Outcome:
        """Says what a machine gets that installs `name`."""
        key = (name, replace(machine, name=""))
        if key not in self._outcomes:
            found = self._outcome(machine, name)
            has_tegra = any(arm.asks_for_tegra(e.get("depends", ())) for e in self.entries.values())
            # conda-forge has a Jetson's user ask for Tegra's builds, since no solver detects one.
            if found.faults and has_tegra and any(gpu.jetson for gpu in machine.gpus):
                asking = self._outcome(machine, name, arm.TEGRA_SPEC)
                found = found if asking.faults else asking
            self._outcomes[key] = found
        return replace(self._outcomes[key], machine=machine)


def _needs_driver(record: solver.Record) -> bool:
    return "__cuda" in map(spec_name, record.depends)
