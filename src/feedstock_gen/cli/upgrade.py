"""`upgrade`."""

from typing import TYPE_CHECKING, Annotated

import typer

from feedstock_gen import __version__
from feedstock_gen.cli import console
from feedstock_gen.model.errors import FeedstockError, InputError, WorkError
from feedstock_gen.tools import writing

if TYPE_CHECKING:
    from feedstock_gen.maintain.upgrade import Upgrade


def _report(plan: "Upgrade") -> None:
    rows: list[tuple[str, str]] = [
        ("converted", "\n".join([f"{path}, from Windows-1252; check these lines:", *each.lines]))
        for path, each in plan.converted.items()
    ]
    rows += [(str(d.action), f"{d.path}: {d.note}" if d.note else d.path) for d in plan.decisions]
    if plan.install:
        rows.append(("set", f"`install` in variants/ci.yaml to {plan.install}"))
    if plan.rendered:
        paths = [change.path for change in plan.rendered] if console.verbose() else []
        rows.append(("rendered", "\n".join([f"generated files: {len(plan.rendered)}", *paths])))
    if plan.is_needed and not rows:
        rows += [("wrote" if content else "removed", path) for path, content in plan.writes.items()]
    console.print_table((), rows, indent="  ")
    if plan.jobs_came or plan.jobs_went:
        print("Jobs that went (-) and came (+):")
        print(*(f"- {j}" for j in plan.jobs_went), *(f"+ {j}" for j in plan.jobs_came), sep="\n")
    elif plan.is_needed:
        print("No job came or went.")
    if diffs := [decision.diff for decision in plan.decisions if decision.diff]:
        print("These changes could not be merged, and your files lack them:")
        print(*diffs, sep="", end="")
        console.warn(
            f"files not merged: {len(diffs)}. Their recipes may not build until you make those "
            "changes by hand. Then, or to do without them, run `feedstock-gen upgrade --keep FILE`."
        )
    for warning in plan.warnings:
        console.warn(warning)


def upgrade(
    context: typer.Context,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if there is something to do.")
    ] = False,
    recipe: Annotated[
        list[str] | None,
        typer.Option("--recipe", metavar="NAME", help="Also add this bundled recipe."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option("--keep", metavar="FILE", help="Take this file as merged, just as it is."),
    ] = None,
) -> None:
    """Bring the project up to this version of feedstock-gen, and keep your edits."""
    from feedstock_gen.generate.load.loader import find_root
    from feedstock_gen.maintain.upgrade import plan_upgrade

    if not (root := find_root(context.obj)):
        raise InputError(
            f"no project here: neither {context.obj.resolve()} nor a folder above it has variants/",
            "Start one with `feedstock-gen init DIR`, or name one with -C DIR.",
        )
    try:
        with writing.holding(root, console.say):
            plan = plan_upgrade(root, recipe or (), keep or ())
            if not check:
                plan.apply()
    except FeedstockError as error:
        error.hint = f"Nothing was changed. {error.hint}".strip()
        raise
    if not plan.is_needed:
        print(f"The project is up to date with feedstock-gen {__version__}.")
    elif check:
        print(f"An upgrade to feedstock-gen {__version__} would do this:")
    else:
        print(f"Upgraded the project to feedstock-gen {__version__}:")
    _report(plan)
    if check and plan.is_needed:
        raise WorkError("the project is out of date", "Run `feedstock-gen upgrade`.")
