"""Writes into a job's new packages where they came from, and takes this machine's paths out.

rattler-build records its folders and the channels' addresses, and leaves the host prefix in files
as a placeholder for installers to replace. All of them differ from one machine to the next.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from feedstock_gen import __version__
from feedstock_gen.build import build_record, repacking
from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels import indexing
from feedstock_gen.channels.packages import FACT_PREFIX, read_files
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools import git

# A path that only root can make, in case a program looks there before its prefix is replaced.
_BUILD_FOLDER = "/opt/feedstock-gen"
_LOCAL_CHANNEL = "file:///local-channel"
_PATHS = "info/paths.json"
_ABOUT = "info/about.json"


def facts_of(workspace: Workspace, inputs: Inputs, reporter: Reporter) -> dict[str, str]:
    """Gives the keys for `extra` in about.json. They are not among the job's inputs."""
    project, job = workspace.session.project, workspace.job
    found = {
        "version": __version__,
        "recipe": job.recipe,
        "job": job.name,
        "variant": job.variant.name,
    }
    if not project.recipes[job.recipe].feedstock.needs_driver:
        found["driver"] = "optional"
    root = project.root.resolve()
    read = [root / "variants", root / ".ci_support", workspace.recipe.folder, *inputs.digests]
    read = [path for path in read if path.is_relative_to(root)]
    # The bundled project may lie in a virtual environment inside someone else's repository.
    if git.has_files(root) and (commit := git.resolve(root)):
        found["commit"] = commit
        if git.has_uncommitted(root, read):
            found["uncommitted"] = "true"
    elif (root / ".git").exists():
        reporter.warn(f"the packages record no commit, as `git log` gives none in {root}")
    if replaced := workspace.recipe.replaced.items():
        found["replaced_sources"] = ", ".join(
            f"{name}{'/' * path.is_dir()} sha256:{inputs.digests.get(path)}"
            for name, path in replaced
        )
    return found


def _replacements(configuration: dict[str, Any]) -> dict[str, str]:
    """Gives a neutral text for each local one, in the order in which they must be replaced."""
    prefix = configuration["directories"]["host_prefix"]
    staging = str(Path(configuration["directories"]["build_dir"]).parents[1])
    # A placeholder in a binary has to keep its length.
    padded = prefix.replace(staging, _BUILD_FOLDER).partition("_placehold")[0] + "_placehold" * 26
    channels = [url.rstrip("/") for url in configuration["channels"] if url.startswith("file:")]
    return {
        prefix: padded[: len(os.fsencode(prefix))],
        f"file://{staging}": _LOCAL_CHANNEL,
        **dict.fromkeys(sorted(channels, key=len, reverse=True), _LOCAL_CHANNEL),
        staging: _BUILD_FOLDER,
    }


def _hashes(package: Path) -> list[str]:
    digests = [hashlib.sha256(), hashlib.md5(usedforsecurity=False)]
    with package.open("rb") as stream:
        while block := stream.read(2**20):
            for digest in digests:
                digest.update(block)
    return [digest.hexdigest() for digest in digests]


def _rewrite(package: Path, facts: Mapping[str, str], renamed: Mapping[str, str]) -> None:
    configuration = build_record.BuildRecord(package).configuration
    prefix, replacements = configuration["directories"]["host_prefix"], _replacements(configuration)
    info = read_files(package, [build_record.FILE, _PATHS, _ABOUT])

    paths = json.loads(info[_PATHS])
    holders = {p["_path"]: p for p in paths["paths"] if p.get("prefix_placeholder") == prefix}
    if holders:
        old, new = prefix.encode(), replacements[prefix].encode()
        for name, sha256 in repacking.replace_in_files(package, holders, old, new).items():
            holders[name]["sha256"] = sha256
        info[_PATHS] = json.dumps(paths, indent=2).encode()

    about = json.loads(info[_ABOUT])
    about["extra"] = about.get("extra", {}) | {FACT_PREFIX + k: v for k, v in facts.items()}
    info[_ABOUT] = json.dumps(about, indent=2).encode()
    for local, neutral in (dict(renamed) | replacements).items():
        info = {name: text.replace(local.encode(), neutral.encode()) for name, text in info.items()}
    repacking.replace_info(package, info)


def finish(workspace: Workspace, facts: Mapping[str, str]) -> None:
    """Rewrites each package of the job, in the workspace's channel."""
    paths = {output.file: workspace.channel / output.file for output in workspace.recipe.outputs}
    # In build order, so that an output records the final hashes of those before it.
    *earlier, last = sorted(paths.values(), key=lambda path: path.stat().st_mtime_ns)
    renamed = dict(workspace.access.public_urls)
    for path in earlier:
        before = _hashes(path)
        _rewrite(path, facts, renamed)
        renamed |= zip(before, _hashes(path), strict=True)
    _rewrite(last, facts, renamed)
    indexing.change(workspace.channel, add=paths)
