"""`export container`: a Dockerfile, with its lock, its installer and the local packages."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import rattler

from feedstock_gen.build.installability import warning_of, why_not_installable
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.build.requirements import pinned_specs
from feedstock_gen.build.session import Session
from feedstock_gen.channels import indexing, solver
from feedstock_gen.channels.addresses import local_folder
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.export.dockerfile import LOCAL_CHANNEL, LOCK_FILE, Image, dockerfile_text
from feedstock_gen.export.export_folder import copy_file, exporting
from feedstock_gen.feedstock.job import BUILD_ONLY_PACKAGES, Job
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu.toolkit import cuda_of_driver
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.secrets import redact
from feedstock_gen.model.versions import version_key
from feedstock_gen.tools.cache import Cache

_IMAGE_NAME = r"[a-z0-9][\w.:/-]{0,254}(@sha256:[0-9a-f]{64})?"


def _outputs(job: Job, devel: bool) -> list[RenderedOutput]:
    """Picks one output of each name to install."""
    outputs = job.outputs if devel else job.runtime_outputs
    if not devel and re.fullmatch(BUILD_ONLY_PACKAGES, outputs[0].name):
        raise InputError(f"{job.recipe} makes only development packages", "Add --devel.")
    return list({output.name: output for output in outputs}.values())


def _toolchain(project: Project, job: Job) -> list[str]:
    specs = [f"gxx {job.gcc}.*", f"sysroot_{job.platform} >={job.glibc}", "cmake", "make", "ninja"]
    if job.variant.has_cuda and (nvcc := project.variants.toolkits[job.variant.cuda].compiler):
        specs += [nvcc, "cuda-cudart-dev"]
    return specs


class _LocalPackages:
    """Those in the output folder and in the other folder channels, which no image build reaches."""

    def __init__(self, job: Job, options: BuildOptions) -> None:
        self.job = job
        self.solver = solver.Solver(list(filter(local_folder, options.all_channels.addresses)))

    def matching(self, spec: str) -> list[solver.Record]:
        if not self.solver.channels or spec.startswith("__"):
            return []
        wanted = rattler.MatchSpec(spec)
        return [r for r in self.solver.candidates(spec, self.job.platform) if wanted.matches(r)]

    def newest_of_ours(self, spec: str) -> solver.Record | None:
        # A source build and its prebuilt sibling differ only in the hash.
        job = self.job

        def is_the_jobs(package: PackageFile) -> tuple[bool, bool]:
            return package.recipe == job.recipe, package.recorded.get("origin") == job.origin

        return max(
            self.matching(spec),
            key=lambda record: (
                is_the_jobs(PackageFile.read(_path_of(record))),
                version_key("".join(re.findall(r"_py(\d+)_", str(record.build)))),
                record.timestamp.timestamp() if record.timestamp else 0,
            ),
            default=None,
        )

    def with_dependencies(self, records: Iterable[solver.Record]) -> set[Path]:
        found: set[Path] = set()
        waiting = list(records)
        while waiting:
            record = waiting.pop()
            if _path_of(record) not in found:
                found.add(_path_of(record))
                waiting += [other for spec in record.depends for other in self.matching(spec)]
        return found


def _path_of(record: solver.Record) -> Path:
    path = local_folder(str(record.url))
    assert path, "only folder channels are asked"
    return path


def _choose(
    session: Session, job: Job, devel: bool, reporter: Reporter
) -> tuple[list[str], set[Path]]:
    """Returns the specs to install, and the local files that they may take."""
    project, options = session.project, session.options
    local = _LocalPackages(job, options)
    specs, records = [], []
    for output in _outputs(job, devel):
        build = output.build
        if output.python and len(job.pythons) > 1:
            build = build.replace(f"py{output.python.replace('.', '')}", "py*")
        spec = f"{output.name} =={output.version} {build}"
        if record := local.newest_of_ours(spec):
            records.append(record)
            spec = f"{output.name} =={output.version} {record.build}"
            if (maker := PackageFile.read(_path_of(record)).recipe) != job.recipe:
                reporter.note(f"taking {record.file_name}, which {maker or 'another tool'} made")
        else:
            reporter.warn(
                f"no local channel has '{spec}', so the image builds only if a remote one does. "
                "Build it and export again, or name its channel with --channel."
            )
        specs += [spec, *pinned_specs(session, job, output.specs("run")[-1])]
    reporter.step("checking that the packages can be installed")
    chosen = [PackageFile.read(_path_of(record)) for record in records]
    for package, check in why_not_installable(project, options.all_channels, chosen).items():
        reporter.warn(f"{package.file}: {warning_of(check)}")
    if job.variant.has_cuda:
        specs.append(f"cuda-version {job.variant.cuda}.*")
    return specs + _toolchain(project, job) * devel, local.with_dependencies(records)


def _solved(
    session: Session, job: Job, specs: Sequence[str], reporter: Reporter
) -> list[solver.Record] | None:
    """Solves for the machine of --for, or for any that the job serves."""
    target, more = session.selection.machine, session.options.more_specs
    cuda = job.variant.cuda_version
    if cuda and target and target.driver:
        cuda = cuda_of_driver(session.project.variants, target.driver)
    # The base image decides the glibc, and the Dockerfile promises no more than the job's.
    arch = (target and target.cuda_arch) or solver.ANY_GPU
    virtual = solver.virtual_packages(job.glibc, cuda, arch) | solver.ANY_PROCESSOR
    try:
        records = session.solver.solve(specs, job.platform, virtual)
    except (solver.Unsolvable, solver.ChannelUnreachable) as error:
        cause = error.summary if isinstance(error, solver.Unsolvable) else error.message
        reporter.warn(f"the image has no lock, and its build will solve its packages: {cause}")
        return None
    try:
        return session.solver.solve([*specs, *more], job.platform, virtual) if more else records
    except solver.Unsolvable as error:
        raise InputError(
            f"--with: {', '.join(more)} cannot be installed beside {job.recipe}:\n{error.summary}",
            "Check the names and versions, or add a channel with --channel.",
        ) from None


def _lock_text(records: list[solver.Record]) -> str:
    """Gives conda's explicit format, which micromamba installs without a solve."""
    lines = ["@EXPLICIT"]
    by_name = {record.name.normalized: record for record in records}
    for name in (
        r.name.normalized for r in rattler.PackageRecord.sort_topologically(list(records))
    ):
        record = by_name[name]
        url = redact(record.url)
        if path := local_folder(url):
            url = f"{LOCAL_CHANNEL}/{path.parent.name}/{path.name}"
        digest = record.sha256 or record.md5
        lines.append(f"{url}#{digest.hex()}" if digest else url)
    return "\n".join(lines) + "\n"


