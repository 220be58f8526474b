"""How much a message is worded like each slide's examples: a TF-IDF cosine that needs no model."""

import math
import sys
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain, pairwise
from typing import NamedTuple

from ..search.lexical import LexicalIndex
from ..search.stopwords import FOREIGN_TERMS, STOP_TERMS
from .small_talk import common_terms

# Besides terms, the features are pairs of nearby terms ("a b"), and runs of three letters ("#abc"), which
# survive a typo or an ending that the stemmer does not know.
_PAIR_WEIGHT = 0.45
_LETTERS_WEIGHT = 0.28
#: A word that no example has is a sign of another topic.
_UNSEEN_WEIGHT = 1.8
#: A feature in n of a slide's examples counts n to this power.
_REPEAT_POWER = 0.6
# A few slides cannot show that "the" is common, so rarity is counted as if there were some ordinary ones too.
_IMAGINED_SLIDES = 10
_STOP_WORD_SHARE = 0.25

_LONGEST_MESSAGE = 200  # terms
_LANE_BYTES = array("I").itemsize
_UNIT = 1 << 16
_COLUMN_CACHE_BYTES = 64 << 20
#: Among many slides, a feature of fewer than one in `_SPARSE` is not worth a column.
_ALWAYS_DENSE, _SPARSE = 500, 32


class Comparison(NamedTuple):
    """One message against every slide."""

    totals: list[int]
    #: Turns a total into a cosine.
    factor: float

    def score(self, position: int) -> float:
        return min(self.totals[position] * self.factor, 1.0)

    def best(self, limit: int) -> list[tuple[int, float]]:
        """The best positions that score at all, with their scores. Of equals, the earlier is first."""
        found: list[tuple[int, float]] = []
        previous = position = 0
        for total in nlargest(limit, filter(None, self.totals)):
            position = self.totals.index(total, position + 1 if total == previous else 0)
            found.append((position, self.score(position)))
            previous = total
        return found


class Wording:
    """Scores a message against every slide at once. Slides are known by their positions."""

    def __init__(self, slides: Sequence[Sequence[list[str]]]) -> None:
        """`slides` holds the terms of each example of each slide."""
        self._count = len(slides)
        self._index: LexicalIndex[int] = LexicalIndex()
        self._letters: dict[str, list[str]] = {}
        spellings: dict[str, str] = {}  # one copy of each feature's string
        for position, examples in enumerate(slides):
            for term in set(chain(*examples)).difference(self._letters):
                self._letters[term] = _letters_of(term)
            features = list(chain.from_iterable(map(self._features, examples)))
            self._index.add(position, map(spellings.setdefault, features, features))
        self._squares = {feature: self._weight(feature) ** 2 for feature in spellings}
        self._unseen_square = (_UNSEEN_WEIGHT * (math.log(self._count + _IMAGINED_SLIDES) + 1)) ** 2
        self._lengths = [self._length(Counter(self._index.terms_of(at))) for at in range(self._count)]
        self._columns: dict[str, int] = {}

    def compare(self, terms: list[str]) -> Comparison:
        terms = terms[:_LONGEST_MESSAGE]
        features = self._features(terms)
        known = [feature for feature in features if feature in self._squares]
        lanes, scattered = 0, []
        for feature in known:
            if column := self._columns.get(feature):
                lanes += column
            elif self._index.frequency(feature) * _SPARSE < self._count - _ALWAYS_DENSE:
                scattered.append(feature)
            else:
                lanes += self._column(feature)
        totals = array("I", lanes.to_bytes(self._count * _LANE_BYTES, sys.byteorder)).tolist()
        for position, gain in chain.from_iterable(map(self._gains, scattered)):
            totals[position] += gain

        unseen = len(set(terms).difference(self._letters))
        return Comparison(totals, 1 / (_UNIT * self._query_length(known, unseen) or 1))

    def score_as_new(self, position: int, example: list[str]) -> float:
        """What one of a slide's examples would score there, had it been left out."""
        features, counts = self._features(example), Counter(self._index.terms_of(position))
        counts.subtract(features.keys())
        known = [feature for feature in features if counts[feature] or self._index.frequency(feature) > 1]
        total = sum(self._squares[feature] * counts[feature] ** _REPEAT_POWER for feature in known)
        query_length = self._query_length(known, len(set(example).difference(known)))
        return total / (query_length * self._length(counts) or 1)

    def has_any(self, position: int, terms: list[str]) -> bool:
        """Whether one of the slide's examples has one of the terms."""
        return self._index.has_any(position, terms)

    def _features(self, terms: list[str]) -> dict[str, None]:
        letters = [self._letters.get(term) or _letters_of(term) for term in terms]
        shapes = ["0" if term[0].isdigit() else term for term in terms]  # any number is like any other
        pairs = map(" ".join, chain(pairwise(shapes), zip(shapes, shapes[2:], strict=False)))
        return dict.fromkeys(chain(terms, shapes, pairs, *letters))

    def _weight(self, feature: str) -> float:
        imagined = _IMAGINED_SLIDES * _STOP_WORD_SHARE * common_terms().issuperset(feature.split())
        rarity = math.log((self._count + _IMAGINED_SLIDES) / (self._index.frequency(feature) + imagined)) + 1
        return rarity * (_PAIR_WEIGHT if " " in feature else _LETTERS_WEIGHT if feature[0] == "#" else 1)

    def _query_length(self, known: list[str], unseen: int) -> float:
        return math.sqrt(sum(map(self._squares.__getitem__, known)) + unseen * self._unseen_square)

    def _length(self, counts: Counter[str]) -> float:
        return math.sqrt(
            sum(self._squares[feature] * n ** (2 * _REPEAT_POWER) for feature, n in counts.items())
        )

    def _gains(self, feature: str) -> Iterator[tuple[int, int]]:
        """What a feature adds to the total of each slide that has it."""
        weight, lengths = _UNIT * self._squares[feature], self._lengths
        counts = self._index.occurrences(feature).items()
        return ((at, round(weight * count**_REPEAT_POWER / lengths[at])) for at, count in counts)

    def _column(self, feature: str) -> int:
        """The gains in the 32-bit lanes of one integer, so that one `+` adds them for all slides."""
        gains = array("I", bytes(self._count * _LANE_BYTES))
        for position, gain in self._gains(feature):
            gains[position] = gain
        if len(self._columns) * self._count * _LANE_BYTES > _COLUMN_CACHE_BYTES:
            self._columns.clear()
        column = self._columns[feature] = int.from_bytes(gains, sys.byteorder)
        return column


def _letters_of(term: str) -> list[str]:
    if term in STOP_TERMS or term in FOREIGN_TERMS:
        return []
    padded = f"_{term}_"
    return [f"#{padded[start : start + 3]}" for start in range(len(term))]
