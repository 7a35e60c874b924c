"""The commands that install what `build` made, for conda and for pixi."""

import os
import shlex
import shutil
import string
from collections.abc import Sequence
from pathlib import Path

from feedstock_gen.build.requirements import pinned_specs
from feedstock_gen.build.results import Result
from feedstock_gen.build.session import Session
from feedstock_gen.channels.addresses import local_records
from feedstock_gen.choose.completion import Completion
from feedstock_gen.choose.fleet import Fleet
from feedstock_gen.cli import console
from feedstock_gen.cli.typed_command import command_with
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.platforms import PIXI_DEFAULT_GLIBC
from feedstock_gen.model.versions import version_key


def _specs(session: Session, result: Result) -> list[str]:
    """Names the built packages so that the solver takes the Python that fits the environment."""
    builds: dict[str, list[str]] = {}
    for package in result.packages:
        name, version, build = Path(package.file).stem.rsplit("-", 2)
        builds.setdefault(f"{name}={version}", []).append(build)
    specs: list[str] = []
    if session.selection.libraries:
        records = local_records(session.options.output, result.job.platform)
        depends = [s for p in result.packages for s in records[Path(p.file).name]["depends"]]
        specs += pinned_specs(session, result.job, depends)
    for start, found in builds.items():
        if len(found) == 1:
            specs.append(f"{start}={found[0]}")
        else:
            # Such a pattern could also match a build of conda-forge's, so it names our channel.
            common = os.path.commonprefix(found).rstrip(string.digits)  # noqa: RUF071
            specs.append(f"{session.options.output.as_uri()}::{start}={common}*")
    return specs


def _channel_options(session: Session) -> list[str]:
    return [word for channel in session.options.all_channels.public for word in ("-c", channel)]


def conda_line(session: Session, result: Result) -> str:
    # conda's default priority is the build's: our packages win wherever they fit.
    start = ["conda", "install", "--override-channels"]
    return shlex.join([*start, *_channel_options(session), *_specs(session, result)])


def pixi_lines(session: Session, result: Result) -> list[str]:
    job = result.job
    requires = ["pixi", "workspace", "system-requirements", "add"]
    commands = [
        ["pixi", "init", "--format", "pixi", "-p", job.platform, *_channel_options(session)],
        # pixi has this setting only in its manifest.
        ["sed", "-i", r'/^\[workspace\]/a channel-priority = "disabled"', "pixi.toml"],
    ]
    if job.variant.has_cuda:
        commands.append([*requires, "cuda", job.variant.cuda])
    if version_key(job.glibc) > version_key(PIXI_DEFAULT_GLIBC):
        commands.append([*requires, "glibc", job.glibc])
    commands.append(["pixi", "add", *_specs(session, result)])
    return [shlex.join(command) for command in commands]


def _print_lines(session: Session, result: Result) -> None:
    variant = result.job.variant
    conda, pixi = conda_line(session, result), pixi_lines(session, result)
    override = f"CONDA_OVERRIDE_CUDA={variant.cuda}"
    has_driver = shutil.which("nvidia-smi")
    if variant.has_cuda and not has_driver:
        conda, pixi[-1] = f"{override} {conda}", f"{override} {pixi[-1]}"
    print("Install with `build --install ENV`, or with conda:", f"  {conda}", sep="\n")
    print("or with pixi, in a new folder:", *(f"  {line}" for line in pixi), sep="\n")
    if variant.has_cuda:
        print(f"The packages need __cuda: {override} stands in for it where there is no driver.")


def fleet_lines(session: Session, fleet: Fleet) -> list[str]:
    command = ["conda", "install", "--override-channels", *_channel_options(session), fleet.spec]
    return [f"  {shlex.join(command)}", "Next: `feedstock-gen publish --to CHANNEL`."]


def other_way_command(completion: Completion) -> str | None:
    if not completion.other_options:
        return None
    return command_with(completion.other_options, without=("--tensorrt", "--pin"))


def other_way_lines(completion: Completion) -> list[str]:
    offer = f"Or compile the provider alone, in minutes, for {completion.other_library}:"
    return [f"{offer}\n  {command}"] if (command := other_way_command(completion)) else []


def print_next_steps(
    session: Session,
    results: Sequence[tuple[Result, Completion | None]],
    asked: Sequence[Job],
    command: str | None,
) -> None:
    # The `command` that completes the packages comes last, where it cannot be missed.
    for result, completion in results:
        if result.packages and result.job in asked and not completion:
            _print_lines(session, result)
    lacking = [(result.job, completion) for result, completion in results if completion]
    for job, completion in lacking:
        print(f"The packages of {job.name} cannot be installed yet:")
        console.print_table((), [(completion.reason,)], indent="  ")
        if not completion.options:
            print("No recipe here can make what they lack. Add a channel with --channel.")
    if command:
        print(f"Complete them with:\n  {command}")
    for line in dict.fromkeys(line for _, each in lacking for line in other_way_lines(each)):
        print(line)
