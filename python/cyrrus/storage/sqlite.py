"""The database of one machine: a SQLite file that processes share."""

import os
import sqlite3
from collections.abc import Callable, Coroutine, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from ..errors import StorageError
from . import schema
from .connection_thread import ConnectionThread
from .database import STORAGE, BusyError, Database, Job, Round, Row, Statement, while_busy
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


def _rewrite(connection: sqlite3.Connection) -> None:
    # secure_delete zeroes a deleted row, but not the stale copies that rebalancing pages leaves of it.
    connection.execute("VACUUM")


def _empty_log(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("database is locked by a reader")


def _version(connection: sqlite3.Connection, name: str) -> int:
    version, tables, is_ours, is_originals = connection.execute(_IDENTIFY).fetchone()
    schema.refuse_newer(name, version)
    if not (is_ours if version else is_originals or not tables):
        raise StorageError(f"{name} is another program's database, and was left as it is")
    return int(version)


def _connect(path: Path | None) -> sqlite3.Connection:
    if path is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(_OWNER_ONLY, exist_ok=False)
    connection = sqlite3.connect(
        path or MEMORY,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=256,
    )
    try:
        _prepare(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _prepare(connection: sqlite3.Connection, path: Path | None) -> None:
    name = str(path or MEMORY)
    is_current = _version(connection, name) == schema.VERSION
    if not is_current and path is not None:
        with suppress(PermissionError):  # another account's file keeps the mode that it chose
            path.chmod(_OWNER_ONLY)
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
        _run(connection, lambda transaction: _migrate(connection, name), write=True)


async def _migrate(connection: sqlite3.Connection, name: str) -> None:
    version = _version(connection, name)  # another process may have got here first
    transaction = _Transaction(connection)
    await schema.migrate(transaction, version, _DIALECT)
    if version == 0:
        await adopt_original_facts(transaction)
    connection.execute(f"PRAGMA user_version = {schema.VERSION}")


class SQLiteDatabase(Database):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self._path = None if os.fspath(path) == MEMORY else Path(path).expanduser().absolute()
        self.name = str(self._path or MEMORY)
        connect, is_file = partial(_connect, self._path), self._path is not None
        self._thread = ConnectionThread(connect, is_file=is_file)
        #: Apart, so that reads go on while it works.
        self._scrubber = ConnectionThread(connect, is_file=is_file)

    def check(self) -> None:
        """Refuse an existing file that could never be opened. Blocks briefly, and changes nothing."""
        if self._path and self._path.exists():
            with suppress(BusyError):
                STORAGE.submit(self._inspect()).result()

    async def _inspect(self) -> None:
        async with self._thread.gate:
            try:
                with closing(sqlite3.connect(self.name, timeout=_BUSY_SECONDS)) as connection:
                    _version(connection, self.name)
            except sqlite3.Error as error:
                raise self._explain(error) from error

    async def attempt(self, job: Job[T], *, write: bool) -> T:
        return await self._call(self._thread, _run, job, write)

    def launch(self, work: Round) -> None:
        # Straight to the connection's thread: the way through the storage loop is a fifth of a lone turn.
        if not self._thread.offer(lambda: _finish(work(self._attempt_here))):
            super().launch(work)

    async def _attempt_here(self, job: Job[T], *, write: bool) -> T:
        try:
            return self._thread.use(lambda connection: _run(connection, job, write))
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def stamp(self) -> object:
        # Reads only the log's shared memory, in a twentieth of the time of a trip to the connection's thread.
        thread = self._thread
        if not thread.in_use.acquire(blocking=False):
            return None
        try:
            connection = thread.connection
            return connection and (thread.openings, connection.execute("PRAGMA data_version").fetchone())
        except sqlite3.Error:
            return None
        finally:
            thread.in_use.release()

    async def scrub(self) -> None:
        if self._path is None:
            return
        try:
            await while_busy(lambda: self._call(self._scrubber, _rewrite), _SCRUB_PATIENCE)
            await while_busy(lambda: self._call(self._scrubber, _empty_log), _SCRUB_PATIENCE)
        finally:
            await self._scrubber.close()

    async def disconnect(self) -> None:
        await self._thread.close()

    async def _call(self, thread: ConnectionThread, function: Callable[..., T], *args: Any) -> T:
        try:
            return await thread.call(function, *args)
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> StorageError:
        kind = BusyError if "locked" in str(error) else StorageError
        return kind(f"cannot use the database {self.name}: {error}")
