"""`build --install`: makes an environment of a job's packages, and verifies it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import rattler

from feedstock_gen.build.requirements import pinned_specs
from feedstock_gen.build.results import Result
from feedstock_gen.build.session import Session
from feedstock_gen.channels import installer, solver
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.naming import python_of_pin, python_pin
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.versions import major, spec_name, version_key
from feedstock_gen.tools import machine
from feedstock_gen.tools.files import locked
from feedstock_gen.verify import gpu
from feedstock_gen.verify.claims import promises_of
from feedstock_gen.verify.driver import Settings, examine_prefix
from feedstock_gen.verify.results import Report
from feedstock_gen.verify.summary import has_failure

# conda reads every .json file in conda-meta/ as a package, so this one has no suffix.
_MARKER = "conda-meta/feedstock-gen"
_MARKER_TEXT = "`feedstock-gen build --install` made this environment, and may replace it.\n"


@dataclass(frozen=True, kw_only=True)
class Environment:
    prefix: Path
    python: str | None
    reports: tuple[Report, ...]
    """Those of `verify --prefix`."""
    has_gpu_test: bool

    @property
    def on_gpu(self) -> bool:
        """Tells whether a package has passed its test on a GPU."""
        checks = (check for report in self.reports for check in report.checks)
        return any(check.name == gpu.NAME and check.status == "passed" for check in checks)

    @property
    def failed(self) -> bool:
        return has_failure(self.reports)


def _driver_cuda() -> str | None:
    """Returns the newest CUDA that this machine's driver serves, if it has a driver."""
    found = (package.into_generic() for package in rattler.VirtualPackage.detect())
    return next((str(each.version) for each in found if each.name.normalized == "__cuda"), None)


def _check_folder(prefix: Path) -> None:
    """Refuses a folder that holds anything but an environment that we made."""
    if (prefix / _MARKER).is_file():
        return
    if prefix.exists() and (not prefix.is_dir() or any(prefix.iterdir())):
        raise InputError(
            f"--install: {prefix} exists, and is no environment that feedstock-gen made",
            "Name a new or empty folder. Nothing was changed.",
        )
    parent = next(folder for folder in (prefix, *prefix.parents) if folder.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise InputError(f"--install: cannot write into {parent}", "Name another folder.")


def _check_machine(job: Job) -> None:
    """Refuses a job whose packages this machine could not use, before it is built."""
    hint = "Leave out --install, or let `--for here` choose a variant for this machine."
    if job.platform != (platform := machine.host_platform()):
        raise InputError(f"--install: this is a {platform} machine, not {job.platform}", hint)
    glibc = solver.virtual_packages()["__glibc"]
    if version_key(job.glibc) > version_key(glibc):
        raise InputError(
            f"--install: {job.name} needs glibc {job.glibc}, and this machine has {glibc}", hint
        )
    driver = _driver_cuda() if job.variant.has_cuda else None
    if driver and major(driver) < major(job.variant.cuda):
        raise InputError(
            f"--install: this machine's driver serves CUDA up to {driver}, not {job.variant.cuda}",
            hint,
        )


def check_request(jobs: Sequence[Job], prefix: Path) -> None:
    """Refuses, before anything is built, an --install that could not work."""
    if len(jobs) > 1:
        names = ", ".join(job.name for job in jobs)
        raise InputError(
            f"--install: an environment takes one job, and this selects {names}",
            "Name one --variant and one --platform.",
        )
    _check_folder(prefix)
    _check_machine(jobs[0])


def _specs(session: Session, result: Result) -> list[str]:
    """Names the very files that were built, whatever else the channels have."""
    output, python, specs = session.options.output, result.job.newest_python, []
    for package in (PackageFile.read(output / each.file) for each in result.packages):
        pythons = [spec for spec in package.depends if spec_name(spec) == "python_abi"]
        if python and any(python_of_pin(spec) != python for spec in pythons):
            continue
        specs.append(
            solver.exact_spec(output.as_uri(), package.name, package.version, package.build)
        )
        specs += pinned_specs(session, result.job, package.depends)
    return [*specs, f"python {python_pin(python)}", "pip"] if python else specs


def _solve(session: Session, job: Job, specs: list[str]) -> list[solver.Record]:
    # With no driver here, the environment is made for a machine that has one.
    cuda = (_driver_cuda() or job.variant.cuda) if job.variant.has_cuda else None
    try:
        return session.solver.solve(specs, job.platform, solver.virtual_packages(cuda=cuda))
    except solver.Unsolvable as error:
        raise WorkError(
            f"--install: the packages cannot be installed on this machine:\n{error.summary}",
            f"They are in {session.options.output}. The environment was not touched.",
        ) from None


def _has_gpu_test(project: Project, job: Job) -> bool:
    makers = (r for name in project.recipes[job.recipe].outputs for r in project.makers_of(name))
    return job.variant.has_cuda and any(promises_of(project, each).gpu_tests for each in makers)


def install(session: Session, result: Result, prefix: Path, reporter: Reporter) -> Environment:
    """Afterwards `prefix` holds the job's packages for its newest Python, and what they need."""
    job = result.job
    reporter.step(f"solving {prefix}")
    records = _solve(session, job, _specs(session, result))
    _check_folder(prefix)  # again, since the build may have taken hours
    (prefix / _MARKER).parent.mkdir(parents=True, exist_ok=True)
    # The marker comes first, so that an install that was cut short can be run again.
    (prefix / _MARKER).write_text(_MARKER_TEXT)
    with locked(prefix / f"{_MARKER}.lock", lambda: reporter.note(f"waiting for {prefix}")):
        reporter.step(f"installing {len(records)} packages into {prefix}")
        installer.install(records, prefix, lambda done, total: reporter.count(done, total, "B"))
        has_gpu_test = _has_gpu_test(session.project, job)
        settings = Settings(
            project=session.project,
            cache=session.options.cache,
            gpu=has_gpu_test and bool(machine.gpu_archs()),
            machine=session.selection.machine,
            say=reporter.step,
        )
        reports, _ = examine_prefix(settings, prefix)
    return Environment(
        prefix=prefix, python=job.newest_python, reports=tuple(reports), has_gpu_test=has_gpu_test
    )
