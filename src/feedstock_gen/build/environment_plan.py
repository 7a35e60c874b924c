"""Works out the least change that brings a job's packages into an environment."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from feedstock_gen.build.environment_state import Installed, State
from feedstock_gen.channels.solver import Record, Unsolvable
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools.files import sha256_of

Solve = Callable[[Sequence[str], Sequence[Record]], list[Record]]
"""Takes the specs, and the records to keep where they fit."""
NOT_TOUCHED = "The environment was not touched."


@dataclass(frozen=True)
class Change:
    name: str
    action: Literal["added", "changed", "removed", "repaired"]
    detail: str


def _by_name(records: Iterable[Record]) -> dict[str, Record]:
    return {record.name.normalized: record for record in records}


def _label(record: Record) -> str:
    return f"{record.version} {record.build}"


def _with_dependencies(names: Iterable[str], records: Mapping[str, Record]) -> set[str]:
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) in records and name not in found:
            found.add(name)
            waiting += map(spec_name, records[name].depends)
    return found


def solved(
    state: State, specs: Sequence[str], own: Collection[str], solve: Solve, rebuilt: Collection[str]
) -> dict[str, Record]:
    """Solves `specs` together with all that is there. `own` names the job's packages.

    `rebuilt` names installed packages of which the output channel now has another build.
    """
    before = _by_name(each.record for each in state.packages.values())
    kept = {*before, *state.unfinished} - {*own}

    def attempt(names: Collection[str], free: Collection[str] = ()) -> dict[str, Record]:
        locked = [record for name, record in before.items() if name not in (*own, *free)]
        return _by_name(solve([*specs, *(state.requests.get(n, n) for n in sorted(names))], locked))

    try:
        found = attempt(kept)
    except Unsolvable:
        # What only the job's earlier build needed may be in the way, such as another CUDA.
        spare = (_with_dependencies(own, before) & kept) - state.requests.keys()
        if not spare:
            raise
        kept -= spare
        found = attempt(kept)
        for name in sorted(spare - found.keys()):
            try:
                found = attempt({*kept, name})
                kept.add(name)
            except Unsolvable:
                continue
    # After a move, any package may have to be installed again from its file.
    may_change = set(found) if state.is_moved else _with_dependencies(own, found)
    if stale := may_change.intersection(rebuilt).difference(own):
        found = attempt(kept, stale)
    return found


def _repair(state: State, name: str, *, is_ours: bool) -> str | None:
    package = state.packages[name]
    if state.wheel_over(name):
        return None
    if state.is_moved and package.files_with_prefix:
        return "its files named the environment's old path"
    if damage := is_ours and state.damage(name):
        return damage
    is_of_an_earlier_release = state.marker.prefix is None
    if (is_ours or is_of_an_earlier_release) and package.is_linked_to_cache:
        return "it shared its files with the package cache"
    return None


def changes(state: State, after: Mapping[str, Record], needed: Iterable[str]) -> list[Change]:
    """Lists what differs. `needed` names the packages that, with their dependencies, are ours."""
    ours, found = _with_dependencies(needed, after), []
    for name in sorted({*state.packages, *after}):
        old, new = state.packages.get(name), after.get(name)
        if old is None:
            found.append(Change(name, "added", _label(after[name])))
        elif new is None:
            found.append(Change(name, "removed", _label(old.record)))
        elif _label(old.record) != _label(new):
            found.append(Change(name, "changed", f"{_label(old.record)} to {_label(new)}"))
        elif old.record.sha256 != new.sha256:
            found.append(Change(name, "changed", f"{_label(new)} was built again"))
        elif reason := _repair(state, name, is_ours=name in ours):
            found.append(Change(name, "repaired", reason))
    return found


def refuse_to_overwrite_wheels(
    state: State, planned: Iterable[Change], conda_names: Mapping[str, str]
) -> None:
    """`conda_names` has the conda package's name for each wheel that has another."""
    namesakes = {conda_names.get(wheel.name, wheel.name): wheel for wheel in state.wheels}
    for change in planned:
        plain = change.name.replace("_", "-").removeprefix("python-")
        wheel = state.wheel_over(change.name)
        if change.action == "added":
            wheel = namesakes.get(change.name) or namesakes.get(plain)
        if wheel:
            raise WorkError(
                f"--install: {wheel.installer} has installed {wheel}, whose files would be lost as "
                f"the conda package {change.name} is {change.action}",
                f"{NOT_TOUCHED} Run `{state.prefix}/bin/python -m pip uninstall {wheel.name}` "
                "first, or name a new folder.",
            )


def refuse_to_overwrite_files(
    state: State, new: State, own: Collection[str], staying: Collection[str]
) -> None:
    """`new` has the packages to install. `own` names the job's, and `staying` the unchanged."""
    owners = {path: each.name for each in state.packages.values() for path in each.listed}

    def in_the_way(package: Installed, path: str) -> str | None:
        file, owner = state.prefix / path, owners.get(path)
        if file.is_dir() and not file.is_symlink() and not (new.prefix / path).is_dir():
            return "a folder"
        if not file.is_file() or file.suffix == ".pyc" or package.name in state.unfinished:
            return None
        # Other people's packages share a path now and then, which any installer lets pass.
        if owner and not (owner in staying and package.name in own):
            return None
        if sha256_of(file) == package.listed[path].sha256:
            return None
        return f"a file of the package {owner}" if owner else "a file of no conda package"

    for package in new.packages.values():
        for path in package.listed:
            if what := in_the_way(package, path):
                raise WorkError(
                    f"--install: {state.prefix / path} is {what}, and {package.name} has a file "
                    "of that name",
                    f"{NOT_TOUCHED} Remove that first, or name a new folder.",
                )
