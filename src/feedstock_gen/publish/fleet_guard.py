"""Asks what a change of a channel does to the machines of the fleet."""

from collections.abc import Iterator, Mapping, Sequence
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


def _is_worse(now: Outcome, then: Outcome) -> bool:
    return then.service < now.service or bool(then.faults and not now.faults)


def refuse_harm(found: Sequence[tuple[Outcome, Outcome]]) -> None:
    lines = [
        f"  {now.machine.name} gets {now.summary} now. Afterwards {then.text}".replace(
            "\n", "\n    "
        )
        for now, then in found
        if _is_worse(now, then)
    ]
    if lines:
        raise WorkError(
            "\n".join(["these machines of the fleet would be worse off:", *lines]),
            "Nothing was published. Run `feedstock-gen build --for fleet --with-deps`, and publish "
            "that. A machine that you no longer serve goes out of `fleet:` in variants/.",
        )


def routes_not_to_publish(
    new: Sequence[PackageFile], before: Entries, after: Entries
) -> Iterator[tuple[PackageFile, bool, str]]:
    """Yields each such build of a metapackage, with whether it is as good as there, and why."""
    versions: dict[tuple[str, str], list[PackageFile]] = {}
    for package in (p for p in new if metapackage.is_metapackage(p.name, p.version)):
        versions.setdefault((metapackage.family_of(package.name), package.version), []).append(
            package
        )
    for (name, version), packages in versions.items():
        unmet = [s for p in packages for s in metapackage.unmet_pins(after[p.file], after.values())]
        newest = metapackage.versions_of(before.values(), name)[-1:]
        routes = metapackage.routes_of(after.values(), name, version)
        # With another new version between them, this one is what takes the fleet back.
        is_next = metapackage.versions_of(after.values(), name)[-2:] == [*newest, version]
        if unmet:
            why = f"its routes need {unmet[0]}, which the channel would not have"
            yield from ((package, False, why) for package in packages)
        elif newest and is_next and routes == metapackage.routes_of(before.values(), name, *newest):
            yield from ((p, True, f"version {newest[0]} has the same routes") for p in packages)
