"""The database of one machine: a SQLite file that processes share."""

import asyncio
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite

from ..errors import StorageError
from ..forks import leave_to_parent
from . import schema
from .database import STORAGE, BusyError, Database, Job, Round, Row, Statement, databases, while_busy
from .original import adopt_original_facts

T = TypeVar("T")

MEMORY = ":memory:"
_DIALECT = {"blob": "BLOB", "serial": "INTEGER PRIMARY KEY", "clustered": "WITHOUT ROWID"}
_OWNER_ONLY = 0o600
# Short, so that reads get their turn while a writer waits.
_BUSY_SECONDS = 0.1
_SCRUB_PATIENCE = 10.0
_MAX_CHUNK = 128
_IDENTIFY = """SELECT user_version, (SELECT count(*) FROM sqlite_master),
    EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'cyrrus_sessions'),
    (SELECT count(*) FROM pragma_table_info('facts')
    WHERE name IN ('session_id', 'keyword', 'value', 'tokens')) = 4
    FROM pragma_user_version"""


@cache
def _sql(statement: Statement, rows: int) -> str:
    row = f"({','.join('?' * len(statement.types))})"
    return statement.with_batch(f"VALUES {','.join([row] * rows)}")


class _Transaction:
    """Never suspends, so a whole job costs one trip to the connection's thread."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    async def run(self, statement: Statement, batch: Sequence[Row]) -> list[Row]:
        # executemany would give up the GIL at every row, and wait for it behind a busy event loop.
        # Chunks come in powers of two, so that few statements are ever prepared.
        selected: list[Row] = []
        start, width = 0, len(statement.types)
        blobs = [column for column, kind in enumerate(statement.types) if kind == "blob"]
        while start < len(batch):
            size = min(_MAX_CHUNK, 1 << (len(batch) - start).bit_length() - 1)
            parameters = list(chain.from_iterable(batch[start : start + size]))
            for column in blobs:  # sqlite3 binds a bytearray five times as fast as bytes
                parameters[column::width] = map(bytearray, parameters[column::width])
            selected += self._execute(_sql(statement, size), parameters)
            start += size
        return selected

    async def execute(self, sql: str) -> list[Row]:
        return self._execute(sql).fetchall()

    async def lock(self, sessions: Sequence[bytes]) -> None:
        """A write transaction already holds the whole file."""


def _finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    raise RuntimeError("a database job may await only its transaction")


def _run(connection: sqlite3.Connection, job: Job[T], write: bool) -> T:
    if not write:
        return _finish(job(_Transaction(connection)))
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        return _finish(job(_Transaction(connection)))


def _once(function: Callable[[], T]) -> Callable[[], T]:
    """aiosqlite's thread keeps what it last ran, which must not keep a database, and so itself, alive."""
    held = [function]
    return lambda: held.pop()()


def _hand_to(worker: aiosqlite.Connection, done: "asyncio.Future[T] | None", work: Callable[[], T]) -> None:
    # aiosqlite's public methods cost a trip to its thread for each statement.
    worker._tx.put_nowait((done, _once(work)))


async def _ask(worker: aiosqlite.Connection, work: Callable[[], T]) -> T:
    done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    _hand_to(worker, done, work)
    return await done


def _rewrite(connection: sqlite3.Connection) -> None:
    # secure_delete zeroes a deleted row, but not the stale copies that rebalancing pages leaves of it.
    connection.execute("VACUUM")


