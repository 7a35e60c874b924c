"""The metapackage that gives each machine of a fleet its build.

It has one build for each range of drivers and each Python, which pins the packages for those
machines. Its version is the time at which the routes were made, so the latest choice wins even if
it goes back to an earlier release.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rattler

from feedstock_gen.channels import indexing
from feedstock_gen.model.machines import CUDA_ARCH
from feedstock_gen.model.naming import is_free_threaded, python_order
from feedstock_gen.model.versions import spec_name, version_key

Entry = Mapping[str, Any]
_NAME = re.compile(r"(.+-fleet)(-sm\d+)?")
_VERSION = re.compile(r"\d{8}\.\d+")


@dataclass(frozen=True)
class Route:
    """The machines that get one build: those whose `__cuda` is from `oldest` up to `below`."""

    platform: str
    oldest: str | None = None
    """None for the machines with no driver."""
    below: str | None = None
    arch: str | None = None
    """Set where other GPUs with these drivers get another build."""
    is_exclusive: bool = False
    """For the route with no driver: a machine that has one must not fall back on it."""


def name_for(package: str, arch: str | None = None) -> str:
    return f"{package}-fleet" + (f"-sm{arch.replace('.', '')}" if arch else "")


def is_metapackage(name: str, version: str) -> bool:
    return bool(_NAME.fullmatch(name) and _VERSION.fullmatch(version))


def is_route(entry: Entry) -> bool:
    return is_metapackage(entry.get("name", ""), entry.get("version", ""))


def family_of(name: str) -> str:
    """Gives the main name of a metapackage, which a GPU's own spec goes with."""
    return match[1] if (match := _NAME.fullmatch(name)) else name


def versions_of(entries: Iterable[Entry], name: str) -> list[str]:
    """Lists a metapackage's versions, the newest last."""
    found = {e["version"] for e in entries if is_route(e) and family_of(e["name"]) == name}
    return sorted(found, key=version_key)


def routes_of(entries: Iterable[Entry], name: str, version: str) -> set[tuple[str, ...]]:
    """Gives all that one version of a metapackage says, to compare it with another."""
    return {
        (e["name"], e["subdir"], e["build"], *sorted([*e["depends"], *e.get("constrains", ())]))
        for e in entries
        if is_route(e) and (family_of(e["name"]), e["version"]) == (name, version)
    }


def matches(spec: str, entry: Entry) -> bool:
    if spec_name(spec) != entry.get("name"):
        return False
    record = rattler.PackageRecord(
        entry["name"],
        entry["version"],
        rattler.BuildString(entry["build"]),
        entry.get("build_number", 0),
        entry.get("subdir", "noarch"),
    )
    return rattler.MatchSpec(spec).matches(record)


def unmet_pins(route: Entry, entries: Iterable[Entry]) -> list[str]:
    """Lists the very packages that a build of the metapackage names, and that `entries` lack."""
    here = [entry for entry in entries if entry.get("subdir") in (route["subdir"], "noarch")]
    exact = (spec for spec in route["depends"] if rattler.MatchSpec(spec).build)
    return [spec for spec in exact if not any(matches(spec, entry) for entry in here)]


def spec_for(entries: Sequence[Entry], name: str, cuda: str | None, arch: str | None) -> str:
    """Gives the name that a machine installs: `name`, unless its GPU has a spec of its own."""
    own, newest = name_for(name.removesuffix("-fleet"), arch), versions_of(entries, name)[-1:]
    driver = {"name": "__cuda", "version": cuda or "0", "build": "0"}
    for entry in (e for e in entries if e.get("name") == own and e["version"] in newest):
        if any(matches(spec, driver) for spec in entry["depends"]):
            return own
    return name


def builds_for(
    package: str, route: Route, pins: Mapping[str | None, Sequence[str]]
) -> Iterator[Entry]:
    """Yields the index entries of one route, less their version. `pins` has each Python's specs."""
    driver = [f"__cuda >={route.oldest}" + f",<{route.below}" * bool(route.below)]
    driver *= bool(route.oldest)
    tag = f"driver{route.oldest}" if route.oldest else "nodriver"
    names = {name_for(package, route.arch): (tag, driver)}
    if route.arch:
        # A client that lacks __cuda_arch refuses this build, where it would take one by chance.
        by_arch = [*driver, f"{CUDA_ARCH} {route.arch}.*"]
        names[name_for(package)] = (f"{tag}_sm{route.arch.replace('.', '')}", by_arch)
    for name, (start, machine) in names.items():
        for python, specs in pins.items():
            # The solver prefers the highest number: a driver's route, then the newest Python.
            number = 200 * bool(route.oldest)
            number += (
                100 * (not is_free_threaded(python)) + python_order(python)[0] if python else 0
            )
            words = (start, python and f"py{python.replace('.', '')}", str(number))
            yield {
                "name": name,
                "subdir": route.platform,
                "build": "_".join(filter(None, words)),
                "build_number": number,
                "depends": [*machine, *specs],
                "constrains": ["__cuda <0"] * route.is_exclusive,
            }


def _next_version(earlier: Sequence[str]) -> str:
    now = datetime.now(UTC)
    version = f"{now:%Y%m%d}.{int(f'{now:%H%M%S}')}"
    if earlier and version_key(version) <= version_key(earlier[-1]):
        day, time = earlier[-1].split(".")
        return f"{day}.{int(time) + 1}"
    return version


def _write(entry: Entry, folder: Path) -> Path:
    import rattler_build  # slow to import, and reading a channel needs none of it

    (empty := folder / "no-files").mkdir(exist_ok=True)
    made = rattler_build.assemble_package(
        name=entry["name"],
        version=entry["version"],
        target_platform=entry["subdir"],
        build_string=entry["build"],
        output_dir=folder / entry["subdir"],
        files_dir=empty,
        summary="Gives each machine of a fleet its build",
        depends=entry["depends"],
        constrains=entry["constrains"],
        build_number=entry["build_number"],
        timestamp=datetime.now(UTC),
    )
    return Path(made.path)


def add(channel: Path, name: str, builds: Sequence[Entry], *, force: bool = False) -> list[str]:
    """Gives a folder channel these routes as its newest, and lists their files there.

    Earlier versions stay to roll back to, unless a package that they pin has been replaced.
    """
    with indexing.held(channel), TemporaryDirectory(prefix="feedstock-gen-") as scratch:
        listed = indexing.entries_in(channel)
        entries, earlier = list(listed.values()), versions_of(listed.values(), name)
        for version in (*earlier[-1:], _next_version(earlier)):
            new = [{**entry, "version": version} for entry in builds]
            files = {f"{e['subdir']}/{e['name']}-{version}-{e['build']}.conda": e for e in new}
            is_same = routes_of(new, name, version) == routes_of(entries, name, version)
            if is_same and not force and all((channel / file).exists() for file in files):
                return list(files)
        own = {f: e for f, e in listed.items() if is_route(e) and family_of(e["name"]) == name}
        stale = {entry["version"] for entry in own.values() if unmet_pins(entry, entries)}
        indexing.change(
            channel,
            add={file: _write(entry, Path(scratch)) for file, entry in files.items()},
            take_out=[file for file, entry in own.items() if entry["version"] in stale],
        )
    return list(files)
