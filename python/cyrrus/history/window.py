"""Sorts a conversation into what is recent, what is older but relevant, and the rest."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..chat import ChatMessage
from ..errors import ConfigError
from ..limits import require_count
from ..message import Message
from ..packing import TokenKnapsack
from ..search.terms import keywords, terms
from ..tokens import as_counter
from .entries import Entry, Unit, entries_of, units_of

MessageT = TypeVar("MessageT", bound=Message | ChatMessage)

# What each sign of relevance adds to a score between 0 and 1.
_FIRST_ENTITY, _FURTHER_ENTITY, _MOST_ENTITIES = 0.5, 0.1, 3
_EMOTION = 0.5
_LENGTH, _FULL_LENGTH = 0.2, 500
_LIKENESS = 1.0
_COMPARED_CHARS = 4000


def require_threshold(threshold: object) -> None:
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise ConfigError(f"relevance_threshold must be a number from 0 to 1, not {threshold!r}")


def split_recent(units: list[Unit], recent_count: int) -> tuple[list[Unit], list[Unit]]:
    """The older units, and the fewest that hold the last `recent_count` messages."""
    start, held = len(units), 0
    while start and held < recent_count:
        start -= 1
        held += len(units[start])
    return units[:start], units[start:]


def relevance(older: Sequence[Unit], conversation: Sequence[Unit]) -> list[float]:
    """Scores each older unit on entities, emotion, length and likeness to the user's latest message."""
    latest = next((unit[0] for unit in reversed(conversation) if unit[0].role == "user"), None)
    wanted = frozenset(keywords(terms(latest.text[:_COMPARED_CHARS]))) if latest else frozenset()
    texts = [unit[0].text if len(unit) == 1 else " ".join([entry.text for entry in unit]) for unit in older]
    scores = [_LENGTH * min(len(text) / _FULL_LENGTH, 1.0) for text in texts]
    for position, unit in enumerate(older):
        if unit[0].metadata or len(unit) > 1:
            scores[position] += max(map(_marked, unit))
    if wanted:
        shared = [wanted.intersection(terms(text[:_COMPARED_CHARS])) for text in texts]
        spread = Counter(term for found in shared for term in found)
        weights = {term: math.log((len(older) + 1) / (spread[term] + 0.5)) for term in spread}
        # One word that nothing else shares is half the way, however much more the message says.
        whole = min(2, len(wanted)) * math.log((len(older) + 1) / 1.5) if len(older) > 1 else 1.0
        for position, found in enumerate(shared):
            if found:
                scores[position] += _LIKENESS * math.fsum(map(weights.__getitem__, found)) / whole
    return [min(score, 1.0) for score in scores]


def _marked(entry: Entry) -> float:
    metadata = entry.metadata or {}
    entities = min(len(metadata.get("entities") or ()), _MOST_ENTITIES)
    score = _FIRST_ENTITY + _FURTHER_ENTITY * (entities - 1) if entities else 0.0
    return score + (_EMOTION if metadata.get("emotional_significance") else 0.0)


def most_relevant(
    units: Sequence[Unit], scores: Sequence[float], threshold: float, budget: int, cost: Callable[[Unit], int]
) -> list[int]:
    """The positions of the most relevant set of units that fits `budget`."""
    eligible = [position for position, score in enumerate(scores) if score >= threshold]
    # The later of two equally relevant units wins.
    values = [round(1000 * scores[position]) * 8 + 1 + 7 * position // len(units) for position in eligible]
    weights = [cost(units[position]) for position in eligible]
    return [eligible[index] for index in TokenKnapsack.solve(values, weights, max(budget, 0))]


@dataclass(slots=True)
class WindowResult(Generic[MessageT]):
    recent: list[MessageT]
    relevant_older: list[MessageT]
    to_summarize: list[MessageT]


class MessageWindow:
    def __init__(
        self, recent_count: int = 5, relevance_threshold: float = 0.5, token_counter: object = None
    ) -> None:
        require_count("recent_count", recent_count)
        require_threshold(relevance_threshold)
        self.recent_count = recent_count
        self.relevance_threshold = relevance_threshold
        self._counter = as_counter(token_counter)

    def select(self, messages: Iterable[MessageT], token_budget: int) -> WindowResult[MessageT]:
        """The recent messages are kept whatever they cost. Older ones get what they leave of the budget."""
        require_count("token_budget", token_budget)
        given = list(messages)
        entries = entries_of(given)
        units = units_of(entries)
        older, recent = split_recent(units, self.recent_count)

        def cost(unit: Unit) -> int:
            return sum([self._counter.count_message(entry.source) for entry in unit])

        budget = token_budget - self._counter.count_messages([]) - sum(map(cost, recent))
        chosen = most_relevant(older, relevance(older, units), self.relevance_threshold, budget, cost)
        first_recent = recent[0][0].index if recent else len(given)
        kept = {entry.index for position in chosen for entry in older[position]}
        return WindowResult(
            given[first_recent:],
            [given[index] for index in sorted(kept)],
            [message for index, message in enumerate(given[:first_recent]) if index not in kept],
        )
