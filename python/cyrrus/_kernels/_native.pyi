from collections.abc import Sequence
from typing import final

__all__ = ["BpeCounter", "__version__", "solve_knapsack"]
__version__: str

@final
class BpeCounter:
    def __new__(cls, name: str, data: bytes) -> BpeCounter: ...
    def count(self, text: str, /) -> int: ...

def solve_knapsack(values: Sequence[int], weights: Sequence[int], budget: int, /) -> list[int]: ...
