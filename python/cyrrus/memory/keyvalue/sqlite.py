"""A key-value store in a SQLite file, which may be the vault's."""

import json
import os
from typing import Any

from ...storage.database import Statement
from ...storage.sqlite import SQLiteDatabase
from .base import Memory, Metadata, checked_key, checked_metadata, to_json

_STORE = Statement(
    "key text, value text, metadata text",
    """INSERT INTO cyrrus_key_values (key, value, metadata) SELECT key, value, metadata FROM batch WHERE true
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, metadata = excluded.metadata""",
)
_RETRIEVE = Statement(
    "wanted text", "SELECT value FROM batch CROSS JOIN cyrrus_key_values WHERE key = wanted"
)


class SQLiteStorage(Memory):
    """Keeps JSON values in a database that processes may share. A write costs the same at any size."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._database = SQLiteDatabase(path)
        self._database.check()

    async def store(self, key: str, value: Any, metadata: Metadata | None = None) -> None:
        row = _escaped(key), to_json(key, value), to_json(key, checked_metadata(metadata))
        await self._database.write(lambda transaction: transaction.run(_STORE, [row]))

    async def retrieve(self, key: str) -> Any:
        wanted = (_escaped(key),)
        rows = await self._database.read(lambda transaction: transaction.run(_RETRIEVE, [wanted]))
        return json.loads(rows[0][0]) if rows else None

    async def list_keys(self) -> list[str]:
        query = "SELECT key FROM cyrrus_key_values ORDER BY id"
        rows = await self._database.read(lambda transaction: transaction.execute(query))
        return [json.loads(f'"{key}"') for (key,) in rows]

    async def clear(self) -> None:
        await self._database.write(lambda transaction: transaction.execute("DELETE FROM cyrrus_key_values"))

    async def aclose(self) -> None:
        """Close the file. This is optional, and a later call opens it again."""
        await self._database.close()


def _escaped(key: str) -> str:
    """The key as JSON spells it, since a text column cannot hold every str."""
    return json.dumps(checked_key(key))[1:-1]
