"""Routing by a slide's examples."""

from collections.abc import Mapping, Sequence

from cyrrus.search.encoder import Encoder
from cyrrus.search.lexical import LexicalIndex
from cyrrus.search.query import Query
from cyrrus.search.terms import keywords, terms


class ExampleIndex:
    """Finds the slides whose examples a message resembles."""

    def __init__(self, examples: Mapping[str, Sequence[str]], encoder: Encoder | None) -> None:
        self._index: LexicalIndex[str] = LexicalIndex()
        for slide_id, texts in examples.items():
            self._index.add(slide_id, keywords(terms(" ".join(texts))))

    async def rank(self, query: Query, limit: int) -> list[tuple[str, float]]:
        """The closest slides, best first, with scores from 0 to 1."""
        return [(id_, score / (score + 1)) for id_, score in self._index.search(query.keywords, limit)]

    async def select(self, query: Query) -> list[tuple[str, float]]:
        """The slides to send: none, one when the match is clear, and at most three."""
        ranked = await self.rank(query, 3)
        return [pair for pair in ranked if pair[1] >= 0.9 * ranked[0][1]]
