"""Routing by a slide's examples: by their wording, and by their meaning where there is a model."""

import asyncio
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import chain, islice
from statistics import median
from typing import NamedTuple

from ..search.encoder import Encoder
from ..search.query import Query
from ..search.terms import terms
from .meaning import Meaning
from .wording import Wording

MAX_SELECTED = 3
#: Turns wait this long for the examples to be embedded. After that they go by wording until that is done.
LEARNING_PATIENCE = 30.0


class _Scale(NamedTuple):
    """How to read one kind of score. The figures were fitted on the CLINC150 validation split."""

    floor: float
    slope: float
    ceiling: float
    #: A slide that scores this share of the best one may be the right one.
    close: float

    def threshold(self, rivals: Sequence[float]) -> float:
        """The score below which a message has no topic.

        `rivals` holds what examples score on the best slide that is not their own. The more the slides cover,
        the more a stray message will score too.
        """
        return min(self.floor + self.slope * max(median(rivals), 0), self.ceiling)


_WORDING = _Scale(floor=0.07, slope=0.43, ceiling=0.17, close=0.5)
_MEANING = _Scale(floor=0.16, slope=0.27, ceiling=0.32, close=0.66)
_WORDING_SHARE = 1 / 3
#: Wording this close, and this far ahead of the next slide, leaves nothing for the model to decide.
_SURE_SCORE = 0.28
_SURE_LEAD = 2.0
#: "Yes", "thanks" and "why?" have a topic only if a slide's examples say much the same.
_SMALL_TALK_THRESHOLD = 0.4
#: A match on "how do I" alone, with no keyword in common, needs this much.
_PHRASING_THRESHOLD = 0.2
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
        self._wording = Wording([list(map(terms, texts)) for texts in self._examples])

        labelled = [(position, text) for position, texts in enumerate(self._examples) for text in texts]
        self._sample = labelled[:: len(labelled) // _CALIBRATION_SAMPLE + 1]
        rivals = [_rival(self._wording.compare(terms(text)).best(2), own) for own, text in self._sample]
        self._wording_threshold = _WORDING.threshold(rivals or [0])
        self._meaning_threshold = 0.0

    async def rank(self, query: Query, limit: int, use_model: bool = True) -> list[tuple[str, float]]:
        """The closest slides, best first, however far they are."""
        ranking, _, _ = await self._compare(query, limit, use_model)
        scores = dict(ranking)
        unrelated = ((position, 0.0) for position in range(len(self._ids)) if position not in scores)
        return [(self._ids[position], score) for position, score in islice(chain(ranking, unrelated), limit)]

    async def select(self, query: Query, use_model: bool = True) -> list[tuple[str, float]]:
        """The slides to send: none for a message with no topic, one for a clear match, and at most three."""
        ranking, threshold, close = await self._compare(query, MAX_SELECTED, use_model)
        if not ranking or ranking[0][1] < threshold:
            return []
        least = close * ranking[0][1]
        return [(self._ids[position], score) for position, score in ranking[:MAX_SELECTED] if score >= least]

    async def _compare(self, query: Query, limit: int, use_model: bool) -> tuple[_Ranking, float, float]:
        """The best slides, the score that the first needs, and the share of it that the others need."""
        if not self._ids:
            return [], 0, 0
        worded = self._wording.compare(query.terms)
        ranking = worded.best(max(limit, MAX_SELECTED))
        if not (keywords := query.keywords):
            return ranking, _SMALL_TALK_THRESHOLD, _WORDING.close
        if use_model and self._encoder and not _is_sure(ranking) and self._encoder.reads(query.text):
            meaning = self._meaning or await self._wait_for_meaning(self._encoder)
            if meaning is not None and (vector := await query.vector(self._encoder)) is not None:
                meant = meaning.compare(vector, max(limit, _SHORTLIST), also=dict(ranking))
                blend = [
                    (at, score + _WORDING_SHARE * (worded.score(at) - score)) for at, score in meant.items()
                ]
                best = nlargest(
                    limit, (pair for pair in sorted(blend) if pair[1] > 0), key=lambda pair: pair[1]
                )
                tightness = meaning.tightness[best[0][0]] if best else 1
                return best, self._meaning_threshold * tightness, _MEANING.close
        if ranking and not self._wording.has_any(ranking[0][0], keywords):
            return ranking, max(self._wording_threshold, _PHRASING_THRESHOLD), _WORDING.close
        return ranking, self._wording_threshold, _WORDING.close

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
        if (
            learned := await Meaning.learn(self._examples, encoder, keep=[text for _, text in self._sample])
        ) is None:
            return
        meaning, vectors = learned
        rivals = [_rival(list(meaning.compare(vectors[text], 2).items()), own) for own, text in self._sample]
        self._meaning_threshold = _MEANING.threshold(rivals)
        self._meaning = meaning


def _rival(ranking: _Ranking, own: int) -> float:
    return next((score for position, score in ranking if position != own), 0.0)


def _is_sure(ranking: _Ranking) -> bool:
    best = ranking[0][1] if ranking else 0.0
    return best >= _SURE_SCORE and (len(ranking) == 1 or best >= _SURE_LEAD * ranking[1][1])
