from collections.abc import Sequence
from typing import final

__all__ = ["BpeCounter", "Matcher", "__version__", "solve_knapsack"]
__version__: str

@final
class BpeCounter:
    def __new__(cls, name: str, data: bytes) -> BpeCounter: ...
    def count(self, text: str, /) -> int: ...

@final
class Matcher:
    """Finds terms in folded text, on word edges.

    A term is `(spellings, is_prefix, indices into labels)`, and the first `cues` terms are cues.
    A hit is `(start, end, term)`, with offsets into the folded text.
    """

    def __new__(
        cls,
        terms: Sequence[tuple[Sequence[str], bool, Sequence[int]]],
        labels: Sequence[str],
        cues: int,
        reach: int,
        /,
    ) -> Matcher: ...
    def hits(self, text: str, /) -> tuple[str, list[tuple[int, int, int]]]:
        """The folded text, and every hit in order."""

    def labels(self, text: str, /) -> tuple[list[str], tuple[str, list[tuple[int, int, int]]] | None]:
        """The labels of the terms that occur, and the cues within `reach` characters of one, if any."""

def solve_knapsack(values: Sequence[int], weights: Sequence[int], budget: int, /) -> list[int]: ...
