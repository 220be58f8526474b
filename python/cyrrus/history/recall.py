"""Finding what was said in turns that have left the window."""

from collections.abc import Callable
from datetime import datetime, timezone

from cyrrus.records import Turn
from cyrrus.search.encoder import Embed, Encoder
from cyrrus.search.lexical import LexicalIndex
from cyrrus.search.query import Query
from cyrrus.search.terms import keywords, terms
from cyrrus.search.vectors import VectorIndex
from cyrrus.text import quote


class RecallIndex:
    """The messages of one session."""

    def __init__(self) -> None:
        self._messages: list[tuple[Turn, str, str]] = []
        self._words: LexicalIndex[int] = LexicalIndex()
        self._vectors: VectorIndex[int] = VectorIndex()

    def add(self, turn: Turn) -> None:
        for role, text in (("user", turn.user), ("assistant", turn.assistant)):
            if text:
                self._words.add(len(self._messages), keywords(terms(text)))
                self._messages.append((turn, role, text))

    async def embed(self, embed: Embed) -> None:
        missing = range(len(self._vectors), len(self._messages))
        if missing and (rows := await embed([self._messages[i][2] for i in missing])) is not None:
            self._vectors.add(missing, rows)

    async def recall(
        self, query: Query, encoder: Encoder | None, *, before: int, budget: int, count: Callable[[str], int]
    ) -> list[str]:
        lines: dict[int, str] = {}
        for position, _ in self._words.search(query.keywords, 50):
            turn, role, text = self._messages[position]
            lines[position] = (
                f"{datetime.fromtimestamp(turn.at, timezone.utc):%Y-%m-%d} {role}: {quote(text)}"
            )
            if turn.number >= before or count("\n".join(lines[i] for i in sorted(lines))) > budget:
                del lines[position]
        return [lines[i] for i in sorted(lines)]
