"""Lets an exactly pinned sibling keep a package's promises.

conda-forge's `onnxruntime` holds no provider. It requires `onnxruntime-cpp ==1.31.0 BUILD`, which
does, and so the two are judged as one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from feedstock_gen.channels import solver
from feedstock_gen.channels.addresses import local_folder
from feedstock_gen.channels.packages import package_paths
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.versions import version_key
from feedstock_gen.verify.archive import read_archive
from feedstock_gen.verify.claims import Build, Claims, claims_of
from feedstock_gen.verify.package import Package, Pin

Finder = Callable[[Pin, Package], Package | None]
"""Gives the package that a pin of another one names, if it is to be had."""


@dataclass
class Archives:
    """Finds a sibling among the packages given, in the folders near them, or in the channels."""

    packages: list[Package]
    """Those given, and each sibling that has been read since."""
    scratch: Path
    folders: Sequence[Path] = ()
    channels: solver.Solver | None = None
    may_download: bool = False

    def _files(self, pin: Pin, package: Package) -> Iterator[Path]:
        subdir, home = package.index.subdir, package.path.resolve().parent
        nearby = [r / name for r in (home.parent, *self.folders) for name in (subdir, "noarch")]
        for folder in dict.fromkeys([home, *nearby]):
            yield from (
                file
                for file in package_paths(folder)
                if file.name.startswith(f"{pin.name}-") and f"-{pin.build}." in file.name
            )
        with suppress(WorkError):  # the report names a sibling that could not be had
            for record in self.channels.candidates(pin.spec, subdir) if self.channels else ():
                if file := local_folder(record.url):
                    yield from [file] * file.is_file()
                elif self.may_download:
                    solver.download(record, self.scratch / record.file_name)
                    yield self.scratch / record.file_name

    def find(self, pin: Pin, package: Package) -> Package | None:
        if known := next((each for each in self.packages if pin.names(each, package)), None):
            return known
        for file in self._files(pin, package):
            if pin.names(sibling := read_archive(file, self.scratch), package):
                self.packages.append(sibling)
                return sibling
        return None


def _sibling_pins(package: Package, claims: Claims) -> list[Pin]:
    """A sibling is another output of a recipe that makes the package, or has its version."""
    outputs = {name for recipe in claims.recipes for name in recipe.outputs}
    version = version_key(package.index.version)
    return [p for p in package.pins if p.name in outputs or version_key(p.version) == version]


def _lacks(package: Package, claims: Claims) -> set[str]:
    """Names the promised files that a package lacks, and `__cuda` if it lacks that."""
    lacking = {file for file in claims.files if not package.binaries(file)}
    if claims.markers.has_cuda and claims.needs_driver and "__cuda" not in package.depends:
        lacking.add("__cuda")
    return lacking


def build_of(project: Project, package: Package, find: Finder) -> Build:
    """Gives a package with its claims. Its siblings are read only while it lacks something."""
    claims = claims_of(project, package)
    lacking, unseen = _lacks(package, claims), []
    waiting, asked = _sibling_pins(package, claims), {package.index.name}
    while lacking and waiting:
        pin = waiting.pop(0)
        if pin.name in asked:
            continue
        asked.add(pin.name)
        if (sibling := find(pin, package)) is None:
            unseen.append(pin.spec)
            continue
        theirs = claims_of(project, sibling)
        waiting += _sibling_pins(sibling, theirs)
        left = _lacks(package.joined([*claims.keepers, sibling]), claims)
        if left != lacking:
            lacking = left
            claims = replace(
                claims,
                keepers=(*claims.keepers, sibling),
                waivers=(*claims.waivers, *theirs.waivers),
                cuda=claims.cuda or theirs.cuda,
                uses_gpu=claims.uses_gpu or theirs.uses_gpu,
            )
    # An environment is seen whole, so a sibling that is not in it keeps nothing.
    if lacking and unseen and not package.prefix:
        open_ = tuple(each for each in claims.libraries if {each.file, each.loaded_after} & lacking)
        kept = tuple(each for each in claims.libraries if each not in open_)
        claims = replace(claims, libraries=kept, unsettled=open_, unseen=tuple(unseen))
    return Build(package, claims)
