"""The checks that need only a package's files. None of its code is run."""

from collections.abc import Iterator

from feedstock_gen.channels.packages import SUFFIXES
from feedstock_gen.model.checks import Check, counted
from feedstock_gen.model.versions import version_key
from feedstock_gen.verify import sonames
from feedstock_gen.verify.claims import Claims, lower_bound
from feedstock_gen.verify.package import Package, base_name, resolve
from feedstock_gen.verify.results import Fault, listing, not_applicable, verdict

# RHEL 8 and NVIDIA's kernels for Grace have pages of this size.
_ARM_SERVER_PAGE = 64 * 1024
# What conda-forge took for granted before its packages named a glibc.
_ASSUMED_GLIBC = "2.17"


def _file_faults(package: Package, listed_in: str) -> Iterator[Fault]:
    stem = package.index.stem
    if package.overwritten:
        yield from (Fault("", text) for text in package.overwritten)
        return
    if not package.prefix and package.path.name not in (stem + suffix for suffix in SUFFIXES):
        yield Fault("index.json", f"its index.json says that it is {stem}")
    if package.listed is None:
        yield Fault("paths.json", "it has no info/paths.json")
        return
    for path, entry in package.listed.items():
        member = package.members.get(path)
        if entry.path_type == "directory":
            continue
        if member is None:
            yield Fault(path, f"{path} is missing")
        elif (member.link is not None) != (entry.path_type == "softlink"):
            yield Fault(path, f"{path} is listed as a {entry.path_type}, and is none")
        elif member.link is None and (
            entry.sha256 not in (None, member.sha256)
            or entry.size_in_bytes not in (None, member.size)
        ):
            yield Fault(path, f"{path} differs from its entry in {listed_in}")
        elif member.link and not package.prefix and resolve(path, package.members) is None:
            text = f"{path} links to {member.link}, which is outside the environment"
            yield Fault(path, text, is_warning=True)
    for path in sorted(package.members.keys() - package.listed.keys()):
        yield Fault(path, f"{path} is not in paths.json")


def check_libraries(package: Package, claims: Claims) -> Check:
    if not (files := claims.files):
        why = "its recipe promises none" if claims.recipes else "no recipe makes this package"
        return not_applicable("libraries", why)
    faults = [
        Fault(file, f"{file} is missing from this {claims.markers.name} package")
        for file in files
        if not package.binaries(file)
    ]
    keepers = listing(each.index.stem for each in claims.keepers)
    sound = listing(files) + f" (with {keepers}, which it pins exactly)" * bool(keepers)
    return verdict("libraries", faults, sound)


def _foreign_faults(package: Package, claims: Claims) -> Iterator[Fault]:
    for library in claims.foreign:
        for path in package.binaries(library.file):
            yield Fault(path, f"{base_name(path)} belongs to {' and '.join(library.markers)}")
    for path, elf in package.elves.items():
        if elf.has_gpu_code and not claims.for_gpu:
            yield Fault(path, f"{base_name(path)} holds GPU code")
        for name in elf.needed:
            family = claims.known.family_of(name)
            if not claims.known.is_for_gpu(name) or sonames.is_optional(package, claims, name):
                continue
            if not claims.for_gpu or (family and family.marker in claims.lacked_axes):
                yield Fault(path, f"{base_name(path)} needs {name}")


def check_other_accelerators(package: Package, claims: Claims) -> Check:
    name, variant = "other accelerators", claims.markers.name
    if not claims.markers.is_marked:
        return not_applicable(name, "its build string has no cpu or cuda marker")
    if claims.for_gpu and not claims.lacked_axes:
        return not_applicable(name, "no recipe gives it a marker that it lacks")
    faults = (
        Fault(fault.subject, f"{fault.text}, and the build string says only {variant}")
        for fault in _foreign_faults(package, claims)
    )
    return verdict(name, faults, f"nothing beyond {variant}")


def _stray_search_paths(package: Package) -> Iterator[Fault]:
    for path, elf in package.elves.items():
        entry = (package.listed or {}).get(path)
        # The installer puts the environment's own path in place of the placeholder.
        own = [entry and entry.prefix_placeholder, package.prefix]
        starts = ("$ORIGIN", "${ORIGIN}", *(f"{each}/" for each in own if each))
        for folder in elf.search_paths:
            if not f"{folder}/".startswith(starts):
                yield Fault(path, f"{base_name(path)} looks for libraries in {folder}")


def check_glibc(package: Package, claims: Claims) -> Check:
    declared = lower_bound(package.depends.get("__glibc", ()))
    said = f"__glibc says {declared}" if declared else f"no __glibc means {_ASSUMED_GLIBC}"
    needs = {path: elf.glibc for path, elf in package.elves.items() if elf.glibc}
    faults = [
        Fault(path, f"{base_name(path)} needs glibc {version}; {said}")
        for path, version in needs.items()
        if version_key(version)[:2] > version_key(declared or _ASSUMED_GLIBC)[:2]
    ]
    newest = max(needs.values(), key=version_key, default="none")
    return verdict("glibc", faults, f"newest symbol: {newest}; {said}", claims.waivers)


def check_page_size(package: Package, claims: Claims) -> Check:
    name = "page size"
    if package.index.subdir != "linux-aarch64":
        return not_applicable(name, "only Arm kernels differ in page size")
    faults = [
        Fault(
            path,
            f"{base_name(path)} is aligned for {elf.largest_page // 1024} kB pages, and does not "
            "load on kernels with 64 kB pages",
        )
        for path, elf in package.elves.items()
        if elf.largest_page and elf.largest_page < _ARM_SERVER_PAGE
    ]
    return verdict(name, faults, "it loads on kernels with 4, 16 or 64 kB pages", claims.waivers)


def check_files(package: Package, claims: Claims) -> Check:
    listed_in = "RECORD" if package.installer else "paths.json"
    sound = f"{counted(len(package.members), 'file')} as in {listed_in}"
    return verdict("files", _file_faults(package, listed_in), sound)


def _elf_count(package: Package) -> str:
    return counted(len(package.elves), "ELF file")


def check_platform(package: Package, claims: Claims) -> Check:
    platform = package.index.subdir
    faults = [
        Fault(path, f"{path} is for {elf.platform}, and the package for {platform}")
        for path, elf in package.elves.items()
        if elf.platform != platform
    ]
    return verdict("platform", faults, f"{_elf_count(package)} for {platform}", claims.waivers)


def check_executable_stack(package: Package, claims: Claims) -> Check:
    faults = [
        Fault(path, f"{base_name(path)} asks for one, which glibc 2.41 and later refuse to load")
        for path, elf in package.elves.items()
        if elf.executable_stack
    ]
    return verdict("executable stack", faults, f"none in {_elf_count(package)}", claims.waivers)


def check_search_paths(package: Package, claims: Claims) -> Check:
    sound = f"no build path in {_elf_count(package)}"
    return verdict("search paths", _stray_search_paths(package), sound, claims.waivers)
