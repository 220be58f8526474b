"""Sorts a conversation into what is recent, what is older but relevant, and the rest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from operator import attrgetter
from typing import Generic, TypeVar

from ..chat import ChatMessage
from ..errors import ConfigError
from ..limits import require_count
from ..message import Message
from ..packing import TokenKnapsack
from ..tokens import TokenCounter, as_counter
from .conversation import Conversation, Unit
from .likeness import likeness
from .points import NEGATION, Point, cues_in

MessageT = TypeVar("MessageT", bound=Message | ChatMessage)

# What each sign of relevance adds to a score between 0 and 1.
_FIRST_ENTITY, _FURTHER_ENTITY, _MOST_ENTITIES = 0.5, 0.1, 3
_EMOTION = 0.5
_LENGTH, _FULL_LENGTH = 0.2, 500
#: In messages.
_CORRECTION_REACH = 4


def require_threshold(threshold: object) -> None:
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise ConfigError(f"relevance_threshold must be a number from 0 to 1, not {threshold!r}")


def relevant_units(conversation: Conversation, stop: int, threshold: float) -> dict[Unit, float]:
    """The units before `stop` that reach `threshold`, on entities, emotion, length and likeness."""
    texts, metadata = conversation.texts[:stop], conversation.metadata
    scores = {position: _marked(metadata[position]) for position in compress(range(stop), metadata)}
    if threshold <= _LENGTH:  # only then can length alone be enough
        scores = dict.fromkeys(range(stop), 0.0) | scores
    if (latest := conversation.user_before(len(conversation))) is not None:
        for position, score in likeness(conversation.texts[latest], texts).items():
            scores[position] = scores.get(position, 0.0) + score
    relevant: dict[Unit, float] = {}
    for position, score in scores.items():
        score = min(score + _LENGTH * min(len(texts[position]) / _FULL_LENGTH, 1.0), 1.0)
        if score >= threshold:
            unit = conversation.unit(position)
            relevant[unit] = max(score, relevant.get(unit, 0.0))
    # Left to the summary, which comes first, a correction would stand before what it corrects.
    return relevant | dict.fromkeys(map(conversation.unit, _corrections(conversation, relevant, stop)), 1.0)


def _corrections(conversation: Conversation, kept: Iterable[Unit], stop: int) -> Iterator[int]:
    """Where the user may take back what they said in `kept`: soon after it, or in the same words."""
    roles, texts = conversation.roles, conversation.texts
    said = {unit.start for unit in kept if roles[unit.start] == "user"}
    # A message that was kept for its words is denied in the same words, so its denial is kept already.
    marked = {Point("user", texts[at]).subject for at in said if conversation.metadata[at]}
    near = {later for at in said for later in range(at + 1, min(at + _CORRECTION_REACH + 1, stop))}
    for at in range(min(said) + 1, stop) if marked else near:
        cues = cues_in(texts[at]) if roles[at] == "user" else None
        is_soon_after = at in near and cues != [NEGATION]
        if cues and (is_soon_after or (marked and Point("user", texts[at]).subject in marked)):
            yield at


def _marked(metadata: object) -> float:
    if not isinstance(metadata, Mapping):
        raise TypeError(f"a message's metadata must be a dict, not {type(metadata).__name__}")
    entities = min(len(metadata.get("entities") or ()), _MOST_ENTITIES)
    score = _FIRST_ENTITY + _FURTHER_ENTITY * (entities - 1) if entities else 0.0
    return score + (_EMOTION if metadata.get("emotional_significance") else 0.0)


def most_relevant(scores: Mapping[Unit, float], costs: Mapping[Unit, int], budget: int) -> list[Unit]:
    """The most relevant set of units that fits `budget`, in order."""
    units = sorted(scores, key=attrgetter("start"))
    # The later of two equally relevant units wins.
    values = [round(1000 * scores[unit]) * 8 + 1 + 7 * rank // len(units) for rank, unit in enumerate(units)]
    chosen = TokenKnapsack.solve(values, [costs[unit] for unit in units], max(budget, 0))
    return [units[index] for index in chosen]


def costs_of(conversation: Conversation, units: Iterable[Unit], counter: TokenCounter) -> dict[Unit, int]:
    return {unit: sum(map(counter.count_message, map(conversation.message, unit))) for unit in units}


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
        conversation = Conversation.of(messages)
        given, start = conversation.sources, conversation.start_of_last(self.recent_count)
        room = token_budget - self._counter.count_messages(
            map(conversation.message, range(start, len(given)))
        )
        scores = relevant_units(conversation, start, self.relevance_threshold)
        chosen = most_relevant(scores, costs_of(conversation, scores, self._counter), room)
        kept = {position for unit in chosen for position in unit}
        return WindowResult(
            given[start:],
            [given[position] for position in sorted(kept)],
            [given[position] for position in range(start) if position not in kept],
        )
