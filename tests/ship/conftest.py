import pytest
from ship_support import running_s3


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def example(built):
    return built("example", "--variant", "cpu", "--python", "3.12")
