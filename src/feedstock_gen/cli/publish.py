"""`publish`."""

import os
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.tools.cache import Cache

if TYPE_CHECKING:
    from feedstock_gen.channels.addresses import Channels
    from feedstock_gen.feedstock.project import Project
    from feedstock_gen.publish.whole_jobs import Recipes

Destination = Annotated[
    str, typer.Option("--to", metavar="CHANNEL", help="A folder, s3://BUCKET/NAME or a server.")
]
AllowLicensed = Annotated[
    bool, typer.Option("--allow-licensed", help="The channel may have packages such as TensorRT's.")
]
SkipExisting = Annotated[
    bool, typer.Option("--skip-existing", help="Pass over a file that is there with other content.")
]
RequireGpuBuilds = Annotated[
    bool | None,
    typer.Option(
        "--require-gpu-builds/--allow-cpu-only",
        help="Hold back a release that lacks any of its CUDA builds, or hold back none. By default "
        "one is held back if it would take the channel's users off the GPU.",
        show_default=False,
    ),
]
TrustedPublishing = Annotated[
    bool,
    typer.Option(
        "--trusted-publishing", help="Upload to prefix.dev as this CI job, with attestations."
    ),
]
Prune = Annotated[
    bool, typer.Option("--prune", help="Drop a folder's index entries whose files are gone.")
]
NoInstallCheck = Annotated[
    bool, typer.Option("--no-install-check", help="Do not solve the packages' requirements.")
]


def dependency_channels(project: "Project", extra: list[str] | None) -> "Channels | None":
    # A project may name a folder channel that is absent here, or that this command will make.
    try:
        return options.channels_of(project, extra)
    except InputError as error:
        if extra:
            raise
        console.warn(f"the packages' requirements are not solved: {error.message}")
        return None


def _recipes(project: "Project", start: Path, folder: Path) -> "Recipes":
    """Leaves out the bundled ones, which may share no more than a name with a package's recipe."""
    from feedstock_gen.feedstock.existing.folder import nearest_root
    from feedstock_gen.publish.whole_jobs import Recipes

    root = nearest_root(start)
    own = {
        name: recipe
        for name, recipe in project.recipes.items()
        if root and recipe.folder in (root / "recipe", root / "recipes" / name)
    }
    return Recipes(own, project.recipes.keys() if root and folder == root / "output" else None)


def publish(
    context: typer.Context,
    to: Destination,
    allow_licensed: AllowLicensed = False,
    skip_existing: SkipExisting = False,
    require_gpu_builds: RequireGpuBuilds = None,
    trusted_publishing: TrustedPublishing = False,
    no_install_check: NoInstallCheck = False,
    prune: Prune = False,
    channel: options.ExtraChannels = None,
    output_dir: options.OutputDir = None,
    cache_dir: options.CacheDir = None,
    as_json: options.Json = False,
) -> None:
    """Verify the built packages, and add them to a channel."""
    from feedstock_gen.channels import indexing
    from feedstock_gen.channels.addresses import STATE_FOLDER
    from feedstock_gen.channels.destinations import destination
    from feedstock_gen.cli import fleet_report
    from feedstock_gen.publish.publishing import PublishOptions, publish_packages, read_packages

    project = options.open_project(context, needs_jobs=False)
    folder = options.output_folder(context, output_dir)
    with progress() as reporter, ExitStack() as held:
        cache = Cache.at(cache_dir)
        target = destination(to, cache, reporter, trusted=trusted_publishing, prune=prune)
        # A build must not replace a package between its check and its upload.
        if os.access(folder / STATE_FOLDER / "receipts", os.W_OK) and target.address != str(folder):
            held.enter_context(indexing.held(folder, reporter.note))
        packages = read_packages(folder)
        chosen = PublishOptions(
            allow_licensed=allow_licensed,
            skip_existing=skip_existing,
            require_gpu_builds=require_gpu_builds,
            dependencies=None if no_install_check else dependency_channels(project, channel),
            recipes=_recipes(project, context.obj, folder),
        )
        report = publish_packages(project, packages, target, reporter, chosen)
    results = list(report.results.values())
    if as_json:
        answer = {"channel": target.address, "packages": list(map(asdict, results))}
        console.print_json(answer | {"machines": fleet_report.outcomes_json(report.fleet)})
    else:
        print(f"Channel: {target.address}")
        rows = [(r.status, f"{r.file}: {r.detail}" if r.detail else r.file) for r in results]
        console.print_table((), rows, indent="  ")
        fleet_report.print_outcomes("Each machine now gets:", report.fleet)
    for result in results:
        if result.warning:
            console.warn(f"{result.file}: {result.warning}")
    for warning in report.warnings:
        console.warn(warning)
    if report.to_build:
        raise WorkError(
            f"these jobs were held back: {', '.join(sorted(report.to_build))}",
            f"Build them again, or remove their packages from {folder}.",
        )
    if reasons := [f"  {reason}" for reason in sorted(report.incomplete)]:
        raise WorkError(
            "\n".join(["GPU users would get the CPU build:", *reasons]),
            "Those releases were held back. Build what they lack, and publish again."
            + " If that is intended, pass --allow-cpu-only." * (not require_gpu_builds),
        )
