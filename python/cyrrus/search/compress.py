"""Shortening text to the sentences that answer a question."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from ..text import sentences
from .lexical import LexicalIndex
from .terms import keywords, terms

#: A JSON value of at most this many characters stays in one piece.
_LONGEST_RECORD = 400


class ExtractiveCompressor:
    """Keeps the sentences that share the rarest words with the question. Needs no model."""

    def compress(self, text: str, query: str, max_sentences: int = 3) -> str:
        """At most `max_sentences` sentences of `text`, in their order. With no match, the first ones."""
        if max_sentences < 1:
            raise ValueError(f"max_sentences must be at least 1, not {max_sentences}")
        parts, separator = _split(text)
        if len(parts) <= max_sentences:
            return text
        parts = list(dict.fromkeys(parts))
        index: LexicalIndex[int] = LexicalIndex()
        for position in reversed(range(len(parts))):  # so that the first of equals wins
            index.add(position, keywords(terms(parts[position])))
        matches = [position for position, _ in index.search(keywords(terms(query)), max_sentences)]
        # Spare room goes to what follows a match, which often holds the answer: "When do you open? At nine."
        sequels = [position + 1 for position in matches if position + 1 < len(parts)]
        wanted = chain(matches, sequels) if matches else range(len(parts))
        kept = sorted(islice(dict.fromkeys(wanted), max_sentences))
        return separator.join(parts[position] for position in kept)


def _split(text: str) -> tuple[list[str], str]:
    """The sentences of a text or the records of JSON, and what keeps them apart."""
    if text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return list(_records(json.loads(text), "")), "\n"
    return sentences(text), "\n" if "\n" in text else " "


def _records(value: object, path: str) -> Iterator[str]:
    """Each comes after the keys that lead to it."""
    whole = json.dumps(value, ensure_ascii=False)
    if len(whole) <= _LONGEST_RECORD:
        yield path + whole
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _records(item, f"{path}{key}: ")
    elif isinstance(value, list):
        for item in value:
            yield from _records(item, path)
    else:
        yield from (path + sentence for sentence in sentences(str(value)))
