"""Groups the reads and writes of concurrent turns, and keeps turns flowing when the database fails.

Each round takes whatever has queued up, so groups grow with the load and a lone turn never waits for
company. Rounds never overlap, so a read sees exactly the writes marked saved.
"""

import asyncio
import atexit
import logging
import threading
import time
import weakref
from collections import defaultdict, deque
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from ..deadlines import timeout
from ..errors import LimitError, StorageError
from ..forks import watch_forks
from ..limits import MAX_QUEUED_CHARS, MAX_QUEUED_WRITES
from . import reading, writing
from .changes import NEW
from .database import STORAGE, Attempt, Database, databases
from .replica import Replica, Snapshot, Write

T = TypeVar("T")

logger = logging.getLogger("cyrrus")

#: Turns wait this long for a database that returns errors, and then go on without it.
PATIENCE = 2.0
#: The same for a database that does not answer.
STALL_PATIENCE = 5.0
_MAX_GROUP = 512
_CROWD = 8
_RETRY_SECONDS = 0.05
_SLOW_RETRY_SECONDS = 0.5

_Read = tuple[Replica, "asyncio.Future[Snapshot | Exception | None]"]


class _Health:
    """How one kind of work has fared lately."""

    def __init__(self) -> None:
        self.failing_since: float | None = None
        self.retry_at = 0.0
        #: Set once patience has run out.
        self.failure: Exception | None = None


