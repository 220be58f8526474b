"""Threads for native code that releases the GIL: the model's runtime and hnswlib."""

import atexit
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Runs short jobs in order on a daemon thread. Lives as long as the process.

    A C++ extension aborts the process if the interpreter ends under it, and its locks do not survive a fork.
    So both wait for the job that is running, and for no other.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._reset()
        atexit.register(self._stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._pause, after_in_parent=self._resume, after_in_child=self._reset)

    def submit(self, job: Callable[[], T]) -> Future[T]:
        if self._stopped:
            raise RuntimeError("the interpreter is exiting")
        future: Future[T] = Future()
        self._jobs.put((job, future))
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._serve, name=self._name, daemon=True).start()
        return future

    def _reset(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._started = threading.Lock()
        self._running = threading.RLock()  # a job may fork
        self._stopped = False

    def _serve(self) -> None:
        while not self._stopped:
            self._run(*self._jobs.get())

    def _run(self, job: Callable[[], T], future: Future[T]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            with self._running:
                result = job()
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def _pause(self) -> None:
        self._running.acquire()

    def _resume(self) -> None:
        self._running.release()

    def _stop(self) -> None:
        self._stopped = True
        self._pause()
