"""Whether a package asks for the packages that bring the GPU libraries which it needs."""

import re
from collections.abc import Iterator

from feedstock_gen.channels import solver
from feedstock_gen.model.checks import Check
from feedstock_gen.model.naming import read_build_string
from feedstock_gen.model.versions import major, spec_name
from feedstock_gen.verify.claims import CUDA_PINS, Claims
from feedstock_gen.verify.libraries import Family, stem_of
from feedstock_gen.verify.package import Package, base_name
from feedstock_gen.verify.results import Fault, listing, not_applicable, verdict


def _admits(specs: list[str], number: int) -> bool:
    """Tells whether some version with this major fits all of `specs`."""
    named = [version for spec in specs for version in re.findall(r"\d+(?:\.\d+)*", spec)]
    versions = [*named, *(f"{version}.1" for version in named), f"{number}.0", f"{number}.999"]
    return any(
        major(version) == number and all(solver.accepts(spec, version) for spec in specs)
        for version in versions
    )


def _specs(by_name: dict[str, list[str]], family: Family) -> list[str]:
    return [spec for name in family.packages for spec in by_name.get(name, ())]


def is_optional(package: Package, claims: Claims, soname: str) -> bool:
    """Tells whether the package leaves it to its user to install this library.

    It says so with a constraint in place of a dependency, on the library or on CUDA itself.
    """
    family = claims.known.family_of(soname)
    if family is None or _specs(package.depends, family):
        return False
    if package.installer:
        return family.marker != "cuda" and family.marker not in claims.on
    promised = (elf for each in claims.libraries for elf in package.binaries(each.file).values())
    if any(soname in elf.needed for elf in promised):
        return False
    constrains_cuda = not claims.for_gpu and not package.constrains.keys().isdisjoint(CUDA_PINS)
    return constrains_cuda or bool(_specs(package.constrains, family))


def _mismatch(package: Package, claims: Claims, soname: str, family: Family) -> str | None:
    found = re.search(r"\.so\.(\d{1,9})", soname)
    number = int(found[1]) if found else None
    if number and family.numbered_as_cuda and claims.cuda and number != major(claims.cuda):
        return f"which is of CUDA {number}, and the package is for CUDA {claims.cuda}"
    release = (package.recorded or {}).get(f"{family.marker}_version", "")
    if number and release[:1].isdecimal() and number != major(release):
        return f"and the package was built for {family.marker} {release}"

    if is_optional(package, claims, soname):
        limits = _specs(package.constrains, family)
        if number and limits and family.numbered_as_package and not _admits(limits, number):
            return f"which its constraint {limits[0]!r} shuts out"
        return None
    specs = _specs(package.depends, family)
    if not specs or number is None or not family.numbered_as_package:
        return None
    if not _admits(specs, number):
        return f"which its dependency {specs[0]!r} does not bring"
    pinned_by_cuda = family.in_toolkit and "cuda-version" in package.depends
    if not pinned_by_cuda and (_admits(specs, number + 1) or _admits(specs, number - 1)):
        return f"and its dependency {specs[0]!r} lets in releases with another soname"
    return None


def _is_undeclared(package: Package, claims: Claims, soname: str, family: Family) -> bool:
    has_toolkit = family.in_toolkit and package.depends.keys() & claims.known.whole_toolkits
    return not (
        is_optional(package, claims, soname) or _specs(package.depends, family) or has_toolkit
    )


def _uses(package: Package, claims: Claims) -> Iterator[tuple[str, str]]:
    """Yields each soname that must come from elsewhere, and who wants it."""
    own = set(map(base_name, package.members))
    for path, elf in package.elves.items():
        yield from ((name, f"{base_name(path)} needs") for name in elf.needed if name not in own)
    for library in claims.libraries:
        yield from ((name, f"{library.file} loads") for name in library.loads)


def _gpu_build_among_depends(package: Package, claims: Claims) -> str | None:
    # An extension of PyTorch, say, takes CUDA's libraries from the PyTorch that it asks for.
    if (package.recorded or {}).get("recipe"):
        return None  # our own recipes name all that they link
    seen = {each.index.name for each in claims.keepers}  # what those bring is counted already
    asked = (s for s in package.index.depends if len(s.split()) == 3 and spec_name(s) not in seen)
    return next((spec for spec in asked if read_build_string(spec.split()[2]).has_cuda), None)


def check_sonames(package: Package, claims: Claims) -> Check:
    family_of = claims.known.family_of
    uses = [(name, who, f) for name, who in _uses(package, claims) if (f := family_of(name))]
    if not uses:
        return not_applicable("sonames", "it needs no CUDA, cuDNN, NCCL or TensorRT library")
    faults = []
    for name, who, family in uses:
        if cause := _mismatch(package, claims, name, family):
            faults.append(Fault(name, f"{who} {name}, {cause}"))
        elif _is_undeclared(package, claims, name, family):
            bringer = _gpu_build_among_depends(package, claims)
            text = f"the package does not depend on {family.packages[0]}"
            text = f"counts on {bringer!r} to bring it" if bringer else text
            faults.append(Fault(name, f"{who} {name}, and {text}", is_warning=bool(bringer)))
    kinds: dict[str, list[str]] = {}
    for name in sorted(name for name, _, _ in uses):
        kind = "optional" if is_optional(package, claims, name) else "declared"
        kinds.setdefault(kind, []).append(name)
    sound = "; ".join(f"{kind}: {listing(names)}" for kind, names in sorted(kinds.items()))
    return verdict("sonames", faults, sound, claims.waivers)


def check_cuda_dependency(package: Package, claims: Claims) -> Check:
    name = "cuda dependency"
    if not claims.markers.is_marked:
        return not_applicable(name, "its build string has no cpu or cuda marker")
    if not claims.for_gpu:
        stray = [each for each in ("__cuda", *CUDA_PINS) if each in package.depends]
        faults = [Fault(each, f"a cpu package depends on {each}") for each in stray]
        return verdict(name, faults, "none, as fits a cpu package")
    faults = []
    lacks_driver = "__cuda" not in package.depends and claims.needs_driver
    if lacks_driver and not claims.unseen:
        text = "it does not depend on __cuda, so the solver gives it to machines with no driver"
        faults.append(Fault("__cuda", text))
    for specs in filter(None, map(package.depends.get, CUDA_PINS)):
        if (marked := claims.markers.cuda_version) and not _admits(specs, major(marked)):
            text = f"it depends on {specs[0]!r}, and its marker says CUDA {claims.cuda}"
            faults.append(Fault(specs[0], text))
    if lacks_driver and not faults:
        return claims.left_open(name, "__cuda")
    sound = (
        "it depends on __cuda" if claims.needs_driver else "its project lets it do without __cuda"
    )
    return verdict(name, faults, sound)


def check_shared_linking(package: Package, claims: Claims) -> Check:
    wanted = [
        (base_name(path), stem, stem_of(stem) in map(stem_of, elf.needed))
        for library in claims.libraries
        for path, elf in package.binaries(library.file).items()
        for stem in library.links
    ]
    if not wanted:
        return not_applicable("shared linking", "no library in it is promised to link another")
    faults = [
        Fault(file, f"{file} does not link {stem}: it has a static copy, or does without")
        for file, stem, is_linked in wanted
        if not is_linked
    ]
    return verdict("shared linking", faults, f"shared: {listing(stem for _, stem, _ in wanted)}")
