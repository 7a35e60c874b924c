"""Finds the jobs that make what another job needs, and the commands that build them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from feedstock_gen.build.requirements import meets
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock import graph
from feedstock_gen.feedstock.job import Job, Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.model.naming import read_build_string
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine


def _makes(job: Job, spec: str) -> bool:
    return any(meets(output, spec) for output in job.outputs)


def sources_by_hand(project: Project, job: Job) -> list[str]:
    """Returns the names of the sources that cannot be downloaded and are not in sources/."""
    return [
        source.name
        for source in job.sources
        if not (source.url or source.index or source.path)
        and not (project.root / "sources" / source.file).exists()
    ]


def jobs_making(
    project: Project, job: Job, specs: Sequence[str], asked: Selection, given: Collection[str] = ()
) -> tuple[list[Job], list[str]]:
    """Returns the jobs that make packages for `specs`, and the specs that no recipe can meet.

    `given` has the names of the sources that --source gave.
    """

    def made_by(candidate: Job) -> list[str]:
        return [spec for spec in left if _makes(candidate, spec)]

    def merit(candidate: Job) -> tuple[int, bool, bool, bool]:
        # The packages of one library come from one recipe, so the one that makes most wins.
        return (
            len(made_by(candidate)),
            any(source.name in given for source in candidate.sources),
            not sources_by_hand(project, candidate),
            (candidate.origin == "prebuilt") == asked.prebuilt,
        )

    left, chosen = list(specs), []
    names = {maker.name for spec in specs for maker in project.makers_of(spec_name(spec))}
    candidates = [
        candidate
        for name in sorted(names - {job.recipe})
        for candidate in graph.jobs_that_could_make(project, job, project.recipes[name], asked)
    ]
    while candidates and (made := made_by(best := max(candidates, key=merit))):
        chosen.append(best)
        left = [spec for spec in left if spec not in made]
    return chosen, left


def job_remaking(
    project: Project, job: Job, package: PackageFile, specs: Sequence[str], asked: Selection
) -> Job | None:
    """Returns the job that would make `package` today, if a recipe here made it.

    It has the package's recipe and variant, and meets `specs`. A library keeps its release, since
    that was picked from a catalog. Any other recipe takes its default release where that fits.
    """
    maker, facts = project.recipes.get(package.recipe or ""), package.recorded
    if maker is None or maker.name == job.recipe:
        return None
    pins = dict(asked.libraries)
    if facts.get("origin") == "prebuilt" and maker.feedstock.prebuilt:
        maker = project.recipes[maker.feedstock.prebuilt]
    for name in project.variants.libraries:
        own = package.version if name == maker.feedstock.library else None
        pins = ({name: release} if (release := own or facts.get(f"{name}_version")) else {}) | pins
    variant = read_build_string(facts.get("variant", package.build), project.variants.markers_of())
    like_it = replace(job, variant=variant, libraries={})
    candidates = graph.jobs_that_could_make(project, like_it, maker, replace(asked, libraries=pins))
    return next((each for each in candidates if all(_makes(each, spec) for spec in specs)), None)


def build_command(
    project: Project, recipe: Recipe, variant: str, release: str, platform: str
) -> str:
    """Returns the command that builds one job."""
    sibling = project.source_sibling(recipe)
    words = ["feedstock-gen build", f"{sibling.name} --prebuilt" if sibling else recipe.name]
    words += [f"--variant {variant}", f"--release {release}"]
    if platform != machine.host_platform():
        words.append(f"--platform {platform}")
    return " ".join(words)


def _command_for(project: Project, job: Job) -> str:
    recipe = project.recipes[job.recipe]
    words = [build_command(project, recipe, job.variant.name, job.release, job.platform)]
    words += [f"--source {name}=PATH" for name in sources_by_hand(project, job)]
    if recipe.feedstock.needs_license:
        words.append("--accept-license")
    return " ".join(words)


def remedy(project: Project, job: Job, missing: Sequence[str]) -> str:
    """Says how to get the packages that no channel has."""
    if not missing:
        return ""
    jobs, unmade = jobs_making(project, job, missing, Selection(prebuilt=job.origin == "prebuilt"))
    ways = [f"`{_command_for(project, each)}`" for each in jobs]
    if unmade:
        ways.append("a recipe of your own")
    else:
        ways[-1] += " (`build --with-deps` does that for you)"
    return f"Build it with {' and '.join(ways)}, or add a channel that has it with --channel."
