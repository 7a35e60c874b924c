import pytest
from feedstocks import OWN_CONFIG, PINNING, RECIPE
from support import Sandbox


@pytest.fixture
def feedstock(tmp_path, monkeypatch):
    pinning = tmp_path / "pinning" / "conda_build_config.yaml"
    pinning.parent.mkdir()
    pinning.write_text(PINNING)
    monkeypatch.setenv("FEEDSTOCK_GEN_PINNING", str(pinning))
    sandbox = Sandbox(tmp_path / "comet-feedstock")
    sandbox.write("recipe/recipe.yaml", RECIPE)
    sandbox.write("recipe/conda_build_config.yaml", OWN_CONFIG)
    return sandbox
