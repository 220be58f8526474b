"""Finds the facts of one session that bear on a message: by their words, their topic and their meaning."""

from functools import lru_cache
from itertools import filterfalse, islice
from typing import NamedTuple

from ..records import FactId
from ..search.encoder import Embed, Encoder, baseline
from ..search.lexical import LexicalIndex
from ..search.query import Query
from ..search.stopwords import STOP_TERMS
from ..search.terms import terms
from ..search.vectors import VectorIndex
from . import fact_topics as topics
from .extraction.english import words
from .extraction.keys import key_words
from .fact_topics import Topic

#: A match by words counts if it scores this share of the best one.
_SHARE_OF_BEST = 0.3
#: Closeness in meaning. Safety facts get the benefit of the doubt.
_RELATED, _RELATED_TO_SAFETY = 0.25, 0.2
#: Once wording has found what is asked for, "my job" is also near "my hobby", so meaning must be closer.
_CLOSELY_RELATED = 0.46
_SHARE_OF_NEAREST = 0.6
_NEIGHBOURS = 16
_EMBEDDED_AT_ONCE = 256
_MAX_SAFETY_FACTS = 50

#: As terms. These are in too many keys and values to make two texts related.
_WEAK = STOP_TERMS | words("""
    user favorit favourit name call like use new old good big small one two three four get go up down out off
    over under near
""")
_SYNONYMS = {
    "mother": "mom mum",
    "father": "dad",
    "color": "colour",
    "colour": "color",
    "movie": "film",
    "kids": "children",
    "children": "kids",
    "puppy": "dog",
    "kitten": "cat",
}
_ALLERGIC = words("allerg allergi intoler")
_DRUGS = words("penicillin amoxicillin sulfa aspirin ibuprofen codein antibiot")
_AIRBORNE = words("cat dog pollen dust mold grass bee wasp")
_BY_KEY = {key: topic for topic in topics.TOPICS for key in topic.keys}


class _Key(NamedTuple):
    topic: Topic | None
    #: What the key adds to the words of its values.
    terms: tuple[str, ...]
    label: str


