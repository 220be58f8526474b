"""The sessions that this process has in memory, kept in step with their store."""

import time
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Protocol

from ..limits import require_count
from ..records import FactChanges, FactId
from ..search.encoder import Encoder
from ..search.query import Query
from ..search.terms import forget_words
from ..storage.changes import EVERYTHING, Change, Erasure, Erasures
from ..storage.replica import Replica, Snapshot, Write
from .extraction import is_essential
from .fact_index import FactIndex
from .store import Store

# What a fact costs in memory, index included, in characters' worth.
_FACT_CHARS = 1024

Arrival = tuple[int, Erasures, float]


class Profile(Replica):
    """A replica whose facts can be searched."""

    __slots__ = ("_index", "_slotted", "erasures_here")

    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self._index: FactIndex | None = None
        self._slotted: dict[FactId, None] = {}
        #: How many erasures this process has asked for.
        self.erasures_here = 0

    @property
    def index(self) -> FactIndex:
        if self._index is None:
            self._index = FactIndex()
            for fact, value in self.facts.copy().items():  # another thread may be stating one
                self._index.put(fact, value)
        return self._index

    async def search(self, query: Query, limit: int, encoder: Encoder | None) -> list[tuple[FactId, str]]:
        found = await self.index.search(query, limit, encoder) if self.facts else []
        return [(fact, self.facts[fact]) for fact in found if fact in self.facts]

    def set_fact(self, fact: FactId, value: str | None) -> None:
        if self._index is not None:
            if value is not None:
                self._index.put(fact, value)
            elif fact in self.facts:
                self._index.remove(fact)
        if value is None:
            self._slotted.pop(fact, None)
        elif fact[1]:
            self._slotted[fact] = None
        super().set_fact(fact, value)

    def drop_facts(self, is_dropped: Callable[[FactId], bool]) -> None:
        self._index = None  # an index may keep the words of what was removed from it
        super().drop_facts(is_dropped)

    def arrival(self) -> Arrival:
        """Note this when work arrives, before it waits for anything."""
        return self.erasures_here, self.erasures, time.time()

    def horizon(self, arrival: Arrival) -> float:
        """For work that has just refreshed this profile: see `Change.horizon`."""
        erasures_here, known, arrived = arrival
        if erasures_here != self.erasures_here:  # erased while it waited
            return max(known.values(), default=0.0)
        if known is not self.erasures:
            # Only its time tells whether another worker's came during the wait. One that lies ahead of
            # our clock is taken to be earlier, or a fast clock would cost the user their next messages.
            times, now = self.erasures.values(), time.time()
            if any(arrived < at <= now for at in times):
                return max([0.0, *known.values(), *(at for at in times if at <= arrived)])
        latest = max(self.erasures.values()) if self.erasures else 0.0
        return latest if self.is_confirmed else max(latest, time.time())

    def replacing(self, values: Mapping[str, str]) -> FactChanges:
        """The changes that make each of `values` the only value of its key."""
        changes: FactChanges = {fact: None for fact in self._slotted if fact[0] in values}
        changes.update({(key, ""): value or None for key, value in values.items()})
        return changes

    def chars(self) -> int:
        return self.conversation.chars + _FACT_CHARS * len(self.facts)

    def values_of(self, key: str) -> list[str]:
        return [value for fact, value in self.facts.items() if fact[0] == key]

    def admit(
        self, change: Change, facts: Mapping[FactId, str | None], max_facts: int, max_length: int
    ) -> None:
        """Put into `change` those of `facts` that are news, and end the oldest to make room."""
        known = self.facts
        for fact, value in facts.items():
            value = value and value[:max_length]
            # A value that `upsert` or the original cyrrus stored has no slot.
            if value != known.get(fact) and (value is None or value != known.get((fact[0], ""))):
                change.facts[fact] = value
        if len(known) + len(change.facts) <= max_facts:
            return
        added = [fact for fact, value in change.facts.items() if value is not None and fact not in known]
        excess = len(known) + len(added) - sum(value is None for value in change.facts.values()) - max_facts
        oldest = chain.from_iterable(
            (fact for fact in chain(known, added) if is_essential(fact[0]) == essential)
            for essential in (False, True)
        )
        expendable = (fact for fact in oldest if fact not in known or fact not in change.facts)
        change.facts.update(dict.fromkeys(list(islice(expendable, max(excess, 0)))))


