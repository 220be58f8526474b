import asyncio
import errno
import json
import os
import threading
from pathlib import Path

import pytest
from filelock import FileLock

from cyrrus import FileStorage, StorageError

PATH = Path("store.json")
EXISTING = {"city": {"key": "city", "value": "Zürich", "metadata": {"since": 2020}}}

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


def failing(number):
    def fail(*args, **keywords):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_reads_and_writes_the_shape_that_users_have(encoding):
    PATH.write_text(json.dumps(EXISTING, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    store = FileStorage(PATH)
    assert await store.retrieve("city") == "Zürich"
    await store.store("n", 1)
    assert json.loads(PATH.read_bytes()) == {**EXISTING, "n": {"key": "n", "value": 1, "metadata": {}}}


async def test_a_nan_already_on_disk_does_not_block_writes():
    PATH.write_text('{"score": {"key": "score", "value": NaN, "metadata": {}}}')
    store = FileStorage(PATH)
    await store.store("n", 1)
    assert await store.list_keys() == ["score", "n"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"null",
        b'{"a": {"key": "a", "val',
        b"\xff\xfe\xfd",
        b"\x80{}",
        b'{"a": 1}',
        b"[" * 200_000,
    ],
    ids=lambda content: repr(content[:12]),
)
async def test_a_corrupt_file_is_kept_beside_an_empty_store(content, caplog):
    PATH.write_bytes(content)
    store = FileStorage(PATH)
    (kept,) = Path().glob("store.json.corrupt-*")
    assert kept.name in caplog.text
    assert await store.list_keys() == []
    await store.store("a", 1)
    await store.clear()
    assert kept.read_bytes() == content


async def test_each_corruption_is_kept_even_while_the_store_is_open():
    store = FileStorage(PATH)
    for content in ("first", "second"):
        PATH.write_text(content)
        await store.store(content, 1)
    assert {kept.read_text() for kept in Path().glob("*.corrupt-*")} == {"first", "second"}
    assert await store.list_keys() == ["second"]


async def test_an_unreadable_path_is_empty_and_refuses_writes(caplog):
    PATH.mkdir()
    store = FileStorage(PATH)
    assert "store.json" in caplog.text
    assert await store.retrieve("a") is None
    with pytest.raises(StorageError, match="cannot write"):
        await store.store("a", 1)


async def test_a_passing_read_failure_is_not_taken_for_a_missing_key(monkeypatch):
    store = FileStorage(PATH)
    await store.store("history", ["years of it"])
    monkeypatch.setattr(Path, "read_bytes", failing(errno.EMFILE))
    with pytest.raises(StorageError, match="cannot read"):
        await store.retrieve("history")


async def test_a_full_disk_fails_every_waiting_write_and_keeps_the_old_data(monkeypatch):
    store = FileStorage(PATH)
    await store.store("a", "old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    results = await asyncio.gather(*(store.store(key, "new") for key in "abc"), return_exceptions=True)
    assert [type(result) for result in results] == [StorageError] * 3
    assert await store.retrieve("a") == await FileStorage(PATH).retrieve("a") == "old"
    assert not list(Path().glob("*.tmp"))


async def test_waiting_for_the_lock_leaves_the_loop_free_and_writes_are_grouped(monkeypatch):
    store, writers = FileStorage(PATH), []
    monkeypatch.setattr(os, "fsync", lambda _: writers.append(threading.current_thread()))
    with FileLock(".store.json.lock"):
        writes = asyncio.gather(*(store.store(str(number), number) for number in range(50)))
        await asyncio.sleep(0.05)
        withdrawn = asyncio.ensure_future(store.store("withdrawn", 1))
        await asyncio.sleep(0)
        withdrawn.cancel()
        await asyncio.wait([withdrawn])
        assert not PATH.exists()
    await writes
    assert await store.list_keys() == [str(number) for number in range(50)]
    assert 1 <= len(writers) <= 2
    assert threading.current_thread() not in writers


async def test_an_old_file_is_read_once_until_it_changes(monkeypatch):
    PATH.write_text(json.dumps(EXISTING))
    os.utime(PATH, (0, 0))
    store = FileStorage(PATH)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", failing(errno.EIO))
        assert await store.retrieve("city") == "Zürich"
    await FileStorage(PATH).store("city", "Bern")
    assert await store.retrieve("city") == "Bern"


async def test_clear_removes_the_file():
    store = FileStorage("data/store.json")
    assert Path("data").is_dir()
    await store.store("a", 1)
    await store.clear()
    assert not store.path.exists()


@posix_only
async def test_a_new_file_is_private_and_an_old_one_keeps_its_mode_and_links():
    await FileStorage(PATH).store("a", 1)
    assert PATH.stat().st_mode & 0o777 == 0o600
    PATH.chmod(0o640)
    Path("link").symlink_to(PATH)
    await FileStorage("link").store("b", 2)
    assert Path("link").is_symlink()
    assert PATH.stat().st_mode & 0o777 == 0o640
    assert await FileStorage(PATH).list_keys() == ["a", "b"]
