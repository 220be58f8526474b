"""A SQLite connection on a thread of its own: how work gets there, and what becomes of it in a fork."""

import asyncio
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any, TypeVar

import aiosqlite

from ..forks import leave_to_parent, watch_forks
from .database import STORAGE

T = TypeVar("T")


class _Worker(aiosqlite.Connection):
    def __del__(self) -> None:
        """Its owner's finalizer stops it. If the process ends first, that is nothing to warn of."""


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


class ConnectionThread:
    """Opens on first use, and again after `close` or a fork. Its coroutines run on the storage loop."""

    def __init__(self, connect: Callable[[], sqlite3.Connection], *, is_file: bool) -> None:
        self._connect = connect
        #: A database in memory is never closed, because its data would go too.
        self._is_file = is_file
        self._worker: aiosqlite.Connection | None = None
        self.connection: sqlite3.Connection | None = None
        self.openings = 0
        self._make_locks()
        watch_forks(self)
        if is_file:
            with _forking:
                _files.add(self)

    def _make_locks(self) -> None:
        #: While it is held, the file is neither opened nor closed by others, and the process does not fork.
        self.gate = asyncio.Lock()
        #: Held by whichever thread is using the connection.
        self.in_use = threading.Lock()
        #: Keeps work from being handed to a thread that has been told to stop.
        self._handover = threading.Lock()

    async def call(self, function: Callable[..., T], *args: Any) -> T:
        """Run `function(connection, *args)` on the thread."""
        calling = self._call(function, *args)
        # An opening that was given up half-way would leave a connection that nothing closes.
        return await (calling if self._worker else asyncio.shield(calling))

    def offer(self, work: Callable[[], object]) -> bool:
        """From any thread: queue `work` if the file is open. It reaches the connection through `use`."""
        with self._handover:
            if self._worker is None or not self._is_file:
                return False
            _hand_to(self._worker, None, work)
            return True

    def use(self, function: Callable[..., T], *args: Any) -> T:
        with self.in_use:
            return function(self.connection, *args)

    async def close(self) -> None:
        # Given up half-way, it would let the next thread start on the connection that this one then closes.
        await asyncio.shield(self._close_when_free())

    def after_fork(self) -> None:
        self._make_locks()
        if self._worker is not None:  # in memory: the data comes along, but its thread does not
            self._stop.detach()
            leave_to_parent(self._worker)
            self._worker = None

    async def _call(self, function: Callable[..., T], *args: Any) -> T:
        async with self.gate:
            return await _ask(self._worker or await self._start(), lambda: self.use(function, *args))

    async def _start(self) -> aiosqlite.Connection:
        # Its thread is a daemon, like the storage thread that makes it.
        worker = self._worker = await _Worker(_once(self._open), iter_chunk_size=64)
        self._stop = weakref.finalize(self, asyncio.get_running_loop().call_soon_threadsafe, worker.stop)
        self._stop.atexit = False  # queued writes come first
        return worker

    def _open(self) -> sqlite3.Connection:
        if self.connection is None:
            self.openings += 1
            self.connection = self._connect()
        return self.connection

    async def _close_when_free(self) -> None:
        async with self.gate:
            await self._close()

    async def _close(self) -> None:
        if self._worker is not None and self._is_file:
            with self._handover:
                worker, self._worker = self._worker, None
            self._stop.detach()
            await _ask(worker, lambda: self.use(self._let_go))
            await worker.close()

    def _let_go(self, connection: sqlite3.Connection) -> None:
        self.connection = None


# SQLite tracks file locks in process memory. A child that inherited an open file would believe that it held
# locks which only its parent has, and could lose writes. So every file is closed for the moment of a fork.

_files: weakref.WeakSet[ConnectionThread] = weakref.WeakSet()
#: Held for the whole of a fork, so that no file is added meanwhile, and threads fork one at a time.
_forking = threading.Lock()
_held_gates: list[AsyncExitStack] = []


async def _close_files(gates: AsyncExitStack) -> None:
    for file in list(_files):
        await gates.enter_async_context(file.gate)
        await file._close()


def _before_fork() -> None:
    _forking.acquire()
    if _files and STORAGE.has_started:
        _held_gates.append(AsyncExitStack())
        STORAGE.submit(_close_files(_held_gates[0])).result()


def _after_fork_in_parent() -> None:
    if _held_gates:
        STORAGE.submit(_held_gates.pop().aclose())
    _forking.release()


def _after_fork_in_child() -> None:
    _held_gates.clear()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child
    )
