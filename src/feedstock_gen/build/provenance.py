"""Writes into a job's new packages where they came from, and takes out paths and tokens.

rattler-build records its folders and the channels' addresses, and leaves the host prefix in files
as a placeholder for installers to replace. All of them differ from one machine to the next.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from feedstock_gen import __version__
from feedstock_gen.build import build_record, job_record, repacking
from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.source_tokens import SourceTokens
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
_MAY_HOLD_TOKENS = ("info/recipe/", "info/tests/", "info/hash_input.json")


def _facts(workspace: Workspace, inputs: Inputs, reporter: Reporter) -> dict[str, str]:
    project, job = workspace.session.project, workspace.job
    found = {
        "version": __version__,
        "recipe": job.recipe,
        "job": job.name,
        "variant": job.variant.name,
    }
    if not project.recipes[job.recipe].feedstock.needs_driver:
        found["driver"] = "optional"
    if project.recipes[job.recipe].feedstock.needs_license:
        found["licensed"] = "true"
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


def extra_of(workspace: Workspace, inputs: Inputs, reporter: Reporter) -> dict[str, Any]:
    """Gives the keys for `extra` in about.json. They are not among the job's inputs."""
    job = workspace.job
    recipe = workspace.session.project.recipes[job.recipe]
    record = job_record.JobRecord(
        packages=sorted(output.file for output in workspace.recipe.outputs),
        recipe_files=job_record.recipe_files(recipe, job.release, inputs.is_left_out),
        release=job.release,
        build_number=recipe.feedstock.build_number,
    )
    facts = _facts(workspace, inputs, reporter)
    return {FACT_PREFIX + key: fact for key, fact in facts.items()} | {
        job_record.KEY: asdict(record)
    }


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


def _rewrite(
    workspace: Workspace,
    package: Path,
    configuration: dict[str, Any],
    extra: Mapping[str, Any],
    renamed: Mapping[str, str],
) -> None:
    tokens = SourceTokens(workspace.recipe)
    prefix, replacements = configuration["directories"]["host_prefix"], _replacements(configuration)
    info = read_files(package, [build_record.FILE, _PATHS, _ABOUT])

    paths = json.loads(info[_PATHS])
    holders = {p["_path"]: p for p in paths["paths"] if p.get("prefix_placeholder") == prefix}
    # pip compiles modules in the host prefix. Python corrects that path when it imports them.
    bytecode = {p["_path"]: p for p in paths["paths"] if p["_path"].endswith(".pyc")}
    holders |= {n: bytecode[n] for n in repacking.files_holding(package, bytecode, prefix.encode())}
    if holders:
        old, new = prefix.encode(), replacements[prefix].encode()
        level = repacking.compression_level(compiles=workspace.job.compiles)
        for name, sha256 in repacking.replace_in_files(package, holders, old, new, level).items():
            holders[name]["sha256"] = sha256
        info[_PATHS] = json.dumps(paths, indent=2).encode()

    about = json.loads(tokens.masked(_ABOUT, info[_ABOUT]))
    about["extra"] = about.get("extra", {}) | dict(extra)
    info[_ABOUT] = json.dumps(about, indent=2).encode()
    for local, neutral in (dict(renamed) | replacements).items():
        info = {name: text.replace(local.encode(), neutral.encode()) for name, text in info.items()}

    def edited(name: str, content: bytes) -> bytes | None:
        # It has the URLs of every release's sources, and rattler-build does not read it.
        if re.match(r"info/recipe/\W?feedstock\.ya?ml", name):
            return None
        content = info.get(name, content)
        return tokens.masked(name, content) if name.startswith(_MAY_HOLD_TOKENS) else content

    repacking.edit_info(package, edited)


def finish(workspace: Workspace, extra: Mapping[str, Any]) -> None:
    """Rewrites each package of the job, in the workspace's channel."""
    paths = {output.file: workspace.channel / output.file for output in workspace.recipe.outputs}
    # In build order, so that an output records the final hashes of those before it.
    in_order = sorted(paths.values(), key=lambda path: path.stat().st_mtime_ns)
    records = {path: build_record.BuildRecord(path) for path in in_order}
    built_with = {package["fn"] for each in records.values() for _, package in each.resolved()}
    renamed = dict(workspace.access.public_urls)
    for path, record in records.items():
        before = _hashes(path) if path.name in built_with else []
        _rewrite(workspace, path, record.configuration, extra, renamed)
        renamed |= zip(before, _hashes(path) if before else [], strict=True)
    indexing.change(workspace.channel, add=paths)
