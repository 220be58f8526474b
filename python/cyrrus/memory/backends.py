"""The back ends of a vault: the interface for a user's own, and the two that ship."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ..errors import StorageError
from ..limits import checked_fact_key, checked_session_id, checked_text, require_count
from ..storage import tables
from ..storage.database import Database, Transaction
from ..storage.sqlite import SQLiteDatabase
from ..tokens import get_token_counter
from .profiles import Profiles
from .store import DatabaseStore

DEFAULT_PATH = "slides_memory.db"


class MemoryBackend(ABC):
    """Stores facts. With a subclass of your own, history lives in the process."""

    @abstractmethod
    async def init_db(self) -> None:
        """Called once, before any other method."""

    @abstractmethod
    async def upsert(
        self,
        session_id: str,
        keyword: str,
        value: str,
        tokens: int,
        max_facts_per_session: int,
        max_fact_value_length: int,
    ) -> None:
        """Make `value` the current value of `keyword`. An empty value ends the fact."""

    @abstractmethod
    async def retrieve_current(self, session_id: str, limit: int = 100) -> Sequence[tuple[str, str, int]]:
        """The current facts, as (keyword, value, tokens)."""

    @abstractmethod
    async def touch(self, session_id: str, keywords: list[str]) -> None:
        """These facts were just used."""

    @abstractmethod
    async def delete_session(self, session_id: str) -> int:
        """Delete everything about the session, and return how many versions of facts that was."""

    @abstractmethod
    async def get_fact_history(self, session_id: str, keyword: str) -> list[dict[str, Any]]:
        """Each version's `value`, `tokens`, `valid_at` and `invalid_at`, oldest first."""

    @abstractmethod
    async def close(self) -> None: ...

    async def delete_fact(self, session_id: str, keyword: str) -> None:
        """Override this to delete every version of a fact. As it stands it only ends the fact."""
        await self.upsert(session_id, keyword, "", 0, 2**31 - 1, 2**31 - 1)


async def fact_history(profiles: Profiles, session_id: str, key: str | None) -> list[dict[str, Any]]:
    count = get_token_counter().count
    versions = await profiles.store.fact_versions(await profiles.current(checked_session_id(session_id)), key)
    return [
        version if version.get("tokens") is not None else {**version, "tokens": count(version["value"])}
        for version in versions
    ]


class DatabaseBackend(MemoryBackend):
    """A back end that also holds turns, trays, summaries and vectors, and that workers can share."""

    def __init__(self, database: Database) -> None:
        self.store = DatabaseStore(database)
        self.profiles = Profiles(self.store)

    async def init_db(self) -> None:
        await self.store.database.read(lambda transaction: transaction.execute("SELECT 1"))

    async def upsert(
        self,
        session_id: str,
        keyword: str,
        value: str,
        tokens: int,
        max_facts_per_session: int,
        max_fact_value_length: int,
    ) -> None:
        await self.profiles.state(
            checked_session_id(session_id),
            checked_fact_key(keyword),
            checked_text(value, "value"),
            tokens,
            max_facts_per_session,
            max_fact_value_length,
        )

    async def retrieve_current(self, session_id: str, limit: int = 100) -> list[tuple[str, str, int]]:
        newest_first = reversed(await fact_history(self.profiles, session_id, None))
        return [(row["key"], row["value"], row["tokens"]) for row in newest_first if not row["invalid_at"]][
            :limit
        ]

    async def touch(self, session_id: str, keywords: list[str]) -> None:
        await self.store.touch(self.profiles.get(checked_session_id(session_id)), keywords)

    async def delete_session(self, session_id: str) -> int:
        return await self.profiles.erase(checked_session_id(session_id))

    async def delete_fact(self, session_id: str, keyword: str) -> None:
        await self.profiles.erase(checked_session_id(session_id), checked_fact_key(keyword))

    async def get_fact_history(self, session_id: str, keyword: str) -> list[dict[str, Any]]:
        return await fact_history(self.profiles, session_id, checked_fact_key(keyword))

    async def close(self) -> None:
        await self.store.close()


class SQLiteBackend(DatabaseBackend):
    """One file, which the processes of one machine can share. It is made on first use."""

    def __init__(self, db_path: str | os.PathLike[str] = DEFAULT_PATH) -> None:
        database = SQLiteDatabase(db_path)
        database.check()
        super().__init__(database)


class PostgresBackend(DatabaseBackend):
    """A PostgreSQL database, which many machines can share. The tables are made on first use."""

    def __init__(self, dsn: str, *, pool_size: int = 4) -> None:
        from ..storage.postgres import PostgresDatabase

        require_count("pool_size", pool_size, least=1)
        super().__init__(PostgresDatabase(dsn, pool_size))

    async def import_sqlite(self, db_path: str | os.PathLike[str]) -> int:
        """Copy in every session of a SQLite vault, all or nothing, and return how many there were."""
        source = SQLiteDatabase(db_path)
        if not os.path.isfile(source.name):
            raise StorageError(f"there is no vault at {source.name}")

        async def copy(transaction: Transaction) -> int:
            return await tables.copy_sessions(source, transaction)

        try:
            return await self.store.database.write(copy)
        finally:
            await source.close()
