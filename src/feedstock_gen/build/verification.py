"""Runs `verify` on a job's staged packages. One that fails keeps them all out of the channel."""

from dataclasses import replace
from pathlib import Path

from feedstock_gen.build import installability
from feedstock_gen.build.results import Package
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels import package_cache
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.verify import gpu
from feedstock_gen.verify.claims import promises_of
from feedstock_gen.verify.driver import Settings, verify_files


def check_promises(project: Project, job: Job) -> None:
    """Refuses mistyped promises before the hours of a compile."""
    for name in project.recipes[job.recipe].outputs:
        for recipe in project.makers_of(name):
            promises_of(project, recipe)


def verified(
    workspace: Workspace, packages: tuple[Package, ...], reporter: Reporter
) -> tuple[Package, ...]:
    session, job = workspace.session, workspace.job
    reporter.step("verifying the packages")
    settings = Settings(
        project=session.project,
        cache=session.options.cache,
        solver=session.solver,
        say=reporter.step,
    )
    files = [workspace.channel / package.file for package in packages]
    unpacked = {
        file: folder
        for file, package in zip(files, packages, strict=True)
        for folder in [workspace.root / "unpacked-for-verify" / file.stem]
        if package_cache.link_files(file.stem, package.sha256, folder)
    }
    try:
        reports = verify_files(settings, files, workspace.root, unpacked)
    except InputError as refusal:
        raise WorkError(refusal.message, "Nothing was put into the channel.") from None
    if failures := [
        f"  {Path(report.file).name}: {check.name}: {check.explanation}".replace("\n", "\n    ")
        for report in reports
        for check in report.checks
        if check.status == "failed"
    ]:
        raise WorkError(
            "\n".join([f"the packages of {job.name} failed `verify`:", *failures]),
            "Nothing was put into the channel. Mend the recipe, or add a waiver under `promises:` "
            f"in {session.project.recipes[job.recipe].settings_path}.",
        )
    names = [package.file for package in packages]
    obstacles = installability.obstacles(session, job, workspace.channel, names)
    checked = []
    for package, report in zip(packages, reports, strict=True):
        # `build` has no --gpu, so that check would be skipped in every summary.
        checks = [check for check in report.checks if check.name != gpu.NAME]
        checks += filter(None, [obstacles.get(package.file)])
        checked.append(replace(package, checks=tuple(checks)))
    return tuple(checked)
