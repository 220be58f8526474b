"""An embedder whose idea of meaning a test can foresee."""

import zlib

import numpy as np

from cyrrus.search.terms import keywords, terms

SYNONYMS = {"puppi": "dog", "hound": "dog", "reimburs": "refund", "drizzl": "rain", "automobil": "car"}


class Thesaurus:
    """Gives each word a random direction, which its synonyms share. `bias` makes all texts look alike."""

    def __init__(self, seed=0, bias=0.0):
        self.seed, self.bias = seed, bias
        self.batches = []

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]

    def embed(self, texts):
        self.batches.append(texts)
        return [self._vector(text).tolist() for text in texts]

    def _vector(self, text):
        total = sum(
            (self._direction(SYNONYMS.get(term, term)) for term in keywords(terms(text))), np.zeros(512)
        )
        return total / (np.linalg.norm(total) or 1) + self.bias / 512**0.5

    def _direction(self, term):
        return np.random.default_rng([self.seed, zlib.crc32(term.encode())]).standard_normal(512)
