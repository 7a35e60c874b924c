"""Solves and installs conda packages, with py-rattler."""

import copy
import json
import re
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import rattler
from rattler.exceptions import GatewayError, InvalidChannelError, SolverError
from rattler.package_streaming import PackageArchive, download_to_path

from feedstock_gen.channels import package_cache
from feedstock_gen.channels.addresses import Channels, local_folder
from feedstock_gen.channels.rattler_config import user_config
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.machines import CUDA_ARCH
from feedstock_gen.model.secrets import redact
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine
from feedstock_gen.tools.waiting import wait

Record = rattler.RepoDataRecord
Answer = TypeVar("Answer")
ANY_PROCESSOR = {"__archspec": "1"}
"""Among the virtual packages of a lock, it keeps out builds that need this machine's processor."""
ANY_GPU = "any"
"""Stands for whichever `__cuda_arch` the packages ask for."""


class Unsolvable(WorkError):
    """The channels answered, and no set of their packages fits."""

    @property
    def summary(self) -> str:
        """The start of the solver's explanation, which can run to hundreds of lines."""
        return "\n".join(re.sub(r"file://\S+?::", "", self.message).splitlines()[:14])

    @property
    def lacks_candidates(self) -> bool:
        """Tells whether something is in no channel. The solver says that only in words."""
        return "no candidates" in self.message.lower()


class ChannelUnreachable(WorkError):
    pass


def virtual_packages(
    glibc: str | None = None, cuda: str | None = None, arch: str | None = ANY_GPU
) -> dict[str, str]:
    """Describes a Linux machine with this glibc (ours, if None) and a driver for this CUDA.

    `arch` is its `__cuda_arch`, and None stands for a client that does not know of that.
    """
    ours = {p.into_generic() for p in rattler.VirtualPackage.detect()}
    versions = {p.name.normalized: str(p.version) for p in ours}
    found = {
        "__unix": "0",
        "__linux": versions.get("__linux", "5.15"),
        "__glibc": glibc or versions.get("__glibc", "2.28"),
    }
    if cuda:
        found |= {"__cuda": cuda} | ({CUDA_ARCH: arch} if arch else {})
    return found


def _archs_near(text: str) -> list[str]:
    """Lists the compute capabilities at and beside the bounds that a text gives `__cuda_arch`."""
    ranges = " ".join(re.findall(rf"{CUDA_ARCH}\b ?([-<>=!~|,.*\d ]*)", text))
    bounds = [int(a) * 10 + int(b or 0) for a, b in re.findall(r"(\d+)(?:\.(\d))?[\d.]*", ranges)]
    numbers = [bound + step for step in (0, 1, -1) for bound in bounds] or [90]
    return ["{}.{}".format(*divmod(number, 10)) for number in dict.fromkeys(numbers)]


def arch_for(depends: Iterable[str], constrains: Iterable[str]) -> str | None:
    """Gives a `__cuda_arch` that meets all these specs, if one of `depends` needs it."""
    needed = [spec for spec in depends if spec_name(spec) == CUDA_ARCH]
    specs = [*needed, *(spec for spec in constrains if spec_name(spec) == CUDA_ARCH)]
    near = _archs_near("\n".join(specs)) if needed else []
    return next((arch for arch in near if all(accepts(spec, arch) for spec in specs)), None)


def _processor(platform: str, is_any: bool) -> rattler.GenericVirtualPackage:
    """Returns `__archspec` as rattler sets it: this machine's, or another platform's baseline."""
    name = rattler.PackageName("__archspec")
    if not is_any and platform in ("noarch", str(rattler.Subdir.current())):
        for package in rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env()):
            if package.into_generic().name == name:
                return package.into_generic()
    baseline = str(rattler.Subdir(platform).arch)
    return rattler.GenericVirtualPackage(name, rattler.Version("1"), rattler.BuildString(baseline))


def exact_spec(channel: str, name: str, version: str, build: str) -> str:
    return f'{name}[version="=={version}", build="{build}", channel="{channel}"]'


def accepts(spec: str, version: str) -> bool:
    wanted = rattler.MatchSpec(spec).version
    return wanted is None or rattler.VersionSpec(wanted).matches(rattler.Version(version))


@dataclass(frozen=True, kw_only=True)
class Solution:
    """The answer to whether some specs can be installed together."""

    records: tuple[Record, ...] = ()
    """The packages for all specs but the missing ones."""
    missing: tuple[str, ...] = ()
    """The specs for which no channel has a usable package."""
    conflict: str = ""
    """The solver's explanation, if the other specs do not solve either."""
    cause: str = ""
    """Why they cannot be installed. It is empty if they can."""


