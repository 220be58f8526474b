"""Shortening text to the sentences that answer a question."""

from itertools import chain, islice

from ..text import sentences
from .lexical import LexicalIndex
from .terms import keywords, terms


class ExtractiveCompressor:
    """Keeps the sentences that share the rarest words with the question. Needs no model."""

    def compress(self, text: str, query: str, max_sentences: int = 3) -> str:
        """At most `max_sentences` sentences of `text`, in their order. With no match, the first ones."""
        if max_sentences < 1:
            raise ValueError(f"max_sentences must be at least 1, not {max_sentences}")
        parts = sentences(text)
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
        return " ".join(parts[position] for position in sorted(islice(dict.fromkeys(wanted), max_sentences)))
