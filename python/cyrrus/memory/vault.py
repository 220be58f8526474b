"""Facts about users, by session."""

import os
import threading
from collections.abc import Iterable
from typing import Any

from ..cache import BoundedCache
from ..errors import ConfigError
from ..forks import watch_forks
from ..limits import MAX_CACHED_CHARS, checked_fact_key, checked_session_id, checked_text, require_count
from ..records import FactId
from ..search.encoder import Encoder, resolve_encoder
from ..search.query import Query
from ..slide import Slide
from ..storage import reading
from ..text import quote
from ..tokens import get_token_counter
from .backend_store import BackendStore
from .backends import DEFAULT_PATH, DatabaseBackend, MemoryBackend, SQLiteBackend, fact_history
from .profiles import Profile, Profiles
from .vectors import stored_embed

FACT_PRIORITY = 800
_RECENT_PROFILES = 1000


def is_auto(embedder: object) -> bool:
    return isinstance(embedder, str) and embedder == "auto"


def fact_slides(facts: Iterable[tuple[FactId, str]]) -> list[Slide]:
    """One slide a key, in the order given."""
    values: dict[str, list[str]] = {}
    for (key, _), value in facts:
        values.setdefault(key, []).append(quote(value))
    count = get_token_counter().count
    slides = []
    for key, quoted in values.items():
        # A custom extractor may take the key, too, from what a user wrote.
        content = f"{key if key.isidentifier() else quote(key)}: {', '.join(quoted)}"
        slides.append(Slide(f"mem_{key}", "memory", content, count(content), FACT_PRIORITY))
    return slides


class MemoryVault:
    def __init__(
        self,
        db_path: str | os.PathLike[str] = DEFAULT_PATH,
        max_facts_per_session: int = 10_000,
        max_fact_value_length: int = 500,
        *,
        embedder: object = "auto",
        backend: MemoryBackend | None = None,
    ) -> None:
        require_count("max_facts_per_session", max_facts_per_session, least=1)
        require_count("max_fact_value_length", max_fact_value_length, least=1)
        self.max_facts_per_session = max_facts_per_session
        self.max_fact_value_length = max_fact_value_length
        self.encoder = resolve_encoder(embedder)
        self._chose_embedder = not is_auto(embedder)
        self.backend = SQLiteBackend(db_path) if backend is None else backend
        if isinstance(self.backend, DatabaseBackend):
            self.profiles = self.backend.profiles
        elif isinstance(self.backend, MemoryBackend):
            self.profiles = Profiles(BackendStore(self.backend, max_facts_per_session, max_fact_value_length))
        else:
            raise ConfigError(f"backend must be an instance of a MemoryBackend subclass, not {backend!r}")
        self._recent: BoundedCache[str, Profile] = BoundedCache(_RECENT_PROFILES, MAX_CACHED_CHARS // 2)
        self._recent_lock = threading.Lock()
        watch_forks(self)

    async def retrieve(self, session_id: str | int, text: str, limit: int = 3) -> list[Slide]:
        """The facts that bear on `text`, best first."""
        require_count("limit", limit)
        query = Query(checked_text(text, "text"))
        profile = self._keep(await self.profiles.current(checked_session_id(session_id)))
        await self.embed_facts(profile, profile.horizon(profile.arrival()))
        facts = await profile.search(query, limit, self.encoder) if limit else []
        if facts:
            await self.profiles.store.touch(profile, list(dict.fromkeys(key for (key, _), _ in facts)))
        return fact_slides(facts)

    async def upsert(
        self, session_id: str | int, keyword: str, value: str, tokens: int | None = None
    ) -> None:
        """Make `value` the value of `keyword`. The one before it stays in the fact's history."""
        profile = self._keep(self.profiles.get(checked_session_id(session_id)))
        arrival = profile.arrival()
        await self.profiles.state(
            profile.session_id,
            checked_fact_key(keyword),
            checked_text(value, "value"),
            tokens,
            self.max_facts_per_session,
            self.max_fact_value_length,
        )
        if profile.is_confirmed:
            await self.embed_facts(profile, profile.horizon(arrival))

    async def get_fact_history(self, session_id: str | int, keyword: str) -> list[dict[str, Any]]:
        """Each version's `value`, `tokens`, `source`, `valid_at` and `invalid_at`, oldest first."""
        return await fact_history(self.profiles, checked_session_id(session_id), checked_fact_key(keyword))

    async def export_facts(
        self, session_id: str | int, include_superseded: bool = False
    ) -> list[dict[str, Any]]:
        """Each fact's `key`, `value`, `source`, `created` and `invalid_at`, oldest first."""
        return [
            {
                "key": version["key"],
                "value": version["value"],
                "source": version["source"],
                "created": version["valid_at"],
                "invalid_at": version["invalid_at"],
            }
            for version in await fact_history(self.profiles, checked_session_id(session_id), None)
            if include_superseded or version["invalid_at"] is None
        ]

    async def list_sessions(self) -> list[dict[str, Any]]:
        """Each stored session's `session_id`, and its numbers of current `facts` and of `turns`."""
        if not isinstance(self.backend, DatabaseBackend):
            raise TypeError("a custom MemoryBackend has no way to list its sessions")
        return await self.backend.store.database.read(reading.sessions)

    async def forget_fact(self, session_id: str | int, key: str) -> int:
        """Erase every version of a fact, and its values from stored turns. Returns how many versions went."""
        return await self.profiles.erase(checked_session_id(session_id), checked_fact_key(key))

    async def delete_session(self, session_id: str | int) -> int:
        """Erase everything about a session. Returns how many versions of facts went."""
        return await self.profiles.erase(checked_session_id(session_id))

    async def flush(self) -> None:
        """Wait for queued writes. Raises StorageError while one cannot be saved."""
        await self.profiles.store.flush()

    async def aclose(self) -> None:
        """Flush, and let go of the connections. They open again if the vault is used again."""
        await self.profiles.store.close()

    close = aclose

    def prefer_encoder(self, encoder: Encoder | None) -> None:
        """Use a Projector's choice of embedder, unless this vault was given one of its own."""
        if not self._chose_embedder:
            self.encoder = encoder

    async def embed_facts(self, profile: Profile, horizon: float) -> None:
        if self.encoder and profile.facts:
            await profile.index.embed(stored_embed(self.encoder, self.profiles, profile, horizon))

    def after_fork(self) -> None:
        self._recent_lock = threading.Lock()

    def _keep(self, profile: Profile) -> Profile:
        with self._recent_lock:
            self._recent.put(profile.session_id, profile, profile.chars())
        return profile
