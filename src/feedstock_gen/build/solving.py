"""Prepares rattler-build's solves of a job, and explains one that fails."""

from collections.abc import Iterator
from typing import Any

from feedstock_gen.build.log import CacheClash, NetworkDown, Unresolved
from feedstock_gen.build.requirements import requirements_of
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels.addresses import local_records
from feedstock_gen.channels.solver import Record, Solver, strong_exports
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools.machine import host_platform


def lend_packages(workspace: Workspace) -> None:
    """Makes sure that rattler-build finds the packages which our solver gives the job."""
    session, job, access = workspace.session, workspace.job, workspace.access
    outputs, output = workspace.recipe.outputs, workspace.options.output
    chosen: dict[str, list[Record]] = {host_platform(): [], job.platform: []}
    # A sibling that is installed for a build brings its run requirements along.
    for each in requirements_of(session, job, "build", "host", "run"):
        chosen[each.platform] += session.solve(job, each.specs, each.platform).records
    for platform, records in chosen.items():
        if workspace.recipe.names_channels:
            # It does not search the output folder, and a run export may ask for anything there.
            names = {record["name"] for record in local_records(output, platform).values()}
            names -= {each.name for each in outputs} | {r.name.normalized for r in records}
            records += session.solver.strict_offers([output.as_uri()], names, platform)
        missed = access.missed(session.solver, workspace.searched, records, platform)
        access.lend(missed, outputs, workspace.channel)


def builds_with_own_packages(workspace: Workspace) -> bool:
    """Tells whether one of the job's packages may go into a build or host environment."""
    session, job, outputs = workspace.session, workspace.job, workspace.recipe.outputs
    own = {output.name for output in outputs}
    for each in requirements_of(session, job, "build", "host"):
        solution = session.solve(job, each.specs, each.platform)
        if solution.cause or any(record.name.normalized in own for record in solution.records):
            return True
    return any(own & output.named_in("build", "host") for output in outputs)


def _conflicts(workspace: Workspace, solver: Solver) -> Iterator[str]:
    session, job, outputs = workspace.session, workspace.job, workspace.recipe.outputs
    made = {output.name for output in outputs if (workspace.channel / output.file).exists()}
    own = {output.name for output in outputs}

    def siblings(part: dict[str, Any], kind: str) -> set[str]:
        pins = (
            spec for spec in part.get("requirements", {}).get(kind, ()) if isinstance(spec, dict)
        )
        return made & {pin.get("pin_subpackage", {}).get("name") for pin in pins}

    for output in (each for each in outputs if not (workspace.channel / each.file).exists()):
        for part, tools, libraries in zip(
            output.parts, output.specs("build"), output.specs("host"), strict=True
        ):
            specs = [*tools, *siblings(part, "build")]
            build = session.solve(job, specs, host_platform(), solver)
            direct = [r for r in build.records if r.name.normalized in map(spec_name, specs)]
            specs = [*libraries, *siblings(part, "host")]
            specs += [spec for record in direct for spec in strong_exports(record)]
            host = session.solve(job, specs, job.platform, solver)
            for kind, solution in {"build": build, "host": host}.items():
                # A sibling that is yet to be built is missing, and that is no reason.
                if solution.conflict or set(map(spec_name, solution.missing)) - own:
                    name = part.get("name", output.name)
                    yield f"the {kind} requirements of {name} do not solve:\n{solution.cause}"


def explained(workspace: Workspace, failure: Unresolved) -> WorkError:
    """Finds the reason by solving again, now with the job's packages and the run exports."""
    solver = workspace.session.solver.with_first(workspace.channel)
    if solver.is_offline:
        return NetworkDown(failure.message, failure.hint)
    if conflict := next(_conflicts(workspace, solver), None):
        return WorkError(f"{failure.message}\n{conflict}", failure.hint)
    hint = (
        "The requirements solve, so a package could not be downloaded or installed. Check the "
        "network, the logins, the disk, and that each channel has the files that it lists. If "
        "other builds ran at the same time, give them a RATTLER_CACHE_DIR each."
    )
    return CacheClash(failure.message, f"{hint} {failure.hint}")
