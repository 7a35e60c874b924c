"""The environments that a job needs, from its rendered outputs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import rattler

from feedstock_gen.build.session import Session
from feedstock_gen.channels import solver
from feedstock_gen.feedstock import graph
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine


@dataclass(frozen=True)
class Requirements:
    """The specs of one environment, less those that the job's own packages meet."""

    kind: str
    """build, host, run or test."""
    platform: str
    """In a cross build, the build environment is for this machine."""
    specs: tuple[str, ...]
    own: tuple[RenderedOutput, ...] = field(compare=False)
    """The job's packages that it can have."""


def meets(output: RenderedOutput, spec: str) -> bool:
    return (
        output.name == spec_name(spec)
        and solver.accepts(spec, output.version)
        and fnmatchcase(output.build.replace("*", "0000000"), rattler.MatchSpec(spec).build or "*")
    )


def pinned_specs(session: Session, job: Job, specs: Iterable[str]) -> tuple[str, ...]:
    """Returns the specs that hold a job's run requirements to the releases that the user pinned.

    A repackaged wheel takes any TensorRT 10, but with `--tensorrt 10.9` no other will do.
    """
    pins = (
        f"{name}=={release}"
        for name in map(spec_name, specs)
        for maker in session.project.makers_of(name)
        if maker.feedstock.library in session.selection.libraries
        if (release := graph.picked_release(session.project, job, maker))
    )
    return tuple(dict.fromkeys(pins))


def _named(specs: Iterable[str], name: str) -> list[str]:
    return [spec for spec in specs if spec_name(spec) == name]


def _specs(
    session: Session, job: Job, output: RenderedOutput
) -> Iterator[tuple[str, Iterable[str]]]:
    yield from ((kind, specs) for kind in ("build", "host") for specs in output.specs(kind))
    host, run = output.specs("host")[-1], output.specs("run")[-1]
    yield "run", (*run, *pinned_specs(session, job, run), *_named(host, "python"))
    for test in output.tests:
        yield "test", (*test.requirements, *_named(run, "cuda-version"))


def requirements_of(session: Session, job: Job, *kinds: str) -> list[Requirements]:
    """Lists the job's distinct environments of these kinds, those of staging outputs included."""
    outputs, found = session.recipe_of(job).outputs, []
    for output in outputs:
        for kind, specs in _specs(session, job, output):
            platform = machine.host_platform() if kind == "build" else job.platform
            # A package may be built with an earlier release of itself.
            own = [o for o in outputs if o.name != output.name or kind in ("run", "test")]
            others = tuple(spec for spec in specs if not any(meets(each, spec) for each in own))
            if others and kind in kinds:
                found.append(Requirements(kind, platform, others, tuple(own)))
    return list(dict.fromkeys(found))
