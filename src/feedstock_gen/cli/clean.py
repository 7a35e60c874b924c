"""`clean`."""

from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.tools.cache import Cache


def clean(
    everything: Annotated[
        bool, typer.Option("--all", help="Also free the downloads, ccache and installed programs.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show.")] = False,
    cache_dir: options.CacheDir = None,
) -> None:
    """Show the caches, and free the work folders that killed builds left."""
    from feedstock_gen.maintain import clean as cleaning

    cache = Cache.at(cache_dir)
    parts = cleaning.clean(cache, everything=everything, dry_run=dry_run)
    if not parts:
        print(f"{cache.root} holds nothing.")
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
