"""Names the known vulnerabilities of the catalog's libraries."""

from collections.abc import Iterator

from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check
from feedstock_gen.verify.claims import Build

NAME = "advisories"


def check_advisories(project: Project, build: Build) -> Iterator[Check]:
    """Names a library's known vulnerabilities, in the package that has its main file."""
    names = {recipe.feedstock.library for recipe in build.claims.recipes}
    for name, library in project.variants.libraries.items():
        if name not in names or not library.advisories:
            continue
        if library.soname and not build.package.binaries(f"{library.soname}.so*"):
            continue
        if found := library.advisories_for(build.package.index.version):
            yield Check(NAME, "warning", "; ".join(found))
        else:
            yield Check(NAME, "passed", "the catalog lists none for this release")
