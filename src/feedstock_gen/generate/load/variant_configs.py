"""Reads the files of `variant_configs`: conda's own variant configs, which lie under ours."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.model.errors import Problem, ProjectError
from feedstock_gen.model.variant_keys import Value, Zipped
from feedstock_gen.tools import yaml_reader

_SELECTOR = re.compile(r"#\s*\[.*\]\s*$", re.MULTILINE)
_TRAILING_ZERO = re.compile(r"([-:,] +|[\[,])(\d+\.\d*0)(?= *(?:[,\]#]|$))", re.MULTILINE)
# The project's `channels` and platforms stand for these.
_NOT_TAKEN = ("channel_sources", "channel_targets", "target_platform", "build_platform")


def find(root: Path, name: str) -> Path | None:
    """Looks for a listed file from the project's root, and then from variants/."""
    return next((path for path in (root / name, root / "variants" / name) if path.is_file()), None)


def _copy_to_read(file: Path, shown_as: str, folder: Path) -> Path:
    text = yaml_reader.decode(file.read_bytes(), shown_as)
    # rattler-build follows `# [selector]` comments only under conda-build's file name.
    copy = folder / ("conda_build_config.yaml" if _SELECTOR.search(text) else "variants.yaml")
    folder.mkdir()
    # It also reads an unquoted 1.10 as 1.1, which conda-build and conda-smithy do not.
    copy.write_text(_TRAILING_ZERO.sub(r'\1"\2"', text), "utf-8")
    return copy


def _groups(config: VariantConfig, shown_as: str) -> Iterator[Zipped]:
    columns = {
        key: values
        for key, values in config.values.items()
        if key not in _NOT_TAKEN and values and all(isinstance(v, Value) for v in values)
    }
    for counts in VariantConfig(columns, config.zip_keys).uneven_zips():
        cause = f"keys that are zipped need as many values each, but {counts}"
        raise ProjectError([Problem(shown_as, 1, cause)])
    for group in config.zip_keys:
        if zipped := {key: columns.pop(key) for key in group if key in columns}:
            yield [
                dict(zip(zipped, row, strict=True)) for row in zip(*zipped.values(), strict=True)
            ]
    yield from ([{key: value} for value in values] for key, values in columns.items())


def read(files: dict[str, Path], platforms: Sequence[str]) -> dict[str, tuple[Zipped, ...]]:
    """Gives each platform's keys. `files` are by their listed names, and a later one wins."""
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        copies = []
        for index, (name, file) in enumerate(files.items()):
            copies.append(_copy_to_read(file, name, Path(scratch, str(index))))
            # Each file is read on top of those before it, so that an error names the right one.
            for platform in platforms:
                try:
                    config = rendering.read_variant_config(
                        copies, platform, build_platform=platform
                    )
                except rendering.RenderError as error:
                    cause = error.message.replace(str(copies[-1]), name)
                    raise ProjectError([Problem(name, 1, cause)]) from None
                if len(copies) == len(files):
                    found[platform] = tuple(_groups(config, name))
    return found
