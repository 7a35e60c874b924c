"""Sorts a fleet into classes: the machines that a conda client cannot tell apart.

A client that lacks `__cuda_arch` sees only the platform and the driver's `__cuda`, so the machines
of one class must share a build.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from feedstock_gen.choose.advice import choose_and_advise
from feedstock_gen.choose.candidates import Offers
from feedstock_gen.choose.chooser import Chooser, Found, NothingServes, platform_for
from feedstock_gen.choose.own_jobs import is_for_tegra
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.gpu.toolkit import cuda_of_driver
from feedstock_gen.model.machines import Machine, together


@dataclass(frozen=True, kw_only=True, eq=False)
class MachineClass:
    machines: Sequence[Machine]
    cuda: str | None
    """Their `__cuda`. It is None with no GPU, or where a machine's driver does not tell it."""
    chooser: Chooser
    """For all of them together."""
    found: Found
    arch: str | None = None
    """Set where they need a spec of their own, as others with their driver may need another."""


def _groups(machines: Iterable[Machine], key: Callable[[Machine], Hashable]) -> list[list[Machine]]:
    groups: dict[Hashable, list[Machine]] = {}
    for machine in machines:
        groups.setdefault(key(machine), []).append(machine)
    return list(groups.values())


class Classifier:
    def __init__(
        self, project: Project, recipe: Recipe, selection: Selection, *, from_source: bool
    ) -> None:
        self.project, self.recipe, self.selection = project, recipe, selection
        self.from_source = from_source
        self._offers: Offers = {}

    def chooser(self, machines: Sequence[Machine]) -> Chooser:
        machine, selection = together(machines), self.selection
        if not machine.gpus:  # what is asked of the GPU builds does not bind it
            selection = replace(selection, variants=(), libraries={}, archs=())
            return Chooser(self.project, self.recipe, selection, machine)
        return Chooser(self.project, self.recipe, selection, machine, self._offers)

    def class_of(self, machines: Sequence[Machine], cuda: str | None) -> MachineClass:
        chooser = self.chooser(machines)
        found = chooser.search(from_source=self.from_source or bool(self.selection.archs))
        # By the driver alone, an Arm server that is not in the fleet would get Tegra's build.
        arch = chooser.machine.cuda_arch if is_for_tegra(found.job) else None
        return MachineClass(machines=machines, cuda=cuda, chooser=chooser, found=found, arch=arch)

    def _alone(self, machines: Sequence[Machine], cuda: str | None) -> MachineClass:
        try:
            return self.class_of(machines, cuda)
        except NothingServes:
            chooser = self.chooser(machines)  # this raises too, with the nearest thing that works
            asked = (chooser.recipe, chooser.selection, chooser.machine)
            choose_and_advise(self.project, *asked, from_source=self.from_source)
            raise

    def _whole_or_parts(self, machines: list[Machine], cuda: str | None) -> list[MachineClass]:
        by_arch = _groups(machines, lambda machine: machine.cuda_arch)
        if len(by_arch) == 1:
            return [self._alone(machines, cuda)]
        try:
            whole = self.class_of(machines, cuda)
        except NothingServes:
            whole = None
        if whole and not whole.found.goals_missed:
            return [whole]
        parts = [replace(self._alone(each, cuda), arch=each[0].cuda_arch) for each in by_arch]
        if whole and all(part.found.goals_missed >= whole.found.goals_missed for part in parts):
            return [whole]
        return parts

    def classes(self, machines: Sequence[Machine]) -> Iterator[MachineClass]:
        placed = (replace(m, platform=platform_for(m, self.selection)) for m in machines)
        for alike in _groups(placed, lambda machine: (machine.platform, bool(machine.gpus))):
            # A `__cuda` that is not known may be any other machine's.
            has_drivers = all(machine.tells_cuda for machine in alike if machine.gpus)

            def cuda(machine: Machine, has_drivers: bool = has_drivers) -> str | None:
                is_known = has_drivers and machine.gpus
                return cuda_of_driver(self.project.variants, machine.driver) if is_known else None

            for group in _groups(alike, cuda):
                yield from self._whole_or_parts(group, cuda(group[0]))
