"""Fits a whole conversation to a budget. The system prompt comes first, then recent, older, summary."""

from collections.abc import Sequence
from typing import NamedTuple

from ..blocks import EARLIER_TURNS
from ..errors import BudgetError
from ..history.entries import Entry, Unit
from ..history.progressive import FULL_TEXT_AGE, progressive_points
from ..history.summarizer import LLMSummarizer
from ..history.window import most_relevant, relevance, split_recent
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
    summarized: int
    #: Whether a recent message was shortened or left out.
    is_truncated: bool


class ConversationFitter:
    """For one conversation and one budget."""

    def __init__(self, system: str, units: list[Unit], max_tokens: int, counter: TokenCounter) -> None:
        self._system = system
        self._units = units
        self._max_tokens = max_tokens
        self._counter = counter
        self._passages: dict[int, Passage] = {}
        if (tokens := self._transcript([]).tokens) > max_tokens:
            raise BudgetError(f"the system prompt takes {tokens:,} tokens, and max_tokens is {max_tokens:,}")

    async def fit(self, recent_count: int, threshold: float, summarizer: LLMSummarizer | None) -> Fitted:
        older, _ = split_recent(self._units, recent_count)
        first = len(older)
        transcript = self._opened(range(first, len(self._units)), _STUB_TOKENS)
        if transcript.tokens > self._max_tokens:
            return Fitted(self._squeezed(first), None, 0, True)
        if not older:
            return Fitted(transcript, None, 0, False)
        transcript = self._with_older(older, transcript, threshold, leave_room=summarizer is not None)
        whole = {passage.unit[0].index for passage in transcript.passages if not passage.is_shortened}
        left_out = [entry for unit in older if unit[0].index not in whole for entry in unit]
        if summarizer is None or not left_out:
            return Fitted(transcript, None, 0, False)
        return await self._with_summary(transcript, left_out, summarizer)

    def _passage(self, unit: Unit) -> Passage:
        passage = self._passages.get(unit[0].index)
        if passage is None:
            passage = self._passages[unit[0].index] = Passage(unit, self._counter)
        return passage

    def _transcript(self, passages: Sequence[Passage], summary: str = "") -> Transcript:
        return Transcript("\n\n".join(filter(None, (self._system, summary))), passages, self._counter)

    def _opened(self, positions: Sequence[int], opener_tokens: int) -> Transcript:
        """These units, after the user's message that the first of them answers, if that is missing."""
        passages = [self._passage(self._units[position]) for position in positions]
        if passages and passages[0].unit[0].role != "user":
            before = (self._units[position] for position in reversed(range(positions[0])))
            if opener := next((unit for unit in before if unit[0].role == "user"), None):
                passages.insert(0, Passage(opener, self._counter, opener_tokens))
        return self._transcript(passages)

    def _with_older(
        self, older: list[Unit], recent: Transcript, threshold: float, *, leave_room: bool
    ) -> Transcript:
        scores = relevance(older, self._units)
        latest = list(range(len(older), len(self._units)))
        young = (
            range(len(split_recent(self._units, FULL_TEXT_AGE)[0]), len(older)) if leave_room else range(0)
        )
        room = self._max_tokens - recent.tokens
        # A summary gets at least a third of the room, unless everything might go word for word.
        could_be_whole = all(score >= threshold for score in scores[: young.start or (0 if young else None)])
        is_whole = (
            could_be_whole and sum([self._passage(unit).tokens for unit in older]) <= room + _STUB_TOKENS * 2
        )
        budget = room + _STUB_TOKENS * 2 if is_whole else room * 2 // 3 if leave_room else room
        step = 0
        while budget > 0:
            chosen = set(
                most_relevant(older, scores, threshold, budget, lambda unit: self._passage(unit).tokens)
            )
            used = sum([self._passage(older[position]).tokens for position in chosen])
            for position in reversed(young):
                if (
                    position not in chosen
                    and used + (tokens := self._passage(older[position]).tokens) <= budget
                ):
                    chosen.add(position)
                    used += tokens
            transcript = self._opened(sorted(chosen) + latest, _OPENER_TOKENS)
            if (excess := transcript.tokens - self._max_tokens) <= 0:
                return transcript
            step += 1
            budget = min(budget, used) - max(tighter(step), excess)
        return recent

    async def _with_summary(
        self, transcript: Transcript, left_out: list[Entry], summarizer: LLMSummarizer
    ) -> Fitted:
        count = self._counter.count
        framing = block_tokens(EARLIER_TURNS, count)
        if not self._system:
            framing += self._counter.count_message({"role": "system", "content": ""})
        budget = self._max_tokens - transcript.tokens - framing
        if budget > 0:
            conversation = [entry for unit in self._units for entry in unit]
            points = await progressive_points(conversation, left_out, summarizer, budget)
            for summary, block in summary_blocks(points, budget, count):
                summarised = self._transcript(transcript.passages, block)
                if summarised.tokens <= self._max_tokens:
                    return Fitted(summarised, summary, len(left_out) - summarised.shortened, False)
        return Fitted(transcript, None, 0, False)

    def _squeezed(self, first: int) -> Transcript:
        """Recent units that are too long: shorten the oldest first, and drop one only as a last resort."""
        units = self._units
        while first and units[first][0].role != "user":
            first -= 1
        stubs = [Passage(unit, self._counter, _STUB_TOKENS) for unit in units[first:]]
        room = self._max_tokens - self._transcript([]).tokens
        # The newest keep their full length for as long as stubs of all before them still fit.
        start = self._first_that_fits(stubs)
        passages = stubs[start:]
        room -= sum([passage.tokens for passage in passages])
        partial = len(passages) - 1
        while partial > 0:
            whole = self._passage(passages[partial].unit)
            room -= whole.tokens - passages[partial].tokens
            if room < 0:
                break
            passages[partial] = whole
            partial -= 1
        for index in range(max(partial, 0), len(passages)):
            if longest := self._longest_cut(passages, index):
                return longest
            passages[index] = stubs[start + index]
        return self._transcript(passages)

    def _first_that_fits(self, stubs: list[Passage]) -> int:
        low, high = 0, len(stubs)
        while low < high:
            middle = (low + high) // 2
            fits = self._transcript(stubs[middle:]).tokens <= self._max_tokens
            low, high = (low, middle) if fits else (middle + 1, high)
        return next((index for index in range(low, len(stubs)) if stubs[index].unit[0].role == "user"), low)

    def _longest_cut(self, passages: list[Passage], index: int) -> Transcript | None:
        best, low, high = None, _STUB_TOKENS, self._max_tokens
        while low <= high:
            limit = (low + high) // 2
            cut = Passage(passages[index].unit, self._counter, limit)
            transcript = self._transcript([*passages[:index], cut, *passages[index + 1 :]])
            if transcript.tokens <= self._max_tokens:
                best, low = transcript, limit + 1
            else:
                high = limit - 1
        return best
