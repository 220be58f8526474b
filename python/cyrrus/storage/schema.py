"""The tables, as an append-only list of migrations."""

import hashlib

from ..errors import StorageError
from .database import Transaction

# A session is keyed by a digest of its id, so that the row which records an erasure does not name the user.
MIGRATIONS = [
    [
        """CREATE TABLE cyrrus_sessions (
            session {blob} PRIMARY KEY,
            session_id TEXT,
            revision BIGINT NOT NULL,
            turn_count BIGINT NOT NULL,
            erasures TEXT,
            tray TEXT,
            summary TEXT,
            summary_through BIGINT
        ) {clustered}""",
        """CREATE TABLE cyrrus_turns (
            session {blob} NOT NULL,
            number BIGINT NOT NULL,
            user_text TEXT NOT NULL,
            assistant_text TEXT NOT NULL,
            at DOUBLE PRECISION NOT NULL,
            PRIMARY KEY (session, number)
        )""",
        """CREATE TABLE cyrrus_facts (
            id {serial},
            session {blob} NOT NULL,
            key TEXT NOT NULL,
            slot TEXT NOT NULL,
            value TEXT NOT NULL,
            tokens BIGINT,
            source TEXT,
            valid_at DOUBLE PRECISION NOT NULL,
            invalid_at DOUBLE PRECISION,
            revision BIGINT NOT NULL
        )""",
        """CREATE UNIQUE INDEX cyrrus_facts_current ON cyrrus_facts (session, key, slot)
            WHERE invalid_at IS NULL""",
        "CREATE INDEX cyrrus_facts_changed ON cyrrus_facts (session, revision)",
        """CREATE TABLE cyrrus_vectors (
            session {blob} NOT NULL,
            digest {blob} NOT NULL,
            model TEXT NOT NULL,
            vector {blob} NOT NULL,
            PRIMARY KEY (session, digest)
        )""",
        """CREATE TABLE cyrrus_key_values (
            id {serial},
            key TEXT NOT NULL UNIQUE,
            value TEXT NOT NULL,
            metadata TEXT NOT NULL
        )""",
    ],
]
VERSION = len(MIGRATIONS)


def digest(text: str) -> bytes:
    """The key under which a session, or the vector of a text, is stored."""
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def refuse_newer(name: str, version: int) -> None:
    if version > VERSION:
        raise StorageError(
            f"{name} has format version {version}, and this cyrrus-rs reads up to {VERSION}: "
            "upgrade cyrrus-rs. The database was left as it is."
        )


async def migrate(transaction: Transaction, version: int, dialect: dict[str, str]) -> None:
    for migration in MIGRATIONS[version:]:
        for sql in migration:
            await transaction.execute(sql.format_map(dialect))
