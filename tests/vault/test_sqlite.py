import asyncio
import sqlite3
import stat
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from cyrrus import LimitError, Projector, StorageError
from cyrrus.storage import queue, reading, writing
from tests.support import LAMP, SLIDES, facts_of, posix_only, run_python, text_of, until, user_texts


def sql(script, path="slides_memory.db"):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def select(query):
    with closing(sqlite3.connect("slides_memory.db")) as connection:
        return connection.execute(query).fetchall()


@posix_only
async def test_the_file_is_private_versioned_and_in_wal_mode(make_bot):
    await make_bot().process("hi", "u")
    assert [stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()] == [0o600] * 3
    assert select("PRAGMA journal_mode") + select("PRAGMA user_version") == [("wal",), (1,)]


async def test_the_originals_file_opens_with_every_fact(make_bot):
    sql("""
        CREATE TABLE facts (rowid INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL,
            keyword TEXT NOT NULL, value TEXT, tokens INTEGER, last_accessed REAL, valid_at TEXT NOT NULL,
            invalid_at TEXT);
        INSERT INTO facts VALUES
            (1, 'u', 'user_name', 'Al', 1, 0, '2026-01-01T10:00:00.5', '2026-01-02T10:00:00'),
            (2, '__single_user__', 'user_preference', 'tea', 1, 0, '2026-01-01T10:00:00', NULL),
            (3, 'u', 'user_name', 'Bo', 1, 0, '2026-01-02T10:00:00', NULL),
            (4, 'u', 'user_name', 'Cy', 1, 0, '2026-01-02T10:00:01', NULL),
            (5, 'u', 'note', NULL, NULL, NULL, 'unreadable', NULL);
    """)
    bot = make_bot()
    history = await bot.memory.get_fact_history("u", "user_name")
    assert [(row["value"], row["invalid_at"] is None) for row in history] == [
        ("Al", False),
        ("Bo", False),
        ("Cy", True),
    ]
    assert await facts_of(bot, "u") == {("user_name", "Cy"), ("note", "")}
    bot.ask("I prefer tea")
    assert len(await bot.export_facts("__single_user__", True)) == 1
    assert "Cy" in text_of(await bot.build_messages("what is my name?", "u"))
    assert select("SELECT name FROM sqlite_master WHERE name = 'facts'") == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: Path("bad.db").write_bytes(b"not a database " * 100),
        lambda: sql("PRAGMA user_version = 999", "bad.db"),
        lambda: sql("PRAGMA user_version = 1; CREATE TABLE theirs (x)", "bad.db"),
        lambda: sql("CREATE TABLE facts (theirs)", "bad.db"),
    ],
    ids=["corrupt", "newer", "foreign", "unversioned"],
)
def test_an_unusable_file_is_refused_by_name_and_left_alone(spoil):
    spoil()
    before = Path("bad.db").read_bytes()
    with pytest.raises(StorageError, match=r"bad\.db"):
        Projector(SLIDES, memory_db_path="bad.db")
    assert Path("bad.db").read_bytes() == before


