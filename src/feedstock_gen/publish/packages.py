"""The packages that `publish` is offered."""

from pathlib import Path

from feedstock_gen.channels.packages import PackageFile, packages_in
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import WorkError


def read_packages(folder: Path) -> list[PackageFile]:
    packages = [PackageFile.read(path) for path in sorted(packages_in(folder))]
    for package in packages:
        if package.path.name != Path(package.file).name:
            raise WorkError(
                f"{package.path} holds the package {package.file}",
                "Give it that name, or remove it.",
            )
    files = [package.file for package in packages]
    if twice := [str(package.path) for package in packages if files.count(package.file) > 1]:
        raise WorkError(f"the same package is in two places: {', '.join(twice)}", "Remove one.")
    return packages


def needs_license(project: Project, package: PackageFile) -> bool:
    """The package's name counts beside its recipe, since another tool may have made it."""
    maker = project.recipes.get(package.recipe or "")
    return any(r.feedstock.needs_license for r in (maker, *project.makers_of(package.name)) if r)
