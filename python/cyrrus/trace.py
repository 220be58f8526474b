"""The record of what each turn sent, and why."""

import json
import logging
import os
import threading
from collections import deque
from pathlib import Path
from typing import Any

from .forks import watch_forks
from .storage.changes import Erasure
from .text import CUT_MARK

logger = logging.getLogger("cyrrus")

Trace = dict[str, Any]

#: A trace with more text than this enters the log with its messages cut, which bounds the log's memory.
_MAX_LOGGED_CHARS = 2**18
_MAX_THREADS = 64


class Tracer:
    def __init__(self, log_size: int, file: str | os.PathLike[str] | None) -> None:
        self.log: deque[Trace] = deque(maxlen=log_size)
        self._file = None if file is None else Path(file).expanduser().absolute()
        self._lock = threading.Lock()
        #: The latest trace of each thread, newest last.
        self._latest: dict[int, Trace] = {}
        watch_forks(self)

    @property
    def last(self) -> Trace | None:
        with self._lock:
            return self._latest.get(threading.get_ident()) or next(reversed(self._latest.values()), None)

    def record(self, trace: Trace, chars: int) -> None:
        with self._lock:
            self.log.append(trace if chars <= _MAX_LOGGED_CHARS else _cut(trace))
            self._set_latest(trace)
        if self._file:
            self._append_to_file(self._file, trace)

    def claim(self, trace: Trace) -> None:
        """Make a turn that ran on another thread the calling thread's latest."""
        with self._lock:
            if trace:
                self._set_latest(trace)

    def erased(self, session_id: str, erasure: Erasure) -> None:
        with self._lock:
            kept = [trace for trace in self.log if trace["session_id"] != session_id]
            self.log.clear()
            self.log.extend(kept)
            self._latest = {
                key: trace for key, trace in self._latest.items() if trace["session_id"] != session_id
            }

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    def _set_latest(self, trace: Trace) -> None:
        latest, thread = self._latest, threading.get_ident()
        if latest.pop(thread, None) is None and len(latest) >= _MAX_THREADS:
            del latest[next(iter(latest))]
        latest[thread] = trace

    @staticmethod
    def _append_to_file(path: Path, trace: Trace) -> None:
        line = f"{json.dumps(trace, default=repr)}\n".encode()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # One unbuffered append, so that the lines of several workers do not mix.
            with open(
                path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)
            ) as file:
                file.write(line)
        except OSError as error:
            logger.error("Cannot write the trace file: %s", error)


def _cut(trace: Trace) -> Trace:
    share = _MAX_LOGGED_CHARS // (len(trace["messages"]) + 1)

    def cut(text: Any) -> Any:
        return f"{text[:share]} {CUT_MARK}" if isinstance(text, str) and len(text) > share else text

    messages = [{**message, "content": cut(message.get("content"))} for message in trace["messages"]]
    return {**trace, "user_input": cut(trace["user_input"]), "messages": messages}
