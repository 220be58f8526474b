"""Nearest neighbours among unit vectors."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic, TypeVar

from cyrrus.search.graph import Graph

if TYPE_CHECKING:
    from cyrrus.search.encoder import Matrix

Key = TypeVar("Key", bound=Hashable)

#: Below this many vectors a scan is about as fast as the graph: see `python -m benches.vectors`.
GRAPH_FROM = 5_000


def unit(vectors: Matrix) -> Matrix:
    """A vector, or each row of a matrix, scaled to length 1. Zeros stay zeros."""
    scaled: Matrix = vectors / ((vectors * vectors).sum(axis=-1, keepdims=True) ** 0.5 + 1e-30)
    return scaled


class VectorIndex(Generic[Key]):
    """Vectors under keys. Search is an exact scan, until there are many and hnswlib has linked them."""

    __slots__ = ("_graph", "_keys", "_matrix", "_removed", "_rows")

    def __init__(self) -> None:
        self._rows: dict[Key, int] = {}
        # Rows keep their places until `_compact`, because the graph knows them by number.
        self._keys: dict[int, Key] = {}
        self._removed: list[int] = []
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

    @property
    def _used(self) -> int:
        return len(self._keys) + len(self._removed)

    def add(self, keys: Sequence[Key], vectors: Matrix) -> None:
        """Index one row of `vectors` for each key, in place of any that the key had."""
        import numpy as np

        if len(keys) != len(vectors):
            raise ValueError(f"{len(keys)} keys came with {len(vectors)} vectors")
        if not keys:
            return
        start, end = self._used, self._used + len(keys)
        if self._matrix is None or end > len(self._matrix):
            grown = np.empty((max(end, start * 3 // 2), vectors.shape[1]), np.float32)
            if self._matrix is not None:
                grown[:start] = self._matrix[:start]
            self._matrix = grown
        self._matrix[start:end] = vectors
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
        if linked < self._used:
            cosines = self._matrix[linked : self._used] @ vector
            if self._removed:
                cosines[[row - linked for row in self._removed if row >= linked]] = -np.inf
            best = (
                np.argpartition(cosines, -limit)[-limit:] if limit < len(cosines) else np.arange(len(cosines))
            )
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
        if row is not None:
            del self._keys[row]
            self._removed.append(row)

    def _maintain(self) -> None:
        if len(self._removed) > len(self._keys) // 2:
            self._compact()
        if self._matrix is None:
            return
        if self._graph is None and len(self._keys) >= GRAPH_FROM and find_spec("hnswlib"):
            self._graph = Graph(self._removed)
        if self._graph is not None:
            self._graph.follow(self._matrix[: self._used])

    def _compact(self) -> None:
        keys = list(self._rows)
        self._matrix = self.vectors_of(keys) if keys else None
        self._keys = dict(enumerate(keys))
        self._rows = {key: row for row, key in enumerate(keys)}
        self._removed = []
        self._graph = None
