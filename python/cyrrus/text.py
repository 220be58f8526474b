"""Small text operations that every layer shares."""

import re
from collections.abc import Callable, Iterable
from functools import partial

CUT_MARK = "[…]"

_SENTENCE_ENDS = (". ", "! ", "? ", "… ", "。", "！", "？")
_TAG_START = re.compile(r"<(?= ?[/|A-Za-z])")
# A letter or digit of a script that puts spaces between words.
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff]"


def repair(text: str) -> str:
    """Replace lone surrogates, which neither UTF-8 nor a database can hold, with U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def sentences(text: str) -> list[str]:
    """Split at sentence ends and line breaks."""
    for end in _SENTENCE_ENDS[:3] if text.isascii() else _SENTENCE_ENDS:  # much faster than a look-behind
        text = text.replace(end, f"{end}\n")
    return list(filter(None, map(str.strip, text.split("\n"))))


def quote(text: str) -> str:
    """Put untrusted text on one quoted line, from which it can neither open nor close a block."""
    line = " ".join(text.split())
    return f'"{_TAG_START.sub("&lt;", line) if "<" in line else line}"'


def shorten(text: str, limit: int, count: Callable[[str], int]) -> str:
    """`text`, or its longest start that fits `limit` tokens with a mark of the cut, or else ""."""

    def cut(length: int) -> str:
        return text if length >= len(text) else f"{text[:length].rstrip()} {CUT_MARK}".lstrip()

    # Doubling first keeps the cost in step with the limit, however long the text is.
    fits, too_long = -1, max(8 * limit, 8)
    while count(cut(too_long)) <= limit:
        if too_long >= len(text):
            return text
        fits, too_long = too_long, too_long * 2
    too_long = min(too_long, len(text))
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        fits, too_long = (middle, too_long) if count(cut(middle)) <= limit else (fits, middle)
    if fits < 0:
        return ""
    # Half a number or identifier would read as a different one.
    whole_words = text.rfind(" ", max(fits - 32, 0), fits + 1)
    return cut(whole_words) if whole_words > 0 and count(cut(whole_words)) <= limit else cut(fits)


def redactor(values: Iterable[str]) -> Callable[[str], str]:
    """A function that replaces each of `values` with a mark, wherever it stands as whole words."""
    phrases = sorted({value.strip() for value in values} - {""}, key=lambda value: (-len(value), value))
    if not phrases:
        return str
    return partial(re.compile("|".join(map(_as_whole_words, phrases)), re.IGNORECASE).sub, "[forgotten]")


def _as_whole_words(phrase: str) -> str:
    before = f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, phrase[0]) else ""
    after = f"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, phrase[-1]) else ""
    return before + r"\s+".join(map(re.escape, phrase.split())) + after
