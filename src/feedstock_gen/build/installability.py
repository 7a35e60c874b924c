"""Says whether built packages can be installed, and what would complete those that cannot."""

from collections.abc import Sequence
from pathlib import Path

from feedstock_gen.build import suppliers
from feedstock_gen.build.results import INSTALLABLE
from feedstock_gen.build.session import Session
from feedstock_gen.channels import solver
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check
from feedstock_gen.model.naming import python_of_build_string, read_build_string
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine

# A package that is shipped is meant for other machines, whose glibc and driver may be any.
_ANY_MACHINE = {"glibc": "2.999", "cuda": "999"}


def _completion(project: Project, package: PackageFile, missing: Sequence[str]) -> str:
    recipe = project.recipes.get(package.recipe or "")
    makers = [project.makers_of(spec_name(spec)) for spec in missing]
    if not (recipe and all(makers)):
        return "Its users need another channel that has that."
    variant = read_build_string(package.build, project.variants.markers_of())
    platform = package.subdir if package.subdir != "noarch" else machine.host_platform()
    words = [suppliers.build_command(project, recipe, variant.name, package.version, platform)]
    if python := python_of_build_string(package.build):
        words.append(f"--python {python}")
    if recipe.compiles and package.recorded.get("origin") == "prebuilt":
        words += ["--prebuilt"] if python else ["--prebuilt", "--python none"]
        if tensorrt := package.recorded.get("tensorrt_version"):
            words.append(f"--tensorrt {tensorrt}")
    words.append("--with-deps")
    if any(maker.feedstock.needs_license for each in makers for maker in each):
        words.append("--accept-license")
    return f"Complete it with `{' '.join(words)}`."


def why_not_installable(
    project: Project, channels: Channels, packages: Sequence[PackageFile]
) -> dict[PackageFile, Check]:
    """Returns a warning for each package whose requirements `channels` cannot meet on any machine.

    Where the channels cannot be read, the check is skipped. Packages that install are left out.
    """
    found, asked = {}, solver.Solver(channels.addresses)
    virtual = solver.virtual_packages(**_ANY_MACHINE)
    for package in packages:
        platform = package.subdir if package.subdir != "noarch" else machine.host_platform()
        specs = [spec for spec in package.depends if not spec.startswith("__cuda")]
        try:
            solution = asked.attempt(specs, platform, virtual, project.package_names)
        except solver.ChannelUnreachable as error:
            found[package] = Check(INSTALLABLE, "skipped", error.message)
            continue
        if solution.missing:
            completion = _completion(project, package, solution.missing)
            detail = f"it cannot be installed, since {solution.cause}. {completion}"
            found[package] = Check(INSTALLABLE, "warning", detail)
        elif solution.cause:
            detail = f"it cannot be installed:\n{solution.cause}"
            found[package] = Check(INSTALLABLE, "warning", detail)
    return found


def obstacles(session: Session, job: Job, channel: Path, files: Sequence[str]) -> dict[str, Check]:
    """Returns a check for each of a job's files in `channel` that its target cannot install."""
    found, asked = {}, session.solver.with_first(channel)
    for file in files:
        try:
            depends = PackageFile.read(channel / file).depends
            if cause := session.solve(job, depends, job.platform, asked).cause:
                found[file] = Check(INSTALLABLE, "warning", cause)
        except solver.ChannelUnreachable as error:
            found[file] = Check(INSTALLABLE, "skipped", error.message)
    return found


def warning_of(obstacle: Check) -> str:
    """Words what `why_not_installable` found, so that a skipped check does not read as a fault."""
    if obstacle.status == "skipped":
        return f"it is not known whether it can be installed: {obstacle.detail}"
    return obstacle.detail
