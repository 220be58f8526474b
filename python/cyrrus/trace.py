"""The record of what each turn sent, and why."""

import json
import logging
import os
import threading
from collections import deque
from pathlib import Path
from typing import Any, Protocol

from .forks import watch_forks
from .storage.changes import Erasure
from .text import CUT_MARK

logger = logging.getLogger("cyrrus")

Trace = dict[str, Any]

#: A trace with more text than this enters the log with its messages cut, which bounds the log's memory.
_MAX_LOGGED_CHARS = 2**18
_MAX_THREADS = 64


class Traced(Protocol):
    session_id: str
    timestamp: float
    chars: int

    @property
    def trace(self) -> Trace: ...


class Tracer:
    def __init__(self, log_size: int, file: str | os.PathLike[str] | None) -> None:
        self._log: deque[Trace] = deque(maxlen=log_size)
        #: Turns that are not in the log yet. Once someone holds the log, it is kept up to date.
        self._unread: deque[Traced] | None = deque(maxlen=log_size)
        self._file = None if file is None else Path(file).expanduser().absolute()
        self._lock = threading.Lock()
        #: The latest turn of each thread, newest last.
        self._latest: dict[int, Traced] = {}
        watch_forks(self)

    @property
    def log(self) -> deque[Trace]:
        with self._lock:
            self._log.extend(turn.trace for turn in self._unread or ())
            self._unread = None
        return self._log

    @property
    def last(self) -> Trace | None:
        with self._lock:
            turn = self._latest.get(threading.get_ident()) or next(reversed(self._latest.values()), None)
        return turn.trace if turn else None

    def record(self, turn: Traced) -> None:
        logged = turn if turn.chars <= _MAX_LOGGED_CHARS else _Cut(turn)
        with self._lock:
            if self._unread is None:
                self._log.append(logged.trace)
            else:
                self._unread.append(logged)
            self._set_latest(turn)
        if self._file:
            self._append_to_file(self._file, turn.trace)

    def claim(self, turn: Traced) -> None:
        """Make a turn the calling thread's latest, without logging it."""
        with self._lock:
            self._set_latest(turn)

    def erased(self, session_id: str, erasure: Erasure) -> None:
        # Later turns stay: a worker also hears of old erasures, when it first loads a session.
        def is_kept(owner: str, timestamp: float) -> bool:
            return owner != session_id or timestamp > erasure.at

        with self._lock:
            traces = [trace for trace in self._log if is_kept(trace["session_id"], trace["timestamp"])]
            self._log.clear()
            self._log.extend(traces)
            if self._unread:
                turns = [turn for turn in self._unread if is_kept(turn.session_id, turn.timestamp)]
                self._unread = deque(turns, self._unread.maxlen)
            self._latest = {
                thread: turn
                for thread, turn in self._latest.items()
                if is_kept(turn.session_id, turn.timestamp)
            }

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    def _set_latest(self, turn: Traced) -> None:
        latest, thread = self._latest, threading.get_ident()
        if latest.pop(thread, None) is None and len(latest) >= _MAX_THREADS:
            del latest[next(iter(latest))]
        latest[thread] = turn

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


class _Cut:
    def __init__(self, turn: Traced) -> None:
        trace = turn.trace
        share = _MAX_LOGGED_CHARS // (len(trace["messages"]) + 1)

        def cut(text: Any) -> Any:
            return f"{text[:share]} {CUT_MARK}" if isinstance(text, str) and len(text) > share else text

        messages = [{**message, "content": cut(message.get("content"))} for message in trace["messages"]]
        self.session_id, self.timestamp, self.chars = turn.session_id, turn.timestamp, _MAX_LOGGED_CHARS
        self.trace = {**trace, "user_input": cut(trace["user_input"]), "messages": messages}
