"""`withdraw`."""

from typing import Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.cli.publish import dependency_channels
from feedstock_gen.tools.cache import Cache


def withdraw(
    context: typer.Context,
    spec: Annotated[str, typer.Argument(help="A conda match spec, as onnxruntime=1.26.0.")],
    source: Annotated[
        str, typer.Option("--from", metavar="CHANNEL", help="A folder, or s3://BUCKET/NAME.")
    ],
    undo: Annotated[bool, typer.Option("--undo", help="List the packages again.")] = False,
    machine: Annotated[
        list[str] | None,
        typer.Option("--for", metavar="MACHINE", help="Show what it gets, in place of the fleet."),
    ] = None,
    channel: options.ExtraChannels = None,
    as_json: options.Json = False,
) -> None:
    """Take packages out of a channel's index. Their files stay, so locks still install."""
    from feedstock_gen.channels.destinations import editable_channel
    from feedstock_gen.cli import fleet_report
    from feedstock_gen.publish import fleet_guard, withdrawing
    from feedstock_gen.tools.machine import machines_named

    project = options.open_project(context, needs_jobs=False)
    spec = options.spec_of("withdraw", spec)
    machines = machines_named(machine, project.variants) if machine else project.variants.machines
    dependencies = dependency_channels(project, channel) if machines else None
    with progress() as reporter:
        target = editable_channel(source, Cache.at(), reporter)
        done = withdrawing.withdraw(spec, target, undo=undo)
        reporter.step("solving for each machine")
        changes = fleet_guard.changes(project, machines, done.before, done.after, dependencies)
    outcomes = [then for _, then in changes]
    for warning in fleet_guard.changed_specs(changes):
        console.warn(warning)
    if as_json:
        files = {"restored" if undo else "withdrawn": done.files}
        machines_json = fleet_report.outcomes_json(outcomes)
        console.print_json({"channel": target.address, **files, "machines": machines_json})
        return
    print(f"Channel: {target.address}")
    status = "restored" if undo else "withdrawn"
    console.print_table((), [(status, file) for file in done.files], indent="  ")
    if not done.files:
        print(f"  All that matches is {'listed' if undo else 'withdrawn'} already.")
    fleet_report.print_outcomes("Each machine now gets:", outcomes)
    if not machines:
        print("With a fleet in variants/, or with --for, this shows what each machine now gets.")
    if harmed := [each.machine.name for each in outcomes if each.faults]:
        console.warn(f"the channel does not serve {', '.join(harmed)}")
    if done.files and not undo:
        print("The files stay, so locks still install. Add --undo to list them again.")
