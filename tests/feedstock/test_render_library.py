"""The in-process render gives what the rattler-build program gives."""

import pytest
from support import REPOSITORY

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.variant_config import VariantConfig

SINGLE = """\
context: {name: one, version: 1.10}
package:
  name: ${{ name }}
  version: ${{ version }}
build:
  number: 3
  skip:
    - match(python, "<3.11")
    - osx
  script: |
    echo "ü"
requirements:
  host: [python, zlib]
about:
  summary: One
"""
CONFIG = 'python: ["3.10", "3.11"]\nzlib:\n  - "1.2"  # [x86_64]\n  - "1.3"  # [not x86_64]\n'


def both(rattler_build, folder, platform):
    config = rendering.read_variant_config([folder / "conda_build_config.yaml"], platform)
    ours = rendering.render((folder / "recipe.yaml").read_text(), config, platform)
    theirs = [raw["recipe"] for raw in rattler_build.render(folder, platform)]
    return (
        sorted((each.name, each.version, each.build) for each in ours),
        sorted((*r["package"].values(), r["build"]["string"]) for r in theirs),
    )


@pytest.mark.parametrize(("platform", "count"), [("linux-aarch64", 1), ("osx-arm64", 0)])
def test_the_skips_of_a_single_output_hold(rattler_build, tmp_path, platform, count):
    (tmp_path / "recipe.yaml").write_text(SINGLE)
    (tmp_path / "conda_build_config.yaml").write_text(CONFIG)
    ours, theirs = both(rattler_build, tmp_path, platform)
    assert ours == theirs
    assert len(ours) == count


@pytest.mark.parametrize("name", ["example", "onnxruntime-prebuilt"])
def test_our_recipes_have_the_same_hashes_both_ways(rattler_build, name):
    ours, theirs = both(rattler_build, REPOSITORY / "recipes" / name, "linux-64")
    assert ours == theirs != []


@pytest.mark.quick
def test_an_error_is_a_sentence():
    with pytest.raises(rendering.RenderError, match=r"^undefined variable in condition 'nope'$"):
        recipe = "package: {name: a, version: '1'}\nrequirements: {run: [{if: nope, then: b}]}"
        rendering.render(recipe, VariantConfig({}), "linux-64")


@pytest.mark.quick
@pytest.mark.parametrize("name", ["conda_build_config.yaml", "linux_64_.yaml"])
def test_zip_keys_as_a_flat_list_is_explained(tmp_path, name):
    (tmp_path / name).write_text("a: [1]\nb: [2]\nzip_keys: [a, b]\n")
    with pytest.raises(rendering.RenderError, match="zip_keys a list of lists") as raised:
        rendering.read_variant_config([tmp_path / name], "linux-64")
    assert not any(word in raised.value.message for word in ("Span", "InvalidConfig", "Marker"))