def _empty_log(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("database is locked by a reader")


class SQLiteDatabase(Database):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self._path = None if os.fspath(path) == MEMORY else Path(path).expanduser().absolute()
        self.name = str(self._path or MEMORY)
        self._gate = asyncio.Lock()
        #: Held by whichever thread is using the connection.
        self._in_use = threading.Lock()
        #: Keeps work from being handed to a thread that has been told to stop.
        self._handover = threading.Lock()
        self._openings = 0
        self._worker: aiosqlite.Connection | None = None
        self._connection: sqlite3.Connection | None = None

    def check(self) -> None:
        """Refuse an existing file that could never be opened. Blocks briefly, and changes nothing."""
        if self._path and self._path.exists():
            with suppress(BusyError):
                STORAGE.submit(self._inspect()).result()

    async def _inspect(self) -> None:
        async with self._gate:
            try:
                connection = sqlite3.connect(self.name, timeout=_BUSY_SECONDS)
                try:
                    self._version(connection)
                finally:
                    connection.close()
            except sqlite3.Error as error:
                raise self._explain(error) from error

    async def attempt(self, job: Job[T], *, write: bool) -> T:
        return await self._call(_run, job, write)

    def launch(self, work: Round) -> None:
        # Straight to the connection's thread: the way through the storage loop is a fifth of a lone turn.
        with self._handover:
            if self._worker is not None and self._path is not None:
                return _hand_to(self._worker, None, lambda: _finish(work(self._attempt_here)))
        return super().launch(work)

    async def _attempt_here(self, job: Job[T], *, write: bool) -> T:
        return self._use(lambda connection: _run(connection, job, write))

    def stamp(self) -> object:
        # Reads only the log's shared memory, in a twentieth of the time of a trip to the connection's thread.
        if not self._in_use.acquire(blocking=False):
            return None
        try:
            connection = self._connection
            return connection and (self._openings, connection.execute("PRAGMA data_version").fetchone())
        except sqlite3.Error:
            return None
        finally:
            self._in_use.release()

    async def scrub(self) -> None:
        if self._path is None:
            return
        other = SQLiteDatabase(self._path)  # reads go on while it works
        try:
            await while_busy(lambda: other._call(_rewrite), _SCRUB_PATIENCE)
            await while_busy(lambda: other._call(_empty_log), _SCRUB_PATIENCE)
        finally:
            await other.disconnect()

    async def disconnect(self) -> None:
        async with self._gate:
            await self._close_file()

    def after_fork(self) -> None:
        self._gate, self._in_use, self._handover = asyncio.Lock(), threading.Lock(), threading.Lock()
        if self._worker is not None:  # in memory: the data comes along, but its thread does not
            self._stop.detach()
            leave_to_parent(self._worker)
            self._worker = None

    async def _close_file(self) -> None:
        if self._worker is not None and self._path is not None:
            with self._handover:
                worker, self._worker = self._worker, None
            self._stop.detach()
            await _ask(worker, lambda: self._use(self._let_go))
            await worker.close()

    def _let_go(self, connection: sqlite3.Connection) -> None:
        self._connection = None

    async def _call(self, function: Callable[..., T], *args: Any) -> T:
        async with self._gate:
            try:
                worker = self._worker or await self._start()
            except (sqlite3.Error, OSError) as error:
                raise self._explain(error) from error
            return await _ask(worker, lambda: self._use(function, *args))

    def _use(self, function: Callable[..., T], *args: Any) -> T:
        try:
            with self._in_use:
                return function(self._connection, *args)
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> StorageError:
        kind = BusyError if "locked" in str(error) else StorageError
        return kind(f"cannot use the database {self.name}: {error}")

    async def _start(self) -> aiosqlite.Connection:
        if self._path is not None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self._path.touch(_OWNER_ONLY, exist_ok=False)
        # Its thread is a daemon, like the storage thread that makes it.
        worker = self._worker = await aiosqlite.Connection(_once(self._connect), iter_chunk_size=64)
        self._stop = weakref.finalize(self, asyncio.get_running_loop().call_soon_threadsafe, worker.stop)
        self._stop.atexit = False  # queued writes come first
        return worker

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(
                self.name,
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=256,
            )
            try:
                self._prepare(connection)
            except BaseException:
                connection.close()
                raise
            self._openings += 1
            self._connection = connection
        return self._connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version, tables, is_ours, is_originals = connection.execute(_IDENTIFY).fetchone()
        schema.refuse_newer(self.name, version)
        if not (is_ours if version else is_originals or not tables):
            raise StorageError(f"{self.name} is another program's database, and was left as it is")
        return int(version)

    def _prepare(self, connection: sqlite3.Connection) -> None:
        is_current = self._version(connection) == schema.VERSION
        if not is_current and self._path is not None:
            with suppress(PermissionError):  # another account's file keeps the mode that it chose
                self._path.chmod(_OWNER_ONLY)
        for pragma in (
            "journal_mode = WAL",
            "synchronous = NORMAL",
            "secure_delete = ON",
            "wal_autocheckpoint = 8000",
            "cache_size = -12000",
            "journal_size_limit = 67108864",
        ):
            connection.execute(f"PRAGMA {pragma}")
        if not is_current:
            _run(connection, lambda transaction: self._migrate(connection), write=True)

    async def _migrate(self, connection: sqlite3.Connection) -> None:
        version = self._version(connection)  # another process may have got here first
        transaction = _Transaction(connection)
        await schema.migrate(transaction, version, _DIALECT)
        if version == 0:
            await adopt_original_facts(transaction)
        connection.execute(f"PRAGMA user_version = {schema.VERSION}")


# SQLite tracks file locks in process memory. A child that inherited an open file would believe that it held
# locks which only its parent has, and could lose writes. So every file is closed for the moment of a fork.


async def _close_files(gates: AsyncExitStack, files: list[SQLiteDatabase]) -> None:
    for database in files:
        await gates.enter_async_context(database._gate)
        await database._close_file()


def _before_fork() -> None:
    gates = AsyncExitStack()
    _held_gates.append(gates)
    if STORAGE.has_started:
        files = sorted((each for each in databases if isinstance(each, SQLiteDatabase)), key=id)
        STORAGE.submit(_close_files(gates, files)).result()


def _after_fork_in_parent() -> None:
    gates = _held_gates.pop(0)
    if STORAGE.has_started:
        STORAGE.submit(gates.aclose())


_held_gates: list[AsyncExitStack] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_held_gates.clear
    )
