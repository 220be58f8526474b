import asyncio
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import pytest

from cyrrus import ConfigError, MemoryVault, PostgresBackend, StorageError
from tests.support import LAMP, facts_of, until, user_texts

pytestmark = pytest.mark.server

SERVERS = Path(__file__).parents[2] / "scripts" / "servers"


@pytest.fixture
def connect(make_bot):
    return lambda dsn, **keywords: make_bot(memory=MemoryVault(backend=PostgresBackend(dsn)), **keywords)


class Relay:
    """Stands between a worker and PostgreSQL, and can fall silent or lose the answer to a COMMIT."""

    def __init__(self, dsn):
        self.address = urlsplit(dsn)
        self.open = asyncio.Event()
        self.open.set()
        self.commits_to_cut = 0

    async def __aenter__(self):
        self.server = await asyncio.start_server(self.serve, "127.0.0.1", 0)
        port = self.server.sockets[0].getsockname()[1]
        self.dsn = self.address._replace(netloc=f"{self.address.username}@127.0.0.1:{port}").geturl()
        return self

    async def __aexit__(self, *exception):
        self.server.close()

    async def serve(self, reader, writer):
        answers, questions = await asyncio.open_connection(self.address.hostname, self.address.port)
        await asyncio.gather(self.copy(reader, questions), self.copy(answers, writer, may_cut=True))

    async def copy(self, reader, writer, may_cut=False):
        with suppress(OSError):
            while data := await reader.read(65536):
                await self.open.wait()
                if may_cut and self.commits_to_cut and b"COMMIT\0" in data:
                    self.commits_to_cut -= 1
                    break
                writer.write(data)
        writer.close()


async def test_a_commit_whose_answer_is_lost_is_stored_once(postgres_dsn, connect):
    async with Relay(postgres_dsn) as relay:
        bot = connect(relay.dsn)
        await bot.process("one", "u")
        relay.commits_to_cut = 1
        await bot.process("two", "u")
        assert relay.commits_to_cut == 0
        await bot.aclose()
    assert user_texts(await connect(postgres_dsn).build_messages("x", "u")) == ["one", "two", "x"]


async def test_a_silent_server_leaves_replies_flowing_and_loses_nothing(
    postgres_dsn, connect, llm, impatient
):
    async with Relay(postgres_dsn) as relay:
        await connect(postgres_dsn).process("earlier", "unseen")
        bot = connect(relay.dsn)
        await bot.process("one", "u")
        relay.open.clear()
        for session_id in ("u", "unseen"):
            assert await bot.process("my name is Ada", session_id) == "ok"
            assert "not answered" in bot.last_trace["error"]
        with pytest.raises(StorageError):
            await bot.flush()
        relay.open.set()
        await bot.aclose()
        for worker in (bot, connect(postgres_dsn)):
            assert user_texts(await worker.build_messages("x", "u")) == ["one", "my name is Ada", "x"]
            assert user_texts(await worker.build_messages("x", "unseen")) == [
                "earlier",
                "my name is Ada",
                "x",
            ]
        await bot.aclose()


async def test_a_restart_under_load_leaves_replies_flowing_and_loses_nothing(postgres_dsn, connect, llm):
    whole = {"history_window": 10**6, "history_verbatim_turns": 10**6}
    bot, said = connect(postgres_dsn, **whole), {user: [] for user in range(5)}
    await bot.process("warm", "other")
    restart = subprocess.Popen([SERVERS, "restart-postgres"], stdout=subprocess.DEVNULL)  # noqa: ASYNC220

    async def talk(user):
        while restart.poll() is None and len(said[user]) < 5000:
            said[user].append(f"turn {len(said[user])}")
            await bot.process(said[user][-1], user)
            await asyncio.sleep(0.005)

    await asyncio.gather(*map(talk, said))
    await until(lambda: restart.poll() is not None)
    assert restart.returncode == 0
    assert all(request[0]["content"] == LAMP for request in llm.requests)
    await bot.flush()
    reader = connect(postgres_dsn, **whole)
    for user, texts in said.items():
        assert user_texts(await reader.build_messages("x", user)) == [*texts, "x"]


async def test_a_long_held_lock_leaves_replies_flowing(postgres_dsn, connect, impatient):
    bot = connect(postgres_dsn)
    await bot.process("one", "u")
    holder = await asyncpg.connect(postgres_dsn)
    await holder.execute("BEGIN; LOCK cyrrus_turns")
    assert await bot.process("my name is Ada", "u") == "ok"
    assert bot.last_trace["error"]
    await holder.close()
    await bot.flush()
    assert await facts_of(connect(postgres_dsn), "u") == {("user_name", "Ada")}


async def test_a_newer_format_is_refused_by_name_without_the_password(postgres_dsn):
    first = PostgresBackend(postgres_dsn)
    await first.init_db()
    await first.close()
    connection = await asyncpg.connect(postgres_dsn)
    await connection.execute("UPDATE cyrrus_schema SET version = 999")
    with pytest.raises(
        StorageError, match=f"{urlsplit(postgres_dsn).path} has format version 999"
    ) as refusal:
        await PostgresBackend(postgres_dsn.replace("@", ":hunter2@")).init_db()
    assert "hunter2" not in str(refusal.value)
    assert await connection.fetchval("SELECT version FROM cyrrus_schema") == 999
    await connection.close()


@pytest.mark.parametrize("dsn", ["vault.db", None, "postgresql://user:hunter/2@127.0.0.1/db"])
def test_a_bad_dsn_is_refused(dsn):
    with pytest.raises(ConfigError, match="dsn") as refusal:
        PostgresBackend(dsn)
    assert "hunter" not in str(refusal.value)


async def test_a_sqlite_vault_moves_in_whole_or_not_at_all(postgres_dsn, connect, make_bot):
    old, new = (
        make_bot(recall_tokens=80, history_window=2),
        connect(postgres_dsn, recall_tokens=80, history_window=2),
    )
    for text in ("the gate code is 4471", "I live in Rome", "I moved to Oslo", "refund"):
        await asyncio.gather(*(old.process(text, user) for user in range(250)))
    assert await new.memory.backend.import_sqlite("slides_memory.db") == 250
    for user in (0, 249):
        asked = "where do I live, and what is the gate code?"
        assert await new.build_messages(asked, user) == await old.build_messages(asked, user)
        assert await new.export_facts(user, True) == await old.export_facts(user, True)
    await old.process("hello", "late")
    with pytest.raises(StorageError, match="already exists"):
        await new.memory.backend.import_sqlite("slides_memory.db")
    with pytest.raises(StorageError, match="no vault"):
        await new.memory.backend.import_sqlite("typo.db")
    assert len(await new.memory.list_sessions()) == 250
