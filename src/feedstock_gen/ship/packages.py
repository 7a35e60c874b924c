"""The package files in a folder, and what each says of itself."""

import json
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import rattler
import zstandard

from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.fields import PLATFORMS
from feedstock_gen.model.project import Project
from feedstock_gen.tools.files import sha256_of


@dataclass(frozen=True)
class PackageFile:
    path: Path
    sha256: str
    name: str
    version: str
    build: str

    @property
    def subdir(self) -> str:
        return self.path.parent.name

    @property
    def file(self) -> str:
        """Its path in a channel."""
        return f"{self.subdir}/{self.path.name}"


def _read(path: Path) -> PackageFile:
    try:
        index = rattler.IndexJson.from_package_archive(path)
    except Exception as error:  # py-rattler's errors share no base class
        raise WorkError(
            f"{path} is not a whole conda package: {error}", "Build it again, or remove it."
        ) from None
    package = PackageFile(
        path, sha256_of(path), index.name.normalized, str(index.version), str(index.build)
    )
    if (
        right := f"{index.subdir}/{package.name}-{package.version}-{package.build}.conda"
    ) != package.file:
        raise WorkError(f"{path} holds the package {right}", "Give it that name, or remove it.")
    return package


def packages_in(folder: Path) -> list[PackageFile]:
    paths = [p for subdir in (*PLATFORMS, "noarch") for p in (folder / subdir).glob("[!.]*.conda")]
    if not paths:
        raise InputError(
            f"{folder} has no packages",
            "Run `feedstock-gen build`, or name the folder with --output-dir.",
        )
    return [_read(path) for path in sorted(paths)]


def recipe_name(path: Path) -> str | None:
    """The recipe that made a package, if feedstock-gen rendered it."""
    if path.suffix != ".conda":
        return None
    with (
        zipfile.ZipFile(path) as outer,
        outer.open(next(name for name in outer.namelist() if name.startswith("info-"))) as info,
        tarfile.open(fileobj=zstandard.ZstdDecompressor().stream_reader(info), mode="r|") as tar,
    ):
        for member in tar:
            if member.name == "info/about.json" and (about := tar.extractfile(member)):
                name = json.load(about).get("extra", {}).get("feedstock_gen_recipe")
                return str(name) if name else None
    return None


def needs_license(project: Project, package: PackageFile) -> bool:
    """Its name counts too: an older or another tool may have made it."""
    maker = project.recipes.get(recipe_name(package.path) or "")
    return any(r.feedstock.needs_license for r in (maker, *project.makers_of(package.name)) if r)
