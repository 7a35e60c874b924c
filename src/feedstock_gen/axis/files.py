"""Reads the files that an axis changes, and writes them back."""

import difflib
from collections.abc import Callable, Iterator
from pathlib import Path

from feedstock_gen.axis.builds import Draft, Renderer
from feedstock_gen.feedstock.existing import configs
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.tools import writing
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.yaml_text import YamlText

# Those for which conda-forge-pinning has compilers.
_PLATFORMS = (
    *("linux-64", "linux-aarch64", "linux-ppc64le"),
    *("osx-64", "osx-arm64", "win-64", "win-arm64"),
)


def renderer_of(feedstock: FeedstockFolder, cache: Cache, say: Callable[[str], None]) -> Renderer:
    """Makes a renderer of the feedstock's jobs or, before a rerender, of every platform."""
    stacks = configs.ci_stacks(feedstock) or configs.pinning_stacks(
        feedstock, _PLATFORMS, configs.pinning_file(cache, say)
    )
    return Renderer(feedstock, stacks)


def read_draft(feedstock: FeedstockFolder) -> Draft:
    config_file = (feedstock.recipe_folder / "conda_build_config.yaml", *feedstock.own_configs)[-1]
    return Draft(
        recipe=YamlText(feedstock.text_of(feedstock.recipe_file)),
        config_file=config_file,
        config=feedstock.text_of(config_file),
    )


def _texts(feedstock: FeedstockFolder, draft: Draft) -> dict[Path, str]:
    edited = {draft.config_file: draft.config, feedstock.recipe_file: draft.recipe.text}
    return edited | dict(draft.scripts)


def diff(feedstock: FeedstockFolder, draft: Draft) -> Iterator[str]:
    for path, text in _texts(feedstock, draft).items():
        name = path.relative_to(feedstock.root).as_posix()
        old, old_name = feedstock.text_of(path), f"a/{name}" if path.exists() else "/dev/null"
        yield from difflib.unified_diff(
            old.splitlines(), text.splitlines(), old_name, f"b/{name}", lineterm=""
        )


def write(feedstock: FeedstockFolder, draft: Draft) -> None:
    contents = {
        path: writing.saved_like(path.read_bytes() if path.exists() else b"", text)
        for path, text in _texts(feedstock, draft).items()
    }
    writing.write_files(feedstock.root, contents)
