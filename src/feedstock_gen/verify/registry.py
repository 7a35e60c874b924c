"""The checks that need only a package's files, in the order of a report.

`build`, `verify` and `publish` all run these. To add one, write its function and give it a row.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from feedstock_gen.model.checks import Check
from feedstock_gen.model.promises import PromisedLibrary
from feedstock_gen.verify import contents, sonames
from feedstock_gen.verify.architectures import check_architectures
from feedstock_gen.verify.build_paths import check_build_paths
from feedstock_gen.verify.claims import Claims
from feedstock_gen.verify.package import Package
from feedstock_gen.verify.results import not_applicable
from feedstock_gen.verify.stubs import check_driver_stub


@dataclass(frozen=True)
class Entry:
    name: str
    """The check's id in reports and in waivers."""
    run: Callable[[Package, Claims], Check]
    remedy: str
    """Shown with a failure."""
    needs_elf: bool = False
    for_wheels: bool = False
    """It needs no build string and no conda dependencies, so it also serves what pip installed."""
    with_keepers: bool = False
    """It takes the package and the siblings that keep its promises as one."""
    waits_for: Callable[[PromisedLibrary], object] = lambda _: False
    """Picks the promised files without which it cannot pass."""


REGISTRY = (
    Entry("files", contents.check_files, "Build, download or install it again.", for_wheels=True),
    Entry(
        "libraries",
        contents.check_libraries,
        "Have the script install it, pin the output that has it exactly, or mend `promises`.",
        with_keepers=True,
        waits_for=lambda library: library.file,
    ),
    Entry("other accelerators", contents.check_other_accelerators, "Leave it out of this variant."),
    Entry(
        "platform",
        contents.check_platform,
        "Compile it with the target's compiler.",
        needs_elf=True,
        for_wheels=True,
    ),
    Entry(
        "executable stack",
        contents.check_executable_stack,
        "Link it with -Wl,-z,noexecstack.",
        needs_elf=True,
        for_wheels=True,
    ),
    Entry(
        "page size",
        contents.check_page_size,
        "Link it with -Wl,-z,max-page-size=65536.",
        needs_elf=True,
        for_wheels=True,
    ),
    Entry(
        "driver stub",
        check_driver_stub,
        "Keep CUDA's stubs out of the package and its search paths.",
        needs_elf=True,
        for_wheels=True,
    ),
    Entry(
        "search paths",
        contents.check_search_paths,
        "Make the path relative to $ORIGIN.",
        needs_elf=True,
    ),
    Entry(
        "glibc",
        contents.check_glibc,
        "Add stdlib('c') to the build requirements, or require that __glibc.",
        needs_elf=True,
    ),
    Entry("build paths", check_build_paths, "Keep the build's folders out of what is installed."),
    Entry(
        "sonames",
        sonames.check_sonames,
        "Require the package that has this very library.",
        with_keepers=True,
        waits_for=lambda library: library.file,
    ),
    Entry(
        "cuda dependency",
        sonames.check_cuda_dependency,
        "Require __cuda and cuda-version in the CUDA builds alone.",
        with_keepers=True,
    ),
    Entry(
        "shared linking",
        sonames.check_shared_linking,
        "Link the shared library.",
        with_keepers=True,
        waits_for=lambda library: library.links,
    ),
    Entry(
        "architectures",
        check_architectures,
        "Hand the job's architectures to the compiler.",
        for_wheels=True,
        with_keepers=True,
        waits_for=lambda library: library.kernels,
    ),
)


def _result(entry: Entry, package: Package, claims: Claims) -> Check:
    if entry.needs_elf and not package.elves:
        return not_applicable(entry.name, "it has no ELF file")
    check = entry.run(package.joined(claims.keepers) if entry.with_keepers else package, claims)
    if check.status == "failed":
        return replace(check, remedy=entry.remedy)
    return claims.left_open(entry.name) if any(map(entry.waits_for, claims.unsettled)) else check


def content_checks(package: Package, claims: Claims) -> list[Check]:
    entries = (entry for entry in REGISTRY if entry.for_wheels or not package.installer)
    return [_result(entry, package, claims) for entry in entries]
