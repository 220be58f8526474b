"""Finding what was said in turns that have left the window."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timezone
from heapq import nlargest
from operator import attrgetter

from ..search.encoder import LONGEST_TEXT, Embed, Encoder, baseline
from ..search.lexical import LexicalIndex
from ..search.query import Query
from ..search.terms import keywords, terms
from ..search.vectors import VectorIndex
from .dates import TIME_WORDS, named_days
from .passages import Passage, pack

# Scores are shares of the best match by words. The weights were set on five LoCoMo conversations.
_SEEDS = 80
_RAREST_TERMS = 24
#: One rare word says more than several common ones, and by more than BM25 allows.
_EXTRA_RARITY = 0.7
_MEANING_WEIGHT = 0.6
#: Below this closeness in meaning, a passage with no word in common is not a match.
_RELATED = 0.25
#: What a match passes to the passages around it, by distance. A question passes more to its answer.
_NEIGHBOURS = {-2: 0.1, -1: 0.3, 1: 0.15, 2: 0.2}
_ANSWER = 0.35
#: A subject stays up for a while, so a passage also gains from the best match within this distance.
_TOPIC_REACH = 7
_TOPIC_WEIGHT = 0.8
_DATE_WEIGHT = 0.6
#: People tell of a day during the week after it.
_DAYS_LATE = 7
_SPEAKER_FACTOR = 1.7
#: A passage that names a time is likely to hold news, and one that ends on a question less so.
_TIMED_FACTOR, _TIMED_FACTOR_FOR_WHEN, _QUESTION_FACTOR = 1.2, 1.6, 0.85
#: Words that have not come up for this many passages are a sign of news.
_FRESH_AFTER, _FRESH_POWER = 200, 0.25
#: A long passage takes the room of several short ones.
_LENGTH_POWER = 0.3

#: Of a huge message, only the first passages are embedded. Words find all of them.
_EMBEDDED_PARTS = 8
_EMBEDDED_AT_ONCE = 256

_PAST_TENSE = re.compile(
    r"\b(?:did|was|were|had|happened|said|told|talked|discussed|asked|mentioned|chat|conversation)\b"
)

_Scores = dict[int, float]


class RecallIndex:
    """Everything that was said in one session. Passages are known by their positions."""

    def __init__(self) -> None:
        self._passages: list[Passage] = []
        self._density: list[float] = []
        self._by_day: dict[int, list[int]] = {}
        self._words: LexicalIndex[int] = LexicalIndex()
        self._vectors: VectorIndex[int] = VectorIndex()
        self._embedded = 0

    def add(self, passage: Passage) -> None:
        """Index the session's next passage."""
        position = len(self._passages)
        self._passages.append(passage)
        self._by_day.setdefault(passage.day, []).append(position)
        words = keywords(terms(passage.text))
        fresh = sum(not self._words.is_recent(term, _FRESH_AFTER) for term in set(words))
        self._density.append((1 + fresh) ** _FRESH_POWER / (len(passage.text) + 20) ** _LENGTH_POWER)
        self._words.add(position, words)

    async def embed(self, embed: Embed) -> None:
        """Give vectors to the passages that have none."""
        while (start := self._embedded) < len(self._passages):
            end = min(start + _EMBEDDED_AT_ONCE, len(self._passages))
            if positions := [at for at in range(start, end) if self._passages[at].part <= _EMBEDDED_PARTS]:
                if (rows := await embed([self._passages[at].body for at in positions])) is None:
                    return
                if self._embedded != start:
                    continue  # another call did them meanwhile
                self._vectors.add(positions, rows)
            self._embedded = end

    async def recall(
        self, query: Query, encoder: Encoder | None, *, before: int, budget: int, count: Callable[[str], int]
    ) -> list[str]:
        """Lines, in time order, with what bears on the query in turns numbered below `before`.

        Joined by line breaks, they count at most `budget`.
        """
        end = bisect_left(self._passages, before, key=attrgetter("turn"))
        if not end or budget <= 0:
            return []
        matches = self._by_words(query, end)
        if encoder is not None and self._vectors and query.keywords:
            for position, score in (await self._by_meaning(query, encoder, end, bool(matches))).items():
                matches[position] = matches.get(position, 0.0) + _MEANING_WEIGHT * score
        scores = self._with_context(matches, end)
        self._favour_dates(scores, query, end)
        self._favour_telling(scores, query)
        ranking = sorted(scores, key=lambda position: (scores[position], position), reverse=True)
        return pack(self._passages, ranking, query, budget, count)

    def _by_words(self, query: Query, end: int) -> _Scores:
        known = [term for term in dict.fromkeys(query.keywords) if self._words.frequency(term)]
        rarest = nlargest(_RAREST_TERMS, known, key=self._words.rarity)
        scores = self._words.scores({term: self._words.rarity(term) ** _EXTRA_RARITY for term in rarest})
        best = nlargest(_SEEDS, ((score, position) for position, score in scores.items() if position < end))
        return {position: score / best[0][0] for score, position in best}

    async def _by_meaning(self, query: Query, encoder: Encoder, end: int, has_matches: bool) -> _Scores:
        vector = await self._without_refrains(query).vector(encoder)
        if vector is None or (unrelated := await encoder.unrelated()) is None:
            return {}
        in_window = min(len(self._passages) - end, _SEEDS)
        nearest = [pair for pair in self._vectors.search(vector, _SEEDS + in_window) if pair[0] < end][
            :_SEEDS
        ]
        zero = baseline(unrelated, vector)
        related = zero + _RELATED * (1 - zero)
        if not nearest or nearest[0][1] <= related:
            return {}
        # Scores run from the last of a full list, which is as near as chance brings a passage.
        top, bottom = nearest[0][1], nearest[-1][1] if len(nearest) == _SEEDS else related
        bottom = bottom if has_matches and zero < bottom < top else related
        return {
            position: (cosine - bottom) / (top - bottom) for position, cosine in nearest if cosine > bottom
        }

    def _without_refrains(self, query: Query) -> Query:
        """A model cannot know that a word is everywhere in this session, as a name may be, and goes by it."""
        often = max(len(self._passages) // 10, 10)
        refrains = {term for term in query.keywords if self._words.frequency(term) > often}
        if not refrains or refrains.issuperset(query.keywords):
            return query
        return Query(
            " ".join(word for word in query.text[:LONGEST_TEXT].split() if refrains.isdisjoint(terms(word)))
        )

    def _with_context(self, matches: _Scores, end: int) -> _Scores:
        """An answer seldom repeats the words of its question, so matches share with what is around them."""
        scores = defaultdict(float, matches)
        for position, score in matches.items():
            for distance, share in _NEIGHBOURS.items():
                scores[position + distance] += share * score
            if self._passages[position].asks:
                scores[position + 1] += _ANSWER * score
        topic: _Scores = {}
        for position, score in matches.items():
            for near in range(position - _TOPIC_REACH, position + _TOPIC_REACH + 1):
                faded = score * (1 - abs(near - position) / (2 * _TOPIC_REACH + 2))
                if faded > topic.get(near, 0.0):
                    topic[near] = faded
        return {at: scores[at] + _TOPIC_WEIGHT * t for at, t in topic.items() if 0 <= at < end}

    def _favour_dates(self, scores: _Scores, query: Query, end: int) -> None:
        question = query.text[:LONGEST_TEXT].lower()
        if not (days := named_days(question, datetime.now(timezone.utc).date())):
            return
        if _PAST_TENSE.search(question):  # "what did we do on Monday?" has nothing else to go by
            said = [at for day in days for at in self._by_day.get(day, ())[-_SEEDS:] if at < end]
            scores.update((position, 0.0) for position in said[-_SEEDS:] if position not in scores)
        for position in scores:
            day = self._passages[position].day
            if days.start <= day < days.stop + _DAYS_LATE:
                scores[position] += _DATE_WEIGHT if day in days else _DATE_WEIGHT / 2

    def _favour_telling(self, scores: _Scores, query: Query) -> None:
        """Weigh each passage by what it is likely to tell, for the room that it takes."""
        asked, time_terms = set(query.keywords), set(terms(TIME_WORDS))
        timed_factor = _TIMED_FACTOR_FOR_WHEN if {"when", "long"}.intersection(query.terms) else _TIMED_FACTOR
        for position in scores:
            passage = self._passages[position]
            scores[position] *= self._density[position]
            if (speaker := passage.speaker) and not asked.isdisjoint(terms(speaker)):
                scores[position] *= _SPEAKER_FACTOR
            if not time_terms.isdisjoint(self._words.terms_of(position)):
                scores[position] *= timed_factor
            if passage.text.endswith("?"):
                scores[position] *= _QUESTION_FACTOR
