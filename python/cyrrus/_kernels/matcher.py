"""The pure-Python twin of the matcher in rust/matcher.

Text is folded and cut into units: a word, a run of white space, or one other character with its
marks. A term is a row of whole units, which is all that there is to word edges.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from ..folding import ACCENT, FOLDED, MARK, SINGLE, SPACE, WORD, CharacterTable, kind_of
from ..text import repair

_KINDS = CharacterTable(kind_of)
_UNIT = re.compile(f"{WORD}[{WORD}{MARK}{ACCENT}]*|{SPACE}+|[{SINGLE}{MARK}{ACCENT}][{MARK}{ACCENT}]*")
_ACCENTS = re.compile(f"{ACCENT}{{2,}}")
_SENTENCE_END = re.compile(r"[.!?] ")

Hit = tuple[int, int, int]


class _Node:
    """A place in a trie whose edges are units."""

    __slots__ = ("children", "prefixes", "terms")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.terms: list[int] = []
        #: By length, the terms that take any next unit which starts with a given text.
        self.prefixes: dict[int, dict[str, list[int]]] = {}

    def grow(self, units: Sequence[str]) -> "_Node":
        node = self
        for unit in units:
            if unit not in node.children:
                node.children[unit] = _Node()
            node = node.children[unit]
        return node


class Matcher:
    def __init__(
        self,
        terms: Sequence[tuple[Sequence[str], bool, Sequence[int]]],
        labels: Sequence[str],
        cues: Sequence[tuple[int, int, Sequence[str] | None]],
        /,
    ) -> None:
        self._root = _Node()
        self._owners = [list(owners) for _, _, owners in terms]
        self._labels = list(labels)
        self._cues = list(cues)
        if any(owner >= len(labels) for owners in self._owners for owner in owners):
            raise ValueError("a term has a label that does not exist")
        for term, (spellings, is_prefix, _) in enumerate(terms):
            for spelling in spellings:
                self._add(term, spelling, is_prefix)

    def _add(self, term: int, spelling: str, is_prefix: bool) -> None:
        _, units, _ = _split(spelling)
        if not units or units[0] == " ":
            raise ValueError("a spelling must start with a visible character")
        if is_prefix:
            *whole, stem = units
            self._root.grow(whole).prefixes.setdefault(len(stem), {}).setdefault(stem, []).append(term)
        else:
            self._root.grow(units).terms.append(term)

    def hits(self, text: str, /) -> tuple[str, list[Hit]]:
        folded, units, edges = _split(text)
        found: set[Hit] = set()
        root = self._root
        for first, unit in enumerate(units):
            if unit not in root.children and not root.prefixes:
                continue
            node = root
            for place in range(first, len(units)):
                unit, end = units[place], edges[place + 1]
                child = node.children.get(unit)
                terms = child.terms if child else []
                for length, stems in node.prefixes.items():
                    if length <= len(unit) and unit[:length] in stems:
                        terms = terms + stems[unit[:length]]
                if terms and not folded.startswith("n't", end - 1):
                    found.update((edges[first], end, term) for term in terms)
                if child is None:
                    break
                node = child
        return folded, sorted(found)

    def labels(self, text: str, /) -> tuple[list[str], tuple[str, list[Hit], list[str]] | None]:
        folded, hits = self.hits(text)
        labelled = [hit for hit in hits if self._owners[hit[2]]]
        near: set[Hit] = set()
        cues = set()
        for cue in hits:
            start, end, term = cue
            if term < len(self._cues):
                before, after, only_after = self._cues[term]
                if (
                    only_after is not None
                    and (word := _word_before(folded, start))
                    and word not in only_after
                ):
                    continue
                stop = _SENTENCE_END.search(folded, end, end + after + 1)
                first = bisect_left(labelled, (start - before,))
                last = bisect_left(labelled, (stop.start() if stop else end + after,))
                if first < last:
                    near.update(labelled[first:last])
                    cues.add(cue)
        sure = self._owners_of(hit for hit in labelled if hit not in near)
        doubtful = self._owners_of(near) - sure
        doubts = (folded, sorted(near | cues), self._names(doubtful)) if doubtful else None
        return self._names(sure | doubtful), doubts

    def _owners_of(self, hits: Iterable[Hit]) -> set[int]:
        return {owner for term in {term for _, _, term in hits} for owner in self._owners[term]}

    def _names(self, owners: set[int]) -> list[str]:
        return [self._labels[owner] for owner in sorted(owners)]


def _word_before(text: str, offset: int) -> str:
    """The ASCII letters before a space that ends at `offset`."""
    if not text.endswith(" ", 0, offset):
        return ""
    start = end = offset - 1
    while start and "a" <= text[start - 1] <= "z":
        start -= 1
    return text[start:end]


def _split(text: str) -> tuple[str, list[str], list[int]]:
    """The folded text, its units, and the offsets of their edges."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    folded = text.lower() if text.isascii() else _fold(repair(text))
    edges = [0, *accumulate(map(len, _UNIT.findall(folded.translate(_KINDS))))]
    units = [" " if folded[start] <= " " else folded[start:end] for start, end in pairwise(edges)]
    return folded, units, edges


def _fold(text: str) -> str:
    folded = text.translate(FOLDED)
    letters = list(folded)
    for run in _ACCENTS.finditer(folded.translate(_KINDS)):
        span = slice(*run.span())
        letters[span] = sorted(letters[span], key=unicodedata.combining)
    return "".join(letters)
