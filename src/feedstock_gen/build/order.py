"""Puts the jobs of one `build` in order, each after the jobs that make what it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from feedstock_gen.build import receipts, suppliers
from feedstock_gen.build.requirements import Requirements, requirements_of
from feedstock_gen.build.session import Session
from feedstock_gen.build.sources import with_given_sources
from feedstock_gen.channels.addresses import local_folder
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.versions import spec_name


@dataclass(frozen=True, kw_only=True)
class Step:
    session: Session = field(compare=False)
    job: Job
    needs: tuple[str, ...] = ()
    """The names of the earlier jobs that make what it needs."""
    needed_by: str | None = None
    """The name of the job that it is built for, unless the user asked for it."""


@dataclass(frozen=True)
class MissingRequirement:
    """A requirement that no channel has and no recipe makes."""

    job: Job
    kind: str
    spec: str


@dataclass
class BuildOrder:
    steps: list[Step] = field(default_factory=list)
    missing: list[MissingRequirement] = field(default_factory=list)
    up_to_date: list[Job] = field(default_factory=list)
    """The dependencies that are built already, and so have no step."""

    @property
    def dependencies(self) -> list[Job]:
        return [step.job for step in self.steps if step.needed_by]


class _Planner:
    def __init__(self, session: Session, asked: Sequence[Job], reporter: Reporter) -> None:
        self.session, self.asked, self.reporter = session, asked, reporter
        self.order = BuildOrder()

    def _makers_of_missing(self, job: Job, environments: Sequence[Requirements]) -> Iterator[Job]:
        session = self.session
        missing: dict[str, dict[str, str]] = {}
        for each in environments:
            for spec in session.solve(job, each.specs, each.platform).missing:
                missing.setdefault(each.platform, {}).setdefault(spec, each.kind)
        given = [name for name, _ in session.options.sources]
        for platform, kinds in missing.items():
            jobs, unmade = suppliers.jobs_making(
                session.project,
                replace(job, platform=platform),
                list(kinds),
                session.selection,
                given,
            )
            self.order.missing += [MissingRequirement(job, kinds[spec], spec) for spec in unmade]
            yield from jobs

    def _makers_of_built(self, job: Job, environments: Sequence[Requirements]) -> Iterator[Job]:
        """Yields the jobs behind the packages that `job` takes from the output folder."""
        session = self.session
        for each in environments:
            for record in session.solve(job, each.specs, each.platform).records:
                specs = [s for s in each.specs if spec_name(s) == record.name.normalized]
                path = local_folder(record.url)
                if specs and path and path.is_relative_to(session.options.output):
                    user, package = replace(job, platform=each.platform), PackageFile.read(path)
                    if maker := suppliers.job_remaking(
                        session.project, user, package, specs, session.selection
                    ):
                        yield maker

    def _can_stay(self, job: Job) -> bool:
        if receipts.earlier_packages(self.session, job, self.session.options.for_dependency):
            return True
        if by_hand := suppliers.sources_by_hand(self.session.project, job):
            self.reporter.warn(
                f"{job.name} is not up to date, and its packages are used as they are: building it "
                f"again takes --source {by_hand[0]}=PATH"
            )
        return bool(by_hand)

    def add(self, job: Job, users: Sequence[Job] = (), *, is_built: bool = False) -> bool:
        """Adds a job after its dependencies, and tells whether it has a step.

        `users` leads from the job that was asked for to the one that needs this one. A job that
        `is_built` gets no step if it is up to date.
        """
        if any(step.job == job for step in self.order.steps):
            return True
        chain = [user.recipe for user in users]
        # A package that is there already may have been built to break such a circle.
        if is_built and (job in self.order.up_to_date or job.recipe in chain):
            return False
        if job.recipe in chain:
            circle = " -> ".join([*chain[chain.index(job.recipe) :], job.recipe])
            raise InputError(
                f"these recipes need each other's packages, so none can come first: {circle}",
                "Add a channel that has one of them with --channel, or drop the requirement.",
            )
        self.reporter.step(f"asking the channels for what {job.name} needs")
        environments = requirements_of(self.session, job, "build", "host", "run", "test")
        makers = [(each, False) for each in self._makers_of_missing(job, environments)]
        if self.session.options.with_deps:
            makers += [(each, True) for each in self._makers_of_built(job, environments)]
        needs: list[str] = []
        for maker, is_there in makers:
            given = with_given_sources(self.session, maker, self.asked)
            if maker.name not in needs and self.add(given, (*users, job), is_built=is_there):
                needs.append(maker.name)
        if is_built and not needs and self._can_stay(job):
            self.order.up_to_date.append(job)
            return False
        needed_by = users[-1].name if users else None
        step = Step(session=self.session, job=job, needs=tuple(needs), needed_by=needed_by)
        self.order.steps.append(step)
        return True


def with_dependencies(session: Session, jobs: Sequence[Job], reporter: Reporter) -> BuildOrder:
    """Orders the jobs after their dependencies. Nothing is downloaded or built."""
    planner = _Planner(session, jobs, reporter)
    for job in jobs:
        planner.add(job)
    return planner.order
