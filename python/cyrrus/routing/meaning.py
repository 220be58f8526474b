"""How close a message is in meaning to each slide's examples."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from statistics import median
from typing import TYPE_CHECKING

from ..search.cache import encode_cached
from ..search.encoder import UNRELATED, baseline
from ..search.vectors import VectorIndex, unit

if TYPE_CHECKING:
    from ..search.encoder import Encoder, Matrix

_TEXTS_AT_ONCE = 512


class Meaning:
    """The centre of each slide's examples. Slides are known by their positions."""

    def __init__(self, means: Matrix, unrelated: Matrix) -> None:
        centres = unit(means)
        self._zero = baseline(unrelated, centres)
        self._centres: VectorIndex[int] = VectorIndex()
        self._centres.add(range(len(centres)), centres)
        # The mean of unit vectors is the shorter, the more they differ.
        lengths = (means * centres).sum(axis=1).tolist()
        usual = median(lengths) or 1.0
        #: By slide, how alike its examples are: 1 is usual. A broad slide's own messages lie further out.
        self.tightness = [math.sqrt(length / usual) for length in lengths]

    @classmethod
    async def learn(
        cls, slides: Sequence[Sequence[str]], encoder: Encoder, keep: Iterable[str]
    ) -> tuple[Meaning, dict[str, Matrix]] | None:
        """Embed the examples, and also give the vectors of those in `keep`. None if the model fails."""
        if (unrelated := await encode_cached(encoder, UNRELATED)) is None:
            return None
        import numpy as np

        wanted, means = set(keep), []
        kept: dict[str, Matrix] = {}
        for group in _groups(slides):
            texts = list(chain(*group))
            if (rows := await encode_cached(encoder, texts)) is None:
                return None
            kept |= {text: row.copy() for text, row in zip(texts, rows, strict=True) if text in wanted}
            means += [part.mean(axis=0) for part in np.split(rows, list(accumulate(map(len, group[:-1]))))]
        return cls(np.stack(means), unrelated), kept

    def compare(self, vector: Matrix, limit: int, also: Iterable[int] = ()) -> dict[int, float]:
        """Scores of the nearest slides and of those in `also`: 0 for unrelated, and 1 for the same."""
        cosines = dict(self._centres.search(vector, limit))
        if others := [position for position in also if position not in cosines]:
            cosines.update(zip(others, (self._centres.vectors_of(others) @ vector).tolist(), strict=True))
        return {position: (cosine - self._zero) / (1 - self._zero) for position, cosine in cosines.items()}


def _groups(slides: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    """Runs of slides small enough that memory stays low, and that work cut short is not lost."""
    start = size = 0
    for end, examples in enumerate(slides, 1):
        size += len(examples)
        if size >= _TEXTS_AT_ONCE or end == len(slides):
            yield slides[start:end]
            start, size = end, 0
