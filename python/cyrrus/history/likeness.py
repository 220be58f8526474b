"""How like each of many texts is to one message. The matcher finds its words, so no text is stemmed."""

import math
from collections.abc import Sequence
from functools import cache

from .._kernels import Matcher
from ..search.irregular import IRREGULAR
from ..search.terms import keywords, terms

_COMPARED_CHARS = 4000
_SAMPLED_TEXTS = 31
_IRREGULAR_FORMS = {
    terms(word)[0]: [form for form in IRREGULAR if IRREGULAR[form] == word] for word in IRREGULAR.values()
}


def stem_matcher(stems: list[str]) -> Matcher:
    """Finds the words that might have one of `stems`, and labels them with it."""
    return Matcher([(_starts(stem), True, [index]) for index, stem in enumerate(stems)], stems, [])


def _starts(stem: str) -> list[str]:
    """How the words with this stem start: "citi" is the stem of "city", and "hope" of "hoping"."""
    return [stem[:-1] if len(stem) > 2 and stem[-1] in "eil" else stem, *_IRREGULAR_FORMS.get(stem, ())]


def likeness(message: str, texts: Sequence[str]) -> dict[int, float]:
    """A score for each text that shares a word with `message`. The rarer the word, the more it counts."""
    ends = f"{message[: _COMPARED_CHARS // 2]} {message[-_COMPARED_CHARS // 2 :]}"
    stems = list(dict.fromkeys(keywords(terms(message if len(message) <= _COMPARED_CHARS else ends))))
    # One word that nothing else shares is half the way, however much more the message says.
    whole = min(2, len(stems)) * math.log((len(texts) + 1) / 1.5) if len(texts) > 1 else 1.0
    if len(texts) > 2 * _SAMPLED_TEXTS:
        # A word that is everywhere tells nothing, and would be the most work to find.
        sample = [texts[len(texts) * n // _SAMPLED_TEXTS] for n in range(_SAMPLED_TEXTS)]
        holders = _holders(stems, sample)
        stems = [
            stem for stem, found in zip(stems, holders, strict=True) if len(found) <= _SAMPLED_TEXTS // 5
        ]
    scores: dict[int, float] = {}
    for found in _holders(stems, texts):
        weight = math.log((len(texts) + 1) / (len(found) + 0.5)) / whole
        for position in found:
            scores[position] = scores.get(position, 0.0) + weight
    return scores


def _holders(stems: list[str], texts: Sequence[str]) -> list[set[int]]:
    """For each stem, the positions of the texts that hold a form of it."""
    holders: list[set[int]] = [set() for _ in stems]
    terms_of = cache(terms)
    for position, (folded, hits) in enumerate(map(stem_matcher(stems).hits, texts if stems else ())):
        for start, end, index in hits:
            if stems[index] in terms_of(folded[start:end]):  # "card" only starts as "car" does
                holders[index].add(position)
    return holders
