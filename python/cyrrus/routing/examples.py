"""Routing by a slide's examples: by their wording, and by their meaning where there is a model.

The figures were fitted on sets of 2 to 150 slides drawn from SGD, STAR, and the training and validation
splits of CLINC150 and xSID.
"""

import asyncio
import math
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import chain, islice
from statistics import median
from typing import NamedTuple

from ..search.encoder import Encoder
from ..search.query import Query
from ..search.stopwords import ENGLISH_TERMS
from ..search.terms import terms
from .meaning import Meaning
from .small_talk import to_the_point, topical
from .wording import Wording

MAX_SELECTED = 3
#: Turns wait this long for the examples to be embedded. After that they go by wording until that is done.
LEARNING_PATIENCE = 30.0


class _Scale(NamedTuple):
    """How to read one kind of score."""

    #: A slide that scores this share of the best one may be the right one.
    close: float
    #: What small talk needs to reach a slide that is about small talk.
    chatty: float


_WORDING = _Scale(close=0.5, chatty=0.16)
_MEANING = _Scale(close=0.66, chatty=0.38)
_WORDING_SHARE = 1 / 3
#: Wording this close, and this far ahead of the next slide, leaves nothing for the model to decide.
_SURE_SCORE = 0.28
_SURE_LEAD = 2.0
#: A slide is about small talk, such as thanks or greetings, if this share of its examples is.
_CHATTY_SHARE = 0.2
#: "Where are you from?" is a topic without a topical word, if a slide's examples say much the same.
_BARE_QUESTION = 0.4
_QUESTION_TERMS = frozenset(("who", "what", "when", "where", "which", "how"))
#: Where the model cannot read this share of the examples, a message must show that it is English.
_FOREIGN_SHARE = 0.2
_HIGHEST_THRESHOLD = 0.17
_CALIBRATION_SAMPLE = 200
_SHORTLIST = 8

_Ranking = list[tuple[int, float]]


