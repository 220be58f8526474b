"""The stated limits on input, and the checks that enforce them."""

import math
import operator
from typing import Any

from .errors import ConfigError, LimitError
from .text import repair

MAX_MESSAGE_CHARS = 4 * 2**20
MAX_SESSION_ID_CHARS = 1024
MAX_FACT_KEY_CHARS = 256
MAX_QUEUED_WRITES = 100_000
MAX_QUEUED_CHARS = 256 * 2**20
#: Text that the sessions in memory may hold between them. The rest is read again when needed.
MAX_CACHED_CHARS = 128 * 2**20
#: Work on a longer text leaves the event loop.
LONG_TEXT_CHARS = 16 * 2**10


def checked_text(text: object, name: str, limit: int = MAX_MESSAGE_CHARS) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, not {type(text).__name__}")
    if len(text) > limit:
        raise LimitError(f"{name} has {len(text):,} characters, and the limit is {limit:,}")
    return text if text.isascii() else repair(text)


def checked_session_id(session_id: Any) -> str:
    if not isinstance(session_id, str):
        if session_id is None:
            raise ValueError("session_id is None: give each user an id of their own")
        if isinstance(session_id, bool) or not hasattr(session_id, "__index__"):
            raise TypeError(f"session_id must be a str or an int, not {type(session_id).__name__}")
        session_id = str(operator.index(session_id))
    if not session_id or session_id.isspace():
        raise ValueError("session_id is empty: give each user an id of their own")
    # Repairing it would make two ids one.
    if checked_text(session_id, "session_id", MAX_SESSION_ID_CHARS) != session_id:
        raise ValueError(f"session_id {session_id!r} holds a surrogate, which cannot be stored")
    return str.__str__(session_id)


def checked_fact_key(key: object) -> str:
    checked = checked_text(key, "a fact's key", MAX_FACT_KEY_CHARS)
    if not checked.strip():
        raise ValueError("a fact's key is empty")
    return checked


def require_count(name: str, value: object, least: int = 0, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise ConfigError(f"{name} must be a whole number, {least} or more, not {value!r}")
    if value > most:
        raise ConfigError(f"{name} must be at most {most:,}, not {value:,}")


def require_seconds(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise ConfigError(f"{name} must be a positive number of seconds, not {value!r}")


def require_callable(name: str, value: object) -> None:
    if not callable(value):
        raise ConfigError(f"{name} must be callable, not {type(value).__name__}")
