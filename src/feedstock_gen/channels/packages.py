"""The package files in a folder, and what each says of itself."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import rattler
from rattler.package_streaming import PackageArchive

from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.tools.waiting import wait

SUFFIXES = (".conda", ".tar.bz2")
FACT_PREFIX = "feedstock_gen_"


def package_paths(folder: Path) -> list[Path]:
    """Lists the package files directly in `folder`, less hidden ones such as `._x.conda`."""
    return sorted(path for path in folder.glob("[!.]*") if path.name.endswith(SUFFIXES))


def packages_in(folder: Path) -> list[Path]:
    """Returns the package files of a channel, or of one platform's folder. There must be some."""
    found = [path for name in (".", *PLATFORMS, "noarch") for path in package_paths(folder / name)]
    if not found:
        raise InputError(
            f"{folder} has no packages: it holds no package for Linux",
            "Run `feedstock-gen build`, or name the folder that has them.",
        )
    return found


def recorded_facts(about: Any) -> dict[str, str]:
    """Returns what feedstock-gen wrote into a parsed about.json, which may have any shape."""
    extra = about.get("extra") if isinstance(about, dict) else None
    return {
        key.removeprefix(FACT_PREFIX): str(value)
        for key, value in (extra.items() if isinstance(extra, dict) else ())
        if key.startswith(FACT_PREFIX)
    }


def read_files(package: Path, names: Iterable[str]) -> dict[str, bytes]:
    """Gives those of `names`, such as `info/about.json`, that the package has."""

    async def read() -> dict[str, bytes | None]:
        return await (await PackageArchive.from_path(package)).read_files(names)

    return {name: content for name, content in wait(read()).items() if content is not None}


def _unordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unordered(each) for key, each in value.items()}
    return sorted(value, key=str) if isinstance(value, list) else value


def _damaged(path: Path, error: Exception) -> WorkError:
    return WorkError(
        f"{path} is not a whole conda package: {error}", "Build it again, or remove it."
    )


@dataclass(frozen=True)
class PackageFile:
    """A package file. Only its metadata is read, until its hash is asked for."""

    path: Path
    subdir: str
    name: str
    version: str
    build: str
    depends: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> "PackageFile":
        try:
            index = rattler.IndexJson.from_package_archive(path)
        except Exception as error:  # py-rattler's errors share no base class
            raise _damaged(path, error) from None
        return cls(
            path=path,
            subdir=index.subdir or path.parent.name,
            name=index.name.normalized,
            version=str(index.version),
            build=str(index.build),
            depends=tuple(index.depends),
        )

    @property
    def file(self) -> str:
        """The path that it must have in a channel, such as `linux-64/a-1.0-cpu_0.conda`."""
        suffix = ".conda" if self.path.suffix == ".conda" else ".tar.bz2"
        return f"{self.subdir}/{self.name}-{self.version}-{self.build}{suffix}"

    @cached_property
    def sha256(self) -> str:
        return sha256_of(self.path)

    def info(self, name: str) -> Any:
        """Parses one of its JSON files, such as `about.json`. Returns None if it has none."""
        try:
            return json.loads(read_files(self.path, [f"info/{name}"]).get(f"info/{name}", "null"))
        except Exception as error:
            raise _damaged(self.path, error) from None

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """What a solver, an installer or a dependent build reads of it, by where that stands.

        Two builds of one commit have the same: the time is left out, and lists of specs are
        sorted, since rattler-build writes them in another order on each run.
        """
        index = self.info("index.json")
        found = {f"`{key}` in info/index.json": v for key, v in index.items() if key != "timestamp"}
        found |= {f"info/{name}": self.info(name) for name in ("run_exports.json", "link.json")}
        return {place: _unordered(value) for place, value in found.items()}

    @cached_property
    def recorded(self) -> dict[str, str]:
        return recorded_facts(self.info("about.json"))

    @property
    def recipe(self) -> str | None:
        """The name of the recipe that made it, if feedstock-gen rendered that."""
        return self.recorded.get("recipe")
