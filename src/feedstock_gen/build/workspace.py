"""A job's work folder: where its recipe, its sources and rattler-build's output lie."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from feedstock_gen.build.channel_access import ChannelAccess
from feedstock_gen.build.job_recipe import JobRecipe
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.build.requirements import requirements_of
from feedstock_gen.build.session import Session
from feedstock_gen.channels.solver import arch_for
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools import process
from feedstock_gen.tools.files import locked, remove_tree, uninterrupted


@dataclass(frozen=True)
class Workspace:
    session: Session
    job: Job
    options: BuildOptions
    """The command's, less what does not hold for this job."""
    root: Path

    @property
    def recipe(self) -> JobRecipe:
        return self.session.recipe_of(self.job)

    @property
    def copy(self) -> Path:
        """The copy of the recipe, which has a stand-in for each folder above the original."""
        original = self.recipe.folder
        depth = max(len(original.parents), 2)
        return self.root.joinpath("tree", *["_up"] * (depth - 1), original.name)

    @property
    def channel(self) -> Path:
        """rattler-build's output folder. Only tested packages leave it, and no staging cache."""
        return self.root / "out"

    @property
    def ccache_log(self) -> Path:
        return self.root / "ccache-stats.log"

    @property
    def searched(self) -> tuple[str, ...]:
        """The channels that rattler-build searches for a build, after its output folder."""
        options = self.options
        return (options.channels if self.recipe.names_channels else options.all_channels).addresses

    @cached_property
    def cuda_arch(self) -> str | None:
        """The GPU to make the job's environments for, if one of their packages asks for some.

        This machine's own has no say, since the packages may be meant for others.
        """
        wanted = requirements_of(self.session, self.job, "build", "host", "run", "test")
        solutions = (self.session.solve(self.job, each.specs, each.platform) for each in wanted)
        records = [record for solution in solutions for record in solution.records]
        depends = [spec for each in wanted for spec in each.specs]
        own = (specs for each in self.recipe.outputs for specs in each.specs("run_constraints"))
        return arch_for(
            chain(depends, *(record.depends for record in records)),
            chain(*own, *(record.constrains for record in records)),
        )

    @cached_property
    def access(self) -> ChannelAccess:
        return ChannelAccess(self.options.channels, self.options.cache, self.root)


@contextmanager
def open_workspace(
    session: Session, job: Job, options: BuildOptions, reporter: Reporter
) -> Iterator[Workspace]:
    """Gives a job its work folder. A second build of that job waits for the first."""
    root = options.cache.work_folder(f"build {options.output} {job.name}")
    if " " in str(root):
        raise WorkError(f"builds cannot run under {root}", "Set TMPDIR to a path with no space.")
    waiting = f"waiting for another build of {job.name}"
    with locked(root.with_suffix(".lock"), lambda: reporter.note(waiting)):
        if root.exists():
            process.end_orphans(root)
            remove_tree(root)
        root.mkdir()
        try:
            yield Workspace(session, job, options, root)
        finally:
            with uninterrupted():
                if not os.environ.get("FEEDSTOCK_GEN_KEEP_WORK"):
                    remove_tree(root)
