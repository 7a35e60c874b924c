"""One job from plan to channel: check, fetch, build, test, verify, promote."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from feedstock_gen.build import receipts, verification
from feedstock_gen.build.log import BuildLog, NetworkDown
from feedstock_gen.build.outputs import RenderedOutput
from feedstock_gen.build.package_tests import PackageTester
from feedstock_gen.build.preflight import Preflight, parallel_jobs
from feedstock_gen.build.reporter import Reporter
from feedstock_gen.build.request import CacheUse, Check, Outcome, Package, Request
from feedstock_gen.build.workspace import Workspace, remove_tree
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import indexing, machine
from feedstock_gen.tools.files import PARTIAL, locked, replace_all, sha256_of, uninterrupted
from feedstock_gen.tools.offline import cached_channels
from feedstock_gen.tools.rattler_build import RattlerBuild


def _stop_on_failures(request: Request, checks: list[Check], reporter: Reporter) -> None:
    failures = []
    for check in (check for check in checks if check.status == "failed"):
        if check.name == "run requirements" and not request.require_tests:
            reporter.warn(f"{check.name}: {check.detail}")
        else:
            failures.append(f"  {check.name}: {check.detail}".replace("\n", "\n    "))
    if failures:
        raise WorkError("\n".join([f"{request.job.name} cannot be built:", *failures]))


def _cache_use(stats_log: Path) -> CacheUse | None:
    if not stats_log.exists():
        return None
    counts: Counter[str] = Counter()
    source = ""
    with stats_log.open(errors="replace") as lines:
        for line in lines:
            if line.startswith("#"):
                source = line
            # CMake's probes of the compiler are no part of the package.
            elif "CMakeScratch" not in source and "/Modules/" not in source:
                counts[line.strip()] += 1
    hits = counts["direct_cache_hit"] + counts["preprocessed_cache_hit"]
    return CacheUse(hits, counts["cache_miss"]) if hits or counts["cache_miss"] else None


def _promote(workspace: Workspace, packages: tuple[Package, ...]) -> None:
    output = workspace.request.output
    with locked(output / receipts.STATE_FOLDER / "channel.lock"):
        for leftover in output.glob(f"*/.*{PARTIAL}"):
            leftover.unlink()
        with uninterrupted():
            replace_all({output / p.file: workspace.staging / p.file for p in packages})
            indexing.index(output)


def _require_tests(packages: tuple[Package, ...]) -> None:
    if skipped := [
        f"  {Path(package.file).name}: `{test.name}`: {test.detail}"
        for package in packages
        for test in package.tests
        if test.status == "skipped"
    ]:
        raise WorkError(
            "\n".join(["--require-tests: these tests could not run:", *skipped]),
            "Nothing was put into the channel.",
        )


def _make_packages(
    workspace: Workspace, outputs: list[RenderedOutput], rattler_build: RattlerBuild, log: BuildLog
) -> tuple[Package, ...]:
    """Builds, tests and verifies them in the staging folder."""
    request, job = workspace.request, workspace.request.job
    jobs, why = parallel_jobs(request)
    if request.recipe.compiles:
        log.reporter.note(f"parallel compilers: {jobs} ({why})")
    workspace.write_machine_settings(jobs)
    log.run(
        f"the build of {job.name} failed",
        rattler_build.build_command(
            workspace.recipe, job.platform, workspace.staging, request.all_channels.public, jobs
        ),
        workspace.environment(rattler_build.path),
        workspace.root,
    )
    tester = PackageTester(workspace, rattler_build, log)
    packages = tuple(
        Package(output.file, path.stat().st_size, sha256_of(path), tester.run(output))
        for output in outputs
        for path in [workspace.staging / output.file]
    )
    if request.require_tests:
        _require_tests(packages)
    del tester  # its solver holds the channels' indexes in memory
    return verification.verified(workspace, packages, log.reporter)


def _prepare(workspace: Workspace, reporter: Reporter) -> tuple[RattlerBuild, list[RenderedOutput]]:
    request = workspace.request
    verification.check_promises(request)
    preflight = Preflight(request, reporter)
    reporter.step("checking the recipe, its requirements and its sources")
    examination = preflight.examine(workspace, probe_urls=False)
    _stop_on_failures(request, examination.checks, reporter)
    given, fetch = request.given_sources, preflight.fetcher.fetch
    workspace.link_sources({s.file: given.get(s.file) or fetch(s) for s in request.job.sources})
    return preflight.rattler_build, examination.outputs


def _without_network(workspace: Workspace) -> Workspace:
    request = workspace.request
    platforms = {machine.host_platform(), request.job.platform}
    channels = cached_channels(request.channels, platforms, workspace.root / "offline")
    remove_tree(workspace.staging)
    return replace(workspace, request=replace(request, channels=channels))


def run(workspace: Workspace, reporter: Reporter) -> Outcome:
    request = workspace.request
    log_path = request.output / receipts.STATE_FOLDER / "logs" / f"{request.job.name}.log"
    log_path.parent.mkdir(parents=True, exist_ok=True)
    digest = receipts.inputs_digest(request)
    rattler_build, outputs = _prepare(workspace, reporter)

    with log_path.open("w", encoding="utf-8", buffering=1) as file:
        log = BuildLog(log_path, file, reporter)
        reporter.note(f"log: {log_path}")
        try:
            packages = _make_packages(workspace, outputs, rattler_build, log)
        except NetworkDown:
            reporter.warn("the channels cannot be reached; going on with the packages in the cache")
            packages = _make_packages(_without_network(workspace), outputs, rattler_build, log)

    reporter.step(f"moving into {request.output}")
    _promote(workspace, packages)
    receipt = receipts.receipt_bytes(request, packages)
    replace_all({receipts.receipt_path(request, digest): receipt})
    return Outcome(packages, log=log_path, compiler_cache=_cache_use(workspace.ccache_log))
