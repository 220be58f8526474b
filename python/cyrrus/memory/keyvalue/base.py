"""The interface of a key-value store, and the simplest one."""

import json
from abc import ABC, abstractmethod
from typing import Any

Metadata = dict[str, Any]

#: Far enough below Python's recursion limit that whatever is written can be read again.
MAX_DEPTH = 200


class Memory(ABC):
    """Implement these four methods to keep values anywhere."""

    @abstractmethod
    async def store(self, key: str, value: Any, metadata: Metadata | None = None) -> None:
        """Write a value, replacing the key's earlier value and metadata."""

    @abstractmethod
    async def retrieve(self, key: str) -> Any:
        """The key's value, or None if there is none."""

    @abstractmethod
    async def list_keys(self) -> list[str]:
        """Every key. The built-in stores give them in the order in which they were first stored."""

    @abstractmethod
    async def clear(self) -> None:
        """Delete every entry."""


class InMemoryStorage(Memory):
    """Holds any Python objects, uncopied, for the life of the process."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[Any, Metadata]] = {}

    async def store(self, key: str, value: Any, metadata: Metadata | None = None) -> None:
        self._entries[checked_key(key)] = value, checked_metadata(metadata)

    async def retrieve(self, key: str) -> Any:
        entry = self._entries.get(checked_key(key))
        return entry[0] if entry else None

    async def list_keys(self) -> list[str]:
        return list(self._entries)

    async def clear(self) -> None:
        self._entries.clear()


def checked_key(key: object) -> str:
    if not isinstance(key, str):
        raise TypeError(f"a key must be a str, not {type(key).__name__}")
    return key


def checked_metadata(metadata: object) -> Metadata:
    if not isinstance(metadata, dict | None):
        raise TypeError(f"metadata must be a dict, not {type(metadata).__name__}")
    return metadata or {}


def to_json(key: str, value: Any) -> str:
    try:
        text = json.dumps(value, allow_nan=False)
        if len(text) > MAX_DEPTH and _is_too_deep(value):
            raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
        return text
    except (TypeError, ValueError, RecursionError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{key!r} was not stored, because it cannot be written as JSON: {error}") from None


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [each for each in level if isinstance(each, dict | list | tuple)]
        if not containers:
            return False
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return True
