"""Event loops on background threads, through which blocking and async code meet."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from .forks import leave_to_parent, watch_forks

T = TypeVar("T")

#: The event loops that stand still until the current task ends, because they called `run_sync`.
_blocked_loops: ContextVar[tuple[asyncio.AbstractEventLoop, ...]] = ContextVar("blocked_loops", default=())


def is_stuck(loop: asyncio.AbstractEventLoop) -> bool:
    """Whether waiting for work on `loop` could last for ever."""
    return not loop.is_running() or loop in _blocked_loops.get()


class LoopThread:
    """An event loop that starts on first use and never keeps the interpreter alive."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._reset()
        watch_forks(self)

    def after_fork(self) -> None:
        leave_to_parent(self._loop)
        self._reset()

    def _reset(self) -> None:
        self._starting = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None

    @property
    def loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self._thread = threading.Thread(target=self._loop.run_forever, name=self._name, daemon=True)
                self._thread.start()
            return self._loop

    @property
    def has_started(self) -> bool:
        return self._loop is not None

    @property
    def is_current(self) -> bool:
        return threading.current_thread() is self._thread

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    async def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Await `coroutine` on this loop from any other."""
        return await asyncio.wrap_future(self.submit(coroutine))


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run `coroutine` to its end from blocking code, even code that a running loop called."""
    # A hook that calls a sync wrapper is on a wrapper loop already, and would wait for itself there.
    depth = next((i + 1 for i, thread in enumerate(_wrapper_loops) if thread.is_current), 0)
    if depth == len(_wrapper_loops):
        _wrapper_loops.append(LoopThread("cyrrus-sync"))
    blocked = _blocked_loops.get()
    with suppress(RuntimeError):  # no loop is running here
        blocked += (asyncio.get_running_loop(),)
    context = copy_context()
    context.run(_blocked_loops.set, blocked)
    future = context.run(_wrapper_loops[depth].submit, coroutine)
    try:
        return future.result()
    finally:
        future.cancel()  # stops the work on Ctrl-C


_wrapper_loops = [LoopThread("cyrrus-sync")]
