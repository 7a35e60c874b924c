"""Solves for the packages under test, and installs each into an environment of its own."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from feedstock_gen.channels import indexing, installer, solver
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.tools import machine
from feedstock_gen.verify.package import Package


class Unavailable(WorkError):
    """This machine or these channels cannot make the environment. That is no fault of it."""


def _write_channel(folder: Path, packages: Iterable[Package]) -> None:
    """Makes a channel of links to `packages`."""
    entries = {}
    for package in packages:
        if (file := package.file) in entries:
            continue
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).symlink_to(package.path.resolve())
        entries[file] = package.index.model_dump() | {
            # By this the installer tells it from a cached package of the same name.
            "sha256": package.sha256,
            "size": package.path.stat().st_size,
        }
    indexing.write_index(folder, entries, PLATFORMS)


def exact_spec(channel: str, package: Package) -> str:
    index = package.index
    return solver.exact_spec(channel, index.name, index.version, index.build)


class Environments:
    def __init__(
        self,
        packages: Sequence[Package],
        channels: solver.Solver | None,
        scratch: Path,
        folders: Sequence[Path] = (),
    ) -> None:
        # Those of `folders` that are indexed are searched before `channels`.
        self.packages, self.scratch = packages, scratch
        self._channels, self._folders = channels, folders

    @cached_property
    def others(self) -> solver.Solver:
        """Solves against the channels, without the packages under test."""
        return (self._channels or solver.Solver([])).with_first(*self._folders)

    @cached_property
    def _channel(self) -> Path:
        _write_channel(self.scratch / "given", self.packages)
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
            kind = Unavailable if error.lacks_candidates else WorkError
            raise kind(f"it cannot be installed here: {error.summary}") from None

    @contextmanager
    def holding(self, package: Package, cuda: str | None) -> Iterator[Path]:
        """Makes a new environment with this very file. Its link scripts are not run."""
        records = self._solve(package, cuda)
        prefix = Path(tempfile.mkdtemp(prefix="env-", dir=self.scratch))
        try:
            installer.install(records, prefix)
            yield prefix
        finally:
            shutil.rmtree(prefix, ignore_errors=True)
