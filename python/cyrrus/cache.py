"""A least-recently-used cache that is bounded by size as well as by count."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class BoundedCache(Generic[K, V]):
    """Not thread-safe. The newest entry stays whatever its size."""

    def __init__(self, max_entries: int, max_size: int) -> None:
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._max_entries = max_entries
        self._max_size = max_size
        self._size = 0

    def peek(self, key: K) -> V | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    def take(self, key: K) -> V | None:
        entry = self._entries.pop(key, None)
        if entry is None:
            return None
        self._size -= entry[1]
        return entry[0]

    def put(self, key: K, value: V, size: int) -> None:
        entries = self._entries
        if key in entries:
            self.take(key)
        entries[key] = value, size
        self._size += size
        while len(entries) > self._max_entries or (self._size > self._max_size and len(entries) > 1):
            self._size -= entries.popitem(last=False)[1][1]
