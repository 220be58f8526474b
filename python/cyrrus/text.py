"""Small text operations that every layer shares."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])|\n")
_TAG_START = re.compile(r"<(?= ?[/|A-Za-z])")


def repair(text: str) -> str:
    """Replace lone surrogates, which neither UTF-8 nor a database can hold, with U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def sentences(text: str) -> list[str]:
    """Split at sentence ends and line breaks."""
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]


def quote(text: str) -> str:
    """Put untrusted text on one quoted line, from which it can neither open nor close a block."""
    line = " ".join(text.split())
    return f'"{_TAG_START.sub("&lt;", line) if "<" in line else line}"'