class ErasureListener(Protocol):
    def erased(self, session_id: str, erasure: Erasure) -> None: ...


class Profiles:
    def __init__(self, store: Store) -> None:
        self.store = store
        #: Told of each erasure, ours or another worker's, so that they can drop their copies.
        self.listeners: weakref.WeakSet[ErasureListener] = weakref.WeakSet()
        # Weak, so that there is one profile for a session for as long as a cache, a turn or a write needs it.
        self._alive: weakref.WeakValueDictionary[str, Profile] = weakref.WeakValueDictionary()

    def get(self, session_id: str) -> Profile:
        return self._alive.get(session_id) or self._alive.setdefault(session_id, Profile(session_id))

    async def refresh(self, profile: Profile) -> Exception | None:
        """Catch up with other workers, or give the reason why that was not possible."""
        if profile.unsaved:
            profile.settle()
        stamp = self.store.stamp()
        if stamp and stamp == profile.stamp and not profile.unsaved:
            return None
        news = await self.store.read(profile)
        if isinstance(news, Snapshot):
            self._load(profile, news)
        profile.is_confirmed = not isinstance(news, Exception)
        profile.stamp = stamp if profile.is_confirmed else None
        return news if isinstance(news, Exception) else None

    def _load(self, profile: Profile, news: Snapshot) -> None:
        for key, at in news.head.erasures.items():
            if at > profile.erasures.get(key, 0):
                self._announce(profile, Erasure(key, at, profile.values_of(key)))
        profile.load(news)

    async def current(self, session_id: str) -> Profile:
        """The up-to-date profile, for callers that would rather fail than be wrong."""
        profile = self.get(session_id)
        if error := await self.refresh(profile):
            raise error
        return profile

    def save(self, profile: Profile, action: Change | Erasure) -> Awaitable[Exception | None]:
        """Apply `action` and queue it, with no await between: a cancellation leaves both or neither."""
        if profile.unsaved:
            profile.settle()
        write = Write(profile, action)
        profile.apply(action)
        profile.unsaved.append(write)
        return self.store.write(write)

    async def state(
        self, session_id: str, key: str, value: str, tokens: int | None, max_facts: int, max_length: int
    ) -> Profile:
        """Make `value` the only value of `key`."""
        if tokens is not None:
            require_count("tokens", tokens, most=2**31)
        self.store.require_room()
        profile = self.get(session_id)
        arrival = profile.arrival()
        await self.refresh(profile)
        change = Change(profile.horizon(arrival), time.time(), tokens=tokens)
        profile.admit(change, profile.replacing({key: value}), max_facts, max_length)
        if not profile.is_confirmed:  # what looks like a repeat may not be one
            change.facts[key, ""] = value[:max_length] or None
        if change.facts:
            await self.save(profile, change)
            profile.settle()
        return profile

    async def erase(self, session_id: str, key: str = EVERYTHING) -> int:
        """Erase here at once, then in the store. Returns how many versions of facts went."""
        profile = self.get(session_id)
        values: Sequence[str] = ()
        if key != EVERYTHING:
            values = profile.values_of(key)
            with suppress(Exception):  # the store then still redacts what it holds
                values += [version["value"] for version in await self.store.fact_versions(profile, key)]
        erasure = Erasure(key, time.time(), values)
        profile.erasures_here += 1
        saving = self.save(profile, erasure)
        self._announce(profile, erasure)
        self.store.ask_for_scrub()
        await saving
        await self.store.flush()
        return erasure.count

    def _announce(self, profile: Profile, erasure: Erasure) -> None:
        for listener in list(self.listeners):
            listener.erased(profile.session_id, erasure)
        if profile.is_confirmed or profile.erasures_here:  # else it is old news to a first load
            forget_words()
