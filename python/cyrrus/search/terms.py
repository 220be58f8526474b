"""From text to the terms that lexical search compares."""

import re
import sys
import threading
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain, filterfalse, groupby, pairwise
from typing import Any

from ..folding import fold
from .irregular import IRREGULAR
from .stopwords import FOREIGN_STOP_TERMS, STOP_TERMS, is_foreign

_CACHE_BYTES = 8 << 20
_LONGEST_WORD = 64
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]+)*")

# Scripts go by the first word of their characters' Unicode names.
_STEMMED_SCRIPTS = {
    "ARABIC": "arabic",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "LATIN": "english",
}
# Korean has spaces, but joins its particles to the word.
_UNSPACED_SCRIPTS = {"CJK", "HANGUL", "HIRAGANA", "KATAKANA", "KHMER", "LAO", "MYANMAR", "THAI", "TIBETAN"}


def terms(text: str) -> list[str]:
    """The folded, stemmed words of `text`, in order. Unspaced scripts give pairs of characters."""
    return list(chain.from_iterable(map(_vocabulary.__getitem__, text.split())))


def keywords(all_terms: Collection[str]) -> list[str]:
    """The terms that say what a text is about: not "the", "is" or "what"."""
    skipped = FOREIGN_STOP_TERMS if is_foreign(all_terms) else STOP_TERMS
    return list(filterfalse(skipped.__contains__, all_terms))


def forget_words() -> None:
    """Drop every word that is remembered to make `terms` fast."""
    global _vocabulary
    _vocabulary = _Vocabulary()


class _Vocabulary(dict[str, tuple[str, ...]]):
    """The terms of each run of characters between spaces."""

    def __init__(self) -> None:
        self._bytes = 0
        self._stemmers = threading.local()  # a stemmer keeps state while it works

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        found = tuple(self._split(fold(chunk)))
        if len(chunk) <= _LONGEST_WORD:
            self._bytes += sum(map(sys.getsizeof, (chunk, found, *found)))
            if self._bytes > _CACHE_BYTES:
                self.clear()
                self._bytes = 0
            self[chunk] = found
        return found

    def _split(self, chunk: str) -> Iterator[str]:
        if chunk.isascii():
            yield from (self._stem(word, "english") for word in _ASCII_WORD.findall(chunk))
            return
        for script, run in _script_runs(chunk):
            if script not in _UNSPACED_SCRIPTS:
                if word := run.strip("'"):
                    yield self._stem(word, _STEMMED_SCRIPTS.get(script))
                continue
            if script == "CJK" or len(run) == 1:
                yield from run  # one ideograph is often a whole word
            yield from map("".join, pairwise(run))

    def _stem(self, word: str, language: str | None) -> str:
        if language is None or len(word) > _LONGEST_WORD:
            return word[:_LONGEST_WORD]
        stemmers = vars(self._stemmers)
        if language not in stemmers:
            stemmers[language] = _new_stemmer(language)
        return stemmers[language].stemWord(IRREGULAR.get(word, word)) or word


def _new_stemmer(language: str) -> Any:
    import snowballstemmer

    stemmer = snowballstemmer.stemmer(language)
    stemmer.maxCacheSize = 0  # PyStemmer would keep a second copy of each word
    return stemmer


def _script_runs(chunk: str) -> Iterator[tuple[str, str]]:
    """Cut into runs of one script, and drop punctuation and symbols."""
    script = ""

    def script_of(character: str) -> str:
        nonlocal script
        kind = unicodedata.category(character)
        if kind[0] == "N" or character == "'":
            script = "LATIN"
        elif (kind == "Lm" and script) or kind[0] == "M":
            pass  # vowel signs and length marks belong to the letter before
        elif kind[0] == "L":
            script = unicodedata.name(character, "CJK").partition(" ")[0]
        else:
            script = ""
        return script

    return ((name, "".join(run)) for name, run in groupby(chunk, script_of) if name)


_vocabulary = _Vocabulary()
