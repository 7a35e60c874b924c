"""Solves for the packages under test, and installs each into an environment of its own."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from feedstock_gen.channels import installer, solver
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.fields import PLATFORMS
from feedstock_gen.tools import machine
from feedstock_gen.verify.package import Package


class Unavailable(WorkError):
    """This machine or these channels cannot make the environment. That is no fault of it."""


def write_channel(
    folder: Path, packages: Iterable[Package], keep: Callable[[Package, str], bool] | None = None
) -> str:
    """A channel of links to `packages`, with the dependencies that `keep` lets through."""
    indexes: dict[str, dict[str, Any]] = {
        subdir: {"packages": {}, "packages.conda": {}} for subdir in (*PLATFORMS, "noarch")
    }
    for subdir in indexes:
        (folder / subdir).mkdir(parents=True)
    for package in packages:
        is_conda = package.path.suffix == ".conda"
        name = package.index.stem + (".conda" if is_conda else ".tar.bz2")
        link = folder / package.index.subdir / name
        if link.is_symlink():
            continue
        link.symlink_to(package.path.resolve())
        record = package.index.model_dump() | {
            # By this the installer tells it from a cached package of the same name.
            "sha256": package.sha256,
            "size": package.path.stat().st_size,
            "depends": [s for s in package.index.depends if not keep or keep(package, s)],
        }
        indexes[package.index.subdir]["packages.conda" if is_conda else "packages"][name] = record
    for subdir, index in indexes.items():
        (folder / subdir / "repodata.json").write_text(json.dumps(index))
    return folder.as_uri()


def exact_spec(channel: str, package: Package) -> str:
    index = package.index
    return solver.exact_spec(channel, index.name, index.version, index.build)


def explanation(error: solver.Unsolvable) -> str:
    lines = re.sub(r"file://\S+?::", "", error.message).splitlines()
    return "\n".join(lines[:12])


def lacks_candidates(error: solver.Unsolvable) -> bool:
    """Whether something is in no channel, as against packages that contradict each other."""
    return "no candidates" in error.message.lower()


class Environments:
    def __init__(
        self,
        packages: Sequence[Package],
        channels: solver.Solver | None,
        scratch: Path,
        folders: Sequence[Path] = (),
    ) -> None:
        """Those of `folders` that are indexed are searched before `channels`."""
        self.packages, self.scratch = packages, scratch
        self._channels, self._folders = channels, folders

    @cached_property
    def others(self) -> solver.Solver:
        """Solves against the channels, without the packages under test."""
        return (self._channels or solver.Solver([])).with_first(*self._folders)

    @cached_property
    def _channel(self) -> Path:
        write_channel(self.scratch / "given", self.packages)
        return (self.scratch / "given").resolve()

    @cached_property
    def _solver(self) -> solver.Solver:
        return self.others.with_first(self._channel)

    def is_offered(self, spec: str, platform: str) -> bool:
        return spec.startswith("__") or bool(self._solver.candidates(spec, platform))

    def _solve(self, package: Package, cuda: str | None) -> list[solver.Record]:
        platform = machine.host_platform()
        if package.index.subdir not in (platform, "noarch"):
            raise Unavailable(f"this machine cannot run {package.index.subdir}")
        # GPU packages are checked on machines that have no driver.
        virtual = solver.virtual_packages(cuda=cuda)
        try:
            return self._solver.solve(
                [exact_spec(self._channel.as_uri(), package)], platform, virtual
            )
        except solver.ChannelUnreachable as error:
            raise Unavailable(error.message) from None
        except solver.Unsolvable as error:
            if missing := [s for s in package.index.depends if not self.is_offered(s, platform)]:
                raise Unavailable(f"no channel has {', '.join(map(repr, missing))}") from None
            kind = Unavailable if lacks_candidates(error) else WorkError
            raise kind(f"it cannot be installed here: {explanation(error)}") from None

    @contextmanager
    def holding(self, package: Package, cuda: str | None) -> Iterator[Path]:
        """A new environment with this very file. Its link scripts are not run."""
        records = self._solve(package, cuda)
        prefix = Path(tempfile.mkdtemp(prefix="env-", dir=self.scratch))
        try:
            installer.install(records, prefix)
            yield prefix
        finally:
            shutil.rmtree(prefix, ignore_errors=True)
