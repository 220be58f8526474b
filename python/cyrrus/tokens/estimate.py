"""Counts without a vocabulary."""

from .base import TokenCounter


def estimate_tokens(text: str) -> int:
    """Roughly the o200k_base tokens in `text`."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4


class EstimationCounter(TokenCounter):
    """Counts with `estimate_tokens`."""

    def count(self, text: str, /) -> int:
        return estimate_tokens(text)