class FactIndex:
    __slots__ = ("_by_topic", "_unembedded", "_values", "_vectors", "_words")

    def __init__(self) -> None:
        self._values: dict[FactId, str] = {}
        self._words: LexicalIndex[FactId] = LexicalIndex()
        #: Oldest first.
        self._by_topic: dict[Topic, list[FactId]] = {}
        # Both stay None in a session that is never embedded.
        self._vectors: VectorIndex[FactId] | None = None
        self._unembedded: dict[FactId, str] | None = None

    def put(self, fact: FactId, value: str) -> None:
        """Add a fact, or replace its value."""
        if fact in self._values:
            self.remove(fact)
        self._values[fact] = value
        self._words.add(fact, [*_read_key(fact[0]).terms, *filterfalse(_WEAK.__contains__, terms(value))])
        if topic := self._topic(fact):
            self._by_topic.setdefault(topic, []).append(fact)
        if self._unembedded is not None:
            self._unembedded[fact] = _sentence(fact, value)

    def remove(self, fact: FactId) -> None:
        """Forget a fact, if it is there."""
        if self._values.pop(fact, None) is None:
            return
        if topic := self._topic(fact):
            self._by_topic[topic].remove(fact)
            if not self._by_topic[topic]:
                del self._by_topic[topic]
        self._words.remove(fact)
        if self._unembedded is not None:
            self._unembedded.pop(fact, None)
        if self._vectors is not None:
            self._vectors.remove(fact)

    async def embed(self, embed: Embed) -> None:
        """Give vectors to the facts that have none."""
        if self._unembedded is None:
            self._unembedded = {fact: _sentence(fact, value) for fact, value in self._values.items()}
        while batch := dict(islice(self._unembedded.items(), _EMBEDDED_AT_ONCE)):
            if (rows := await embed(list(batch.values()))) is None:
                return
            # A fact may have been changed or erased meanwhile.
            fresh = {fact: row for row, fact in enumerate(batch) if self._unembedded.get(fact) == batch[fact]}
            if self._vectors is None:
                self._vectors = VectorIndex()
            self._vectors.add(list(fresh), rows[list(fresh.values())])
            for fact in fresh:
                del self._unembedded[fact]

    async def search(self, query: Query, limit: int, encoder: Encoder | None) -> list[FactId]:
        """The facts that bear on the query, best first. Only safety facts can make them more than `limit`."""
        if not self._values or limit <= 0:
            return []
        nearest = await self._nearest(query, max(limit, _NEIGHBOURS), encoder) if encoder else []
        scores = self._match_words(query.keywords, limit) if self._words.knows_any(query.terms) else {}
        self._match_topics(query.terms, limit, scores)
        if nearest:
            self._match_meaning(nearest, scores)
        ranked = sorted(scores, key=scores.__getitem__, reverse=True) if scores else []
        if len(ranked) <= limit:
            return ranked
        safety = set(islice(filter(self._is_safety, ranked), _MAX_SAFETY_FACTS))
        others = set(islice((fact for fact in ranked if fact not in safety), max(limit - len(safety), 0)))
        return [fact for fact in ranked if fact in safety or fact in others]

    async def _nearest(self, query: Query, limit: int, encoder: Encoder) -> list[tuple[FactId, float]]:
        """With their closeness: 0 for unrelated and 1 for the same, whatever the model."""
        if not self._vectors or (vector := await query.vector(encoder)) is None:
            return []
        if (unrelated := await encoder.unrelated()) is None:
            return []
        if not (nearest := self._vectors.search(vector, limit)):
            return []
        zero = baseline(unrelated, self._vectors.vectors_of([fact for fact, _ in nearest]))
        return [(fact, (cosine - zero) / (1 - zero)) for fact, cosine in nearest]

    def _match_words(self, query_terms: list[str], limit: int) -> dict[FactId, float]:
        """Scores up to 1."""
        hits = self._words.search(query_terms, max(limit, _NEIGHBOURS))
        if not hits:
            return {}
        best = hits[0][1]
        return {fact: score / best for fact, score in hits if score >= best * _SHARE_OF_BEST}

    def _match_topics(self, query_terms: list[str], limit: int, scores: dict[FactId, float]) -> None:
        """Raise the scores of the facts whose topic the message calls for, and add each topic's newest."""
        present = set(query_terms)
        for topic, facts in self._by_topic.items():
            if not present.isdisjoint(topic.telling_terms) and (score := topic.score(query_terms)):
                newest = facts[: -(_MAX_SAFETY_FACTS if topic.is_safety else limit) - 1 : -1]
                matched = [fact for fact in scores if self._topic(fact) is topic]
                scores.update({fact: scores.get(fact, 0.0) + score for fact in matched + newest})
        everything = topics.EVERYTHING
        if not present.isdisjoint(everything.telling_terms) and (score := everything.score(query_terms)):
            for fact in islice(reversed(self._values), limit):
                scores.setdefault(fact, score)

    def _match_meaning(self, nearest: list[tuple[FactId, float]], scores: dict[FactId, float]) -> None:
        """Add the facts that are close enough, in themselves and beside the best."""
        related = _CLOSELY_RELATED if max(scores.values(), default=0.0) >= topics.ASKED else _RELATED
        for fact, closeness in nearest:
            floor = max(related, nearest[0][1] * _SHARE_OF_NEAREST)
            if closeness >= (_RELATED_TO_SAFETY if self._is_safety(fact) else floor):
                scores[fact] = scores.get(fact, 0.0) + closeness

    def _topic(self, fact: FactId) -> Topic | None:
        topic = _read_key(fact[0]).topic
        if topic is not None and topic is not topics.FOOD_ALLERGY:
            return topic
        held = self._words.terms_of(fact)
        if topic is None and _ALLERGIC.isdisjoint(held):
            return None
        if _DRUGS.issuperset(held):
            return topics.DRUG_ALLERGY
        return topics.AIRBORNE_ALLERGY if _AIRBORNE.issuperset(held) else topics.FOOD_ALLERGY

    def _is_safety(self, fact: FactId) -> bool:
        topic = self._topic(fact)
        return topic is not None and topic.is_safety


@lru_cache(maxsize=1024)
def _read_key(key: str) -> _Key:
    parts = key_words(key)
    label = " ".join(parts)
    if topic := _BY_KEY.get("_".join(parts)):
        return _Key(topic, (), label)
    if parts and parts[0] in ("favorite", "favourite"):
        topic = topics.FAVORITES
    else:
        topic = next((_BY_KEY[part] for part in parts if part in _BY_KEY and _BY_KEY[part].is_safety), None)
    # "What is my job" does not ask for "mother_job".
    spoken = " ".join(f"{part} {_SYNONYMS.get(part, '')}" for part in parts if part != "job")
    return _Key(topic, tuple(term for term in terms(spoken) if term not in _WEAK), label)


def _sentence(fact: FactId, value: str) -> str:
    return f"{_read_key(fact[0]).label}: {value}"
