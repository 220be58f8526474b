"""Stores for an application's own state, which cyrrus never puts in a prompt."""

from .base import InMemoryStorage, Memory
from .file import FileStorage
from .sqlite import SQLiteStorage

__all__ = ["FileStorage", "InMemoryStorage", "Memory", "SQLiteStorage"]
