"""`clean`."""

from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.tools.cache import Cache


def clean(
    context: typer.Context,
    everything: Annotated[
        bool,
        typer.Option(
            "--all", help="Also free the downloads, ccache, programs and replaced packages."
        ),
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show.")] = False,
    output_dir: options.OutputDir = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Show the caches, and free the work folders that killed builds left."""
    from feedstock_gen.maintain import clean as cleaning

    cache, output = Cache.at(cache_dir), options.output_folder(context, output_dir)
    parts = cleaning.clean(cache, output, everything=everything, dry_run=dry_run)
    if not parts:
        print(f"{cache.root} holds nothing of feedstock-gen's.")
        return
    console.print_table(
        ("WHAT", "SIZE", "STATUS", "FOLDER"),
        [
            (part.name, console.size_text(part.size), part.status, str(part.folder))
            for part in parts
        ],
    )
    if any(part.status == "kept" for part in parts):
        print("--all frees the rest too; the next build then downloads and compiles anew.")
