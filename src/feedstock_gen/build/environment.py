"""`build --install`: brings a job's packages into an environment, and verifies it."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler

from feedstock_gen.build import environment_plan
from feedstock_gen.build.environment_plan import NOT_TOUCHED, Change
from feedstock_gen.build.environment_state import MARKER, Marker, State, python_in
from feedstock_gen.build.requirements import pinned_specs
from feedstock_gen.build.results import Result
from feedstock_gen.build.session import Session
from feedstock_gen.channels import installer, package_cache, solver
from feedstock_gen.channels.addresses import local_folder, local_records
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock import planning
from feedstock_gen.feedstock.gpu_range import gpu_range
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.checks import counted
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.machines import CUDA_ARCH
from feedstock_gen.model.naming import python_of_pin, python_pin
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.versions import major, spec_name, version_key
from feedstock_gen.tools import machine, process, writing
from feedstock_gen.tools.files import remove_tree
from feedstock_gen.verify import gpu
from feedstock_gen.verify.driver import Settings, examine_prefix
from feedstock_gen.verify.libraries import Libraries
from feedstock_gen.verify.results import Report
from feedstock_gen.verify.summary import has_failure

_ANY_CUDA = "99"
_LEFTOVERS = ("symtest_*-*-*-*-*", ".refprobe-*", "conda-meta/prefix_record_*", "conda-meta/.tmp*")


@dataclass(frozen=True, kw_only=True)
class Environment:
    prefix: Path
    python: str | None
    reports: tuple[Report, ...]
    """Those of `verify --prefix`."""
    has_gpu_test: bool
    changes: tuple[Change, ...]
    is_new: bool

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
    if (prefix / MARKER).is_file():
        return
    # A first install may have been killed just as it wrote the marker.
    entries = (path for pattern in ("*", "conda-meta/*") for path in prefix.glob(pattern))
    others = (
        path
        for path in entries
        if path != prefix / "conda-meta" and "feedstock-gen" not in path.name
    )
    if prefix.exists() and (not prefix.is_dir() or any(others)):
        raise InputError(
            f"--install: {prefix} exists, and is no environment that feedstock-gen made",
            "Name a new or empty folder. Nothing was changed.",
        )
    parent = next(folder for folder in (prefix, *prefix.parents) if folder.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise InputError(f"--install: cannot write into {parent}", "Name another folder.")


def _cuda_arch(session: Session) -> str:
    """Gives the GPU that the environment is for: that of --for, or else this machine's."""
    target = session.selection.machine
    return (target and target.cuda_arch) or machine.cuda_arch() or solver.ANY_GPU


def _check_machine(session: Session, job: Job) -> None:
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
    arch, served = _cuda_arch(session), gpu_range(session.project, job)
    if served and arch != solver.ANY_GPU and not solver.accepts(f"{CUDA_ARCH} {served}", arch):
        raise InputError(
            f"--install: {job.name} serves GPUs of compute capability {served}, and this machine "
            f"has one of {arch}",
            hint,
        )


def _check_more_specs(session: Session, job: Job) -> None:
    for spec in session.options.more_specs:
        if not session.solver.candidates(spec, job.platform):
            raise InputError(
                f"--with: no channel has {spec!r} for {job.platform}",
                "Check its name, or add a channel with --channel. Nothing was built.",
            )


def _python_for(job: Job, present: str | None) -> str | None:
    """An environment keeps its Python, since what pip has installed is bound to it."""
    if present and job.pythons and present not in job.pythons:
        raise InputError(
            f"--install: the environment has Python {present}, and this builds for "
            f"{', '.join(job.pythons)}",
            f"An environment keeps its Python. Pass --python {present}, or name a new folder.",
        )
    return present or job.newest_python


def check_request(session: Session, jobs: Sequence[Job], prefix: Path) -> None:
    """Refuses, before anything is built, an --install that could not work."""
    if len(jobs) > 1:
        names = ", ".join(job.name for job in jobs)
        raise InputError(
            f"--install: an environment takes one job, and this selects {names}",
            "Name one --variant and one --platform.",
        )
    _check_folder(prefix)
    _check_machine(session, jobs[0])
    _python_for(jobs[0], python_in(prefix))
    _check_more_specs(session, jobs[0])


def _packages_for(session: Session, result: Result, python: str | None) -> list[PackageFile]:
    packages = (PackageFile.read(session.options.output / each.file) for each in result.packages)
    return [
        package
        for package in packages
        if all(python_of_pin(s) == python for s in package.depends if spec_name(s) == "python_abi")
        or not result.job.pythons
    ]


def _specs(
    session: Session, job: Job, packages: Sequence[PackageFile], python: str | None
) -> list[str]:
    """Names the very files that were built, whatever else the channels have."""
    channel, specs = session.options.output.as_uri(), [*session.options.more_specs]
    for package in packages:
        specs.append(solver.exact_spec(channel, package.name, package.version, package.build))
        specs += pinned_specs(session, job, package.depends)
    if python:
        specs.append(f"python {python_pin(python)}")
    return [*specs, "pip"] if job.pythons else specs


def _rebuilt(session: Session, job: Job, state: State) -> set[str]:
    """Names the installed packages whose file the output channel has replaced, or has elsewhere."""
    listed = local_records(session.options.output, job.platform).values()
    names, hashes = {entry["name"] for entry in listed}, {entry.get("sha256") for entry in listed}
    return {
        name
        for name, each in state.packages.items()
        if name in names and (file := local_folder(each.record.url))
        if not file.exists() or (each.record.sha256 or b"").hex() not in hashes
    }


