import os
import uuid
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings

from cyrrus import MemoryVault, PostgresBackend, Projector, SQLiteBackend
from tests.support import SLIDES, Model

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, tmp_path_factory, monkeypatch):
    """Default paths such as slides_memory.db land in a folder of the test's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CYRRUS_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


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


@pytest.fixture
def llm():
    return Model()


@pytest.fixture
async def make_bot(llm):
    """Makes Projectors with no embedding model, and closes them afterwards."""
    bots = []

    def make(slides=SLIDES, **keywords):
        bots.append(Projector(slides, **{"llm_call": llm, "embedder": False, **keywords}))
        return bots[-1]

    yield make
    for bot in bots:
        await bot.aclose()


@pytest.fixture
async def postgres_dsn(postgres_url):
    """An empty database."""
    import asyncpg

    async def administer(sql):
        connection = await asyncpg.connect(postgres_url)
        await connection.execute(sql)
        await connection.close()

    name = f"test_{uuid.uuid4().hex}"
    await administer(f"CREATE DATABASE {name}")
    yield urlsplit(postgres_url)._replace(path=f"/{name}").geturl()
    await administer(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.server)])
def database(request, tmp_path):
    """The address of an empty database of each kind."""
    return (
        str(tmp_path / "vault.db") if request.param == "sqlite" else request.getfixturevalue("postgres_dsn")
    )


@pytest.fixture
def make_worker(database, make_bot):
    """Makes Projectors that share nothing but `database`."""

    def make(slides=SLIDES, embedder=False, **keywords):
        backend = PostgresBackend(database) if "://" in database else SQLiteBackend(database)
        return make_bot(slides, memory=MemoryVault(backend=backend), embedder=embedder, **keywords)

    return make
