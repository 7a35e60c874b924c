"""Two packages that hold one path: whichever is installed last wins."""

from collections.abc import Iterator, Sequence

from feedstock_gen.channels import solver
from feedstock_gen.model.checks import Check, counted
from feedstock_gen.verify.claims import Build
from feedstock_gen.verify.package import Package
from feedstock_gen.verify.results import Fault, not_applicable, verdict

NAME = "shared paths"


def _excludes(one: Package, other: Package) -> bool:
    specs = (*one.depends.get(other.index.name, ()), *one.constrains.get(other.index.name, ()))
    return not all(solver.accepts(spec, other.index.version) for spec in specs)


def _go_together(one: Build, other: Build) -> bool:
    """Tells whether they are outputs of one build, or the one needs the other."""
    a, b = one.package, other.package
    if a.index.name == b.index.name or _excludes(a, b) or _excludes(b, a):
        return False
    if a.index.subdir != b.index.subdir and "noarch" not in (a.index.subdir, b.index.subdir):
        return False
    if (
        one.variant != other.variant
        and one.claims.markers.is_marked == other.claims.markers.is_marked
    ):
        return False
    recipe = (a.recorded or {}).get("recipe")
    are_siblings = recipe and recipe == (b.recorded or {}).get("recipe")
    return bool(are_siblings) or b.index.name in a.depends or a.index.name in b.depends


def _faults(package: Package, other: Package) -> Iterator[Fault]:
    for path in sorted(package.members.keys() & other.members.keys()):
        ours, theirs = package.members[path], other.members[path]
        is_same = (ours.sha256, ours.link) == (theirs.sha256, theirs.link)
        harm = "removing either deletes it" if is_same else "the one installed last wins"
        yield Fault(path, f"{other.index.name} holds {path} too: {harm}", is_warning=is_same)


def check_shared_paths(build: Build, builds: Sequence[Build]) -> Check:
    others = [other.package for other in builds if _go_together(build, other)]
    if not others:
        return not_applicable(NAME, "no package given is installed with it")
    faults = (fault for other in others for fault in _faults(build.package, other))
    sound = f"none with {counted(len(others), 'package')} beside it"
    return verdict(NAME, faults, sound, build.claims.waivers)
