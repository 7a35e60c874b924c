"""Moves a job's packages into the output channel, and the builds that they replace out of it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from feedstock_gen.build.job_record import JobRecord
from feedstock_gen.build.results import Package, Replaced, sbom_name
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels import indexing
from feedstock_gen.channels.addresses import STATE_FOLDER
from feedstock_gen.channels.packages import PackageFile, package_paths
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.naming import python_of_pin
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools.files import link_or_copy, sha256_of
from feedstock_gen.tools.writing import Disposable

_AFTER_THE_VARIANT = re.compile(r"(_py\d+t?)?_h[0-9a-f]{7}_\d+$")


def _variant(package: PackageFile) -> str:
    """Reads a package's variant from its record, or else from its build string."""
    return package.recorded.get("variant") or _AFTER_THE_VARIANT.sub("", package.build)


def _python(package: PackageFile) -> str | None:
    pin = (package.info("hash_input.json") or {}).get("python")
    return python_of_pin(pin) if pin and package.subdir != "noarch" else None


def _share_a_place(old: PackageFile, new: PackageFile) -> bool:
    """Tells whether two builds of one name and version are for the same variant and Python."""
    # Several variants of a feedstock may make one package, and it records only one of them.
    has_same_keys = (old.info("hash_input.json") or {}) == new.info("hash_input.json")
    is_same_variant = _variant(old) == _variant(new) or (has_same_keys and "job" in old.recorded)
    return is_same_variant and len({_python(old), _python(new)} - {None}) < 2


def _rivals(workspace: Workspace, current: Sequence[PackageFile]) -> list[str]:
    """Lists the other builds in the output channel that `current` takes the place of."""
    found, own = [], {package.file for package in current} | workspace.options.kept
    for subdir in (workspace.job.platform, "noarch"):
        for path in package_paths(workspace.options.output / subdir):
            file = f"{subdir}/{path.name}"
            namesakes = [p for p in current if path.name.rsplit("-", 2)[:2] == [p.name, p.version]]
            # A damaged file says nothing of itself, so it is left where it is.
            with suppress(WorkError):
                if file not in own and any(
                    _share_a_place(PackageFile.read(path), new) for new in namesakes
                ):
                    found.append(file)
    return found


def _dropped(workspace: Workspace, current: Sequence[PackageFile], old: Iterable[str]) -> set[str]:
    """Lists the outputs that were made together with the `old` files, and are made no longer."""
    output, job = workspace.options.output, workspace.job
    recipe = workspace.session.project.recipes[job.recipe]
    found, made = set(), {package.name for package in current}
    for file in old:
        with suppress(WorkError):
            for sibling in JobRecord.of(PackageFile.read(output / file)).packages:
                if Path(sibling).name.rsplit("-", 2)[0] in made or not (output / sibling).exists():
                    continue
                # With the recipe unchanged, it is only this selection that leaves the output out.
                package = PackageFile.read(output / sibling)
                is_stale = JobRecord.of(package).changed_files(recipe)
                if is_stale and package.recorded.get("job") == job.name:
                    found.add(package.file)
    return found


def _stays(workspace: Workspace, new: PackageFile, reporter: Reporter) -> bool:
    """Tells whether the output channel keeps the copy that the file's owner has made."""
    owner, path = workspace.job.owner_of(new.path.name), workspace.options.output / new.file
    if not owner or path.name not in indexing.read_index(path.parent).records:
        return False
    try:
        old = PackageFile.read(path)
        if (old.metadata, old.info("paths.json")) == (new.metadata, new.info("paths.json")):
            return True
        if old.recorded.get("job") != owner:
            return False
    except WorkError:
        return False
    reporter.warn(
        f"{new.file} stays as its owner, {owner}, made it, and this job's copy differs. "
        "Build that job too if the recipe has changed."
    )
    return True


def _keep_aside(output: Path, file: str) -> Replaced:
    """Gives the file and its SBOM a second name, in a folder that no solver or `publish` reads."""
    folder = Path(STATE_FOLDER, "replaced", sha256_of(output / file)[:12])
    for name in (file, sbom_name(file)):
        source, target = output / name, output / folder / name
        if source.exists():
            link_or_copy(source, target)
    return Replaced(file, str(folder / file))


def _change(
    workspace: Workspace, current: Sequence[PackageFile], added: dict[str, Path]
) -> tuple[Replaced, ...]:
    output = workspace.options.output
    gone = set(_rivals(workspace, current))
    overwritten = {file for file in added if (output / file).exists()}
    gone |= _dropped(workspace, current, gone | overwritten)
    replaced = tuple(_keep_aside(output, file) for file in sorted(gone | overwritten))
    sboms: dict[Path, Path | None] = {output / sbom_name(file): None for file in gone}
    for file, path in added.items():
        sboms[output / sbom_name(file)] = Path(sbom_name(str(path)))
    known = indexing.entries_in(workspace.channel)
    # Builds solve against this channel, and an entry with no file would make them fail.
    indexing.change(output, add=added, take_out=gone, prune=True, also=sboms, known=known)
    return replaced


def promote(
    workspace: Workspace, packages: tuple[Package, ...], reporter: Reporter
) -> tuple[tuple[Package, ...], tuple[Replaced, ...]]:
    """Gives the packages as the output channel now has them, and the builds that they replace."""
    staged = [PackageFile.read(workspace.channel / package.file) for package in packages]
    with indexing.held(workspace.options.output):
        added: dict[str, Path] = {
            new.file: Disposable(new.path) for new in staged if not _stays(workspace, new, reporter)
        }
        replaced = _change(workspace, staged, added)
        promoted = tuple(
            p if p.file in added else replace(p, size=path.stat().st_size, sha256=sha256_of(path))
            for p in packages
            for path in [workspace.options.output / p.file]
        )
    return promoted, replaced


def clear_rivals(workspace: Workspace, packages: tuple[Package, ...]) -> tuple[Replaced, ...]:
    """Moves aside the builds that have been put beside an up-to-date job's packages."""
    current = [PackageFile.read(workspace.options.output / package.file) for package in packages]
    if not _rivals(workspace, current):
        return ()
    with indexing.held(workspace.options.output):
        return _change(workspace, current, {})
