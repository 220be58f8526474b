"""A message, as the indexes see it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .terms import keywords, terms

if TYPE_CHECKING:
    from .encoder import Encoder, Matrix

#: Of a huge message, this much of each end counts: the question is before or after what was pasted.
_END = 8_000


class Query:
    """Shared by every search of a turn, so that the text is split once and embedded once, if at all."""

    __slots__ = ("_encoder", "_terms", "_vector", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self._terms: list[str] | None = None
        self._encoder: Encoder | None = None

    @property
    def terms(self) -> list[str]:
        if self._terms is None:
            text = self.text
            self._terms = terms(text if len(text) <= 2 * _END else f"{text[:_END]} {text[-_END:]}")
        return self._terms

    @property
    def keywords(self) -> list[str]:
        """The terms, less words such as "the" and "what"."""
        return keywords(self.terms)

    async def vector(self, encoder: Encoder | None) -> Matrix | None:
        """The text's unit vector, or None when there is no working model that can read it."""
        if encoder is None or not encoder.reads(self.text):
            return None
        if encoder is not self._encoder:
            rows = await encoder.encode([self.text])
            self._vector: Matrix | None = None if rows is None else rows[0]
            self._encoder = encoder
        return self._vector
