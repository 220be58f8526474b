"""The sessions of one Projector: whose turn it is in each, and which stay in memory."""

import asyncio
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .bridge import is_stuck
from .cache import BoundedCache
from .forks import watch_forks
from .history.archive import Archive
from .history.exchanges import Exchange
from .limits import MAX_CACHED_CHARS
from .memory.profiles import Profile, Profiles
from .memory.store import DatabaseStore
from .storage.changes import EVERYTHING, Conversation, Erasure

DEFAULT_SESSION = "default"
SINGLE_USER_SESSION = "__single_user__"
#: Everyone who gives no id shares these, so their history is never stored.
UNNAMED_SESSIONS = (DEFAULT_SESSION, SINGLE_USER_SESSION)


class Place:
    """A place in a session's line. The first in line has the session."""

    __slots__ = ("forgotten", "loop", "waiter")

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.waiter: asyncio.Future[None] | None = None
        #: Values that were erased while it stood in line, and that it must not store again.
        self.forgotten: Sequence[str] = ()


class Session:
    __slots__ = ("archive", "conversation", "exchanges", "id", "is_stored", "line", "profile", "tray")

    def __init__(self, profile: Profile, unstored: Conversation | None) -> None:
        self.id = profile.session_id
        self.profile = profile
        #: Whether the conversation is in the database, and not only in this process.
        self.is_stored = unstored is None
        self.conversation = unstored or profile.conversation
        self.line: list[Place] = []
        self.exchanges: list[Exchange] = []
        self.archive: Archive | None = None
        #: The user's own kind of tray, if there is one.
        self.tray: Any = None

    def erase(self, erasure: Erasure) -> None:
        self.exchanges, self.archive = [], None
        for place in self.line.copy():
            place.forgotten = [*place.forgotten, *erasure.values]
        if erasure.key == EVERYTHING:
            self.tray = None
        if not self.is_stored:
            self.conversation.erase(erasure)


class Sessions:
    """Thread-safe, and tied to no event loop."""

    def __init__(self, profiles: Profiles, window: int, max_sessions: int, *, keeps_all_turns: bool) -> None:
        self._profiles = profiles
        self._window = window
        self._unstored_window = sys.maxsize if keeps_all_turns else window
        self._lock = threading.Lock()
        #: Those in use, and the unnamed ones, which have no other copy.
        self._held: dict[str, Session] = {}
        self._idle: BoundedCache[str, Session] = BoundedCache(max_sessions, MAX_CACHED_CHARS)
        profiles.listeners.add(self)
        watch_forks(self)

    def join(self, session_id: str, place: Place) -> Session:
        """Get in line. If others are ahead, `place.waiter` resolves when they are done."""
        with self._lock:
            session = self._held.get(session_id)
            if session is None:
                session = self._held[session_id] = self._idle.take(session_id) or self._open(session_id)
            # A turn whose loop stands still is passed, as if it were another worker's.
            if session.line and not (is_stuck(session.line[0].loop) or is_stuck(session.line[-1].loop)):
                place.waiter = place.loop.create_future()
            session.line.append(place)
            return session

    def leave(self, session: Session, place: Place) -> None:
        """Give up a place, first in line or not. Never awaits, so cancellation cannot interrupt it."""
        with self._lock:
            line = session.line
            if place not in line:
                return
            was_first = line[0] is place
            line.remove(place)
            while was_first and line and not _admit(line[0]):
                del line[0]
            if not line and session.id not in UNNAMED_SESSIONS:
                del self._held[session.id]
                chars = session.profile.chars() + (0 if session.is_stored else session.conversation.chars)
                self._idle.put(session.id, session, chars + (session.archive.chars if session.archive else 0))

    def erased(self, session_id: str, erasure: Erasure) -> None:
        with self._lock:
            session = self._held.get(session_id) or self._idle.peek(session_id)
        if session:
            session.erase(erasure)

    def after_fork(self) -> None:
        self._lock = threading.Lock()
        for session in self._held.values():
            session.line = []

    def _open(self, session_id: str) -> Session:
        profile = self._profiles.get(session_id)
        if session_id in UNNAMED_SESSIONS or not isinstance(self._profiles.store, DatabaseStore):
            return Session(profile, Conversation(self._unstored_window))
        profile.widen(self._window)
        return Session(profile, None)


def _admit(place: Place) -> bool:
    """Wake the next in line, unless its event loop has closed."""
    if waiter := place.waiter:
        with suppress(RuntimeError):
            waiter.get_loop().call_soon_threadsafe(_wake, waiter)
            return True
    return False


def _wake(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)