async def test_a_long_held_lock_leaves_replies_flowing_and_loses_nothing(
    make_bot, llm, impatient, monkeypatch
):
    bot = make_bot()
    await bot.process("one", "u")
    with closing(sqlite3.connect("slides_memory.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        for text in ("my name is Ada", "three"):
            assert await bot.process(text, "u") == "ok"
            assert "locked" in bot.last_trace["error"]
        assert llm.system.startswith(LAMP)
        assert user_texts(llm.last) == ["one", "my name is Ada", "three"]
        with pytest.raises(StorageError, match="2 writes"):
            await bot.flush()
        with monkeypatch.context() as patch:
            patch.setattr(queue, "MAX_QUEUED_WRITES", 2)
            with pytest.raises(LimitError, match="waiting"):
                await bot.process("refused", "u")
    await bot.flush()
    assert user_texts(await make_bot().build_messages("x", "u")) == ["one", "my name is Ada", "three", "x"]
    await bot.process("four", "u")
    assert bot.last_trace["error"] is None


async def test_a_disk_that_hangs_leaves_replies_flowing_and_loses_nothing(make_bot, impatient, monkeypatch):
    bot, disk, save = make_bot(), threading.Event(), writing.save
    await bot.process("one", "u")
    monkeypatch.setattr(writing, "save", lambda *args: disk.wait() and save(*args))
    try:
        for text in ("two", "three"):
            assert await bot.process(text, "u") == "ok"
            assert "has not answered" in bot.last_trace["error"]
    finally:
        disk.set()
    await bot.flush()
    assert user_texts(await make_bot().build_messages("x", "u")) == ["one", "two", "three", "x"]


async def test_a_disk_that_hangs_holds_up_neither_an_erasure_nor_a_close(make_bot, impatient, monkeypatch):
    bot, disk, save = make_bot(), threading.Event(), writing.save
    await bot.process("my name is Ada", "u")
    monkeypatch.setattr(writing, "save", lambda *args: disk.wait() and save(*args))
    try:
        await bot.process("two", "u")
        for call in (lambda: bot.forget_fact("u", "user_name"), bot.aclose):
            with pytest.raises(StorageError, match="has not answered"):
                await asyncio.wait_for(call(), 10)
        assert "Ada" not in text_of(await bot.build_messages("what is my name?", "u"))
    finally:
        disk.set()
    await until(lambda: select("SELECT value FROM cyrrus_facts") == [])
    await bot.flush()
    assert user_texts(await make_bot().build_messages("x", "u")) == ["my name is [forgotten]", "two", "x"]


async def test_a_cancelled_close_leaves_the_file_usable(make_bot, impatient, monkeypatch):
    bot, disk, snapshots = make_bot(), threading.Event(), reading.snapshots
    await bot.process("one", "u")
    stuck = []
    monkeypatch.setattr(
        reading, "snapshots", lambda *args: stuck.append(args) or (disk.wait() and snapshots(*args))
    )
    turn = asyncio.ensure_future(bot.process("two", "v"))
    await until(lambda: stuck)
    with pytest.raises(asyncio.TimeoutError):
        await asyncio.wait_for(bot.aclose(), 0.1)
    reopening = asyncio.ensure_future(bot.memory.list_sessions())
    await asyncio.sleep(0.05)
    disk.set()
    await asyncio.gather(turn, reopening)
    assert select("SELECT user_text FROM cyrrus_turns ORDER BY at") == [("one",), ("two",)]


def test_a_projector_that_is_dropped_unclosed_takes_its_thread_along():
    output = run_python("""
        import gc, threading, time
        from cyrrus import Projector

        for n in range(20):
            Projector.minimal(lambda messages: "ok", memory_db_path=f"{n}.db", embedder=False).ask("hi", "u")
        deadline = time.monotonic() + 10
        while threading.active_count() > 10 and time.monotonic() < deadline:
            gc.collect()
            time.sleep(0.05)
        print(threading.active_count())
    """)
    assert int(output) <= 10


async def test_an_erasure_that_cannot_be_saved_raises_holds_here_and_lands_later(make_bot, impatient):
    bot = make_bot()
    await bot.process("my name is Ada", "u")
    with closing(sqlite3.connect("slides_memory.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StorageError):
            await bot.forget_session("u")
        await bot.process("what is my name?", "u")
        assert "Ada" not in str(bot.trace_log)
    await bot.flush()
    assert user_texts(await make_bot().build_messages("x", "u")) == ["what is my name?", "x"]


@posix_only
def test_a_full_disk_leaves_replies_flowing_and_loses_nothing():
    output = run_python("""
        import asyncio, logging, resource
        from cyrrus import Projector, StorageError
        from cyrrus.storage import queue

        async def llm(messages):
            return messages[0]["content"][:4]

        async def main():
            logging.disable()
            queue.PATIENCE = 0.2
            bot = Projector.minimal(llm, "Lamp", embedder=False, history_window=50)
            await bot.process("first", "u")
            soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, hard))
            print({await bot.process(f"{n} " * 10_000, "u") for n in range(20)})
            try:
                await bot.flush()
            except StorageError:
                print("unsaved")
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
            queue.PATIENCE = 5
            await bot.flush()
            print((await bot.memory.list_sessions())[0]["turns"])

        asyncio.run(main())
    """)
    assert output.split() == ["{'Lamp'}", "unsaved", "21"]
    assert select("PRAGMA integrity_check") == [("ok",)]


async def test_a_round_that_ends_while_it_is_being_watched_does_not_end_the_watch(make_bot, monkeypatch):
    bot, store_is_free, monotonic = make_bot(), threading.Event(), time.monotonic
    await bot.process("one", "u")

    def clock():
        # Holds the round after its work, until the watcher has seen it under way.
        if sys._getframe(1).f_code.co_name == "_watch" and not store_is_free.is_set():
            store_is_free.set()
            time.sleep(0.1)
        return monotonic()

    def is_due(waiting, health):
        if health is bot.memory.profiles.store._reading and not waiting:
            store_is_free.wait(5)
        return bool(waiting) and health.retry_at <= monotonic()

    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", clock)
        patch.setattr(queue.WorkQueue, "_is_due", staticmethod(is_due))
        await bot.process("two", "u")
        await until(store_is_free.is_set)
    await asyncio.sleep(0.15)
    with closing(sqlite3.connect("slides_memory.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        turn = asyncio.ensure_future(bot.process("three", "u"))
        await asyncio.sleep(0.3)
    assert await asyncio.wait_for(turn, 5) == "ok"
