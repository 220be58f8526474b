"""Where profiles are read from and written to."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, Protocol

from ..errors import StorageError
from ..records import Turn
from ..storage import reading
from ..storage.database import STORAGE, Database
from ..storage.queue import WorkQueue
from ..storage.replica import Replica, Snapshot, Write


class Store(Protocol):
    def require_room(self) -> None:
        """Raise LimitError if no more writes can be queued."""

    def stamp(self) -> object:
        """A value that changes whenever another worker writes, or None if that cannot be told at once."""

    def read(self, replica: Replica) -> Awaitable[Snapshot | Exception | None]:
        """What is new for `replica`, or the reason why that is not known, which the store has logged."""

    def write(self, write: Write) -> Awaitable[Exception | None]:
        """Queue `write` at once. Awaiting gives None when it is saved, or the reason why it is not yet."""

    async def touch(self, replica: Replica, keys: list[str]) -> None: ...

    async def fact_versions(self, replica: Replica, key: str | None) -> list[dict[str, Any]]:
        """Every version of one key, or of all, oldest first."""

    async def flush(self) -> None: ...

    def ask_for_scrub(self) -> None:
        """Have the next `flush` remove what erasures left behind."""

    async def close(self) -> None: ...


class DatabaseStore(WorkQueue):
    """Holds turns, trays, summaries and vectors as well as facts."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._scrubs_asked = self._scrubs_done = 0
        self._scrubbing = asyncio.Lock()

    async def touch(self, replica: Replica, keys: list[str]) -> None:
        """Reads cost no write here: the facts that were stated longest ago are the first to go."""

    async def fact_versions(self, replica: Replica, key: str | None) -> list[dict[str, Any]]:
        versions = await self._unless_stalled(
            self.database.read(lambda transaction: reading.fact_versions(transaction, replica.key))
        )
        return [version for version in versions if key in (None, version["key"])]

    async def turns(self, replica: Replica, above: int, through: int) -> list[Turn]:
        return await self.database.read(
            lambda transaction: reading.turns_between(transaction, replica.key, above, through)
        )

    async def vectors(self, replica: Replica, model: str, digests: list[bytes]) -> dict[bytes, bytes]:
        return await self.database.read(
            lambda transaction: reading.vectors(transaction, replica.key, model, digests)
        )

    async def flush(self) -> None:
        await super().flush()
        if self._scrubs_done < self._scrubs_asked:
            await STORAGE.run(self._scrub_once(self._scrubs_asked))

    def ask_for_scrub(self) -> None:
        self._scrubs_asked += 1

    async def _scrub_once(self, needed: int) -> None:
        async with self._scrubbing:
            if self._scrubs_done < needed:  # erasures that arrive together share one
                asked = self._scrubs_asked
                await super().flush()
                await self.database.scrub()
                self._scrubs_done = asked

    async def close(self) -> None:
        try:
            await self.flush()
        finally:
            with suppress(StorageError):  # it still closes, once the database answers
                await self._unless_stalled(self.database.close())

    def after_fork(self) -> None:
        super().after_fork()
        self._scrubbing = asyncio.Lock()
