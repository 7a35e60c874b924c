"""One job from plan to channel: check, fetch, build, test, verify, promote."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from feedstock_gen.build import (
    cache_use,
    compiling,
    preflight,
    promotion,
    provenance,
    receipts,
    recipe_copy,
    sbom,
    verification,
)
from feedstock_gen.build.build_record import BuildRecord
from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.log import BuildLog, CacheClash, NetworkDown
from feedstock_gen.build.package_tests import PackageTester
from feedstock_gen.build.recipe_scripts import Scripts
from feedstock_gen.build.results import Package, Result
from feedstock_gen.build.session import Session
from feedstock_gen.build.source_tokens import SourceTokens
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels.addresses import STATE_FOLDER
from feedstock_gen.channels.offline import cached_channels
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine
from feedstock_gen.tools.files import remove_tree, sha256_of


def _check(workspace: Workspace, reporter: Reporter) -> None:
    session, job = workspace.session, workspace.job
    verification.check_promises(session.project, job)
    reporter.step("checking the recipe, its requirements and its sources")
    failures = []
    for check in preflight.examine(session, job, probe_urls=False):
        if check.status != "failed":
            continue
        if check.name == "run requirements" and not workspace.options.require_tests:
            reporter.warn(f"{check.name}: {check.explanation}")
        else:
            failures.append(f"  {check.name}: {check.explanation}".replace("\n", "\n    "))
    if failures:
        raise WorkError("\n".join([f"{job.name} cannot be built:", *failures]))


def _require_tests(packages: tuple[Package, ...]) -> None:
    if skipped := [
        f"  {Path(package.file).name}: `{test.name}`: {test.explanation}"
        for package in packages
        for test in package.tests
        if test.status == "skipped"
    ]:
        raise WorkError(
            "\n".join(["--require-tests: these tests could not run:", *skipped]),
            "Nothing was put into the channel.",
        )


def _prepare(workspace: Workspace, reporter: Reporter) -> Inputs:
    inputs = Inputs(workspace.recipe, workspace.options)
    for reason in dict.fromkeys(inputs.unknown):
        reporter.note(f"this job is built every time: {reason}")
    fetch = workspace.session.fetcher.fetch
    downloads = {s.file: fetch(s, reporter) for s in workspace.job.sources if not s.path}
    recipe_copy.write(workspace, inputs, downloads)
    if workspace.access.warning:
        reporter.warn(workspace.access.warning)
    return inputs


def _make_packages(
    workspace: Workspace, extra: dict[str, Any], log: BuildLog
) -> tuple[Package, ...]:
    """Builds, tests and verifies the job's packages in the workspace's channel."""
    remove_tree(workspace.channel)
    compiling.run(workspace, log)
    if workspace.options.shard:
        return ()
    paths = {output: workspace.channel / output.file for output in workspace.recipe.outputs}
    if unmade := [path.name for path in paths.values() if not path.exists()]:
        raise log.failure(f"rattler-build did not make {', '.join(unmade)}")
    provenance.finish(workspace, extra)
    tester = PackageTester(workspace, log)
    packages = tuple(
        Package(output.file, path.stat().st_size, sha256_of(path), tester.run(output))
        for output, path in paths.items()
    )
    if workspace.options.require_tests:
        _require_tests(packages)
    return verification.verified(workspace, packages, log.reporter)


def _dependencies(workspace: Workspace, packages: tuple[Package, ...]) -> dict[str, set[str]]:
    """Names, for each platform, the packages of other jobs that these were built or tested with."""
    platforms = {"build": machine.host_platform(), "host": workspace.job.platform}
    names: dict[str, set[str]] = {platform: set() for platform in platforms.values()}
    made = [PackageFile.read(workspace.channel / package.file) for package in packages]
    own_files, own_names = {each.file for each in made}, {each.name for each in made}
    for package in made:
        for kind, record in BuildRecord(package.path).resolved():
            if f"{record['subdir']}/{record['fn']}" not in own_files:
                names[platforms[kind]].add(record["name"])
        names[platforms["host"]] |= set(map(spec_name, package.depends)) - own_names
    return names


def _deliver(
    workspace: Workspace, inputs: Inputs, packages: tuple[Package, ...], reporter: Reporter
) -> Result:
    options = workspace.options
    reporter.step(f"moving into {options.output}")
    for package in packages:
        sbom.write(workspace, inputs, workspace.channel / package.file)
    # The receipt comes first, so that a kill right after the promotion costs no second build.
    if touched := inputs.touched():
        receipts.forget(options, inputs)
    else:
        receipts.write(options, inputs, packages, _dependencies(workspace, packages))
    packages, replaced = promotion.promote(workspace, packages, reporter)
    for path in touched:
        reporter.warn(f"{path} changed during the build, so the next `build` runs this job again")
    return Result(job=workspace.job, packages=packages, replaced=replaced)


def _without_network(workspace: Workspace) -> Workspace:
    session, options = workspace.session, workspace.options
    channels = cached_channels(options.channels, workspace.job.platform, workspace.root / "offline")
    options = replace(options, channels=channels)
    return replace(
        workspace, session=Session(session.project, session.selection, options), options=options
    )


def run(workspace: Workspace, reporter: Reporter) -> Result:
    _check(workspace, reporter)
    inputs = _prepare(workspace, reporter)
    extra = provenance.extra_of(workspace, inputs, reporter)
    secrets = [
        os.environ.get(name, "")
        for name in Scripts(workspace.recipe.folder, workspace.recipe.outputs).secrets
    ]
    secrets += SourceTokens(workspace.recipe).for_logs
    log_path = workspace.options.output / STATE_FOLDER / "logs" / f"{workspace.job.name}.log"
    log_path.parent.mkdir(parents=True, exist_ok=True)
    with log_path.open("w", encoding="utf-8", buffering=1) as file:
        log = BuildLog(log_path, file, reporter, secrets)
        reporter.note(f"log: {log_path}")
        try:
            packages = _make_packages(workspace, extra, log)
        except CacheClash:
            reporter.warn("an environment could not be made; starting once more")
            packages = _make_packages(workspace, extra, log)
        except NetworkDown:
            if workspace.recipe.names_channels:
                raise  # other channels would change the packages' hash
            reporter.warn("the channels cannot be reached; going on with the packages in the cache")
            packages = _make_packages(_without_network(workspace), extra, log)
    result = (
        _deliver(workspace, inputs, packages, reporter) if packages else Result(job=workspace.job)
    )
    use, uncached = cache_use.cache_use(workspace), cache_use.uncached(workspace)
    return replace(result, log=log_path, compiler_cache=use, uncached=uncached)
