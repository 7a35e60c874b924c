"""What an environment holds before `--install` changes it, and what is wrong with it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import rattler

from feedstock_gen.model.versions import short, spec_name
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.tools.writing import write_file
from feedstock_gen.verify.installed import came_with_conda, listed_files
from feedstock_gen.verify.wheels import Wheel, read_wheels

# conda reads every .json file in conda-meta/ as a package, so this one has no suffix.
MARKER = "conda-meta/feedstock-gen"
_HISTORY = re.compile(r"(?m)^# (update|install|create|remove|neutered) specs: \[(.*)\]")


@dataclass(frozen=True)
class Marker:
    """Says that `--install` made the environment."""

    prefix: str | None = None
    """The path for which its files were written. Earlier releases did not record it."""
    unfinished: list[str] = field(default_factory=list)
    """While it is being changed, the packages that it is to have. One may be out for a moment."""

    @classmethod
    def read(cls, prefix: Path) -> "Marker":
        try:
            return cls(**json.loads((prefix / MARKER).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return cls()

    def write(self, prefix: Path) -> None:
        write_file(prefix / MARKER, f"{json.dumps(asdict(self), indent=1)}\n".encode())


def python_in(prefix: Path) -> str | None:
    """Gives an environment's Python as --python spells it."""
    records = [file.stem for file in prefix.glob("conda-meta/python-[0-9]*.json")]
    pending = [each for each in Marker.read(prefix).unfinished if spec_name(each) == "python"]
    for text in (*records, *pending):
        _, version, build = re.split("[- ]", text)
        return short(version, 2) + "t" * build.endswith("t")
    return None


class Installed:
    """One conda package of an environment."""

    def __init__(self, file: Path) -> None:
        self.record = rattler.PrefixRecord.from_path(file)
        raw = json.loads(file.read_bytes())
        self.name = self.record.name.normalized
        self.listed = listed_files(raw)
        self._entries: dict[str, Any] = {
            entry["_path"]: entry for entry in raw.get("paths_data", {}).get("paths", ())
        }
        self._cached = raw.get("extracted_package_dir")
        self._prefix = file.parents[1]

    @property
    def files_with_prefix(self) -> list[Path]:
        return [
            self._prefix / path
            for path, entry in self._entries.items()
            if entry.get("prefix_placeholder")
            or "entry_point" in entry.get("path_type", "")
            # micromamba records no placeholder.
            or entry.get("sha256") not in (None, entry.get("sha256_in_prefix", entry.get("sha256")))
        ]

    def faults(self) -> Iterator[tuple[str, str]]:
        """Yields the path and the state of each file that is not as it was installed."""
        for path, listed in self.listed.items():
            file, kind = self._prefix / path, self._entries.get(path, {}).get("path_type")
            original = Path(self._cached or self._prefix, path)
            if not os.path.lexists(file):
                yield path, "missing"
            elif kind == "softlink":
                was = os.readlink(original) if original.is_symlink() else None
                if not file.is_symlink() or was not in (None, os.readlink(file)):
                    yield path, "changed"
            elif listed.sha256 and not (file.is_file() and sha256_of(file) == listed.sha256):
                yield path, "changed"
            elif original.is_file() and original.stat().st_mode & ~file.stat().st_mode & 0o100:
                yield path, "not executable"

    @property
    def is_linked_to_cache(self) -> bool:
        """Earlier releases made hard links, through which an edit reaches the package cache."""
        for path in self.listed if self._cached else ():
            with suppress(OSError):
                if os.path.samestat(
                    os.lstat(self._prefix / path), os.lstat(Path(self._cached, path))
                ):
                    return True
        return False


class State:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        self.marker = Marker.read(prefix)
        files = sorted(prefix.glob("conda-meta/[!.]*-*-*.json"))
        self.packages: dict[str, Installed] = {}
        self.damaged_records: list[Path] = []
        for file in files:
            try:
                each = Installed(file)
                self.packages[each.name] = each
            except Exception:  # py-rattler's errors share no base class
                self.damaged_records.append(file)
        self.unfinished = {file.name.rsplit("-", 2)[0] for file in self.damaged_records}
        """Names the packages that belong here, and of which only some files may be."""
        self.unfinished.update(map(spec_name, self.marker.unfinished))
        self.python = python_in(prefix)

    @cached_property
    def wheels(self) -> list[Wheel]:
        """Those that pip or uv installed."""
        listed = {path: e for each in self.packages.values() for path, e in each.listed.items()}
        return [
            wheel
            for wheel in read_wheels(self.prefix)[0]
            if wheel.installer != "conda" and not came_with_conda(wheel, listed, self.prefix)
        ]

    def wheel_over(self, name: str) -> Wheel | None:
        """Gives the wheel that has taken the place of a conda package's files."""
        ours = self.packages[name].listed if name in self.packages else {}
        for wheel in self.wheels:
            shared = ours.keys() & wheel.listed.keys()
            if any(ours[path].sha256 != wheel.listed[path].sha256 for path in shared):
                return wheel
        return None

    @cached_property
    def is_moved(self) -> bool:
        if self.marker.prefix is not None:
            return self.marker.prefix != str(self.prefix)
        here = re.compile(rb"(?<![\w.-])%b(?![\w.-])" % re.escape(os.fsencode(self.prefix)))
        files = [
            f for each in self.packages.values() for f in each.files_with_prefix if f.is_file()
        ]
        return bool(files) and not any(here.search(file.read_bytes()) for file in files)

    def damage(self, name: str) -> str | None:
        """Says what is wrong with a package's files."""
        others = [each for each in self.packages.values() if each.name != name]
        faults = [
            (path, state)
            for path, state in self.packages[name].faults()
            # Of two packages with one path, only one can have its way.
            if state == "missing" or not any(path in each.listed for each in others)
        ]
        if not faults:
            return None
        more = f", and {len(faults) - 1} more" if faults[1:] else ""
        return f"{faults[0][0]} was {faults[0][1]}{more}"

    def _meta_text(self, name: str) -> str:
        file = self.prefix / "conda-meta" / name
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""

    @cached_property
    def requests(self) -> dict[str, str]:
        """What the user has asked of conda, mamba or micromamba, by the package's name."""
        found = {}
        for verb, specs in _HISTORY.findall(self._meta_text("history")):
            for _, spec in re.findall(r"""(['"])(.+?)\1(?=,|$)""", specs):
                with suppress(Exception):  # py-rattler's errors share no base class
                    name = rattler.MatchSpec(spec).name.normalized
                    found[name] = "" if verb == "remove" else spec.rpartition("::")[2]
        return {name: spec for name, spec in found.items() if spec and name in self.packages}

    @property
    def pins(self) -> list[str]:
        lines = (line.partition("#")[0].strip() for line in self._meta_text("pinned").splitlines())
        return list(filter(None, lines))
