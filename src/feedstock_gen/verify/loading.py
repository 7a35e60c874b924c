"""Has the dynamic loader bind each library in an environment, without running any of it."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.versions import major
from feedstock_gen.tools import process
from feedstock_gen.tools.cache import Cache
from feedstock_gen.verify import wheels
from feedstock_gen.verify.claims import Claims, is_installed
from feedstock_gen.verify.elf import defined_in
from feedstock_gen.verify.libraries import stem_of
from feedstock_gen.verify.package import Package, base_name
from feedstock_gen.verify.results import Fault, listing, shortened, verdict
from feedstock_gen.verify.sonames import is_optional
from feedstock_gen.verify.stubs import LIBCUDA

NAME = "loading"
_LOADERS = {
    "linux-64": "/lib64/ld-linux-x86-64.so.2",
    "linux-aarch64": "/lib/ld-linux-aarch64.so.1",
}
_GLIBC = re.compile(r"(lib(c|m|mvec|dl|rt|pthread|util|resolv|anl|nsl)|ld-linux[\w-]*)\.so\.\d")
_DRIVER_SYMBOL = re.compile(r"(cu|nvml)[A-Z]\w*")
# The interpreter supplies these to its extension modules.
_PYTHON_SYMBOL = re.compile(r"_?Py\w+")


def libraries_to_load(package: Package, claims: Claims) -> dict[str, str | None]:
    """Lists the promised files and all that use a GPU, each with the library to load first."""
    found: dict[str, str | None] = {
        path: None
        for path, elf in package.elves.items()
        if elf.has_gpu_code or any(map(claims.known.family_of, elf.needed))
    }
    for library in claims.libraries:
        for path in package.binaries(library.file):
            found[path] = library.loaded_after or found.get(path)
    return {path: first for path, first in found.items() if package.elves[path].needed}


@dataclass
class _Trace:
    code: int
    text: str

    @property
    def places(self) -> dict[str, str | None]:
        found = re.findall(r"^\s*(\S+) => (?:not found|(.+) \(0x\w+\))$", self.text, re.MULTILINE)
        return {name: place or None for name, place in found}

    @property
    def undefined(self) -> list[str]:
        return re.findall(r"(?:undefined symbol: |^symbol )([^\s,]+)", self.text, re.MULTILINE)

    @property
    def lacking_versions(self) -> list[tuple[str, str]]:
        return re.findall(r"([^\s/:]+): version `(\S+)' not found", self.text)


@dataclass
class _Binder:
    package: Package
    claims: Claims
    prefix: Path
    driver_folder: Path
    cache: Cache
    notes: list[str] = field(default_factory=list)
    unbound: list[str] = field(default_factory=list)
    """Its libraries that need an optional one which is not installed."""
    lacking: list[str] = field(default_factory=list)
    borrowed: dict[str, None] = field(default_factory=dict)
    """The folders of other wheels from which it takes libraries that the loader would not find."""

    def as_programs_find_it(self, path: str) -> Path:
        # CUDA's libraries lie in targets/, and load by links in lib/, which is then $ORIGIN.
        file = self.prefix / path
        links = sorted((self.prefix / "lib").glob(f"{stem_of(file.name)}.so*"))
        return next((link for link in links if link.resolve() == file), file)

    def trace(self, path: str, first: str | None, more: Sequence[Path] = ()) -> _Trace:
        # An installed environment is judged as this shell would run it.
        folders = [os.environ.get("LD_LIBRARY_PATH", "")] if self.package.prefix else []
        folders += map(str, (self.driver_folder, *more))
        if Path(path).parent == Path("lib") and not self.package.elves[path].search_paths:
            folders.insert(0, str(self.prefix / "lib"))
            self.notes.append("lib/ was searched for those with no RPATH, as conda's programs do")
        env = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1"}
        env["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
        if first and (self.prefix / path).with_name(first).exists():
            # Relative, because LD_PRELOAD is split at spaces.
            env["LD_PRELOAD"] = f"./{Path(path).with_name(first)}"
        command = [_LOADERS[self.package.index.subdir], str(self.as_programs_find_it(path))]
        result = process.run(command, env=env, cwd=self.prefix, timeout=300, inherit_env=False)
        return _Trace(result.code, f"{result.stdout}\n{result.stderr}")

    def _stub(self) -> Path | None:
        pattern = "targets/*/lib/stubs/libcuda.so"
        if self.package.prefix:
            return next(self.prefix.glob(pattern), None)
        # conda-forge has the stub from CUDA 12, and that one serves CUDA 11 too.
        release = max(major(self.claims.cuda or "12"), 12)
        spec = f"cuda-driver-dev_{self.package.index.subdir} {release}.*"
        try:
            return next(environment_with([spec], self.cache).glob(pattern), None)
        except WorkError:
            return None

    def supply_driver(self) -> bool:
        """Containers name the driver's folder in LD_LIBRARY_PATH, which is otherwise left out."""
        folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
        real = [Path(folder, LIBCUDA) for folder in folders if Path(folder, LIBCUDA).exists()]
        if found := real[0] if real else self._stub():
            (self.driver_folder / LIBCUDA).symlink_to(found.resolve())
            self.notes += [] if real else ["there is no driver here, so its stub library stood in"]
        return bool(found)

    def not_found(self, name: str) -> str:
        folders = (self.prefix / "lib", *wheels.library_folders(self.prefix))
        others = sorted(p.name for folder in folders for p in folder.glob(f"{stem_of(name)}.so.*"))
        if name in others:
            return f"{name}, which is in the environment but not on its search path"
        instead = f" (the environment has {others[0]})" if others else ""
        return f"{name}, which is not found{instead}"

    def best_trace(self, path: str, first: str | None) -> _Trace:
        trace = self.trace(path, first)
        if trace.places.get(LIBCUDA, "") is None and self.supply_driver():
            trace = self.trace(path, first)
        if self.package.installer and None in trace.places.values():
            # A wheel's Python code loads its own libraries, and often NVIDIA's, by their paths.
            own = sorted({(self.prefix / each).parent for each in self.package.elves})
            theirs = wheels.library_folders(self.prefix)
            absent = [name for name, place in trace.places.items() if place is None]
            trace = self.trace(path, first, [*own, *theirs])
            places = (Path(trace.places.get(name) or "").parent for name in absent)
            self.borrowed |= dict.fromkeys(str(p) for p in places if p in theirs and p not in own)
        return trace

    def supplied_by_host(self, path: str, symbols: list[str]) -> set[str]:
        # A plugin may leave to its host the symbols of another library of the same package.
        is_promised = any(path in self.package.binaries(e.file) for e in self.claims.libraries)
        if is_promised or Path(path).parent.name == "bin":
            return set()
        others = (self.prefix / other for other in self.package.elves if other != path)
        return {symbol for other in others for symbol in defined_in(other, symbols)}

    def faults(self, path: str, first: str | None) -> Iterator[str]:
        package, known = self.package, self.claims.known
        trace = self.best_trace(path, first)
        if trace.code:
            yield f"does not load: {trace.text.strip().rpartition(': ')[2] or trace.code}"
        absent = [name for name, place in trace.places.items() if place is None]
        needed = (name for name in trace.places if is_optional(package, self.claims, name))
        if optional := [name for name in needed if not self.is_own(trace.places[name])]:
            self.unbound.append(path)
            self.lacking += optional
            return
        absent_drivers = list(filter(known.is_driver, absent))
        self.notes += [
            f"no {name} here, so its symbols were not checked" for name in absent_drivers
        ]
        for name, place in trace.places.items():
            if known.is_driver(name) or _GLIBC.fullmatch(name):
                continue
            if place is None:
                yield f"needs {self.not_found(name)}"
            elif not self.is_own(place):
                yield f"takes {name} from outside the environment: {place}"
        for name, version in trace.lacking_versions:
            yield f"needs {version}, which {name} lacks"
        undefined = [
            symbol
            for symbol in trace.undefined
            if not _PYTHON_SYMBOL.fullmatch(symbol)
            and not (absent_drivers and _DRIVER_SYMBOL.fullmatch(symbol))
        ]
        # With a library absent, its symbols are no news.
        if undefined and absent == absent_drivers:
            supplied = self.supplied_by_host(path, undefined)
            if undefined := [symbol for symbol in undefined if symbol not in supplied]:
                yield f"has undefined symbols: {listing(map(shortened, undefined))}"

    def can_open(self, path: str, name: str) -> bool:
        """Tells whether a library that the file opens at run time is there."""
        pattern = name if ".so" in name else f"{name}.so*"
        if not self.package.installer:
            return any(self.prefix.glob(f"lib/{pattern}"))
        origin = str((self.prefix / path).parent)
        searched = [
            each.replace("$ORIGIN", origin) for each in self.package.elves[path].search_paths
        ]
        searched += filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
        if any(any(Path(folder).glob(pattern)) for folder in searched):
            return True
        holders = [each for each in wheels.library_folders(self.prefix) if any(each.glob(pattern))]
        self.borrowed |= dict.fromkeys(map(str, holders))
        return is_installed(name, self.prefix)

    def is_own(self, place: str | None) -> bool:
        """Wheels count on the system's libraries, and conda packages must not."""
        if place is None or self.package.installer:
            return place is not None
        return (self.prefix / place).resolve().is_relative_to(self.prefix)


