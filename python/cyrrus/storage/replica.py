"""One process's copy of a session: what the database held, with our own writes on top."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from ..records import FactId, Turn
from .changes import EVERYTHING, NEW, Change, Conversation, Erasure, Erasures, Head, Summary, TrayAges
from .schema import digest


class Snapshot(NamedTuple):
    """How the database differs from a replica."""

    #: The replica's revision when it was compared.
    known: int
    head: Head
    turns: list[Turn]
    tray: TrayAges
    summary: Summary | None
    #: In the order to apply them. None ends a fact.
    facts: list[tuple[FactId, str | None]]
    #: Whether `facts` are all the facts, or only those that changed.
    is_whole: bool


class Write:
    """A change or an erasure on its way to the database."""

    __slots__ = ("action", "before", "chars", "expected", "replica", "saved", "waiter")

    def __init__(self, replica: "Replica", action: Change | Erasure) -> None:
        self.replica = replica
        self.action = action
        self.chars = action.chars() if isinstance(action, Change) else 0
        self.expected = replica.head
        self.waiter: asyncio.Future[Exception | None] | None = None
        #: The revision that it was written on, and the head that it made.
        self.before = -1
        self.saved: Head | None = None


class Replica:
    __slots__ = (
        "__weakref__", "conversation", "erasures", "facts", "head", "is_confirmed", "key",
        "session_id", "stamp", "unsaved",
    )  # fmt: skip

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id
        self.key = digest(session_id)
        self.head = NEW
        #: Those of `head`, and ours that are not saved yet. Replaced, never mutated.
        self.erasures: Erasures = NEW.erasures
        #: Whether the latest attempt to compare it with the database got through.
        self.is_confirmed = False
        #: The store's stamp from just before that attempt.
        self.stamp: object = None
        self.unsaved: list[Write] = []
        self.conversation = Conversation(window=0)
        #: Oldest first.
        self.facts: dict[FactId, str] = {}

    def widen(self, window: int) -> None:
        """Hold at least `window` turns from the next refresh on."""
        if window > self.conversation.window:
            self.conversation.window, self.stamp = window, None
            if self.head.revision:
                self.head = self.head._replace(revision=-1)

    def set_fact(self, fact: FactId, value: str | None) -> None:
        self.facts.pop(fact, None)
        if value is not None:
            self.facts[fact] = value

    def drop_facts(self, is_dropped: Callable[[FactId], bool]) -> None:
        for fact in list(filter(is_dropped, self.facts)):
            self.set_fact(fact, None)

    def apply(self, action: Change | Erasure) -> None:
        if isinstance(action, Erasure):
            self.erasures = action.recorded_in(self.erasures)
            self.conversation.erase(action)
            self.drop_facts(lambda fact: action.key in (EVERYTHING, fact[0]))
        elif change := action.surviving(self.erasures):
            self.conversation.add(change)
            for fact, value in change.facts.items():
                self.set_fact(fact, value)

    def settle(self) -> None:
        """Take note of our saved writes. If another worker wrote in between, `head` stays behind."""
        unsaved = self.unsaved
        # An erasure stays until `load` sees it done, so that no older snapshot can undo it.
        while unsaved and (head := unsaved[0].saved) and isinstance(unsaved[0].action, Change):
            if unsaved.pop(0).before == self.head.revision:
                self.head = head

    def load(self, snapshot: Snapshot) -> None:
        head = snapshot.head
        # Only a restored backup takes a replica back. A snapshot that was overtaken on its way must not.
        if head.revision <= self.head.revision != snapshot.known:
            return
        self.head = head
        if head.erasures != self.erasures:
            self.erasures = head.erasures
        conversation = self.conversation
        conversation.set_turns(snapshot.turns, head.turn_count)
        conversation.tray, conversation.summary = snapshot.tray, snapshot.summary
        if snapshot.is_whole:
            self.drop_facts(lambda fact: True)
        for fact, value in snapshot.facts:
            self.set_fact(fact, value)
        self.unsaved = [
            write for write in self.unsaved if not write.saved or write.saved.revision > head.revision
        ]
        for write in self.unsaved:
            self.apply(write.action)
