import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, monkeypatch):
    """Default paths such as slides_memory.db land in a folder of the test's own."""
    monkeypatch.chdir(tmp_path)


def _server_address(variable):
    if variable not in os.environ:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing(f"{variable} is not set: start the servers with scripts/servers")
    return os.environ[variable]


@pytest.fixture(scope="session")
def ollama_url():
    return _server_address("CYRRUS_TEST_OLLAMA")


@pytest.fixture(scope="session")
def llama_url():
    return _server_address("CYRRUS_TEST_LLAMA")


@pytest.fixture(scope="session")
def postgres_url():
    return _server_address("CYRRUS_TEST_POSTGRES")


@pytest.fixture(scope="session")
def redis_url():
    return _server_address("CYRRUS_TEST_REDIS")
