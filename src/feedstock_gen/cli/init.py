"""`init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from feedstock_gen.cli import console


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if absent.")]) -> None:
    """Write a working project. Overwrites nothing."""
    from feedstock_gen.maintain import init as starting

    count, wrote_gitignore = starting.init(folder)
    print(f"Wrote {count} files into {folder}. Next:")
    print(f"  cd {shlex.quote(str(folder))}")
    print("  feedstock-gen matrix --why")
    print("  feedstock-gen build example --variant cpu --python 3.12")
    if count and not wrote_gitignore:
        console.say("Your .gitignore was left as it is; add /output/ and /sources/ to it.")
    if starting.own_requirement().startswith(("file:", "git+file:")):
        console.say("Before CI runs, set `install` in variants/ci.yaml to an address it can reach.")
