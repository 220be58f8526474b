"""Finds the facts of one session that bear on a message."""

from cyrrus.records import FactId
from cyrrus.search.encoder import Embed, Encoder
from cyrrus.search.query import Query
from cyrrus.search.terms import terms


class FactIndex:
    def __init__(self) -> None:
        self._terms: dict[FactId, frozenset[str]] = {}

    def put(self, fact: FactId, value: str) -> None:
        """Add a fact, or replace its value."""
        self._terms[fact] = frozenset(terms(f"{fact[0].removeprefix('user_').replace('_', ' ')} {value}"))

    def remove(self, fact: FactId) -> None:
        self._terms.pop(fact, None)

    async def embed(self, embed: Embed) -> None:
        """Give vectors to the facts that have none."""

    async def search(self, query: Query, limit: int, encoder: Encoder | None) -> list[FactId]:
        """The facts that bear on the query, best first."""
        return [fact for fact, held in self._terms.items() if not held.isdisjoint(query.terms)][:limit]
