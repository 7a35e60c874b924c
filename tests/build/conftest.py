import pytest


@pytest.fixture
def own_cache(tmp_path):
    """A cache that has only the programs, which are slow to install."""
    from feedstock_gen.tools.cache import Cache

    folder = tmp_path / "cache"
    folder.mkdir()
    Cache.at().programs.mkdir(parents=True, exist_ok=True)
    (folder / "programs").symlink_to(Cache.at().programs)
    return folder
