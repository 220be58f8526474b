"""Nearest neighbours among unit vectors."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic, TypeVar

from .graph import Graph

if TYPE_CHECKING:
    from .encoder import Matrix

Key = TypeVar("Key", bound=Hashable)

#: With fewer vectors the graph saves too little for its memory: see `python -m benches.vectors`.
GRAPH_FROM = 10_000


@cache
def _has_hnswlib() -> bool:
    return find_spec("hnswlib") is not None


def unit(vectors: Matrix) -> Matrix:
    """A vector, or each row of a matrix, scaled to length 1. Zeros stay zeros."""
    scaled: Matrix = vectors / ((vectors * vectors).sum(axis=-1, keepdims=True) ** 0.5 + 1e-30)
    return scaled


def dots(rows: Matrix, vector: Matrix) -> Matrix:
    """`rows @ vector`, by rows. In one call BLAS uses threads, and on a busy machine waits for them."""
    products: Matrix = (rows[:, None] @ vector).ravel()
    return products


class VectorIndex(Generic[Key]):
    """Vectors under keys. Search is an exact scan, until there are many and hnswlib has linked them."""

    __slots__ = ("_gone", "_graph", "_keys", "_matrix", "_rows")

    def __init__(self) -> None:
        self._rows: dict[Key, int] = {}
        # Rows keep their places until `_compact`, because the graph knows them by number.
        self._keys: dict[int, Key] = {}
        self._gone = bytearray()  # a flag for each row
        self._matrix: Matrix | None = None
        self._graph: Graph | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    @property
    def is_building(self) -> bool:
        """Whether vectors are still being linked in the background."""
        return self._graph is not None and self._graph.is_behind

    def add(self, keys: Sequence[Key], vectors: Matrix) -> None:
        """Index one row of `vectors` for each key, in place of any that the key had."""
        import numpy as np

        if len(keys) != len(vectors):
            raise ValueError(f"{len(keys)} keys came with {len(vectors)} vectors")
        if not keys:
            return
        start, end = len(self._gone), len(self._gone) + len(keys)
        if self._matrix is None or end > len(self._matrix):
            grown = np.empty((max(end, start * 3 // 2), vectors.shape[1]), np.float32)
            if self._matrix is not None:
                grown[:start] = self._matrix[:start]
            self._matrix = grown
        self._matrix[start:end] = vectors
        self._gone += bytes(len(keys))
        for row, key in enumerate(keys, start):
            self._drop(key)
            self._rows[key], self._keys[row] = row, key
        self._maintain()

    def remove(self, key: Key) -> None:
        """Forget a key's vector, if it has one."""
        self._drop(key)
        self._maintain()

    def search(self, vector: Matrix, limit: int) -> list[tuple[Key, float]]:
        """The keys nearest to `vector`, best first, with their cosines."""
        import numpy as np

        if self._matrix is None or limit <= 0:
            return []
        linked, found = self._graph.search(vector, limit) if self._graph else (0, [])
        if linked < len(self._gone):
            cosines = dots(self._matrix[linked : len(self._gone)], vector)
            if len(self._keys) < len(self._gone):
                cosines[np.frombuffer(self._gone[linked:], bool)] = -np.inf
            kept = min(limit, len(cosines))
            best = cosines.argpartition(-kept)[-kept:]
            found += zip(cosines[best].tolist(), (best + linked).tolist(), strict=True)
            found.sort(reverse=True)
        return [(self._keys[row], cosine) for cosine, row in found[:limit] if row in self._keys]

    def vectors_of(self, keys: Sequence[Key]) -> Matrix:
        """The rows of keys that are in the index."""
        if self._matrix is None:
            raise KeyError("the index is empty")
        return self._matrix[[self._rows[key] for key in keys]]

    def _drop(self, key: Key) -> None:
        row = self._rows.pop(key, None)
        if row is None or self._matrix is None:
            return
        del self._keys[row]
        self._gone[row] = True
        self._matrix[row] = 0
        if self._graph is not None:
            self._graph.hide(row)

    def _maintain(self) -> None:
        if len(self._gone) > len(self._keys) * 3 // 2:
            self._compact()
        if self._matrix is None:
            return
        rows = self._matrix[: len(self._gone)]
        if self._graph is None and len(self._keys) >= GRAPH_FROM and _has_hnswlib():
            self._graph = Graph(rows, hidden=(row for row, gone in enumerate(self._gone) if gone))
        if self._graph is not None:
            self._graph.follow(rows)

    def _compact(self) -> None:
        keys = list(self._rows)
        self._matrix = self.vectors_of(keys) if keys else None
        self._keys = dict(enumerate(keys))
        self._rows = {key: row for row, key in enumerate(keys)}
        self._gone = bytearray(len(keys))
        self._graph = None
