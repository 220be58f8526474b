"""Learns facts from a turn: by the built-in rules at once, and by the user's extractor in the background."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..bridge import is_stuck
from ..errors import LimitError
from ..forks import watch_forks
from ..hooks import call_hook_within
from ..limits import MAX_QUEUED_CHARS, MAX_QUEUED_WRITES, checked_fact_key, require_callable
from ..memory.extraction import FactExtractor, Statement, reconcile
from ..memory.profiles import Profile
from ..memory.sources import sources_of
from ..memory.vault import MemoryVault
from ..records import FactChanges
from ..storage.changes import EVERYTHING, Change, Erasure
from ..text import repair
from .draft import Draft
from .settings import Settings


class _Lesson(NamedTuple):
    """A message that the user's extractor has yet to read."""

    profile: Profile
    text: str
    horizon: float
    note_failure: Callable[[str, Exception], None]
    #: The keys that the built-in rules took from it.
    ruled_keys: frozenset[str]


class Learner:
    def __init__(self, vault: MemoryVault, extractor: Any, settings: Settings) -> None:
        self._vault = vault
        self._timeout = settings.hook_timeout
        self.rules: FactExtractor | None = None
        self._custom = None
        if isinstance(extractor, FactExtractor):
            self.rules = extractor
        elif extractor is None or extractor is True:
            self.rules = FactExtractor()
        elif extractor is not False:
            require_callable("fact_extractor", extractor)
            self._custom = extractor
            self.rules = FactExtractor() if settings.extractor_mode == "merge" else None
        self.after_fork()
        watch_forks(self)
        vault.profiles.listeners.add(self)

    def after_fork(self) -> None:
        self._lessons: dict[str, deque[_Lesson]] = {}
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._waiting = self._waiting_chars = 0

    def require_room(self) -> None:
        if self._waiting >= MAX_QUEUED_WRITES or self._waiting_chars >= MAX_QUEUED_CHARS:
            raise LimitError(f"{self._waiting:,} messages are waiting for fact_extractor, which is the limit")

    def learn(self, draft: Draft, statements: Sequence[Statement], change: Change) -> None:
        """Put the rules' facts into the turn's own change, and queue the message for the user's extractor."""
        profile, text = draft.session.profile, draft.query.text
        if statements:
            facts = reconcile(statements, profile.facts)
            if draft.is_backdated():  # it adds to what is known, but corrects nothing
                facts = {fact: value for fact, value in facts.items() if fact not in profile.facts}
            self._admit(profile, change, facts, text)
        if self._custom:
            keys = frozenset(statement.key for statement in statements)
            lesson = _Lesson(profile, text, draft.horizon, draft.note_failure, keys)
            self._lessons.setdefault(profile.session_id, deque()).append(lesson)
            self._tally(lesson, +1)
            self._keep_working(profile.session_id)

    async def flush(self, session_id: str | None = None) -> None:
        """Wait for the messages that are queued now, of one session or of all."""
        queues = [(key, queue) for key, queue in list(self._lessons.items()) if session_id in (None, key)]
        for key, queue, last in [(key, queue, queue[-1]) for key, queue in queues if queue]:
            while any(lesson is last for lesson in reversed(queue.copy())):
                self._keep_working(key)
                await asyncio.sleep(0.002)  # the worker may be on another loop

    def erased(self, session_id: str, erasure: Erasure) -> None:
        if erasure.key == EVERYTHING:
            queue = self._lessons.get(session_id, deque())
            while queue:
                self._tally(queue.pop(), -1)

    def _admit(self, profile: Profile, change: Change, facts: FactChanges, text: str) -> None:
        profile.admit(change, facts, self._vault.max_facts_per_session, self._vault.max_fact_value_length)
        if change.facts:
            change.sources = sources_of(change.facts, text)

    def _tally(self, lesson: _Lesson, sign: int) -> None:
        self._waiting += sign
        self._waiting_chars += sign * len(lesson.text)

    def _keep_working(self, session_id: str) -> None:
        # A worker stops with its event loop. What it left is taken up by the next turn or flush.
        worker = self._workers.get(session_id)
        if worker and not worker.done():
            if not is_stuck(worker.get_loop()):
                return
            with suppress(RuntimeError):  # the loop has closed
                worker.get_loop().call_soon_threadsafe(worker.cancel)
        self._workers[session_id] = asyncio.ensure_future(self._work(session_id))

    async def _work(self, session_id: str) -> None:
        queue = self._lessons.get(session_id, deque())
        while queue:
            lesson = queue[0]
            try:
                await self._study(lesson, queue)
            except Exception as error:
                lesson.note_failure("fact_extractor", error)
            if queue and queue[0] is lesson:
                self._tally(queue.popleft(), -1)
        self._lessons.pop(session_id, None)
        self._workers.pop(session_id, None)

    async def _study(self, lesson: _Lesson, queue: deque[_Lesson]) -> None:
        assert self._custom is not None
        profile, before = lesson.profile, lesson.profile.facts.copy()
        found = _as_facts(await call_hook_within(self._timeout, self._custom, lesson.text))
        if not found or not queue or queue[0] is not lesson:  # erased, or another worker took over
            return
        # A slow answer must not undo what was stated since.
        newer = {key for later in queue if later is not lesson for key in later.ruled_keys}
        newer.update(key for (key, _), _ in profile.facts.items() - before.items())
        change = Change(lesson.horizon, time.time())
        facts = profile.replacing({key: value for key, value in found.items() if key not in newer})
        self._admit(profile, change, facts, lesson.text)
        if change.facts:
            if error := await self._vault.profiles.save(profile, change):
                lesson.note_failure("store", error)
            await call_hook_within(self._timeout, self._vault.embed_facts, profile, lesson.horizon)


def _as_facts(found: Any) -> dict[str, str]:
    if found and not isinstance(found, Mapping | list | tuple):
        raise TypeError(f"fact_extractor must return a dict or a list of pairs, not {type(found).__name__}")
    values: dict[str, dict[str, None]] = {}
    for key, value in found.items() if isinstance(found, Mapping) else found or ():
        for each in value if isinstance(value, list | tuple) else [value]:
            if each is not None and (text := repair(str(each)).strip()):
                values.setdefault(checked_fact_key(key), {})[text] = None
    return {key: ", ".join(texts) for key, texts in values.items()}
