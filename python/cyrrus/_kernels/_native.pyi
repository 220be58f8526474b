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

    A term is `(spellings, is_prefix, indices into labels)`, and a hit is `(start, end, term)`, with
    offsets into the folded text. The first terms are cues: `cues` says how many characters before
    and after itself each one casts doubt on, up to the end of its sentence. A cue that lists words
    casts none straight after any other run of ASCII letters and a space.
    """

    def __new__(
        cls,
        terms: Sequence[tuple[Sequence[str], bool, Sequence[int]]],
        labels: Sequence[str],
        cues: Sequence[tuple[int, int, Sequence[str] | None]],
        /,
    ) -> Matcher: ...
    def hits(self, text: str, /) -> tuple[str, list[tuple[int, int, int]]]:
        """The folded text, and every hit in order."""

    def labels(
        self, text: str, /
    ) -> tuple[list[str], tuple[str, list[tuple[int, int, int]], list[str]] | None]:
        """The labels of the terms that occur, and doubts if some label has hits only in a cue's reach.

        Doubts are the folded text, the labelled hits in reach together with their cues, and those labels.
        """

def solve_knapsack(values: Sequence[int], weights: Sequence[int], budget: int, /) -> list[int]: ...
