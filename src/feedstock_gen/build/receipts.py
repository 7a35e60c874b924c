"""Remembers which packages a job's inputs gave, so that an unchanged job is not built again."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.options import BuildOptions
from feedstock_gen.build.results import Package
from feedstock_gen.build.session import Session
from feedstock_gen.channels.addresses import STATE_FOLDER, local_records
from feedstock_gen.feedstock.job import Job
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.fingerprints import Tree
from feedstock_gen.tools.writing import write_file


def _file(options: BuildOptions, inputs: Inputs) -> Path:
    return options.output / STATE_FOLDER / "receipts" / f"{inputs.digest}.json"


def write(
    options: BuildOptions,
    inputs: Inputs,
    packages: tuple[Package, ...],
    dependencies: Mapping[str, Collection[str]],
) -> None:
    """Records a build. `dependencies` has each platform's packages that it was built with.

    The receipt counts only while the output channel has these very packages.
    """
    receipt = {
        "dependencies": {platform: sorted(names) for platform, names in dependencies.items()},
        "local_packages": inputs.local_packages(dependencies),
        "paths": inputs.paths_only_read(),
        "packages": list(map(asdict, packages)),
    }
    write_file(_file(options, inputs), json.dumps(receipt, indent=1).encode())


def forget(options: BuildOptions, inputs: Inputs) -> None:
    _file(options, inputs).unlink(missing_ok=True)


def earlier_packages(
    session: Session, job: Job, options: BuildOptions
) -> tuple[Package, ...] | None:
    """Gives the job's packages if it is up to date: built from these inputs, and still there."""
    if options.force or options.shard or not (options.output / STATE_FOLDER).exists():
        return None
    try:
        inputs = Inputs(session.recipe_of(job), options)
    except WorkError:
        return None  # The build's own checks report it, together with whatever else is wrong.
    packages = None if inputs.unknown else _recorded(job, options, inputs)
    tests = (test for package in packages or () for test in package.tests)
    return None if options.require_tests and any(t.status == "skipped" for t in tests) else packages


def _recorded(job: Job, options: BuildOptions, inputs: Inputs) -> tuple[Package, ...] | None:
    packages = []
    try:
        receipt = json.loads(_file(options, inputs).read_bytes())
        if receipt["local_packages"] != inputs.local_packages(receipt["dependencies"]):
            return None
        if not receipt["paths"].items() <= inputs.named_paths.items():
            return None
        indexed = local_records(options.output, job.platform)
        for entry in receipt["packages"]:
            path = options.output / entry["file"]
            checks = {key: tuple(Check(**c) for c in entry[key]) for key in ("tests", "checks")}
            package, record = Package(**entry | checks), indexed[path.name]
            if job.owner_of(path.name):
                package = replace(package, size=record["size"], sha256=record["sha256"])
            if record["sha256"] != package.sha256:
                return None
            if Tree(path).digest(options.cache) != package.sha256:
                return None
            packages.append(package)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return tuple(packages)
