"""An HNSW graph that follows a growing matrix in the background."""

from __future__ import annotations

import logging
import os
import threading
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from .worker import Worker

if TYPE_CHECKING:
    from .encoder import Matrix

_LINKS = 16
_BUILD_BREADTH = 100
_SEARCH_BREADTH = 32
#: Rows linked at a time. Fewer than this are quicker to scan than to wait for.
_STEP = 256

_log = logging.getLogger("cyrrus")
_builder = Worker("cyrrus-hnsw")


class Graph:
    """Only a cache: whenever it cannot answer, it says so and the caller scans."""

    def __init__(self, rows: Matrix, hidden: Iterable[int]) -> None:
        self._rows = rows
        self._to_hide = set(hidden)
        self._index: Any = None
        self._linked = 0
        self._broken = False
        self._builder_pid: int | None = None
        self._in_use = threading.Lock()  # hnswlib cannot search while it adds

    @property
    def is_behind(self) -> bool:
        return len(self._rows) - self._linked >= _STEP and not self._broken

    def follow(self, rows: Matrix) -> None:
        """Take note of the matrix as it is now. Rows that were in it before are unchanged."""
        self._rows = rows
        self._resume()

    def hide(self, row: int) -> None:
        self._to_hide.add(row)

    def search(self, vector: Matrix, limit: int) -> tuple[int, list[tuple[float, int]]]:
        """How many leading rows were searched, and the (cosine, row) of the best among them."""
        self._resume()
        if not self._linked or self._broken or not self._in_use.acquire(blocking=False):
            return 0, []
        try:
            for row in [row for row in self._to_hide if row < self._linked]:
                self._index.mark_deleted(row)
                self._to_hide.remove(row)
            rows, distances = self._index.knn_query(vector, limit, num_threads=1)
            return self._linked, list(zip((1 - distances[0]).tolist(), rows[0].tolist(), strict=True))
        except RuntimeError:  # it reached fewer rows than were asked for
            return 0, []
        finally:
            self._in_use.release()

    def _resume(self) -> None:
        # A forked child inherits no queued job.
        if self.is_behind and self._builder_pid != os.getpid():
            self._builder_pid = os.getpid()
            with suppress(RuntimeError):  # at exit
                _builder.submit(partial(_advance, weakref.ref(self)))

    def _link_more(self) -> None:
        import hnswlib

        rows, start, end = self._rows, self._linked, self._linked + _STEP
        with self._in_use:
            if self._index is None:
                self._index = hnswlib.Index("ip", rows.shape[1])
                self._index.init_index(len(rows), M=_LINKS, ef_construction=_BUILD_BREADTH)
                self._index.set_ef(_SEARCH_BREADTH)
            if end > self._index.max_elements:
                self._index.resize_index(len(rows) * 3 // 2)
            self._index.add_items(rows[start:end], range(start, end), num_threads=1)
            self._linked = end


def _advance(reference: weakref.ref[Graph]) -> None:
    """Take one step, then queue behind other graphs. A graph that its owner dropped is not finished."""
    if (graph := reference()) is None:
        return
    try:
        if graph.is_behind:
            graph._link_more()
    except Exception as error:
        graph._broken = True
        _log.warning("hnswlib failed, so vectors are scanned: %r", error)
    graph._builder_pid = None
    graph._resume()
