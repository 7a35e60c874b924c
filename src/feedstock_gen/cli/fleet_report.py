"""What the commands say of a fleet: which machine gets what, and why."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from feedstock_gen.cli import console
from feedstock_gen.model.checks import counted

if TYPE_CHECKING:
    from feedstock_gen.choose.fleet import Fleet
    from feedstock_gen.verify.routing import Outcome


def say_choice(fleet: "Fleet") -> None:
    machines, builds = len(fleet.assignments), len(fleet.builds)
    console.say(f"For {counted(machines, 'machine')}, {counted(builds, 'build')}:")
    for build in fleet.builds:
        console.say(f"  {build.title}")
        alike: dict[tuple[str, ...], list[str]] = {}
        for each in (each for each in fleet.assignments if each.build is build):
            alike.setdefault(each.reasons, []).append(each.machine.name)
        for reasons, names in alike.items():
            console.say(f"    {', '.join(names)}: {' '.join(reasons)}")
        if not alike:
            console.say("    For any machine with no driver.")
    if on_ptx := [each.machine.name for each in fleet.assignments if each.uses_ptx]:
        console.say(f"  These get PTX, and not machine code: {', '.join(on_ptx)}.")
    for warning in fleet.warnings:
        console.warn(warning)


def spec_lines(fleet: "Fleet") -> list[str]:
    specs: dict[str, list[str]] = {}
    for each in fleet.assignments:
        specs.setdefault(each.spec, []).append(each.machine.name)
    if list(specs) == [fleet.spec]:
        return [f"One spec gives each machine its build: {fleet.spec}"]
    lines = (f"  {spec}  for {', '.join(names)}" for spec, names in specs.items())
    return ["These specs give each machine its build:", *lines]


def as_json(fleet: "Fleet", places: Sequence[int]) -> dict[str, Any]:
    """`places` has each build's index under the key `jobs`."""
    machines = [
        {
            "name": each.machine.name,
            "job": places[fleet.builds.index(each.build)],
            "spec": each.spec,
            "ptx": each.uses_ptx,
            "reasons": each.reasons,
        }
        for each in fleet.assignments
    ]
    return {"spec": fleet.spec, "machines": machines, "warnings": fleet.warnings}


def print_outcomes(heading: str, outcomes: Iterable["Outcome"]) -> None:
    if rows := [(each.machine.name, each.text) for each in outcomes]:
        print(heading)
        console.print_table((), rows, indent="  ")


def outcomes_json(outcomes: Iterable["Outcome"]) -> list[dict[str, Any]]:
    return [
        {"name": o.machine.name, "spec": o.spec, "packages": o.files, "faults": o.faults}
        for o in outcomes
    ]
