"""What a message says about a fact, and what that changes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cyrrus.memory.extraction.keys import OPPOSITES, identity, is_essential, slot_of
from cyrrus.records import FactChanges, FactId

#: Only so many statements of one message may look through all facts, which keeps its cost linear.
_MAX_SWEEPS = 8
_EVERY_VALUE = ([], ["pet"], ["animal"])


class Statement(NamedTuple):
    key: str
    #: Empty in a retraction of whatever the key holds.
    value: str
    #: Tells apart the values of a key that can have several, and is otherwise "".
    slot: str = ""
    #: False for a retraction.
    holds: bool = True


def reconcile(statements: Iterable[Statement], known: Mapping[FactId, str]) -> FactChanges:
    """The changes that bring `known` up to date: corrections replace, retractions end, repeats do nothing."""
    changes: FactChanges = {}

    def current(fact: FactId) -> str | None:
        return changes[fact] if fact in changes else known.get(fact)

    def end(fact: FactId, value: str) -> bool:
        held = current(fact)
        if held is None or not _covers(held, value):
            return False
        changes[fact] = None
        return True

    sweeps = 0
    for key, value, slot, holds in statements:
        fact = (key, slot)
        if holds:
            held = current(fact)
            if held is None or not (_covers(held, value) if slot else held.casefold() == value.casefold()):
                changes[fact] = value
            for opposite in OPPOSITES.get(key, ()):
                end((opposite, slot_of(opposite, value)), value)
        elif not end(fact, value) and (slot or not value) and sweeps < _MAX_SWEEPS:
            # "I have no cats" also ends "black cat", but only its own name ends a safety fact.
            if value and is_essential(key):
                continue
            sweeps += 1
            named = "" if identity(value) in _EVERY_VALUE else value
            for other in [other for facts in (known, changes) for other in facts if other[0] == key]:
                end(other, named)
    return {fact: value for fact, value in changes.items() if value != known.get(fact)}


def _covers(held: str, value: str) -> bool:
    """Whether the held value says all that the other does, as "two dogs" does for "dog"."""
    return held == value or set(identity(value)).issubset(identity(held))
