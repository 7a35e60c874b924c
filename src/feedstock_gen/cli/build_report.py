"""What `build` prints: the plan before, and the packages and the environment after."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from feedstock_gen.build.order import Step
from feedstock_gen.build.results import INSTALLABLE, Result
from feedstock_gen.build.session import Session
from feedstock_gen.cli import console
from feedstock_gen.cli.estimate import Estimate
from feedstock_gen.feedstock.job import Job, JobSource
from feedstock_gen.model.checks import Check, counted

if TYPE_CHECKING:
    from feedstock_gen.build.environment import Environment

_COMPILED = {
    "nothing": "nothing: the libraries are the wheel's, and the headers are the source's",
    "provider": "the TensorRT provider alone; the rest is the wheel's",
    "core": "the core and the TensorRT provider; the CUDA provider is the wheel's",
}


def planned_packages(job: Job) -> list[str]:
    return [each.file_name.removesuffix(".conda") for each in job.outputs]


def _source_line(source: JobSource, downloads: Mapping[str, int | None] | None) -> str:
    if source.path:
        return str(source.path)
    if downloads is None:
        return f"{source.file} ({console.size_text(source.size)})" if source.size else source.file
    if size := downloads.get(source.file):
        return f"{source.file} ({console.size_text(size)} to download)"
    is_needed = source.file in downloads
    return f"{source.file} ({'to download, size unknown' if is_needed else 'nothing to download'})"


def _time(hours: float, kind: str = "") -> str:
    if hours < 1.5:
        return f"{max(round(hours * 60), 1)} {kind}minutes"
    return f"{round(hours) if hours >= 10 else round(hours, 1):g} {kind}hours"


def _estimate_facts(estimate: Estimate) -> dict[str, list[str]]:
    """Gives the lines of the plan, by their titles."""
    total = f"about {_time(estimate.cpu_hours, 'CPU ')}"
    if estimate.gpu_archs:
        total += f" for {counted(estimate.gpu_archs, 'GPU architecture')}"
    if estimate.compilers > 1:
        shared = _time(estimate.cpu_hours / estimate.compilers)
        total += f", or {shared} with {estimate.compilers} compilers at once"
    facts = {"estimate": [f"{total}, less what the compiler cache holds"]}
    if estimate.quicker:
        time = f"takes about {_time(estimate.quicker_cpu_hours or 0, 'CPU ')}"
        facts["quicker"] = [estimate.quicker, f"It {'; '.join([time, *estimate.quicker_differs])}."]
    return facts


def plan_text(
    step: Step, downloads: Mapping[str, int | None] | None, estimate: Estimate | None
) -> str:
    session, job, options = step.session, step.job, step.session.options
    license_at = session.project.license_of(job)
    facts = {
        "needed by": [step.needed_by] if step.needed_by else [],
        "packages": planned_packages(job),
        **{axis: [version] for axis, version in job.libraries.items()},
        "compiled": [_COMPILED[job.compiled]]
        if session.project.recipes[job.recipe].completes_wheel(job.compiled)
        else [],
        "gpu archs": [" ".join(job.gpu_archs)] if job.gpu_archs else [],
        "sources": [_source_line(source, downloads) for source in job.sources],
        "license": [license_at] if license_at else [],
        "channels": [", ".join([str(options.output), *options.channels.public])],
        **(_estimate_facts(estimate) if estimate else {}),
    }
    lines = [f"{job.recipe} {job.release} for {job.platform}, variant {job.variant.name}"]
    for title, values in facts.items():
        lines += [f"  {'' if i else title:<10} {value}" for i, value in enumerate(values)]
    return "\n".join(lines)


def total_text(count: int, downloads: Iterable[Mapping[str, int | None]]) -> str:
    sizes = {file: size for of_job in downloads for file, size in of_job.items()}
    jobs = counted(count, "job")
    if not sizes:
        return f"{jobs}, with no source to download."
    known = [size for size in sizes.values() if size is not None]
    amounts = [console.size_text(sum(known))] if known else []
    if len(known) < len(sizes):
        amounts.append(f"{counted(len(sizes) - len(known), 'file')} of unknown size")
    return f"{jobs}, with sources to download: {' and '.join(amounts)}."


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _short_row(check: Check) -> tuple[str, str]:
    """Leaves out how to build a missing package, since the summary ends with that."""
    return console.check_row(replace(check, remedy=""))


def _print_checks(tests: Sequence[Check], checks: Sequence[Check]) -> None:
    """Prints the checks. Without --verbose it counts what passed, and shows the rest."""
    if console.verbose():
        console.print_table((), map(console.check_row, (*tests, *checks)), indent="    ")
        return
    # A test that passed with a remark, such as "under qemu", says less than a plain pass.
    rows = [_short_row(test) for test in tests if test.status != "passed" or test.detail]
    rows += [_short_row(check) for check in checks if check.status != "passed" and check.applies]
    plain_tests = sum(test.status == "passed" and not test.detail for test in tests)
    passed_checks = sum(check.status == "passed" for check in checks)
    passed = [counted(plain_tests, "test")] if plain_tests else []
    if passed_checks:
        passed.append(f"{counted(passed_checks, 'check')} of `verify`")
    if passed:
        rows.insert(0, ("passed", " and ".join(passed)))
    rows += [("GPUs", c.detail) for c in checks if c.name == "gpus" and c.status == "passed"]
    console.print_table((), rows, indent="    ")


def print_result(session: Session, result: Result, *, is_installable: bool) -> None:
    output, shard = session.options.output, None if result.packages else session.options.shard
    if shard:
        end = " into the compiler cache." if result.compiler_cache else ". Nothing of it is cached."
        print(f"Compiled shard {shard.number} of {shard.count}{end}")
    elif not is_installable:
        print(f"{'Unchanged' if result.up_to_date else 'Built'}, but not installable:")
    else:
        print("Up to date (--force builds it again):" if result.up_to_date else "Built:")
    for package in result.packages:
        print(f"  {_shown(output / package.file)}  {console.size_text(package.size)}")
        tests = package.tests or [Check("untested", "warning", "the recipe gives it no tests")]
        _print_checks(tests, [check for check in package.checks if check.name != INSTALLABLE])
    for old in result.replaced:
        file, moved_to = (_shown(output / path) for path in (old.file, old.moved_to))
        print(f"Replaced {file}; the old build is now at {moved_to}")
    if result.packages and (note := session.project.release_of_job(result.job).note):
        print(note)
    if use := result.compiler_cache:
        total = use.hits + use.misses
        print(f"Compiler cache: {use.hits} of {total} hits ({use.hits / total:.0%})")
    if past := result.uncached:
        print(f"Past the compiler cache: {past.text}")
    if shard:
        print("A shard makes no package: merge the shards' caches, and build without --shard.")


def _print_reports(environment: "Environment") -> None:
    """Names only the packages of which there is something to say, such as that it ran on a GPU."""

    def is_shown(check: Check) -> bool:
        if check.name == "gpu" and check.status == "skipped":
            return False  # the summary goes on to say so, once
        return check.name == "gpu" if check.status == "passed" else check.applies

    for report in environment.reports:
        if shown := [check for check in report.checks if console.verbose() or is_shown(check)]:
            print(f"  {Path(report.file).stem}")
            console.print_table((), map(console.check_row, shown), indent="    ")
    passed = sum(c.status == "passed" for report in environment.reports for c in report.checks)
    packages = counted(len(environment.reports), "package")
    print(f"  {counted(passed, 'check')} of `verify --prefix` passed, in {packages}")


def print_environment(environment: "Environment", job: Job) -> None:
    prefix = shlex.quote(str(environment.prefix))
    if not environment.is_new:
        print(f"Changes to {prefix}:" if environment.changes else f"{prefix} needed no change.")
        rows = [(each.action, each.name, each.detail) for each in environment.changes]
        console.print_table((), rows, indent="  ")
    if environment.failed:
        print(f"The environment {prefix} was made, but it failed `verify`:")
    else:
        print(f"Installed into {prefix}:")
    _print_reports(environment)
    if environment.failed:
        return
    if job.variant.has_cuda and not environment.on_gpu:
        print("Nothing has run on a GPU yet.")
        if environment.has_gpu_test:
            print("On a machine that has one, prove it with:")
            print(f"  feedstock-gen verify --prefix {prefix} --gpu")
    print("Use it with one of:")
    if environment.python:
        print(f"  {prefix}/bin/python YOUR_SCRIPT.py")
    print(f'  export PATH={prefix}/bin:"$PATH"', f"  conda activate {prefix}", sep="\n")