def check_loading(package: Package, claims: Claims, prefix: Path, cache: Cache) -> Check:
    libraries = libraries_to_load(package, claims)
    if not Path(_LOADERS.get(package.index.subdir, "/none")).exists():
        return Check(NAME, "skipped", f"this machine has no loader for {package.index.subdir}")
    with tempfile.TemporaryDirectory() as folder:
        binder = _Binder(package, claims, prefix.resolve(), Path(folder), cache)
        faults = [
            Fault(path, f"{base_name(path)} {text}")
            for path, first in libraries.items()
            for text in binder.faults(path, first)
        ]
    faults += (
        Fault(path, f"{base_name(path)} loads {binder.not_found(name)}")
        for file, name in claims.opens_late
        for path in package.binaries(file)
        if not binder.can_open(path, name)
    )
    # Where a recipe knows the wheel, it is known not to load NVIDIA's wheels by itself.
    if binder.borrowed and claims.recipes:
        folders = ":".join(binder.borrowed)
        text = f"preload NVIDIA's wheels, or run it with LD_LIBRARY_PATH={folders}"
        faults.append(Fault("", text, is_warning=True))
    elif binder.borrowed:
        binder.notes.append("it is taken to preload NVIDIA's wheels, which are not on its path")
    notes = list(dict.fromkeys(binder.notes))
    if binder.unbound:
        unbound = listing(map(base_name, binder.unbound), most=3)
        notes.append(
            f"not checked, for want of the optional {listing(binder.lacking, most=3)}: {unbound}"
        )
    bound = [base_name(path) for path in libraries if path not in binder.unbound]
    if not (bound or faults):
        return Check(NAME, "skipped", "; ".join(notes) or "it has no library to load")
    sound = f"all symbols of {listing(bound, most=4)} are in the environment"
    return verdict(NAME, faults, "; ".join([sound, *notes]), claims.waivers)
