"""Whether requirements solve, and if not, which are in no channel and how to make them."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedstock_gen.build.request import Request
from feedstock_gen.engine.planner import plan_recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.plan import Selection, Variant
from feedstock_gen.model.versions import version_key
from feedstock_gen.tools import machine, solver


@dataclass(frozen=True)
class Shortfall:
    missing: tuple[str, ...]
    """The specs that no channel has a package for."""
    detail: str


def _command_for(request: Request, spec: str) -> str | None:
    """The command that builds a package for `spec` in this project."""
    project, job = request.project, request.job
    cuda = Variant(job.variant.cuda).name
    for recipe in sorted(project.makers_of(solver.spec_name(spec)), key=lambda r: r.name):
        library = project.variants.libraries.get(recipe.feedstock.library or "")
        releases = sorted(
            library.releases if library else recipe.feedstock.releases, key=version_key
        )
        picked = [version for version in job.libraries.values() if version in releases]
        for release in (r for r in (*picked, *reversed(releases)) if solver.accepts(spec, r)):
            selection = Selection((cuda,), (job.platform,), release=release)
            try:
                if not plan_recipe(project, recipe, selection).jobs:
                    continue
            except InputError:
                break
            words = [f"feedstock-gen build {recipe.name} --variant {cuda} --release {release}"]
            words += [f"--platform {job.platform}"] * (job.platform != machine.host_platform())
            words += ["--accept-license"] * recipe.feedstock.needs_license
            return " ".join(words)
    return None


def shortfall(
    request: Request, channels: solver.Solver, specs: Sequence[str], platform: str
) -> Shortfall | None:
    """None if `specs` solve on a machine like the job's target."""
    job = request.job
    cuda = job.variant.cuda if job.variant.has_cuda else None
    # A dependency may need a newer glibc than the job's own floor.
    ours = solver.virtual_packages()["__glibc"]
    virtual = solver.virtual_packages(max(ours, job.glibc, key=version_key), cuda)
    try:
        channels.solve(specs, platform, virtual)
    except solver.Unsolvable as error:
        real = [spec for spec in specs if not spec.startswith("__")]
        missing = tuple(spec for spec in real if not channels.candidates(spec, platform))
        if not missing:
            return Shortfall((), "\n".join(error.message.splitlines()[:14]))
        commands = dict.fromkeys(filter(None, (_command_for(request, spec) for spec in missing)))
        ways = [f"`{command}`" for command in commands] or ["a recipe of your own"]
        return Shortfall(
            missing,
            f"no channel has {', '.join(map(repr, missing))} for {platform}. "
            f"Build it with {' and '.join(ways)}, or add a channel that has it with --channel.",
        )
    return None
