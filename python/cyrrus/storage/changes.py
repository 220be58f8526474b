"""The writes that can happen to a session, and how an erasure overrules those that began before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..records import FactChanges, FactId, Turn
from ..text import redactor

#: In `Erasures`, the key that stands for the whole session.
EVERYTHING = ""

#: When each fact key was last erased.
Erasures = Mapping[str, float]
#: Each slide in the tray, with the turns since it last matched.
TrayAges = Mapping[str, int]


class Head(NamedTuple):
    """Where a session stands in the database. Every write raises the revision."""

    revision: int
    turn_count: int
    erasures: Erasures


NEW = Head(0, 0, {})


class Summary(NamedTuple):
    text: str
    #: The number of the last turn that it covers.
    through: int


@dataclass(slots=True, eq=False)
class Change:
    """Everything that one turn, or one call to the vault, adds to a session."""

    #: Erasures up to this time were known when the work began. Later ones overrule it.
    horizon: float
    at: float
    facts: FactChanges = field(default_factory=dict)
    #: The words in which the user stated each fact.
    sources: Mapping[FactId, str] | None = None
    tokens: int | None = None
    #: What the user and the assistant said, and when.
    exchange: tuple[str, str, float] | None = None
    #: The session's facts, any of which the exchange may repeat.
    known: Mapping[FactId, str] | None = None
    #: How many turns stay stored. None keeps all.
    keep: int | None = None
    tray: TrayAges | None = None
    summary: Summary | None = None
    #: (digest of the text, model, vector)
    vectors: Sequence[tuple[bytes, str, bytes]] = ()

    def chars(self) -> int:
        size = len(self.exchange[0]) + len(self.exchange[1]) if self.exchange else 0
        return size + 512 * len(self.facts) + 2048 * len(self.vectors)

    def surviving(self, erasures: Erasures) -> "Change | None":
        """What is left of this change, given that `erasures` win against work that was in flight."""
        keys = [key for key, at in erasures.items() if at > self.horizon] if erasures else ()
        if not keys:
            return self
        if EVERYTHING in keys:
            return None
        redact = redactor(
            value
            for (key, _), value in (*self.facts.items(), *dict(self.known or {}).items())
            if value and key in keys
        )
        return replace(
            self,
            facts={fact: value for fact, value in self.facts.items() if fact[0] not in keys},
            sources=None,
            exchange=self.exchange and (redact(self.exchange[0]), redact(self.exchange[1]), self.exchange[2]),
            summary=None,
            vectors=(),
        )


@dataclass(slots=True, eq=False)
class Erasure:
    """Removes one fact key with all its versions and mentions, or EVERYTHING."""

    key: str
    at: float
    #: The values that are known to have been stored under the key.
    values: Sequence[str] = ()
    #: How many versions of facts went. Set when it is saved.
    count: int = 0

    def recorded_in(self, erasures: Erasures) -> Erasures:
        at = max([self.at, *(earlier + 1e-6 for earlier in erasures.values())])  # clocks may disagree
        return {EVERYTHING: at} if self.key == EVERYTHING else {**erasures, self.key: at}


class Conversation:
    """The recent turns of a session, with its tray and summary."""

    __slots__ = ("chars", "summary", "tray", "turn_count", "turns", "window")

    def __init__(self, window: int) -> None:
        self.window = window
        self.tray: TrayAges = {}
        self.summary: Summary | None = None
        self.turns: list[Turn] = []
        self.turn_count = self.chars = 0

    def set_turns(self, turns: list[Turn], turn_count: int) -> None:
        self.turns, self.turn_count = turns, turn_count
        self.chars = sum(len(turn.user) + len(turn.assistant) for turn in turns)

    def add(self, change: Change) -> None:
        if change.exchange:
            user, assistant, at = change.exchange
            self.turn_count += 1
            self.turns.append(Turn(self.turn_count, user, assistant, at))
            self.chars += len(user) + len(assistant)
            if len(self.turns) > self.window:
                oldest = self.turns.pop(0)
                self.chars -= len(oldest.user) + len(oldest.assistant)
        if change.tray is not None:
            self.tray = change.tray
        if change.summary:
            self.summary = change.summary

    def erase(self, erasure: Erasure) -> None:
        self.summary = None
        if erasure.key == EVERYTHING:
            self.tray = {}
            self.set_turns([], 0)
        else:
            redact = redactor(erasure.values)
            turns = [Turn(number, redact(user), redact(reply), at) for number, user, reply, at in self.turns]
            self.set_turns(turns, self.turn_count)
