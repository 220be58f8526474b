"""BM25 over an inverted index."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from heapq import nlargest
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
#: A term that occurs more often than this is not followed to every document: see `LexicalIndex.scores`.
_COMMON = 1_000


class LexicalIndex(Generic[Key]):
    """Documents, each a list of terms under a key."""

    __slots__ = ("_added", "_documents", "_length", "_numbers", "_postings", "_repeats")

    def __init__(self) -> None:
        self._numbers: dict[Key, int] = {}
        self._documents: dict[int, tuple[Key, tuple[str, ...]]] = {}
        # Document numbers in ascending order, once for each occurrence: eight bytes an entry.
        self._postings: dict[str, list[int]] = {}
        # How many of a term's postings repeat the one before.
        self._repeats: dict[str, int] = {}
        self._length = 0
        self._added = 0

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, key: Key) -> bool:
        return key in self._numbers

    def add(self, key: Key, terms: Iterable[str]) -> None:
        """Index a document, in place of any other with this key."""
        self.remove(key)
        number = self._numbers[key] = self._added
        self._added += 1
        document = tuple(terms)
        self._documents[number] = key, document
        self._length += len(document)
        for term in document:
            postings = self._postings.get(term)
            if postings is None:
                self._postings[term] = [number]
                continue
            if postings[-1] == number:
                self._repeats[term] = self._repeats.get(term, 0) + 1
            postings.append(number)

    def remove(self, key: Key) -> None:
        """Forget a document, if it is there, with every term that it alone had."""
        number = self._numbers.pop(key, None)
        if number is None:
            return
        _, document = self._documents.pop(number)
        self._length -= len(document)
        for term, count in Counter(document).items():
            postings = self._postings[term]
            start = bisect_left(postings, number)
            del postings[start : start + count]
            if not postings:
                del self._postings[term]
            if repeats := self._repeats.pop(term, 0) - (count - 1):
                self._repeats[term] = repeats

    def terms_of(self, key: Key) -> tuple[str, ...]:
        return self._documents[self._numbers[key]][1]

    def knows_any(self, terms: Iterable[str]) -> bool:
        """Whether any document has one of the terms."""
        return not self._postings.keys().isdisjoint(terms)

    def has_any(self, key: Key, terms: Iterable[str]) -> bool:
        number = self._numbers[key]
        lists = filter(None, map(self._postings.get, terms))
        return any(postings[bisect_right(postings, number) - 1] == number for postings in lists)

    def frequency(self, term: str) -> int:
        """How many documents have the term."""
        return len(self._postings.get(term, ())) - self._repeats.get(term, 0)

    def is_recent(self, term: str, documents: int) -> bool:
        """Whether the term is in one of the last so many documents that were added."""
        postings = self._postings.get(term)
        return postings is not None and postings[-1] >= self._added - documents

    def occurrences(self, term: str) -> dict[Key, int]:
        """How often the term occurs in each document that has it."""
        counts = Counter(self._postings.get(term, ()))
        return {self._documents[number][0]: count for number, count in counts.items()}

    def rarity(self, term: str) -> float:
        """Inverse document frequency, in the form that stays positive however few the documents."""
        return math.log((len(self._numbers) + 1) / (self.frequency(term) + 0.5))

    def search(self, terms: Iterable[str], limit: int) -> list[tuple[Key, float]]:
        """The best documents with any of the terms, and their scores. Of equals, the newest is first."""
        weights = dict.fromkeys(filter(self._postings.__contains__, terms), 1.0)
        if not weights:
            return []
        scores = self._score(weights)
        best = nlargest(limit, zip(scores.values(), scores, strict=True))
        return [(self._documents[number][0], score) for score, number in best]

    def scores(self, weights: Mapping[str, float]) -> dict[Key, float]:
        """The scores of the documents that match weighted terms.

        Time does not grow with the index: a very common term counts for the best documents that rarer terms
        found, and for its own newest ones.
        """
        known = {term: weight for term, weight in weights.items() if term in self._postings}
        return {self._documents[number][0]: score for number, score in self._score(known).items()}

    def _score(self, weights: Mapping[str, float]) -> dict[int, float]:
        scores: dict[int, float] = {}
        if not weights:
            return scores
        documents = self._documents
        base = _SATURATION * (1 - _LENGTH_WEIGHT)
        per_term = _SATURATION * _LENGTH_WEIGHT * len(documents) / self._length
        leaders: list[int] | None = None
        for term in sorted(weights, key=lambda term: len(self._postings[term])):
            postings = self._postings[term]
            if len(postings) > _COMMON:
                if leaders is None:
                    leaders = nlargest(_COMMON, scores, key=scores.__getitem__)
                    leaders = leaders or list(dict.fromkeys(postings[-_COMMON:]))
                counts = _sample(postings, leaders)
            else:
                counts = Counter(postings) if term in self._repeats else dict.fromkeys(postings, 1)
            weight = weights[term] * self.rarity(term) * (_SATURATION + 1)
            for number, count in counts.items():
                gain = weight * count / (count + base + per_term * len(documents[number][1]))
                scores[number] = scores.get(number, 0.0) + gain
        return scores


def _sample(postings: list[int], leaders: list[int]) -> dict[int, int]:
    """How often a common term occurs in its newest documents and in `leaders`."""
    oldest = postings[-_COMMON]
    counts = Counter(postings[bisect_left(postings, oldest) :])
    for number in leaders:
        if number < oldest and postings[start := bisect_left(postings, number)] == number:
            counts[number] = bisect_right(postings, number, start) - start
    return counts
