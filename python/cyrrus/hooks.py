"""Calls to the user's code, which may be sync or async, slow or stuck."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from .forks import watch_forks

T = TypeVar("T")

_IDLE_SECONDS = 30.0


class _Threads:
    """Grows with demand and is made of daemons, so a stuck call blocks neither other calls nor exit.

    ThreadPoolExecutor offers neither.
    """

    def __init__(self) -> None:
        self.after_fork()
        watch_forks(self)

    def after_fork(self) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, call: Callable[[], T]) -> Future[T]:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="cyrrus-hook", daemon=True).start()
        future: Future[T] = Future()
        self._calls.put((future, call))
        return future

    def _work(self) -> None:
        while True:
            try:
                self._run(*self._calls.get(timeout=_IDLE_SECONDS))
            except Empty:
                if self._idle.acquire(blocking=False):
                    return
            else:
                self._idle.release()

    @staticmethod
    def _run(future: Future[T], call: Callable[[], T]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except StopIteration as error:  # an asyncio future refuses it, and would never finish
                future.set_exception(RuntimeError(f"a hook raised {error!r}"))
            except BaseException as error:
                future.set_exception(error)


_threads = _Threads()


async def in_thread(function: Callable[..., T], *args: Any) -> T:
    """Run blocking or long work off the event loop."""
    context = contextvars.copy_context()
    return await asyncio.wrap_future(_threads.submit(lambda: context.run(function, *args)))


def is_async(hook: object) -> bool:
    return inspect.iscoroutinefunction(hook) or inspect.iscoroutinefunction(type(hook).__call__)


async def call_hook(hook: Callable[..., Any], *args: Any) -> Any:
    """Call a function or callable object, sync or async, without blocking the loop."""
    result = hook(*args) if is_async(hook) else await in_thread(hook, *args)
    return await result if inspect.isawaitable(result) else result


async def call_hook_within(seconds: float | None, hook: Callable[..., Any], *args: Any) -> Any:
    """Like `call_hook`, but a hook that hangs or cancels itself is an ordinary exception."""
    task = asyncio.ensure_future(call_hook(hook, *args))
    try:
        finished, _ = await asyncio.wait([task], timeout=seconds)
    finally:
        task.cancel()
    if not finished:
        raise TimeoutError(f"no result after {seconds:g} s")
    if task.cancelled():
        raise RuntimeError("the call was cancelled")
    return task.result()
