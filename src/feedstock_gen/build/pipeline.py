"""One job from plan to channel: check, fetch, build, test, verify, promote."""

from collections import Counter
from pathlib import Path

from feedstock_gen.build import receipts, verification
from feedstock_gen.build.log import BuildLog
from feedstock_gen.build.package_tests import PackageTester
from feedstock_gen.build.preflight import Preflight, parallel_jobs
from feedstock_gen.build.reporter import Reporter
from feedstock_gen.build.request import CacheUse, Check, Outcome, Package, Request
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import solver
from feedstock_gen.tools.files import PARTIAL, locked, replace_all, sha256_of, uninterrupted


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
            solver.index(output)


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


def run(workspace: Workspace, reporter: Reporter) -> Outcome:
    request = workspace.request
    job = request.job
    log_path = request.output / receipts.STATE_FOLDER / "logs" / f"{job.name}.log"
    log_path.parent.mkdir(parents=True, exist_ok=True)
    digest = receipts.inputs_digest(request)

    verification.check_promises(request)
    preflight = Preflight(request, reporter)
    rattler_build, fetcher = preflight.rattler_build, preflight.fetcher
    reporter.step("checking the recipe, its requirements and its sources")
    examination = preflight.examine(workspace, probe_urls=False)
    _stop_on_failures(request, examination.checks, reporter)

    workspace.link_sources(
        {s.file: request.given_sources.get(s.file) or fetcher.fetch(s) for s in job.sources}
    )
    jobs, why = parallel_jobs(request)
    if request.recipe.compiles:
        reporter.note(f"parallel compilers: {jobs} ({why})")
    workspace.write_machine_settings(jobs)

    with log_path.open("w", encoding="utf-8", buffering=1) as file:
        log = BuildLog(log_path, file, reporter)
        reporter.note(f"log: {log_path}")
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
            for output in examination.outputs
            for path in [workspace.staging / output.file]
        )
    if request.require_tests:
        _require_tests(packages)
    del preflight, tester  # their solvers hold the channels' indexes in memory
    packages = verification.verified(workspace, packages, reporter)

    reporter.step(f"moving into {request.output}")
    _promote(workspace, packages)
    receipt = receipts.receipt_bytes(request, packages)
    replace_all({receipts.receipt_path(request, digest): receipt})
    return Outcome(packages, log=log_path, compiler_cache=_cache_use(workspace.ccache_log))
