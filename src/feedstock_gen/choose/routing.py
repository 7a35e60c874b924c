"""Turns a fleet's choice, once it is built, into the metapackage that routes to it."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from feedstock_gen.channels import metapackage
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.choose.fleet import Build, Fleet
from feedstock_gen.feedstock.graph import picked_release
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.versions import spec_name


def _pins(project: Project, build: Build, files: Sequence[Path]) -> dict[str | None, list[str]]:
    """Gives for each Python the very packages, and the releases of their libraries."""
    pins: dict[str | None, list[str]] = {}
    for output in build.job.runtime_outputs:
        package = PackageFile.read(next(f for f in files if fnmatchcase(f.name, output.file_name)))
        # A wheel takes any TensorRT 10, of which only some run on a given GPU.
        libraries = (
            f"{name} =={release}"
            for name in map(spec_name, package.depends)
            for maker in project.makers_of(name)
            if (release := picked_release(project, build.job, maker))
        )
        specs = [
            *pins.get(output.python, ()),
            f"{package.name} =={package.version} {package.build}",
        ]
        pins[output.python] = list(dict.fromkeys([*specs, *libraries]))
    return pins


def add_routes(
    project: Project,
    fleet: Fleet,
    files: Mapping[Build, Sequence[Path]],
    channel: Path,
    *,
    force: bool = False,
) -> list[str]:
    """Puts the metapackage into a folder channel, which has the `files` of each build."""
    pins = {build: _pins(project, build, files[build]) for build in fleet.builds}
    package = fleet.spec.removesuffix("-fleet")
    builds = [
        entry
        for route, build in fleet.routes
        for entry in metapackage.builds_for(package, route, pins[build])
    ]
    return metapackage.add(channel, fleet.spec, builds, force=force)
