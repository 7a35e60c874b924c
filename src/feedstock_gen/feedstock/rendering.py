"""Renders a recipe with rattler-build's own library: in process, and with no network."""

import io
import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import python_of_pin

# The library is imported where it is used, so that a command which renders nothing starts fast.
if TYPE_CHECKING:
    import rattler_build

RECIPE_FILE = "recipe.yaml"
CONFIG_FILE = "conda_build_config.yaml"
_OUTPUT_KEYS = ("package", "build", "requirements", "tests")
_QUOTED = r'"(?:[^"\\]|\\["\\n])*"'
_LISTS = "; a key takes a list, and zip_keys a list of lists, as in `zip_keys: [[a, b]]`"


class RenderError(InputError):
    """rattler-build refuses a recipe or a variant config. The message is its own."""


def _sentence(error: str) -> str:
    """Words an error that the library shows as a Rust structure: `InvalidConfig("...")`."""
    if found := re.search(rf"(?:message: |^\w+\()({_QUOTED})", error):
        text = str(json.loads(found[1]))
    elif found := re.search(rf"TypeMismatch {{ expected: ({_QUOTED})", error):
        text = f"expected a {json.loads(found[1])}"
    else:
        text = error
    if place := re.match(r"ParseError { path: .*?, line: (\d+)", error):
        text = f"line {place[1]}: {text}"
    is_about_lists = text != error and text.endswith("expected a sequence")
    return re.sub(r" \(in <string>:\d+\)", "", text) + _LISTS * is_about_lists


@contextmanager
def _explained() -> Iterator[None]:
    import rattler_build

    try:
        yield
    except rattler_build.RattlerBuildError as error:
        raise RenderError(_sentence(str(error))) from None


def _with_one_output(text: str) -> str:
    """Rewrites a single-output recipe as one with `outputs`.

    The library returns the skipped variants of a single-output recipe with no sign of the skip,
    while it drops those of a listed output, as the program does for both.
    """
    yaml = YAML(typ="safe")
    root = yaml.compose(text)
    output = [pair for pair in root.value if pair[0].value in _OUTPUT_KEYS]
    root.value = [pair for pair in root.value if pair[0].value not in _OUTPUT_KEYS]
    package = next(value for key, value in output if key.value == "package")
    tag = "tag:yaml.org,2002:"
    root.value += [
        (ScalarNode(f"{tag}str", "recipe"), MappingNode(f"{tag}map", _copied(package))),
        (
            ScalarNode(f"{tag}str", "outputs"),
            SequenceNode(f"{tag}seq", [MappingNode(f"{tag}map", output)]),
        ),
    ]
    stream = io.StringIO()
    YAML(typ="safe").serialize(root, stream)
    return stream.getvalue()


def _copied(mapping: MappingNode) -> list[tuple[ScalarNode, ...]]:
    # A node that stands twice would be written as an alias, which rattler-build does not read.
    return [
        tuple(ScalarNode(node.tag, node.value, style=node.style) for node in pair)
        for pair in mapping.value
    ]


@lru_cache(maxsize=64)
def _parsed(text: str) -> "rattler_build.Stage0Recipe":
    import rattler_build

    with tempfile.TemporaryDirectory() as folder:
        recipe = rattler_build.Stage0Recipe.from_yaml(text, recipe_dir=folder)
        if isinstance(recipe, rattler_build.SingleOutputRecipe):
            return rattler_build.Stage0Recipe.from_yaml(_with_one_output(text), recipe_dir=folder)
        return recipe


def read_variant_config(
    files: Sequence[Path], platform: str, *, build_platform: str | None = None
) -> VariantConfig:
    """Layers variant files as `rattler-build -m` does: a later file's key replaces an earlier's.

    Only a file that is named conda_build_config.yaml has `# [selector]` comments.
    """
    import rattler_build

    target = rattler_build.PlatformConfig(target_platform=platform, build_platform=build_platform)
    with _explained():
        config = rattler_build.VariantConfig.from_files_with_context(
            list(files), rattler_build.JinjaConfig(platform=target)
        )
    values = {k: ["" if v is None else v for v in each] for k, each in config.to_dict().items()}
    return VariantConfig(values, config.zip_keys or ())


def parse_variant_config(text: str, platform: str) -> VariantConfig:
    """Reads the text of a conda_build_config.yaml for one platform."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, CONFIG_FILE).write_text(text, "utf-8")
        return read_variant_config([Path(folder, CONFIG_FILE)], platform)


def _output(result: "rattler_build.RenderedVariant", platform: str) -> RenderedOutput:
    recipe, variant = result.recipe.to_dict(), result.variant
    is_noarch = recipe["build"].get("noarch")
    pin = None if is_noarch else variant.get("python")
    return RenderedOutput(
        name=recipe["package"]["name"],
        version=str(recipe["package"]["version"]),
        build=recipe["build"]["string"],
        subdir="noarch" if is_noarch else platform,
        hash=result.hash_info.hash if result.hash_info else "",
        recipe=recipe,
        variant=variant,
        python=python_of_pin(str(pin)) if pin else None,
    )


def render(
    recipe: str, config: VariantConfig, platform: str, *, build_platform: str | None = None
) -> list[RenderedOutput]:
    """Gives each package that the text of a recipe.yaml makes for a conda platform, once."""
    import rattler_build

    target = rattler_build.PlatformConfig(target_platform=platform, build_platform=build_platform)
    with _explained():
        variants = rattler_build.VariantConfig(
            {key: list(values) for key, values in config.values.items()},
            [list(group) for group in config.zip_keys] or None,
        )
        results = _parsed(recipe).render(variants, rattler_build.RenderConfig(platform=target))
    found: list[RenderedOutput] = []
    for output in (_output(result, platform) for result in results):
        # An output comes again for each value of a key that only its siblings use.
        if not any(each == output and each.recipe == output.recipe for each in found):
            found.append(output)
    return found


def render_files(files: Mapping[str, str], platform: str) -> list[RenderedOutput]:
    """Renders the recipe.yaml and the conda_build_config.yaml among `files`."""
    return render(files[RECIPE_FILE], parse_variant_config(files[CONFIG_FILE], platform), platform)
