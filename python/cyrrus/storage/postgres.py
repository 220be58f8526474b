"""The database of many machines: PostgreSQL, through asyncpg."""

import asyncio
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ..errors import ConfigError, StorageError
from ..extras import needs_extra
from ..forks import leave_to_parent, watch_forks
from . import schema
from .database import BusyError, Database, Job, Row, Statement

with needs_extra("postgres", "PostgresBackend"):
    import asyncpg

T = TypeVar("T")

_DIALECT = {"blob": "BYTEA", "serial": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "clustered": ""}
_ARRAYS = {"blob": "bytea[]", "int": "int8[]", "real": "float8[]", "text": "text[]"}
_FAILURES = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,
    asyncio.TimeoutError,
)
_MIGRATION_LOCK = int.from_bytes(b"cyrrus", "big")
_CONNECT_SECONDS = 3.0
_COMMAND_SECONDS = 30.0
# A worker that freezes in mid-transaction loses its locks.
_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '1s'; "
    "SET LOCAL idle_in_transaction_session_timeout = '60s'"
)

# PostgreSQL's text cannot hold U+0000, so a noncharacter escapes it.
_ESCAPED = re.compile("\uffff([\uffff0])")


def _escape(text: str | None) -> str | None:
    return text and text.replace("\uffff", "\uffff\uffff").replace("\0", "\uffff0")


def _unescape(value: object) -> object:
    if isinstance(value, str) and "\uffff" in value:
        return _ESCAPED.sub(lambda match: "\0" if match[1] == "0" else "\uffff", value)
    return value


@cache
def _sql(statement: Statement) -> str:
    arrays = ", ".join(f"${index}::{_ARRAYS[kind]}" for index, kind in enumerate(statement.types, 1))
    return statement.with_batch(f"SELECT * FROM unnest({arrays})")


class _Transaction:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def run(self, statement: Statement, batch: Sequence[Row]) -> list[Row]:
        if not batch:
            return []
        columns = zip(statement.types, zip(*batch, strict=True), strict=True)
        arrays = [list(map(_escape, column)) if kind == "text" else column for kind, column in columns]
        return await self.execute(_sql(statement), *arrays)

    async def execute(self, sql: str, *parameters: object) -> list[Row]:
        return [tuple(map(_unescape, row)) for row in await self._connection.fetch(sql, *parameters)]

    async def lock(self, sessions: Sequence[bytes]) -> None:
        # Advisory, because a new session has no row to lock. Sorted, so that two workers cannot deadlock.
        keys = sorted({int.from_bytes(session[:8], "big", signed=True) for session in sessions})
        await self._connection.execute(
            "SELECT count(pg_advisory_xact_lock(key)) FROM unnest($1::int8[]) key", keys
        )


class PostgresDatabase(Database):
    def __init__(self, dsn: str, pool_size: int) -> None:
        address = urlsplit(dsn) if isinstance(dsn, str) else None
        if address is None or address.scheme not in ("postgres", "postgresql"):
            raise ConfigError("dsn must look like postgresql://user:password@host:5432/database")
        if "@" in address.path + address.fragment or ("@" in address.query and not address.path):
            raise ConfigError("dsn has a /, ? or # in its password: percent-encode it")
        super().__init__()
        self.name = f"postgresql://{address.netloc.rpartition('@')[2]}{address.path}"
        self._dsn = dsn
        self._pool_size = pool_size
        self._pool: Any = None
        watch_forks(self)

    async def attempt(self, job: Job[T], *, write: bool) -> T:
        try:
            if write:
                return await self._transact(job)
            async with (await self._connected()).acquire(timeout=_COMMAND_SECONDS) as connection:
                return await job(_Transaction(connection))
        except _FAILURES as error:
            kind = BusyError if isinstance(error, asyncpg.LockNotAvailableError) else StorageError
            raise kind(
                f"cannot use the database {self.name}: {str(error) or type(error).__name__}"
            ) from error

    async def _transact(self, job: Job[T]) -> T:
        committing = None
        try:
            async with (await self._connected()).acquire(timeout=_COMMAND_SECONDS) as connection:
                await connection.execute(_BEGIN)
                try:
                    result = await job(_Transaction(connection))
                    committing = await connection.fetchval("SELECT pg_current_xact_id()::text")
                finally:
                    await connection.execute("COMMIT" if committing else "ROLLBACK")
        except _FAILURES:
            if not committing or not await self._was_committed(committing):
                raise
        return result

    async def _was_committed(self, transaction_id: str) -> bool:
        """The connection broke during COMMIT. Writing again on a guess could store a turn twice."""
        while True:
            try:
                pool = await self._connected()
                status = await pool.fetchval("SELECT pg_xact_status($1::text::xid8)", transaction_id)
                if status != "in progress":
                    return bool(status == "committed")
            except asyncpg.InvalidParameterValueError:  # the server crashed before it recorded the id
                return False
            except _FAILURES:
                pass
            await asyncio.sleep(0.2)

    async def scrub(self) -> None:
        """Dead rows and the write-ahead log are the server's to recycle."""

    async def disconnect(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            try:
                await asyncio.wait_for(pool.close(), _CONNECT_SECONDS)
            except _FAILURES:
                pool.terminate()

    def after_fork(self) -> None:
        leave_to_parent(self._pool)
        self._pool = None

    async def _connected(self) -> Any:
        if self._pool is None:
            self._pool = asyncpg.create_pool(
                self._dsn,
                min_size=0,
                max_size=self._pool_size,
                timeout=_CONNECT_SECONDS,
                command_timeout=_COMMAND_SECONDS,
                init=self._prepare,
                reset=_leave_as_is,
            )
        return await self._pool

    async def _prepare(self, connection: Any) -> None:
        if (encoding := connection.get_settings().server_encoding) not in ("UTF8", "SQL_ASCII"):
            raise StorageError(f"{self.name} is encoded in {encoding}, and users' text needs UTF8")
        if await self._version(connection) == schema.VERSION:
            return
        # Taken outside the transaction, which then sees the tables of a worker that came first.
        await connection.execute("SELECT pg_advisory_lock($1)", _MIGRATION_LOCK)
        async with connection.transaction():
            await schema.migrate(_Transaction(connection), await self._version(connection), _DIALECT)
            await connection.execute(
                "CREATE TABLE IF NOT EXISTS cyrrus_schema (version INTEGER NOT NULL); "
                f"DELETE FROM cyrrus_schema; INSERT INTO cyrrus_schema VALUES ({schema.VERSION})"
            )
        await connection.execute("SELECT pg_advisory_unlock($1)", _MIGRATION_LOCK)

    async def _version(self, connection: Any) -> int:
        if not await connection.fetchval("SELECT to_regclass('cyrrus_schema') IS NOT NULL"):
            return 0
        version: int = await connection.fetchval("SELECT version FROM cyrrus_schema")
        schema.refuse_newer(self.name, version)
        return version


async def _leave_as_is(connection: object) -> None:
    """Nothing here outlives its transaction, so the pool's reset would be a wasted round trip."""
