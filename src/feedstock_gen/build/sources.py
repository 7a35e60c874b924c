"""Gives each job the files and folders of --source that are meant for it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from feedstock_gen.build import recipe_sources
from feedstock_gen.build.session import Session
from feedstock_gen.feedstock import graph
from feedstock_gen.feedstock.job import WHEEL, Job, JobSource
from feedstock_gen.model.errors import InputError, WorkError, suggest
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.fingerprints import Tree


def _digest(name: str, path: Path, cache: Cache) -> str:
    if not path.exists():
        raise InputError(f"--source {name}: {path} does not exist")
    tree = Tree(path, {cache.root}.__contains__)
    if tree.special_files:
        raise InputError(
            f"--source {name}: {tree.special_files[0]} is a named pipe, socket or device",
            "rattler-build copies only files, folders and links. Remove it, or give a copy.",
        )
    return tree.digest(cache)


def _given(source: JobSource, path: Path, digest: str) -> JobSource:
    """Gives `source` as `path` stands for it, or unchanged if a file has none of its hashes."""
    if path.is_dir():
        if source.name == WHEEL:
            raise InputError(f"--source {WHEEL}: {path} is a folder; give the wheel itself")
        return JobSource(source.name, source.name, (digest,), is_folder=True, path=path)
    if digest not in source.sha256:
        return source
    # Another of its hashes may be another kind of file, which rattler-build tells by the name.
    file = path.name if source.url and digest != source.sha256[0] else source.file
    return replace(source, file=file, sha256=(digest,), size=path.stat().st_size, path=path)


def with_given_sources(session: Session, job: Job, asked: Sequence[Job] = ()) -> Job:
    """Applies --source to a job. For a dependency, `asked` has the jobs that the user asked for.

    A file finds its job by its sha256. A folder goes to a dependency only if no job that was asked
    for has a source of that name, and a recipe's own sources are never replaced in a dependency.
    """
    taken = {source.name for each in asked for source in each.sources}
    sources, others = job.sources, {}
    for name, path in session.options.sources:
        digest = _digest(name, path, session.options.cache)
        if not any(source.name == name for source in sources):
            others[name] = path
        elif not (path.is_dir() and name in taken):
            sources = tuple(_given(s, path, digest) if s.name == name else s for s in sources)
    return replace(job, sources=sources, replaced_sources={} if asked else others)


def _is_used_by(session: Session, job: Job, name: str) -> bool:
    project = session.project
    recipe = project.recipes[job.recipe]
    # A job that completes a wheel may need only some of its release's sources.
    if recipe.completes_wheel(job.compiled) and name in project.release_of_job(job).sources:
        return True
    try:
        return name in session.recipe_of(job).replaced
    except WorkError:
        return True  # The job's own checks report this, together with whatever else is wrong.


def refuse_unused(session: Session, jobs: Sequence[Job], reporter: Reporter) -> None:
    """Stops on a --source that none of the command's jobs has taken."""
    sources = [source for job in jobs for source in job.sources]
    libraries = {name for job in jobs for name in graph.picked_releases(session.project, job)}
    for name, path in session.options.sources:
        listed = [source for source in sources if source.name == name]
        if listed and not any(source.path == path for source in listed):
            digest = _digest(name, path, session.options.cache)
            expected = dict.fromkeys(f"\n  {s.file}: {' or '.join(s.sha256)}" for s in listed)
            raise WorkError(
                f"--source {name}: {path} has sha256 {digest}, which is not listed:"
                + "".join(expected),
                "Get the file again, list its hash, or unpack it and give the folder.",
            )
        if listed or any(_is_used_by(session, job, name) for job in jobs):
            continue
        if not (session.options.with_deps and name in libraries):
            own = (source for job in jobs for source in session.recipe_of(job).own_sources)
            offered = dict.fromkeys([*(s.name for s in sources), *map(recipe_sources.name_of, own)])
            raise InputError(f"--source: this job has no source {name!r}", suggest(name, offered))
        reporter.note(f"--source {name} is not used: nothing needs to be built from it")
