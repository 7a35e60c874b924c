"""Asks the solver what users would get from a channel, and compares that with the plan's rule.

The rule: with no driver the CPU build; with one, the newest CUDA that it serves; and of the
opt-in markers only those that the request names.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.build.request import Check
from feedstock_gen.model.fields import cuda_version
from feedstock_gen.model.plan import Variant
from feedstock_gen.model.versions import major, version_key
from feedstock_gen.ship.packages import PackageFile
from feedstock_gen.tools import solver
from feedstock_gen.tools.channels import Channels

_BUILD_STRING = re.compile(r"(cpu|cuda\d{3,4})((?:_[a-z][a-z0-9]*)*?)(?:_py\d+)?_h[0-9a-f]+_\d+")
# The C library is not what is asked about, so the machine has one that serves every package.
_ANY_GLIBC = "2.99"


@dataclass(frozen=True)
class _Question:
    build: str
    driver: str | None
    right: frozenset[str]
    """The variants that are a right answer."""


def _variant(build: str) -> Variant | None:
    match = _BUILD_STRING.fullmatch(build)
    return Variant(cuda_version(match[1]), tuple(match[2].split("_")[1:])) if match else None


def _best(variants: Sequence[Variant], driver: str | None) -> frozenset[str]:
    usable = [v for v in variants if not v.has_cuda or (driver and major(v.cuda) <= major(driver))]
    fewest = min((len(variant.features) for variant in usable), default=0)
    plainest = [variant for variant in usable if len(variant.features) == fewest]
    newest = max((version_key(variant.cuda)[:1] for variant in plainest), default=())
    return frozenset(v.name for v in plainest if version_key(v.cuda)[:1] == newest)


def _questions(variants: Sequence[Variant]) -> Iterator[_Question]:
    drivers = sorted({variant.cuda for variant in variants if variant.has_cuda}, key=version_key)
    for driver in (None, *drivers):
        if right := _best(variants, driver):
            yield _Question("*", driver, right)
    for marker in sorted({marker for variant in variants for marker in variant.features}):
        driver = drivers[-1] if drivers else None
        yield _Question(
            f"*_{marker}_*", driver, _best([v for v in variants if v.has(marker)], driver)
        )


def _ask(channels: solver.Solver, folder: Path, package: PackageFile, question: _Question) -> Check:
    request = f"{package.name} =={package.version} {question.build}"
    machine = f"a CUDA {question.driver} driver" if question.driver else "no driver"
    name = f"{request} on {package.subdir} with {machine}"
    virtual = solver.virtual_packages(_ANY_GLIBC, question.driver)
    try:
        records = channels.solve([f"{folder.as_uri()}::{request}"], package.subdir, virtual)
    except solver.Unsolvable as error:
        return Check(name, "failed", "\n".join(error.message.splitlines()[:8]))
    build = next(str(record.build) for record in records if record.name.normalized == package.name)
    if (picked := _variant(build)) and picked.name in question.right:
        return Check(name, "passed", build)
    return Check(name, "failed", f"gives {build}, not {' or '.join(sorted(question.right))}")


def check_picks(folder: Path, packages: Sequence[PackageFile], others: Channels) -> list[Check]:
    groups: dict[tuple[str, str, str], tuple[PackageFile, list[Variant]]] = {}
    for package in packages:
        if package.subdir != "noarch" and (variant := _variant(package.build)):
            key = (package.subdir, package.name, package.version)
            groups.setdefault(key, (package, []))[1].append(variant)
    channels = solver.Solver(others.with_first(folder).addresses)
    return [
        _ask(channels, folder, package, question)
        for package, variants in groups.values()
        for question in _questions(variants)
    ]
