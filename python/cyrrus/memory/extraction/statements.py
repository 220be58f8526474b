"""What a message says about a fact, and what that changes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cyrrus.records import FactChanges, FactId


class Statement(NamedTuple):
    key: str
    value: str
    slot: str = ""
    holds: bool = True


def reconcile(statements: Iterable[Statement], known: Mapping[FactId, str]) -> FactChanges:
    """The changes that bring `known` up to date."""
    changes: FactChanges = {}
    for key, value, slot, holds in statements:
        if holds:
            changes[key, slot] = value
        elif changes.get((key, slot), known.get((key, slot))) == value:
            changes[key, slot] = None
    return {fact: value for fact, value in changes.items() if value != known.get(fact)}
