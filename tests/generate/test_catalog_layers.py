"""The catalogs ship with the tool, and a project's files add to them and override them."""

import pytest

from feedstock_gen.feedstock.planning import plan_matrix
from feedstock_gen.generate.load.catalogs import catalog_files

pytestmark = pytest.mark.quick
FILE = f"{{platform: linux-64, serves_cuda: '13', file: t.tar, sha256: {'a' * 64}}}"


@pytest.fixture
def bare(sandbox):
    for path in catalog_files():
        (sandbox.root / "variants" / path.name).unlink()
    return sandbox


def test_a_project_with_no_catalog_plans_the_same(bare, project):
    assert {path.name for path in (bare.root / "variants").iterdir()} == {"matrix.yaml", "ci.yaml"}
    assert plan_matrix(bare.load()) == plan_matrix(project)


def test_a_project_adds_a_release_and_overrides_one_fact(bare, project):
    bare.write(
        "variants/mine.yaml",
        f"libraries: {{tensorrt: {{releases: {{11.99.0: {{files: {FILE}}}}}}}}}\n"
        "toolkits: {13.0: {default_archs: 90}}\n"
        "architectures: {archs: [70, 130], cuda: '>=12'}\n",
    )
    ours, bundled = bare.load().variants, project.variants
    releases = bundled.libraries["tensorrt"].releases
    assert ours.libraries["tensorrt"].releases.keys() == {*releases, "11.99.0"}
    changed = bundled.toolkits["13.0"].model_copy(update={"default_archs": ("90",)})
    assert ours.toolkits["13.0"] == changed
    assert [row.cuda for row in ours.architectures if "70" in row.archs] == [">=12"]
    assert any("60" in row.archs for row in ours.architectures)


def test_a_whole_library_keeps_just_its_own_releases(bare, project):
    releases = f"{{11.1.0: {{files: {FILE}}}}}"
    bare.write(
        "variants/mine.yaml",
        f"libraries: {{tensorrt: {{title: T, defaults: [], releases: {releases}}}}}",
    )
    library = bare.load().variants.libraries["tensorrt"]
    assert list(library.releases) == ["11.1.0"]
    assert library.data_types == project.variants.libraries["tensorrt"].data_types


def test_a_mistake_in_an_override_is_located_in_the_project(bare):
    bare.write("variants/mine.yaml", "toolkits:\n  13.0:\n    gcc_max: latest\n")
    with pytest.raises(Exception, match=r"^variants/mine.yaml:3: .*not a version"):
        bare.load()