def _add_installer(job: Job, cache: Cache, folder: Path, reporter: Reporter) -> None:
    # A base image need have no conda, no Python and no certificates.
    specs = ["micromamba >=2", "ca-certificates"]
    prefix = environment_with(specs, cache, reporter.note, job.platform)
    copy_file(prefix / "bin" / "micromamba", folder / "micromamba")
    # Behind a proxy that signs for other hosts, only the user's own bundle will do.
    own = Path(os.environ.get("SSL_CERT_FILE", ""))
    bundle = own.read_bytes() if own.is_file() else (prefix / "ssl" / "cacert.pem").read_bytes()
    certificates = re.findall(
        rb"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", bundle, re.S
    )
    (folder / "cacert.pem").write_bytes(b"\n".join([*certificates, b""]))


def export_container(
    session: Session, job: Job, target: Path, base: str, devel: bool, reporter: Reporter
) -> Image:
    options = session.options
    if not re.fullmatch(_IMAGE_NAME, base, re.ASCII) or ".." in base:
        raise InputError(
            f"--base {base!r} is not the name of an image", "Write it as debian:13-slim."
        )
    remote = [channel for channel in options.channels.addresses if not local_folder(channel)]
    with exporting(target, "container", "context") as staged:
        specs, files = _choose(session, job, devel, reporter)
        if records := _solved(session, job, specs, reporter):
            (staged / LOCK_FILE).write_text(_lock_text(records), encoding="utf-8")
            files = {path for record in records if (path := local_folder(record.url))}
        has_python = any(output.python for output in _outputs(job, devel))
        image = Image(
            job=job,
            base=base,
            specs=(*specs, *options.more_specs),
            is_locked=bool(records),
            channels=tuple(map(redact, remote)),
            has_local_channel=bool(files),
            needs_credentials=any(redact(channel) != channel for channel in remote),
            devel=devel,
            command="python" if has_python and not devel else "/bin/sh",
        )
        (staged / "Dockerfile").write_text(dockerfile_text(image), encoding="utf-8")
        for file in files:
            copy_file(file, staged / "channel" / file.parent.name / file.name)
        if files:
            indexing.index(staged / "channel")
        _add_installer(job, options.cache, staged / "installer", reporter)
    return image
