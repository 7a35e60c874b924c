"""The `add-axis` command."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import writing
from feedstock_gen.tools.cache import Cache

if TYPE_CHECKING:
    from feedstock_gen.axis.change import Change


def _report(change: "Change") -> None:
    from feedstock_gen.axis.proof import spec_of

    gate = change.gate
    print("\nNew builds:")
    rows = {(build.stack.platform, build.name, build.build) for build in change.new_builds}
    console.print_table((), sorted(rows), indent="  ")
    others = {(build.stack.platform, build.name, build.build) for build in change.others}
    platforms = ", ".join(sorted({platform for platform, *_ in others}))
    print(
        f"\nrattler-build renders the other {len(others)} builds as before, but for their hashes, "
        f"on {platforms}."
    )
    print(f"\nUsers ask for these, which match each build with {gate.axis} and no other:")
    for name in sorted({name for _, name, _ in rows}):
        print(f'  "{spec_of(name, gate)}"')
    platforms = " and ".join(sorted({platform for platform, *_ in rows}))
    print(
        f"\nIn conda-forge's CI, each CUDA {gate.cuda} job on {platforms} gets a second job, which "
        f"compiles all its CUDA code again.\nIf {gate.axis} only adds files, such as a plugin, a "
        "separate output of the existing job would save that time."
    )
    for step in dict.fromkeys(change.draft.by_hand):
        print(f"\n{step}")


def _warn(change: "Change") -> None:
    sys.stdout.flush()
    for warning in dict.fromkeys(change.warnings):
        console.warn(warning)


def add_axis(
    context: typer.Context,
    axis: Annotated[
        str, typer.Argument(metavar="AXIS", help="tensorrt, nccl, or a name of your own.")
    ],
    host: Annotated[
        list[str] | None,
        typer.Option("--host", metavar="SPEC", help="A host requirement of the new builds."),
    ] = None,
    cmake_args: Annotated[
        list[str] | None,
        typer.Option("--cmake-arg", metavar="ARG", help="A flag for CMake in the new builds."),
    ] = None,
    cuda: Annotated[
        str | None,
        typer.Option(
            "--cuda", metavar="X.Y", help="The CUDA that gets it; the feedstock's newest otherwise."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show and prove the change, and write nothing.")
    ] = False,
    cache_dir: options.CacheDir = None,
) -> None:
    """Add a variant to an existing feedstock, in place.

    Example: feedstock-gen add-axis tensorrt --cuda 13.0
    """
    from feedstock_gen.axis import files
    from feedstock_gen.axis.change import plan_change
    from feedstock_gen.axis.request import Request
    from feedstock_gen.feedstock.existing.folder import find_feedstock
    from feedstock_gen.generate.load.catalogs import bundled_root
    from feedstock_gen.generate.load.loader import find_root, load_project
    from feedstock_gen.model.naming import cuda_version

    try:
        cuda = cuda and cuda_version(cuda)
    except ValueError as error:
        raise InputError(f"--cuda: {error}") from None
    request = Request.of(axis, cuda, host or (), cmake_args or ())
    if (feedstock := find_feedstock(context.obj)) is None:
        raise InputError(
            f"no feedstock here: {context.obj.resolve()} is in no folder with recipe/recipe.yaml",
            "Name one with -C DIR. In a project with variants/, list the axis under `axes` in the "
            "recipe's feedstock.yaml.",
        )
    # A project around the feedstock can bring axes and promises of its own.
    project = load_project(find_root(feedstock.root) or bundled_root())
    with writing.holding(feedstock.root, console.say):
        renderer = files.renderer_of(feedstock, Cache.at(cache_dir), console.say)
        change = plan_change(project, files.read_draft(feedstock), renderer, request)
        if not change.new_builds:
            cudas = " and ".join(change.gate.cudas_in(change.draft.recipe))
            print(
                f"The feedstock has {change.gate.axis} for CUDA {cudas} already; nothing changed."
            )
            _warn(change)
            return
        print("\n".join(files.diff(feedstock, change.draft)))
        # What is left to do by hand comes first, since no later run can tell it.
        _report(change)
        _warn(change)
        if not dry_run:
            files.write(feedstock, change.draft)
    print("\nNothing was written." if dry_run else "\nThen run `conda-smithy rerender`.")
