"""A feedstock's variant configs: its `.ci_support` files, or else conda-forge-pinning."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.model.errors import InputError, ProjectError
from feedstock_gen.tools import yaml_reader
from feedstock_gen.tools.cache import Cache

PINNING_VARIABLE = "FEEDSTOCK_GEN_PINNING"
# conda-smithy turns on the pinning's CUDA rows for a recipe that has this outside a comment.
_ASKS_FOR_CUDA = re.compile(r"""^[^#\n]*compiler\(["']cuda["']\)""", re.MULTILINE)


@dataclass(frozen=True)
class ConfigStack:
    """The files of one rattler-build call, in the order of its `-m` options: the last wins."""

    platform: str
    files: tuple[Path, ...]
    environment: Mapping[str, str] = field(default_factory=dict)
    """The variables that the files' selectors read."""

    @contextmanager
    def selecting(self) -> Iterator[None]:
        """Sets those variables while py-rattler-build, which runs in this process, reads."""
        before = {name: os.environ.get(name) for name in self.environment}
        os.environ.update(self.environment)
        try:
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


def pinning_file(cache: Cache, say: Callable[[str], None] = lambda _: None) -> Path:
    """Finds conda-forge-pinning's config: the one that the user names, or the cache's."""
    if not (named := os.environ.get(PINNING_VARIABLE)):
        return environment_with(["conda-forge-pinning"], cache, say) / "conda_build_config.yaml"
    if not Path(named).is_file():
        raise InputError(
            f"{PINNING_VARIABLE}: {named} is not a file",
            "Name conda-forge-pinning's conda_build_config.yaml, or unset it.",
        )
    return Path(named).resolve()


def pinning_stacks(
    feedstock: FeedstockFolder, platforms: Sequence[str], pinning: Path
) -> list[ConfigStack]:
    """Lays the recipe's own configs over the pinning for each platform, as conda-smithy does."""
    has_cuda = _ASKS_FOR_CUDA.search(feedstock.recipe_file.read_text("utf-8", "replace"))
    environment = {"CF_CUDA_ENABLED": "True"} if has_cuda else {}
    files = (pinning, *feedstock.own_configs)
    return [ConfigStack(platform, files, environment) for platform in platforms]


def _platform_of(feedstock: FeedstockFolder, ci_file: Path) -> str:
    document = yaml_reader.read(ci_file, feedstock.root)
    match document.data.get("target_platform"):
        case [str(platform)] | str(platform):
            return platform
    # A recipe that uses no `target_platform` has it only in the file's name.
    if named := re.match(r"(linux|osx|win)_([a-z0-9]+)", ci_file.name):
        return f"{named[1]}-{named[2]}"
    cause = "it names no single target_platform; run `conda-smithy rerender`"
    raise ProjectError([document.problem(("target_platform",), cause)])


def ci_stacks(feedstock: FeedstockFolder) -> list[ConfigStack]:
    """Lays each `.ci_support` file, of any platform, over the recipe's own configs."""
    return [
        ConfigStack(_platform_of(feedstock, file), (*feedstock.own_configs, file))
        for file in feedstock.ci_files
    ]
