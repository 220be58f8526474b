"""What a message says about a fact, and what that changes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...records import FactChanges, FactId
from .keys import displaces, identity, is_essential, opposites, slot_of

#: Only so many statements of one message may look through all facts, which keeps its cost linear.
_MAX_SWEEPS = 8
_EVERY_PET = (["pet"], ["animal"])


class Statement(NamedTuple):
    key: str
    #: Empty in a retraction of whatever the key holds.
    value: str
    #: Tells apart the values of a key that can have several, and is otherwise "".
    slot: str = ""
    #: False for a retraction.
    holds: bool = True
    #: The value takes the place of another that goes unnamed: "I use Emacs now".
    is_change: bool = False


def reconcile(statements: Iterable[Statement], known: Mapping[FactId, str]) -> FactChanges:
    """The changes that bring `known` up to date: corrections replace, retractions end, repeats do nothing."""
    draft = _Draft(known)
    for statement in statements:
        if statement.holds:
            draft.affirm(statement)
        else:
            draft.retract(statement)
    return {fact: value for fact, value in draft.changes.items() if value != known.get(fact)}


class _Draft:
    """Known facts with changes laid over them."""

    __slots__ = ("_known", "_sweeps", "changes")

    def __init__(self, known: Mapping[FactId, str]) -> None:
        self.changes: FactChanges = {}
        self._known = known
        self._sweeps = 0

    def affirm(self, statement: Statement) -> None:
        key, value, slot, _, is_change = statement
        held = self._get((key, slot))
        if held is not None and (_covers(held, value) if slot else held.casefold() == value.casefold()):
            return
        if is_change and held is None:
            displaced = [fact for fact, old in self._sweep(key).items() if displaces(key, value, old)]
            if len(displaced) == 1:
                self.changes[displaced[0]] = None
        self.changes[key, slot] = value
        for other_key, other in opposites(key, value):
            self._end((other_key, slot_of(other_key, other)), other)

    def retract(self, statement: Statement) -> None:
        key, value, slot = statement[:3]
        if self._end((key, slot), value):
            return
        # "I have no cats" also ends "black cat", but only its own name ends one of several safety facts.
        if not value or (slot and not is_essential(key)):
            named = "" if identity(value) in _EVERY_PET else value
            for fact in self._sweep(key):
                self._end(fact, named)

    def _get(self, fact: FactId) -> str | None:
        return self.changes[fact] if fact in self.changes else self._known.get(fact)

    def _end(self, fact: FactId, value: str) -> bool:
        held = self._get(fact)
        if held is None or not _covers(held, value):
            return False
        self.changes[fact] = None
        return True

    def _sweep(self, key: str) -> dict[FactId, str]:
        """Every current value of a key."""
        self._sweeps += 1
        if self._sweeps > _MAX_SWEEPS:
            return {}
        facts = [fact for facts in (self._known, self.changes) for fact in facts if fact[0] == key]
        return {fact: value for fact in facts if (value := self._get(fact))}


def _covers(held: str, value: str) -> bool:
    """Whether the held value says all that the other does, as "two dogs" does for "dog"."""
    return held == value or set(identity(value)).issubset(identity(held))
