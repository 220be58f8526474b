"""Drives a user's MemoryBackend through its seven methods."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import Any

from ..bridge import is_stuck
from ..errors import LimitError, StorageError
from ..hooks import call_hook, call_hook_within
from ..limits import MAX_QUEUED_WRITES
from ..records import FactId
from ..storage.changes import EVERYTHING, Erasure, Head
from ..storage.queue import STALL_PATIENCE
from ..storage.replica import Replica, Snapshot, Write
from ..text import repair
from ..tokens import get_token_counter
from .backends import MemoryBackend
from .extraction import RULES
from .extraction.keys import slot_of

logger = logging.getLogger("cyrrus")

# Such a back end holds one value a key.
_SEPARATOR = "; "
_KEYS_WITH_SEVERAL = frozenset(rule.key for rule in RULES if rule.several)


def _split(key: str, joined: str) -> list[tuple[FactId, str]]:
    if key not in _KEYS_WITH_SEVERAL:
        return [((key, ""), joined)]
    values = joined.split(_SEPARATOR)
    facts = {(key, slot_of(key, value)): value for value in values}
    return list(facts.items()) if len(facts) == len(values) else [((key, ""), joined)]


def _joined(replica: Replica) -> dict[str, str]:
    joined: dict[str, str] = {}
    for (key, _), value in replica.facts.items():
        joined[key] = f"{joined[key]}{_SEPARATOR}{value}" if key in joined else value
    return joined


class BackendStore:
    """Calls run on the caller's loop, where the back end's own clients live."""

    def __init__(self, backend: MemoryBackend, max_facts: int, max_length: int) -> None:
        self._backend = backend
        self._max_facts = max_facts
        self._max_length = max_length
        self._is_open = False
        #: Set while the back end does not answer. Turns then skip it, and one probe waits in their place.
        self._silence: Exception | None = None
        self._probe: asyncio.Task[Any] | None = None
        self._unsaved: dict[Write, None] = {}
        #: Replicas that are being saved, and this store while it opens.
        self._busy: set[object] = set()

    def require_room(self) -> None:
        if len(self._unsaved) >= MAX_QUEUED_WRITES:
            raise LimitError(
                f"{MAX_QUEUED_WRITES:,} writes are waiting for the memory back end, which is the limit"
            )

    def stamp(self) -> None:
        return None

    async def read(self, replica: Replica) -> Snapshot | Exception | None:
        if not self._silence:
            return await self._read(replica)
        if self._probe is None or self._probe.done() or is_stuck(self._probe.get_loop()):
            self._probe = asyncio.ensure_future(self._read(Replica(replica.session_id)))
        return self._silence

    async def _read(self, replica: Replica) -> Snapshot | Exception:
        if replica.unsaved and (error := await self._save_all(replica)) and self._silence:
            return error
        revision = replica.head.revision
        try:
            rows = await self._call("retrieve_current", replica.session_id, self._max_facts)
            stored = {repair(str(key)): repair(str(value)) for key, value, *_ in rows or () if value}
        except Exception as error:
            logger.warning("The memory back end failed, and turns go on without it: %r", error)
            return error
        known = _joined(replica)
        facts: list[tuple[FactId, str | None]] = [
            (fact, None) for fact in replica.facts if stored.get(fact[0]) != known[fact[0]]
        ]
        for key, joined in stored.items():
            if joined != known.get(key):
                facts += _split(key, joined)
        return Snapshot(
            revision, Head(revision + 1, 0, replica.erasures), [], {}, None, facts, is_whole=False
        )

    def write(self, write: Write) -> Awaitable[Exception | None]:
        self._unsaved[write] = None
        return asyncio.sleep(0, self._silence) if self._silence else self._save_all(write.replica)

    async def touch(self, replica: Replica, keys: list[str]) -> None:
        if not self._silence:
            await self._call("touch", replica.session_id, keys)

    async def fact_versions(self, replica: Replica, key: str | None) -> list[dict[str, Any]]:
        versions = []
        for each, current in _joined(replica).items() if key is None else [(key, None)]:
            history = await self._call("get_fact_history", replica.session_id, each) or [{"value": current}]
            blank = {"key": each, "tokens": None, "source": None, "valid_at": None, "invalid_at": None}
            versions += [{**blank, **version} for version in history if version["value"]]
        return versions

    async def flush(self) -> None:
        for replica in dict.fromkeys(write.replica for write in list(self._unsaved)):
            if error := await self._save_all(replica):
                raise StorageError(f"{len(self._unsaved):,} writes are not saved yet: {error!r}") from error

    def ask_for_scrub(self) -> None:
        """What deletion leaves behind is the back end's business."""

    async def close(self) -> None:
        try:
            await self.flush()
        finally:
            self._is_open = False
            await call_hook_within(STALL_PATIENCE, self._backend.close)

    async def _claim(self, thing: object) -> None:
        while thing in self._busy:  # noqa: ASYNC110 - an asyncio.Lock would tie the store to one loop
            await asyncio.sleep(0.002)
        self._busy.add(thing)

    async def _call(self, method: str, *args: object) -> Any:
        try:
            if not self._is_open:
                await call_hook_within(STALL_PATIENCE, self._open)
            result = await call_hook_within(STALL_PATIENCE, getattr(self._backend, method), *args)
        except Exception as error:
            self._silence = error if isinstance(error, TimeoutError) else None
            raise
        self._silence = None
        return result

    async def _open(self) -> None:
        await self._claim(self)
        try:
            if not self._is_open:
                await call_hook(self._backend.init_db)
                self._is_open = True
        finally:
            self._busy.remove(self)

    async def _save_all(self, replica: Replica) -> Exception | None:
        await self._claim(replica)
        try:
            for write in [write for write in replica.unsaved if not write.saved]:
                await self._save(write)
                # Newer than any read that began before it, so that such a read cannot undo it.
                write.saved = replica.head = replica.head._replace(revision=replica.head.revision + 1)
                del self._unsaved[write]
        except Exception as error:
            logger.warning("The memory back end failed, and turns go on without it: %r", error)
            return error
        finally:
            self._busy.remove(replica)
        return None

    async def _save(self, write: Write) -> None:
        replica, action = write.replica, write.action
        if not isinstance(action, Erasure):
            change = action.surviving(replica.erasures)
            joined = _joined(replica)
            for key in dict.fromkeys(key for key, _ in (change.facts if change else ())):
                value = joined.get(key, "")
                tokens = get_token_counter().count(value) if action.tokens is None else action.tokens
                length = max(self._max_length, len(value))
                await self._call("upsert", replica.session_id, key, value, tokens, self._max_facts, length)
        elif action.key == EVERYTHING:
            action.count = await self._call("delete_session", replica.session_id) or 0
        else:
            await self._call("delete_fact", replica.session_id, action.key)
            action.count = len(set(action.values))