def _plan(
    session: Session, result: Result, state: State
) -> tuple[dict[str, solver.Record], list[Change]]:
    job, python = result.job, _python_for(result.job, state.python)
    packages = _packages_for(session, result, python)
    specs = _specs(session, job, packages, python)
    # With no driver here, the environment is made for a machine that has one.
    cuda = (_driver_cuda() or job.variant.cuda) if job.variant.has_cuda else None
    if any(spec_name(s) == "__cuda" for p in state.packages.values() for s in p.record.depends):
        cuda = _driver_cuda() or _ANY_CUDA
    virtual = solver.virtual_packages(cuda=cuda, arch=_cuda_arch(session))

    def solve(wanted: Sequence[str], locked: Sequence[solver.Record]) -> list[solver.Record]:
        return session.solver.solve(wanted, job.platform, virtual, locked=locked, pins=state.pins)

    own = {package.name for package in packages}
    try:
        records = environment_plan.solved(state, specs, own, solve, _rebuilt(session, job, state))
    except solver.Unsolvable as error:
        where = f"beside what {state.prefix} holds" if state.packages else "on this machine"
        raise WorkError(
            f"--install: the packages cannot be installed {where}:\n{error.summary}",
            f"They are in {session.options.output}. {NOT_TOUCHED}",
        ) from None
    needed = [*own, *["python", "pip"] * bool(job.pythons)]
    needed += map(spec_name, session.options.more_specs)
    changes = environment_plan.changes(state, records, needed)
    conda_names = Libraries.load(session.project.root).wheels
    environment_plan.refuse_to_overwrite_wheels(state, changes, conda_names)
    return records, changes


def _try_first(
    state: State, records: dict[str, solver.Record], changes: Sequence[Change], own: Collection[str]
) -> None:
    """Proves that the new packages can be had and overwrite nothing, before an old one goes."""
    names = {change.name for change in changes} & records.keys()
    for name in sorted(names):
        if (file := local_folder(records[name].url)) and not file.exists():
            raise WorkError(
                f"--install: {name} has to be installed again, and {file} is gone",
                f"{NOT_TOUCHED} Build that package again, or name a new folder.",
            )
    if any(records[name].noarch.python for name in names):
        names.add("python")
    cache = package_cache.packages(machine.host_platform()).parent
    cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="feedstock-gen-", dir=cache) as scratch:
        try:
            installer.install([records[name] for name in names], Path(scratch), again=names)
        except WorkError as error:
            cause = error.message.removeprefix(f"cannot install into {scratch}: ")
            raise WorkError(f"--install: {cause}", NOT_TOUCHED) from None
        staying = state.packages.keys() - {change.name for change in changes}
        environment_plan.refuse_to_overwrite_files(state, State(Path(scratch)), own, staying)


def _remove_leftovers(state: State) -> None:
    """Removes the records that cannot be read, and a killed installer's temporary files."""
    patterns = _LEFTOVERS if state.marker.unfinished else ()
    for path in (
        *state.damaged_records,
        *(p for each in patterns for p in state.prefix.glob(each)),
    ):
        if path.is_dir() and not path.is_symlink():
            remove_tree(path)
        else:
            path.unlink()


def _apply(
    state: State, records: dict[str, solver.Record], changes: Sequence[Change], reporter: Reporter
) -> None:
    prefix = state.prefix
    if changes:
        planned = [f"{name} {record.version} {record.build}" for name, record in records.items()]
        Marker((state.marker.prefix or "") if state.is_moved else str(prefix), planned).write(
            prefix
        )
        _remove_leftovers(state)
        installer.install(
            list(records.values()),
            prefix,
            lambda done, total: reporter.count(done, total, "B"),
            copy_files=True,
            again=[change.name for change in changes if change.action == "repaired"],
        )
    if state.is_moved:
        scripts = [w.name for w in state.wheels if any(p.startswith("bin/") for p in w.listed)]
        reporter.warn(
            f"the environment was moved here from {state.marker.prefix or 'another folder'}"
            + f". The scripts of {', '.join(scripts)} still name that path: install those again "
            "with `python -m pip install --force-reinstall --no-deps`." * bool(scripts)
        )
    Marker(str(prefix)).write(prefix)


@contextmanager
def _held(prefix: Path, reporter: Reporter) -> Iterator[None]:
    """Holds the folder, which is gone again if it is new and nothing was installed."""
    is_new = not prefix.exists()
    prefix.mkdir(parents=True, exist_ok=True)
    with writing.holding(prefix, reporter.note):
        process.end_orphans(prefix)  # the installer of a killed run
        try:
            yield
        finally:
            if is_new and not any(prefix.iterdir()):
                prefix.rmdir()


def install(session: Session, result: Result, prefix: Path, reporter: Reporter) -> Environment:
    """Afterwards `prefix` holds the job's packages for one Python, and all that it held before."""
    job = result.job
    _check_folder(prefix)  # again, since the build may have taken hours
    with _held(prefix, reporter):
        reporter.step(f"solving {prefix}")
        state = State(prefix)
        records, changes = _plan(session, result, state)
        if changes:
            reporter.step(f"installing {counted(len(changes), 'package')} into {prefix}")
        if changes and state.packages:
            _try_first(state, records, changes, {output.name for output in job.outputs})
        _apply(state, records, changes, reporter)
        has_gpu_test = planning.has_gpu_test(session.project, job)
        settings = Settings(
            project=session.project,
            cache=session.options.cache,
            gpu=has_gpu_test and bool(machine.gpu_archs()),
            machines=tuple(filter(None, [session.selection.machine])),
            say=reporter.step,
        )
        reports, _ = examine_prefix(settings, prefix)
    return Environment(
        prefix=prefix,
        python=python_in(prefix) if job.pythons else None,
        reports=tuple(reports),
        has_gpu_test=has_gpu_test,
        changes=tuple(changes),
        is_new=not state.packages,
    )
