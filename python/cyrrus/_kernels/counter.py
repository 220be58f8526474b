"""The twin of rust/counter. scripts/generate_encodings.py describes the data that both read."""

import re
import struct
import sys
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import accumulate, pairwise

from ..text import repair

# `re` has no Unicode properties, so the patterns run on a copy of the text in which each non-ASCII
# character is the stand-in of its class: other, upper, lower, caseless letter, mark, number, space.
_STAND_INS = "!Aa\x80\x810\t"
_CONTRACTION = r"'(?:[sSſdDmMtT]|[lL][lL]|[vVrR][eE])"
_LETTER = r"A-Za-zſ\x80"
_UPPER = r"[A-Z\x80\x81]"
_LOWER = r"[a-zſ\x80\x81]"
_PREFIX = rf"[^\r\n{_LETTER}\d]?"
_SYMBOLS = rf" ?[^\s{_LETTER}\d]+"
_PATTERNS = {
    "o200k_base": (
        rf"{_PREFIX}{_UPPER}*{_LOWER}+(?:{_CONTRACTION})?|{_PREFIX}{_UPPER}+(?:{_CONTRACTION})?"
        rf"|\d{{1,3}}|{_SYMBOLS}[\r\n/]*|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "cl100k_base": (
        rf"{_CONTRACTION}|{_PREFIX}[{_LETTER}]+|\d{{1,3}}|{_SYMBOLS}[\r\n]*|\s+\Z|\s*[\r\n]|\s+(?!\S)|\s"
    ),
}
_CACHED_PIECES = 1 << 15
_LONGEST_CACHED = 64
_DAMAGED = "the encoding's data is damaged"


def _split_data(data: bytes) -> tuple[bytes, bytes, bytes]:
    """The class runs, the single bytes and the merges."""
    runs_end = 4 + 4 * int.from_bytes(data[:4], "little")
    merges_start = runs_end + 256
    if len(data) < merges_start or (len(data) - merges_start) % 8:
        raise ValueError(_DAMAGED)
    return data[4:runs_end], data[runs_end:merges_start], data[merges_start:]


def read_ranks(data: bytes) -> dict[bytes, int]:
    """The rank of each token of a data file."""
    _, single_bytes, merges = _split_data(data)
    tokens = [bytes([byte]) for byte in single_bytes]
    for left, right in struct.iter_unpack("<2I", merges):
        if left >= len(tokens) or right >= len(tokens):
            raise ValueError(_DAMAGED)
        tokens.append(tokens[left] + tokens[right])
    return {token: rank for rank, token in enumerate(tokens)}


def _read_stand_ins(data: bytes) -> str:
    """A table for `str.translate`."""
    runs = [divmod(run, 256) for (run,) in struct.iter_unpack("<I", _split_data(data)[0])]
    runs.append((sys.maxunicode + 1, 0))
    table = "".join(_STAND_INS[kind] * (end - start) for (start, kind), (end, _) in pairwise(runs))
    long_s = ord("ſ")  # It stays itself because it folds to the "s" of a contraction.
    return "".join([*map(chr, range(128)), table[128:long_s], "ſ", table[long_s + 1 :]])


class BpeCounter:
    """Counts the tokens of one encoding."""

    def __init__(self, name: str, data: bytes) -> None:
        if name not in _PATTERNS:
            raise ValueError(f"unknown encoding {name!r}")
        self._split = re.compile(_PATTERNS[name], re.ASCII).findall
        self._stand_ins = _read_stand_ins(data)
        self._ranks = read_ranks(data)
        self._count_cached = lru_cache(_CACHED_PIECES)(self._count_piece)

    def count(self, text: str, /) -> int:
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        cached, uncached = self._count_cached, self._count_piece
        return sum(
            [
                cached(piece) if len(piece) <= _LONGEST_CACHED else uncached(piece)
                for piece in self._pieces(text)
            ]
        )

    def _pieces(self, text: str) -> list[str]:
        if text.isascii():
            return self._split(text)
        text = repair(text)
        edges = accumulate(map(len, self._split(text.translate(self._stand_ins))), initial=0)
        return [text[start:end] for start, end in pairwise(edges)]

    def _count_piece(self, text: str) -> int:
        """Merge neighbouring parts, lowest rank first and then leftmost, until none make a token."""
        piece, rank_of = text.encode(), self._ranks.get
        if piece in self._ranks:
            return 1
        parts = size = len(piece)
        # Both are indexed by where a part starts. A part that was merged away ends at 0.
        ends, previous = list(range(1, size + 1)), list(range(-1, size))
        queue = [(rank, at, at + 2) for at in range(size - 1) if (rank := rank_of(piece[at : at + 2]))]
        heapify(queue)
        while queue:
            _, start, end = heappop(queue)
            middle = ends[start]
            if not 0 < middle < end or ends[middle] != end:
                continue
            ends[start], ends[middle], previous[end] = end, 0, start
            parts -= 1
            if start and (rank := rank_of(piece[previous[start] : end])):
                heappush(queue, (rank, previous[start], end))
            if end < size and (rank := rank_of(piece[start : ends[end]])):
                heappush(queue, (rank, start, ends[end]))
        return parts