class _Connection:
    """Reads the channels' indexes, and with no network those that it has cached."""

    def __init__(self) -> None:
        self.gateway = rattler.Gateway.from_config(user_config())
        self.network_error: Exception | None = None

    def go_offline(self, error: Exception) -> None:
        if self.network_error:
            raise ChannelUnreachable(
                f"cannot read the channels: {redact(str(self.network_error))}",
                "Check the network and the channels' names.",
            ) from None
        self.network_error = error
        config = rattler.SourceConfig(cache_action="force-cache-only")
        self.gateway = rattler.Gateway(default_config=config)

    def ask(self, question: Callable[[rattler.Gateway], Coroutine[Any, Any, Answer]]) -> Answer:
        while True:
            try:
                return wait(question(self.gateway))
            except GatewayError as error:
                self.go_offline(error)


class Solver:
    """Answers for one list of channels, and reads each one's index once.

    An earlier channel's package wins wherever it fits, whatever its version. One that does not fit
    hides nothing. conda calls this flexible priority.
    """

    def __init__(self, channels: Sequence[str], *, offline: bool = False) -> None:
        self.channels = list(channels)
        for channel in channels:
            try:
                rattler.Channel(channel)
            except InvalidChannelError as error:
                raise InputError(redact(f"{channel} is not a channel: {error}")) from None
        self._connection = _Connection()
        if offline:
            self._connection.go_offline(ConnectionError("there is no network"))

    @property
    def is_offline(self) -> bool:
        return self._connection.network_error is not None

    def with_first(self, *folders: Path) -> "Solver":
        """Gives a solver that searches `folders` first, as they are now, and shares the rest."""
        other = copy.copy(self)
        other.channels = list(Channels(tuple(self.channels)).with_first(*folders).addresses)
        for folder in folders:
            self._connection.gateway.clear_repodata_cache(folder.resolve().as_uri())
        return other

    def _query(self, channels: Sequence[str], specs: Iterable[str], platform: str) -> list[Record]:
        platforms = [rattler.Subdir(platform), rattler.Subdir("noarch")]
        wanted = list(map(rattler.MatchSpec, specs))
        found = self._connection.ask(lambda it: it.query(channels, platforms, wanted, False))
        return [record for records in found for record in records]

    def candidates(self, spec: str, platform: str) -> list[Record]:
        return self._query(self.channels, [spec], platform)

    def strict_offers(
        self, channels: Sequence[str], names: Iterable[str], platform: str
    ) -> list[Record]:
        """Gives what strict priority leaves of `names`: for each, the first channel's packages."""
        offers, left = [], set(names)
        for channel in channels:
            found = self._query([channel], left, platform) if left else []
            offers += found
            left -= {record.name.normalized for record in found}
        return offers

    def solve(
        self,
        specs: Sequence[str],
        platform: str,
        virtual: Mapping[str, str],
        *,
        locked: Sequence[Record] = (),
        pins: Sequence[str] = (),
    ) -> list[Record]:
        """Takes a `locked` record wherever it fits. `pins` bind a package, and do not add it."""
        if virtual.get(CUDA_ARCH) == ANY_GPU:
            solve = partial(self.solve, specs, platform, locked=locked, pins=pins)
            try:
                return solve({name: v for name, v in virtual.items() if name != CUDA_ARCH})
            except Unsolvable as error:
                for arch in _archs_near(error.message) if CUDA_ARCH in error.message else ():
                    with suppress(Unsolvable):
                        return solve({**virtual, CUDA_ARCH: arch})
                raise
        offered = [
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in virtual.items()
            if name not in ANY_PROCESSOR
        ]
        offered.append(_processor(platform, ANY_PROCESSOR.keys() <= virtual.keys()))
        # Virtual packages are in no channel, and reading one takes a second.
        channels = [] if all(spec.startswith("__") for spec in specs) else self.channels
        try:
            return self._connection.ask(
                lambda gateway: rattler.solve(
                    channels,
                    # Given as text, py-rattler would refuse a spec such as `zlib 1.2.11`.
                    [rattler.MatchSpec(spec) for spec in specs],
                    gateway=gateway,
                    platforms=[rattler.Subdir(platform), rattler.Subdir("noarch")],
                    virtual_packages=offered,
                    locked_packages=list(locked),
                    constraints=[rattler.MatchSpec(pin) for pin in pins],
                    channel_priority=rattler.ChannelPriority.Flexible,
                )
            )
        except SolverError as error:
            raise Unsolvable(redact(str(error)).strip()) from None

    def attempt(
        self,
        specs: Sequence[str],
        platform: str,
        virtual: Mapping[str, str],
        buildable: Collection[str] = (),
    ) -> Solution:
        """Solves `specs`, or else tells those that are missing from those that conflict.

        A `buildable` package also counts as missing if it does not install with the CUDA and the
        Python of `specs`: a TensorRT for CUDA 13 is of no use to a job for CUDA 12.
        """

        def tried(wanted: Sequence[str]) -> Solution:
            try:
                return Solution(
                    records=tuple(self.solve(wanted, platform, virtual) if wanted else ())
                )
            except Unsolvable as error:
                return Solution(conflict=error.summary, cause=error.summary)

        whole = tried(specs)
        if not whole.cause:
            return whole
        frame = [spec for spec in specs if spec_name(spec) in ("cuda-version", "python")]
        absent = [s for s in specs if not (s.startswith("__") or self.candidates(s, platform))]
        unfit = [
            spec
            for spec in specs
            if spec not in absent and spec_name(spec) in buildable
            if tried([spec, *frame]).cause and not tried(frame).cause
        ]
        if not (missing := tuple(spec for spec in specs if spec in (*absent, *unfit))):
            return whole
        cause = f"no channel has {', '.join(map(repr, missing))} for {platform}"
        if unfit:
            cause += f" that installs with {' and '.join(frame)}" if frame else " that installs"
        rest = tried([spec for spec in specs if spec not in missing])
        return replace(rest, missing=missing, cause=cause)


