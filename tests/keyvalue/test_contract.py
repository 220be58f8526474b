"""What every store promises, and what those on disk promise besides."""

import asyncio
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from cyrrus import FileStorage, InMemoryStorage, Memory, SQLiteStorage, StorageError
from examples.redis_memory import RedisMemory

BUILT_IN = {
    "memory": InMemoryStorage,
    "file": lambda: FileStorage("new/folder/store"),
    "sqlite": lambda: SQLiteStorage("new/folder/store"),
}


@pytest.fixture(params=[*BUILT_IN, pytest.param("redis", marks=pytest.mark.server)])
async def store(request):
    if request.param in BUILT_IN:
        yield BUILT_IN[request.param]()
        return
    memory = RedisMemory(request.getfixturevalue("redis_url"), name=uuid.uuid4().hex)
    yield memory
    await memory.clear()
    await memory.aclose()


@pytest.fixture(params=BUILT_IN)
def built_in(request):
    return BUILT_IN[request.param]()


@pytest.fixture(params=[FileStorage, SQLiteStorage])
def on_disk(request):
    return request.param


async def test_values_come_back_as_they_went_in(store):
    values = [0, False, "", [], {}, None, 1.5, 2**80, "北京 🦊\u2028\0", "\ud800", {"a": [1, {"b": None}]}]
    for number, value in enumerate(values):
        await store.store(str(number), value, {"source": "test"})
    assert repr([await store.retrieve(str(number)) for number in range(len(values))]) == repr(values)
    assert len(await store.list_keys()) == len(values)


async def test_keys_are_exact_text(store):
    keys = ["", "a", "A", "a ", "*", "%", "a\0b", "../a", 'x"; --', "\\u00e9", "é", "e\u0301", "1", "1.0"]
    for key in keys:
        await store.store(key, key)
    assert sorted(await store.list_keys()) == sorted(keys)
    assert [await store.retrieve(key) for key in keys] == keys


async def test_overwriting_and_clearing(store):
    assert await store.retrieve("a") is None
    await store.clear()
    await store.store("a", 1)
    await store.store("a", 2)
    assert (await store.retrieve("a"), await store.list_keys()) == (2, ["a"])
    await store.clear()
    assert (await store.retrieve("a"), await store.list_keys()) == (None, [])
    await store.store("b", 3)
    assert await store.list_keys() == ["b"]


async def test_concurrent_writes_all_land(store):
    await asyncio.gather(*(store.store(f"key {number}", number) for number in range(80)))
    assert [await store.retrieve(f"key {number}") for number in range(80)] == list(range(80))


async def test_keys_keep_the_order_of_first_storing(built_in):
    for key in ("z", "\ud800", "a", "z"):
        await built_in.store(key, 1)
    assert await built_in.list_keys() == ["z", "\ud800", "a"]


async def test_the_later_of_concurrent_writes_wins(built_in):
    await asyncio.gather(*(built_in.store("key", number) for number in range(100)))
    assert await built_in.retrieve("key") == 99


async def test_wrong_types_are_named(built_in):
    with pytest.raises(TypeError, match="key must be a str, not int"):
        await built_in.store(1, "one")
    with pytest.raises(TypeError, match="key must be a str"):
        await built_in.retrieve(None)
    with pytest.raises(TypeError, match="metadata must be a dict"):
        await built_in.store("a", 1, "note")
    assert await built_in.list_keys() == []


def test_many_threads_each_with_a_loop(built_in):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda number: asyncio.run(built_in.store(str(number), number)), range(40)))
    assert len(asyncio.run(built_in.list_keys())) == 40


def circular():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    "bad", [object(), {1, 2}, b"bytes", float("nan"), circular()], ids=lambda bad: type(bad).__name__
)
async def test_what_json_cannot_hold_is_refused_and_the_old_data_stays(on_disk, bad):
    store = on_disk("store")
    await store.store("key", "old")
    with pytest.raises((TypeError, ValueError), match="'key' was not stored"):
        await store.store("key", bad)
    with pytest.raises((TypeError, ValueError), match="'key' was not stored"):
        await store.store("key", "new", {"note": bad})
    await store.store("other", 1)
    assert await store.retrieve("key") == await on_disk("store").retrieve("key") == "old"


async def test_a_value_is_refused_if_it_is_too_deep_to_be_sure_of_reading_back(on_disk):
    store, value = on_disk("store"), 1
    for _ in range(90):
        value = [{"in": value}]
    await store.store("key", value)
    assert await on_disk("store").retrieve("key") == value
    for _ in range(30):
        value = (value,)
    with pytest.raises(ValueError, match="levels deep"):
        await store.store("key", value)


async def test_changing_a_value_does_not_change_the_store(on_disk):
    store, value = on_disk("store"), [1]
    await store.store("key", value)
    value.append(2)
    (await store.retrieve("key")).append(3)
    assert await store.retrieve("key") == [1]


async def test_two_instances_see_each_other(on_disk):
    first, second = on_disk("store"), on_disk("store")
    await first.store("a", 1)
    await second.store("b", 2)
    assert await first.list_keys() == await second.list_keys() == ["a", "b"]
    for number in range(10):  # the same size every time, within one tick of the file's clock
        await first.store("a", number)
        assert await second.retrieve("a") == number
    await first.clear()
    await second.store("c", 3)
    assert await first.list_keys() == ["c"]


async def test_the_path_is_fixed_at_construction(on_disk, tmp_path, monkeypatch):
    store = on_disk("store")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    await store.store("a", 1)
    assert await on_disk(tmp_path / "store").retrieve("a") == 1


def test_processes_lose_nothing_and_exit_without_closing(on_disk):
    program = f"""
import asyncio, sys, cyrrus
async def main(store=cyrrus.{on_disk.__name__}("store")):
    for number in range(25):
        await store.store(f"{{sys.argv[1]}} {{number}}", number)
asyncio.run(main())
"""
    writers = [
        subprocess.Popen([sys.executable, "-c", program, name], stderr=subprocess.PIPE) for name in "abcd"
    ]
    assert [(writer.communicate(timeout=60)[1], writer.returncode) for writer in writers] == [(b"", 0)] * 4
    assert len(asyncio.run(on_disk("store").list_keys())) == 100


async def test_sqlite_in_memory_and_after_closing():
    for path in (":memory:", "store.db"):
        store = SQLiteStorage(path)
        await store.store("a", 1)
        await store.aclose()
        assert await store.retrieve("a") == 1


def test_sqlite_leaves_a_foreign_file_alone(tmp_path):
    (tmp_path / "notes").write_text("not a database, but somebody's notes")
    with pytest.raises(StorageError, match="notes"):
        SQLiteStorage("notes")
    assert (tmp_path / "notes").read_text() == "not a database, but somebody's notes"


def test_a_subclass_needs_all_four_methods():
    assert Memory.__abstractmethods__ == {"store", "retrieve", "list_keys", "clear"}
