"""Asks what a change of a channel does to the machines of the fleet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from feedstock_gen.channels import metapackage
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.repodata import Entry
from feedstock_gen.channels.solver import ChannelUnreachable, Solver
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.machines import Machine
from feedstock_gen.model.versions import version_key
from feedstock_gen.verify.claims import Build
from feedstock_gen.verify.routing import Outcome, Routing, names_to_install

Entries = Mapping[str, Entry]
"""A channel's index, by the files' paths in it."""


def changes(
    project: Project,
    machines: Sequence[Machine],
    before: Entries,
    after: Entries,
    dependencies: Channels | None,
    builds: Mapping[str, Build] | None = None,
) -> list[tuple[Outcome, Outcome]]:
    """Gives what each machine gets now, and what it would get."""
    names = names_to_install([*before.values(), *after.values()])
    # Of plain packages, only those that the fleet is planned for concern it.
    own = project.recipe().outputs if project.recipes else ()
    names = [name for name in names if name.endswith("-fleet") or name in own]

    def solved(others: Solver | None) -> list[tuple[Outcome, Outcome]]:
        with TemporaryDirectory(prefix="feedstock-gen-") as scratch:
            now, then = (
                Routing(project, e, others, Path(scratch), builds) for e in (before, after)
            )
            return [(now.outcome(m, n), then.outcome(m, n)) for m in machines for n in names]

    if not (machines and names):
        return []
    try:
        return solved(Solver(dependencies.addresses) if dependencies else None)
    except ChannelUnreachable:
        return solved(None)


def _harmed(found: Sequence[tuple[Outcome, Outcome]]) -> list[tuple[Outcome, Outcome]]:
    return [
        (now, then)
        for now, then in found
        if then.service < now.service or (then.faults and not now.faults)
    ]


def refuse_harm(found: Sequence[tuple[Outcome, Outcome]]) -> None:
    lines = [
        f"  {now.machine.name} gets {now.summary} now. Afterwards {then.text}".replace(
            "\n", "\n    "
        )
        for now, then in _harmed(found)
    ]
    if lines:
        raise WorkError(
            "\n".join(["these machines of the fleet would be worse off:", *lines]),
            "Nothing was published. Run `feedstock-gen build --for fleet --with-deps`, and publish "
            "that. A machine that you no longer serve goes out of `fleet:` in variants/.",
        )


def changed_specs(found: Sequence[tuple[Outcome, Outcome]]) -> list[str]:
    return [
        f"{then.machine.name} has to install {then.spec} from now on, in place of {now.spec}"
        for now, then in found
        if now.files and now.spec != then.spec
    ]


@dataclass(frozen=True, kw_only=True)
class Routes:
    """One version of a metapackage."""

    name: str
    version: str
    packages: list[PackageFile]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {package.file: package.info("index.json") for package in self.packages}

    def latest_in(self, channel: Entries) -> str | None:
        """Gives the last version that a channel has for these platforms, other than this one."""
        subdirs = {package.subdir for package in self.packages}
        others = (e for e in channel.values() if e.get("subdir") in subdirs)
        versions = [v for v in metapackage.versions_of(others, self.name) if v != self.version]
        return versions[-1] if versions else None

    def unmet_pins(self, channel: Entries) -> list[str]:
        routes = self.entries.values()
        return [pin for route in routes for pin in metapackage.unmet_pins(route, channel.values())]

    def is_like(self, channel: Entries, version: str) -> bool:
        own = metapackage.routes_of(self.entries.values(), self.name, self.version)
        return own == metapackage.routes_of(channel.values(), self.name, version)

    def passed_by(self, channel: Entries) -> str | None:
        """Says so if a channel has later and other routes, which its machines get instead."""
        latest = self.latest_in(channel)
        if not latest or version_key(latest) < version_key(self.version):
            return None
        why = f"the channel has later routes, which stand until you withdraw {self.name}={latest}"
        return None if self.is_like(channel, latest) else why


def routes_among(packages: Iterable[PackageFile]) -> list[Routes]:
    """Lists them in the order in which they were made."""
    versions: dict[tuple[str, str], list[PackageFile]] = {}
    for each in (p for p in packages if metapackage.is_metapackage(p.name, p.version)):
        versions.setdefault((metapackage.family_of(each.name), each.version), []).append(each)
    found = (Routes(name=n, version=v, packages=packages) for (n, v), packages in versions.items())
    return sorted(found, key=lambda routes: version_key(routes.version))


def routes_not_to_publish(
    new: Sequence[PackageFile],
    before: Entries,
    judge: Callable[[Entries, Entries], Sequence[tuple[Outcome, Outcome]]],
) -> Iterator[tuple[Routes, bool, str]]:
    """Yields each such version, with whether it is as good as there, and why.

    Each is judged as if it were published alone and in its turn, since a rollback may lead to it.
    """
    all_routes = routes_among(new)
    plain = (p for p in new if not metapackage.is_metapackage(p.name, p.version))
    channel = {**before, **{package.file: package.info("index.json") for package in plain}}
    for routes in all_routes:
        latest, after = routes.latest_in(channel), channel | routes.entries
        if unmet := routes.unmet_pins(channel):
            yield routes, False, f"its routes need {unmet[0]}, which the channel would not have"
        elif latest and routes.is_like(channel, latest):
            yield routes, True, f"version {latest} has the same routes"
        elif why := routes.passed_by(channel):
            yield routes, False, why
        # Where the last one does harm, the whole publish is refused.
        elif routes is not all_routes[-1] and (harmed := _harmed(judge(before, after))):
            names = ", ".join(now.machine.name for now, _ in harmed)
            yield routes, False, f"a rollback to it would leave {names} worse off"
        else:
            channel = after
