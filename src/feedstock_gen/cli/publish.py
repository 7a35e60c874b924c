"""`publish`."""

from dataclasses import asdict
from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.model.errors import InputError, WorkError


def publish(
    context: typer.Context,
    to: Annotated[
        str, typer.Option("--to", metavar="CHANNEL", help="A folder, s3://BUCKET/NAME or a server.")
    ],
    allow_licensed: Annotated[
        bool,
        typer.Option("--allow-licensed", help="The channel may have packages such as TensorRT's."),
    ] = False,
    skip_existing: Annotated[
        bool,
        typer.Option("--skip-existing", help="Pass over a file that is there with other bytes."),
    ] = False,
    check_picks: Annotated[
        bool, typer.Option("--check-picks", help="Then ask the solver what a folder gives users.")
    ] = False,
    output_dir: options.OutputDir = None,
    cache_dir: options.CacheDir = None,
    as_json: options.Json = False,
) -> None:
    """Verify the built packages, and add them to a channel."""
    from feedstock_gen.cli.progress import progress
    from feedstock_gen.ship import destinations, picks
    from feedstock_gen.ship import publish as publishing
    from feedstock_gen.ship.packages import packages_in
    from feedstock_gen.tools.cache import Cache

    project = options.open_project(context)
    checks = []
    with progress() as reporter:
        target = destinations.destination(to, Cache.at(cache_dir), reporter)
        folder = target.path if isinstance(target, destinations.Folder) else None
        if check_picks and not folder:
            raise InputError("--check-picks works on a folder", "Publish to one first.")
        packages = packages_in(options.output_folder(context, output_dir))
        results = publishing.publish(
            project,
            packages,
            target,
            reporter,
            allow_licensed=allow_licensed,
            skip_existing=skip_existing,
        )
        if check_picks and folder:
            reporter.step("asking the solver")
            checks = picks.check_picks(
                folder, packages_in(folder), options.channels_of(project, ())
            )

    if as_json:
        answer = {"channel": target.address, "packages": [asdict(result) for result in results]}
        console.print_json(answer | ({"picks": list(map(asdict, checks))} if check_picks else {}))
    else:
        print(f"Channel: {target.address}")
        rows = [(r.status, r.file, r.detail) for r in results] + [
            (c.status, c.name, c.detail) for c in checks
        ]
        console.print_table((), [(status, f"{a}: {b}" if b else a) for status, a, b in rows], "  ")
    if wrong := sum(check.status == "failed" for check in checks):
        raise WorkError(
            f"the solver answers {wrong} of {len(checks)} requests wrongly",
            "It passes over a build whose requirements are in no channel; `check` names those.",
        )