class WorkQueue:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._reset()
        _queues.add(self)
        watch_forks(self)

    def _reset(self) -> None:
        self._writes: deque[Write] = deque()
        self._reads: deque[_Read] = deque()
        # Two totals, so that each has one thread writing to it.
        self._chars_queued = self._chars_saved = 0
        self._writing, self._reading = _Health(), _Health()
        self._last_group = 0
        self._waking_from: asyncio.AbstractEventLoop | None = None
        #: Guards the two below, and health.
        self._lock = threading.Lock()
        #: When the round that is under way last made progress.
        self._busy_since: float | None = None
        self._is_watched = False

    def require_room(self) -> None:
        if (
            len(self._writes) >= MAX_QUEUED_WRITES
            or self._chars_queued - self._chars_saved >= MAX_QUEUED_CHARS
        ):
            raise LimitError(
                f"{len(self._writes):,} writes are waiting for {self.database.name}, and the limit is "
                f"{MAX_QUEUED_WRITES:,} writes or {MAX_QUEUED_CHARS:,} characters "
                f"({self._writing.failure or 'it is slow'})"
            )

    def stamp(self) -> object:
        """See `Database.stamp`. Under load it is None, because a grouped read then costs less."""
        return None if self._reads or self._writes or self._last_group > _CROWD else self.database.stamp()

    def read(self, replica: Replica) -> "asyncio.Future[Snapshot | Exception | None]":
        """Resolves to what is new for `replica`, or to the reason why that is not known."""
        waiter = asyncio.get_running_loop().create_future()
        if failure := self._reading.failure:
            waiter.set_result(failure)
            if self._reads:  # one stays queued, to find out when the database is back
                return waiter
        self._reads.append((replica, waiter))
        self._wake_soon(waiter.get_loop())
        return waiter

    def write(self, write: Write) -> "asyncio.Future[Exception | None]":
        """Resolves once `write` is saved, or to the reason why it is still queued."""
        waiter = write.waiter = asyncio.get_running_loop().create_future()
        self._chars_queued += write.chars
        self._writes.append(write)
        if failure := self._writing.failure:
            waiter.set_result(failure)
        self._wake_soon(waiter.get_loop())
        return waiter

    async def flush(self) -> None:
        """Wait for the writes that are queued now, and raise if the database will not take them."""
        with suppress(IndexError):  # none is
            await STORAGE.run(self._until_saved(self._writes[-1]))

    async def _until_saved(self, write: Write) -> None:
        deadline = time.monotonic() + PATIENCE
        self._start_round()
        while not write.saved:
            if (failure := self._writing.failure) and time.monotonic() > deadline:
                raise StorageError(f"{len(self._writes):,} writes are not saved yet: {failure}") from failure
            await asyncio.sleep(0.002)

    async def _unless_stalled(self, work: Awaitable[T]) -> T:
        """For short work that goes past the queue, and so is not watched."""
        try:
            async with timeout(STALL_PATIENCE):
                return await work
        except asyncio.TimeoutError:
            raise self._stall() from None

    def _stall(self) -> StorageError:
        return StorageError(f"the database {self.database.name} has not answered for {STALL_PATIENCE:g} s")

    def _wake_soon(self, loop: asyncio.AbstractEventLoop) -> None:
        """In company, wait for the turns that are ready to run, so that they form one group."""
        if self._last_group == 1:
            self._start_round()
        elif self._waking_from is not loop:
            self._waking_from = loop
            loop.call_soon(self._wake)

    def _wake(self) -> None:
        self._waking_from = None
        self._start_round()

    def _start_round(self) -> None:
        """Any thread may call this. A round that is under way calls it again when it ends."""
        with self._lock:
            if self._busy_since is not None or not (self._writes or self._reads):
                return
            if not self._is_watched:
                self._is_watched = True
                STORAGE.loop.call_soon_threadsafe(self._watch_later)
            if not (self._is_due(self._writes, self._writing) or self._is_due(self._reads, self._reading)):
                return
            self._busy_since = time.monotonic()
        self.database.launch(self._round)

    @staticmethod
    def _is_due(queue: deque[Any], health: _Health) -> bool:
        return bool(queue) and health.retry_at <= time.monotonic()

    async def _round(self, attempt: Attempt) -> None:
        try:
            if self._is_due(self._writes, self._writing):
                await self._try(self._writing, self._save_group(attempt))
            if self._is_due(self._reads, self._reading):
                await self._try(self._reading, self._read_group(attempt))
        finally:
            with self._lock:
                self._busy_since = None
        self._start_round()

    async def _try(self, health: _Health, work: Awaitable[None]) -> None:
        started = time.monotonic()
        try:
            await work
        except Exception as error:
            with self._lock:
                now = self._busy_since = time.monotonic()
                health.failing_since = health.failing_since or started
                if now - health.failing_since >= PATIENCE:
                    self._give_up_waiting(health, error)
                health.retry_at = now + (_SLOW_RETRY_SECONDS if health.failure else _RETRY_SECONDS)
            return
        with self._lock:
            self._busy_since = time.monotonic()
            # Success disproves a stall, and is a reason for the other kind of work to be tried at once.
            for each in (self._writing, self._reading):
                if each is health or each.failing_since is None or (each is self._reading and each.failure):
                    each.failing_since, each.failure, each.retry_at = None, None, 0.0

    def _watch_later(self) -> None:
        asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._watch)

    def _watch(self) -> None:
        """On the storage loop while there is work: notices a stall, and tries failed work again."""
        with self._lock:
            if self._busy_since is not None and time.monotonic() - self._busy_since >= STALL_PATIENCE:
                error = self._stall()
                self._give_up_waiting(self._writing, error)
                self._give_up_waiting(self._reading, error)
                self._busy_since = time.monotonic()
            self._is_watched = bool(self._writes or self._reads)
            if self._is_watched:
                self._watch_later()
        self._start_round()

    def _give_up_waiting(self, health: _Health, error: Exception) -> None:
        if health.failure is None:
            logger.error("Turns go on, and writes stay queued: %s", error)
        health.failure = error
        if health is self._writing:
            _resolve((write.waiter, error) for write in self._writes.copy())
        else:
            _resolve((waiter, error) for _, waiter in self._reads.copy())

    async def _save_group(self, attempt: Attempt) -> None:
        group = _first(self._writes)
        self._last_group = len(group)
        outcomes = await attempt(lambda transaction: writing.save(transaction, group), write=True)
        for write, (before, head) in zip(group, outcomes, strict=True):
            write.before, write.saved = before, head
            self._chars_saved += write.chars
            self._writes.popleft()
        _resolve((write.waiter, None) for write in group)

    async def _read_group(self, attempt: Attempt) -> None:
        group = _first(self._reads)
        replicas = [replica for replica, _ in group]
        news = await attempt(lambda transaction: reading.snapshots(transaction, replicas), write=False)
        for _ in group:
            self._reads.popleft()
        _resolve((waiter, news.get(replica.key)) for replica, waiter in group)

    def after_fork(self) -> None:
        for write in self._writes:
            write.saved = NEW  # the parent saves it, and the replica then reads it back
        self._reset()


def _first(queue: deque[Any]) -> list[Any]:
    while True:
        with suppress(RuntimeError):  # another thread appended meanwhile
            return list(islice(queue, _MAX_GROUP))


def _resolve(results: Iterable[tuple["asyncio.Future[Any] | None", object]]) -> None:
    """Wake each waiting loop once."""
    by_loop = defaultdict(list)
    for waiter, result in results:
        if waiter is not None and not waiter.done():
            by_loop[waiter.get_loop()].append((waiter, result))
    for loop, pairs in by_loop.items():
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(_set_results, pairs)


def _set_results(pairs: list[tuple["asyncio.Future[Any]", object]]) -> None:
    for waiter, result in pairs:
        if not waiter.done():
            waiter.set_result(result)


async def _finish_work() -> None:
    for outcome in await asyncio.gather(*(queue.flush() for queue in _queues), return_exceptions=True):
        if outcome:
            logger.error("Lost at exit: %s", outcome)
    await asyncio.gather(*(database.disconnect() for database in databases), return_exceptions=True)


@atexit.register
def _at_exit() -> None:
    if STORAGE.has_started:
        with suppress(Exception):
            STORAGE.submit(_finish_work()).result(PATIENCE + STALL_PATIENCE)


_queues: weakref.WeakSet[WorkQueue] = weakref.WeakSet()