class ExampleIndex:
    """Finds the slides whose examples a message resembles. Scores run from 0 to 1."""

    def __init__(self, examples: Mapping[str, Sequence[str]], encoder: Encoder | None) -> None:
        self._ids = [slide_id for slide_id, texts in examples.items() if texts]
        self._examples = [list(dict.fromkeys(examples[slide_id])) for slide_id in self._ids]
        self._encoder = encoder
        self._meaning: Meaning | None = None
        self._learning: tuple[asyncio.Task[None], float] | None = None
        slides = [list(map(terms, texts)) for texts in self._examples]
        self._wording = Wording(slides)

        self._chatty: set[int] = set()
        self._vague_examples: dict[tuple[str, ...], set[int]] = {}
        for position, slide in enumerate(slides):
            vague = [tuple(example) for example in slide if not topical(example)]
            if len(vague) >= _CHATTY_SHARE * len(slide):
                self._chatty.add(position)
            for example in vague:
                self._vague_examples.setdefault(example, set()).add(position)

        labelled = [(position, text) for position, texts in enumerate(self._examples) for text in texts]
        self._sample = labelled[:: len(labelled) // _CALIBRATION_SAMPLE + 1]
        readable = [encoder.reads(text) for _, text in self._sample] if encoder else []
        self._has_foreign = readable.count(False) > _FOREIGN_SHARE * len(readable)
        self._wording_threshold = self._calibrate_wording() if labelled else 0.0
        # With no topical word in common, a match rests on "how do I" or "I want a". The fewer the examples,
        # the less they can show that such words are everywhere.
        self._phrasing_threshold = 0.11 + 0.3 / math.sqrt(len(labelled) or 1)
        self._meaning_threshold = 0.0

    async def rank(self, query: Query, limit: int, use_model: bool = True) -> list[tuple[str, float]]:
        """The closest slides, best first, however far they are."""
        ranking, _ = await self._compare(to_the_point(query), limit, use_model)
        scores = dict(ranking)
        unrelated = ((position, 0.0) for position in range(len(self._ids)) if position not in scores)
        return [(self._ids[position], score) for position, score in islice(chain(ranking, unrelated), limit)]

    async def select(self, query: Query, use_model: bool = True) -> list[tuple[str, float]]:
        """The slides to send: none for a message with no topic, one for a clear match, and at most three."""
        query = to_the_point(query)
        if not (topic := topical(query.terms)):
            meant = use_model and self._chatty and await self._select_for_small_talk(query, use_model=True)
            return meant or await self._select_for_small_talk(query, use_model=False)
        ranking, scale = await self._compare(query, MAX_SELECTED, use_model)
        if not ranking:
            return []
        best, top = ranking[0]
        if scale is _MEANING and self._meaning is not None:
            threshold = self._meaning_threshold * self._meaning.tightness[best]
        elif self._wording.has_any(best, topic):
            threshold = self._wording_threshold
        else:
            threshold = max(self._wording_threshold, self._phrasing_threshold)
        if top < threshold:
            return []
        return [(self._ids[at], score) for at, score in ranking if score >= scale.close * top]

    async def _select_for_small_talk(self, query: Query, use_model: bool) -> list[tuple[str, float]]:
        """Any slide's examples may say "yes" or "at 7 pm" in passing, so to resemble them is not enough."""
        chatty = self._chatty.union(self._vague_examples.get(tuple(query.terms), ()))
        asks = not _QUESTION_TERMS.isdisjoint(query.terms)
        ranking, scale = await self._compare(query, MAX_SELECTED, use_model)
        return [
            (self._ids[at], score)
            for at, score in ranking
            if score >= scale.close * ranking[0][1]
            and (score >= scale.chatty if at in chatty else asks and score >= _BARE_QUESTION)
        ]

    async def _compare(self, query: Query, limit: int, use_model: bool) -> tuple[_Ranking, _Scale]:
        if not self._ids or not query.terms:
            return [], _WORDING
        worded = self._wording.compare(query.terms)
        ranking = worded.best(max(limit, MAX_SELECTED))
        if use_model and self._encoder and not _is_sure(ranking) and self._is_readable(query, self._encoder):
            meaning = self._meaning or await self._wait_for_meaning(self._encoder)
            if meaning is not None and (vector := await query.vector(self._encoder)) is not None:
                meant = sorted(meaning.compare(vector, max(limit, _SHORTLIST), also=dict(ranking)).items())
                blend = [(at, score + _WORDING_SHARE * (worded.score(at) - score)) for at, score in meant]
                related = (pair for pair in blend if pair[1] > 0)
                return nlargest(limit, related, key=lambda pair: pair[1]), _MEANING
        return ranking, _WORDING

    def _is_readable(self, query: Query, encoder: Encoder) -> bool:
        return not (self._has_foreign and ENGLISH_TERMS.isdisjoint(query.terms)) and encoder.reads(query.text)

    def _calibrate_wording(self) -> float:
        """The score below which a message has no topic.

        On the best slide that is not its own, an example scores what a request would that no slide covers.
        Most of those are kept out, unless that would cost many of the slides' own messages.
        """
        by_chance = 0.042 + 0.0198 * math.log(len(self._ids))  # what three in four stray messages stay below
        if by_chance >= _HIGHEST_THRESHOLD:
            return _HIGHEST_THRESHOLD
        sample = [(own, terms(text)) for own, text in self._sample]
        rivals = sorted(_rival(self._wording.compare(example).best(2), own) for own, example in sample)
        owns = sorted(self._wording.score_as_new(own, example) for own, example in sample)
        affordable = min(rivals[2 * len(rivals) // 3], 0.42 * owns[len(owns) // 4])
        return min(max(affordable, by_chance), _HIGHEST_THRESHOLD)

    async def _wait_for_meaning(self, encoder: Encoder) -> Meaning | None:
        """Embed the examples in a task that concurrent turns share and none of them can cancel."""
        loop = asyncio.get_running_loop()
        if self._learning is None or self._learning[0].done() or self._learning[0].get_loop() is not loop:
            self._learning = loop.create_task(self._learn(encoder)), loop.time() + LEARNING_PATIENCE
        task, deadline = self._learning
        if (patience := deadline - loop.time()) > 0:
            try:
                await asyncio.wait([task], timeout=patience)
            except asyncio.CancelledError:  # this turn's time ran out, and so would the next one's
                self._learning = task, loop.time()
                raise
        return self._meaning

    async def _learn(self, encoder: Encoder) -> None:
        learned = await Meaning.learn(self._examples, encoder, keep=[text for _, text in self._sample])
        if learned is None:
            return
        meaning, vectors = learned
        rivals = [_rival(list(meaning.compare(vectors[text], 2).items()), own) for own, text in self._sample]
        # The more the slides cover, the more a stray message will score too.
        self._meaning_threshold = min(0.15 + 0.29 * max(median(rivals), 0), 0.3)
        self._meaning = meaning


def _rival(ranking: _Ranking, own: int) -> float:
    return next((score for position, score in ranking if position != own), 0.0)


def _is_sure(ranking: _Ranking) -> bool:
    best = ranking[0][1] if ranking else 0.0
    return best >= _SURE_SCORE and (len(ranking) == 1 or best >= _SURE_LEAD * ranking[1][1])