def download(record: Record, target: Path) -> None:
    """Gets a package's file as the solver reaches its channel."""
    client = rattler.Client.from_config(user_config())
    try:
        wait(download_to_path(client, record.url, target))
    except Exception as error:  # py-rattler's errors share no base class
        raise WorkError(redact(f"cannot download {record.url}: {error}")) from None


def strong_exports(record: Record) -> list[str]:
    """Reads what a build requirement adds to the host's, without fetching its whole file."""
    client = rattler.Client.from_config(user_config())
    try:
        if file := local_folder(record.url):
            archive = wait(PackageArchive.from_path(file))
        else:
            archive = wait(PackageArchive.from_url(client, record.url))
        exports = wait(archive.run_exports_json())
    except OSError as error:
        raise WorkError(redact(f"cannot read {record.url}: {error}")) from None
    return exports.strong if exports else []


class _ByteCounter(rattler.InstallerReporter):
    """Adds up the packages' sizes as they arrive. One that is in the cache counts at once."""

    def __init__(self, records: Sequence[Record], count: Callable[[int, int], None]) -> None:
        self.names = [record.name.normalized for record in records]
        self.sizes = [record.size or 0 for record in records]
        self.arrived = [0] * len(records)
        self.count = count

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return self.names.index(package_name)  # rattler hands this number back in each later call

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.arrived[download_idx] = progress
        self.count(sum(self.arrived), sum(self.sizes))

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self.on_download_progress(cache_entry, self.sizes[cache_entry], None)


def install(
    records: list[Record],
    prefix: Path,
    platform: str | None = None,
    count: Callable[[int, int], None] | None = None,
    *,
    copy_files: bool = False,
    again: Collection[str] = (),
) -> None:
    """Makes `prefix` hold exactly `records`. `count` gets the bytes so far, and the total.

    With `copy_files`, no file is a hard link into the package cache, where an edit would reach.
    The packages named in `again` are installed anew, and the cache's copies are checked for that.
    """
    folder = package_cache.packages(platform or machine.host_platform())
    package_cache.distrust_unhashed(platform or machine.host_platform())
    checked = rattler.ValidationMode.full() if again else rattler.ValidationMode.skip()
    try:
        wait(
            rattler.install(
                records,
                prefix,
                package_cache=rattler.PackageCache.new_layered([folder], validation_mode=checked),
                reinstall_packages=set(again),
                platform=rattler.Subdir(platform) if platform else None,
                show_progress=False,
                reporter=_ByteCounter(records, count) if count else None,  # type: ignore[abstract]
                client=rattler.Client.from_config(user_config()),
                config=rattler.Config.from_toml(f"allow-hard-links = {json.dumps(not copy_files)}"),
            )
        )
    except Exception as error:  # py-rattler's errors share no base class
        raise WorkError(f"cannot install into {prefix}: {redact(str(error))}") from None
