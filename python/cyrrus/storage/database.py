"""What SQLite and PostgreSQL have in common, so that everything above them is written once."""

import asyncio
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar

from ..bridge import LoopThread
from ..errors import StorageError

T = TypeVar("T")
Row = Sequence[Any]

#: Every connection lives on this loop, so callers may come from any other, and theirs may end at any time.
STORAGE = LoopThread("cyrrus-storage")

_BUSY_PATIENCE = 30.0


class Statement:
    """SQL that both databases accept. It reads its parameters, any number of rows, from the table `batch`.

    `columns` describes that table, as in "session blob, number int"; the other types are text and real.
    Join it as `batch CROSS JOIN table`, which makes SQLite loop over the batch and not over the table.
    """

    def __init__(self, columns: str, sql: str) -> None:
        names, self.types = zip(*(column.split() for column in columns.split(",")), strict=True)
        self._names = ", ".join(names)
        self._sql = sql

    def with_batch(self, source: str) -> str:
        return f"WITH batch({self._names}) AS ({source}) {self._sql}"


class Transaction(Protocol):
    async def run(self, statement: Statement, batch: Sequence[Row]) -> list[Row]:
        """Run `statement` over `batch`, and return the rows that it selects."""

    async def execute(self, sql: str) -> list[Row]:
        """Run SQL that has no parameters."""

    async def lock(self, sessions: Sequence[bytes]) -> None:
        """Keep other writers off these sessions until the transaction ends."""


#: A unit of database work. It awaits nothing but its transaction, and may be run again after a failure.
Job = Callable[[Transaction], Coroutine[Any, Any, T]]


class Attempt(Protocol):
    async def __call__(self, job: Job[T], *, write: bool) -> T:
        """Run `job` once. After a StorageError, nothing of it was committed."""


#: Jobs in a row. It awaits nothing but the attempts that it makes.
Round = Callable[[Attempt], Coroutine[Any, Any, None]]


class BusyError(StorageError):
    """Another connection holds a lock."""


class Database(ABC):
    """Connects on first use, and again after a failure, a fork or `close`. Any event loop may call it."""

    #: How errors refer to it. Never holds a password.
    name: str

    def __init__(self) -> None:
        databases.add(self)

    async def read(self, job: Job[T]) -> T:
        return await STORAGE.run(self._when_free(job, write=False))

    async def write(self, job: Job[T]) -> T:
        """Run `job` in one transaction."""
        return await STORAGE.run(self._when_free(job, write=True))

    async def close(self) -> None:
        await STORAGE.run(self.disconnect())

    def launch(self, work: Round) -> None:
        """Start `work` where the connections live, from any thread."""
        STORAGE.submit(work(self.attempt))

    def stamp(self) -> object:
        """A value that changes whenever another connection writes, or None if that cannot be told at once."""
        return None

    async def _when_free(self, job: Job[T], *, write: bool) -> T:
        return await while_busy(lambda: self.attempt(job, write=write))

    # The methods below run on the storage loop.

    @abstractmethod
    async def attempt(self, job: Job[T], *, write: bool) -> T:
        """See `Attempt`."""

    @abstractmethod
    async def scrub(self) -> None:
        """Remove what deleted rows left behind, as far as a client can."""

    @abstractmethod
    async def disconnect(self) -> None: ...


async def while_busy(attempt: Callable[[], Coroutine[Any, Any, T]], patience: float = _BUSY_PATIENCE) -> T:
    clock = asyncio.get_running_loop().time
    deadline = clock() + patience
    while True:
        try:
            return await attempt()
        except BusyError:
            if clock() > deadline:
                raise
            await asyncio.sleep(0.01)


databases: weakref.WeakSet[Database] = weakref.WeakSet()
