"""Vectors on disk, for texts that come from the author and never from users."""

from __future__ import annotations

import hashlib
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..hooks import in_thread

if TYPE_CHECKING:
    from .encoder import Encoder, Matrix

_log = logging.getLogger("cyrrus")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CYRRUS_CACHE_DIR") or user_cache_path("cyrrus", appauthor=False))


async def encode_cached(encoder: Encoder, texts: Sequence[str]) -> Matrix | None:
    """As `encoder.encode`, but a text is embedded once for each model, whatever the process."""
    if not await encoder.ready():
        return None
    import numpy as np

    keys = {text: hashlib.sha256(ascii((encoder.identity, text)).encode()).digest() for text in texts}
    stored = await in_thread(_read, list(keys.values()))
    if missing := [text for text, key in keys.items() if key not in stored]:
        rows = await encoder.encode(missing)
        if rows is None:
            return None
        fresh = {keys[text]: row.astype("<f4").tobytes() for text, row in zip(missing, rows, strict=True)}
        await in_thread(_write, fresh)
        stored |= fresh
    return np.stack([np.frombuffer(stored[keys[text]], "<f4") for text in texts])


def _read(keys: list[bytes]) -> dict[bytes, bytes]:
    found = {}
    with _forgiving() as path, _open(path) as database:
        for key in keys:
            for vector, checksum in database.execute(
                "SELECT vector, checksum FROM vectors WHERE key = ?", [key]
            ):
                if isinstance(vector, bytes) and zlib.crc32(vector) == checksum:
                    found[key] = vector
    return found


def _write(vectors: dict[bytes, bytes]) -> None:
    rows = [(key, vector, zlib.crc32(vector)) for key, vector in vectors.items()]
    with _forgiving() as path, _open(path) as database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


@contextmanager
def _open(path: Path) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=2)) as database, database:
        database.execute(
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)"
        )
        yield database


@contextmanager
def _forgiving() -> Iterator[Path]:
    """Give the cache's path. Whatever is wrong there only costs time."""
    path = cache_folder() / "examples.db"
    try:
        yield path
    except (OSError, sqlite3.Error) as error:
        _log.info("Examples are embedded afresh, because %s is unusable: %s", path, error)
        if type(error) is sqlite3.DatabaseError:  # damaged; a locked or read-only file raises a subclass
            with suppress(OSError):
                path.unlink()
