"""Counts without a vocabulary."""

from .base import TokenCounter

# The weights are tokens of o200k_base, fitted to English chat and documents, to Python, Rust, C and JSON,
# and to translations of software messages.

#: Each shape, and the ranges of UTF-8 bytes that have it. Only its first byte speaks for a character.
_BYTE_RANGES = {
    b".": [(0x00, 0x7F)],
    b"a": [(ord("a"), ord("z"))],
    b"A": [(ord("A"), ord("Z"))],
    b"0": [(ord("0"), ord("9"))],
    b" ": [(ord(" "), ord(" ")), (ord("\t"), ord("\r"))],
    b"n": [(ord("\n"), ord("\n"))],
    b"?": [(0xC2, 0xCD), (0xE2, 0xE2), (0xEE, 0xEF)],  # accents and typographic signs
    b"g": [(0xCE, 0xE1)],  # Greek, Cyrillic, Hebrew, Arabic, Indic scripts and Thai
    b"k": [(0xE3, 0xE3), (0xEA, 0xED)],  # kana and Hangul
    b"h": [(0xE4, 0xE9)],  # Chinese characters
    b"e": [(0xF0, 0xF4)],  # emoji and rare scripts
}
_WEIGHTS = {
    b"a": 0.1,
    b" a": 0.57,
    b"A": 0.21,
    b"0": 0.64,
    b" 0": 1.68,
    b".": 1.1,
    b"..": -1.65,
    b" ": 0.01,
    b"n": 1.33,
    b"?": 1.3,
    b"g": 0.36,
    b"k": 0.72,
    b"h": 0.85,
    b"e": 2.0,
}


def _shape_table() -> bytes:
    table = bytearray(256)
    for shape, ranges in _BYTE_RANGES.items():
        for first, last in ranges:
            table[first : last + 1] = shape * (last + 1 - first)
    return bytes(table)


_SHAPES = _shape_table()


def estimate_tokens(text: str) -> int:
    """Roughly the o200k_base tokens in `text`, judged by its scripts, words, digits and signs."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    if not text:
        return 0
    # The space makes the first word count like the others.
    shapes = b" " + text.encode("utf-8", "replace").translate(_SHAPES)
    return max(1, round(sum(weight * shapes.count(shape) for shape, weight in _WEIGHTS.items())))


class EstimationCounter(TokenCounter):
    """Counts with `estimate_tokens`."""

    def count(self, text: str, /) -> int:
        return estimate_tokens(text)
