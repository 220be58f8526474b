"""Fits a whole conversation to a budget. The system prompt comes first, then recent, older, summary."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from ..blocks import EARLIER_TURNS
from ..errors import BudgetError
from ..history.conversation import Conversation, Unit
from ..history.progressive import FULL_TEXT_AGE, progressive_points
from ..history.summarizer import LLMSummarizer
from ..history.window import costs_of, most_relevant, relevant_units
from ..tokens import TokenCounter
from .fitting import block_tokens, summary_blocks, tighter
from .transcript import Passage, Transcript

#: A message is cut no shorter than this while dropping an older one would do.
_STUB_TOKENS = 8
#: Of a user's message that is there only so that the assistant does not speak first.
_OPENER_TOKENS = 32


class Fitted(NamedTuple):
    transcript: Transcript
    summary: str | None
    #: Whether a recent message was shortened or left out.
    is_truncated: bool


class ConversationFitter:
    """For one conversation and one budget."""

    def __init__(
        self, system: str, conversation: Conversation, max_tokens: int, counter: TokenCounter
    ) -> None:
        self._system = system
        self._conversation = conversation
        self._max_tokens = max_tokens
        self._counter = counter
        self._passages: dict[tuple[Unit, int | None], Passage] = {}
        if (tokens := self._transcript([]).tokens) > max_tokens:
            raise BudgetError(f"the system prompt takes {tokens:,} tokens, and max_tokens is {max_tokens:,}")

    async def fit(self, recent_count: int, threshold: float, summarizer: LLMSummarizer | None) -> Fitted:
        start = self._conversation.start_of_last(recent_count)
        recent = self._conversation.units(start, len(self._conversation))
        transcript = self._transcript(list(map(self._passage, recent)))
        if is_truncated := transcript.tokens > self._max_tokens:
            transcript = self._squeezed(recent, leave_room=bool(summarizer and start))
        elif start:
            transcript = self._with_older(recent, start, threshold, leave_room=bool(summarizer)) or transcript
        summarised = await self._with_summary(transcript, start, summarizer) if summarizer else None
        transcript, summary = summarised or (transcript, None)
        return Fitted(transcript, summary, is_truncated)

    def _passage(self, unit: Unit, limit: int | None = None) -> Passage:
        if (unit, limit) not in self._passages:
            self._passages[unit, limit] = Passage(self._conversation, unit, self._counter, limit)
        return self._passages[unit, limit]

    def _transcript(
        self, passages: Sequence[Passage], summary: str = "", opener_tokens: int = _STUB_TOKENS
    ) -> Transcript:
        """These passages, after the user's message that the first of them answers, if that is missing."""
        opener = self._conversation.user_before(passages[0].unit.start + 1) if passages else None
        if opener is not None and opener not in passages[0].unit:
            passages = [self._passage(self._conversation.unit(opener), opener_tokens), *passages]
        return Transcript("\n\n".join(filter(None, (self._system, summary))), passages, self._counter)

    def _with_older(
        self, recent: list[Unit], start: int, threshold: float, *, leave_room: bool
    ) -> Transcript | None:
        """The recent units after the most relevant older ones that fit, or None if none do."""
        conversation = self._conversation
        scores = relevant_units(conversation, start, threshold)
        if leave_room:  # the youngest level of a summary is the full text
            young = conversation.units(conversation.start_of_last(FULL_TEXT_AGE), start)
            scores = dict.fromkeys(young, 0.0) | scores
        costs = costs_of(conversation, scores, self._counter)
        room = self._max_tokens - self._transcript([]).tokens
        room -= sum([self._passage(unit).tokens for unit in recent])
        # A summary gets at least a third of the room, unless it would have nothing to say.
        is_everything = sum(map(len, costs)) == start and sum(costs.values()) <= room
        budget, step = room * 2 // 3 if leave_room and not is_everything else room, 0
        while budget > 0:
            chosen = most_relevant(scores, costs, budget)
            transcript = self._transcript(list(map(self._passage, chosen + recent)), "", _OPENER_TOKENS)
            if (excess := transcript.tokens - self._max_tokens) <= 0:
                return transcript
            step += 1
            budget = min(budget, sum([costs[unit] for unit in chosen])) - max(tighter(step), excess)
        return None

    async def _with_summary(
        self, transcript: Transcript, start: int, summarizer: LLMSummarizer
    ) -> tuple[Transcript, str] | None:
        """None if nothing was left out, or there is no room."""
        count = self._counter.count
        budget = self._max_tokens - transcript.tokens - block_tokens(EARLIER_TURNS, count)
        if not self._system:
            budget -= self._counter.count_message({"role": "system", "content": ""})
        # The user's message that opens the transcript may be older, and cut short.
        passages = [each for each in transcript.passages if each.unit.start >= start or not each.is_shortened]
        sent = {position for passage in passages for position in passage.unit}
        left_out = list(filterfalse(sent.__contains__, range(len(self._conversation))))
        if budget > 0 and left_out:
            points = await progressive_points(self._conversation, left_out, summarizer, budget)
            for summary, block in summary_blocks(points, budget, count):
                if (summarised := self._transcript(transcript.passages, block)).tokens <= self._max_tokens:
                    return summarised, summary
        return None

    def _squeezed(self, recent: list[Unit], *, leave_room: bool) -> Transcript:
        """Recent units that are too long: shorten the oldest first, and drop one only as a last resort."""
        most = self._max_tokens

        def least(stop: int, passages: Callable[[int], list[Passage]]) -> int:
            """The least number at which `passages` fit, or else `stop`."""
            return bisect_left(range(stop), True, key=lambda n: self._transcript(passages(n)).tokens <= most)

        # Every unit takes a token at least. The newest is dropped only if nothing of it fits.
        recent = recent[-most:]
        stubs = [self._passage(unit, _STUB_TOKENS) for unit in recent]
        dropped = least(len(recent) - 1, lambda dropped: stubs[dropped:])
        stubs, whole = stubs[dropped:], list(map(self._passage, recent[dropped:]))
        shortened = least(len(whole), lambda shortened: stubs[:shortened] + whole[shortened:])
        if not shortened:
            return self._transcript(whole)

        # The newest of the shortened units takes up the room that is left.
        def with_limit(limit: int) -> list[Passage]:
            cut = self._passage(whole[shortened - 1].unit, limit)
            return [*stubs[: shortened - 1], cut, *whole[shortened:]]

        if leave_room:  # or one long paste would push all that went before it out of the summary
            most = max(most - most // 8, min(self._transcript(with_limit(_STUB_TOKENS)).tokens, most))
        limit = most - least(most + 1, lambda less: with_limit(most - less))
        return self._transcript(with_limit(limit) if limit >= 0 else [])
