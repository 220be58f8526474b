"""Choosing what fits a token budget."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Number
from typing import Any, SupportsFloat

from ._kernels import solve_knapsack
from .errors import LimitError
from .slide import Slide

#: The kernel takes values, and weights, that add up to less than two to this power.
_TOTAL_BITS = 62


class TokenKnapsack:
    """Exact packing. The same input always gives the same choice."""

    @staticmethod
    def solve(values: Sequence[float], weights: Sequence[int], budget: int) -> list[int]:
        """The ascending indices of a most valuable choice whose weights add up to at most `budget`.

        Items worth zero or less are left out, and of identical items the earliest are chosen. Whole
        values are compared exactly, and others to 61 bits of their total. Time and memory are bounded:
        with a budget over 2**21, or items times budget over 2**34, the hardest inputs raise `LimitError`.
        """
        try:
            return solve_knapsack(values, weights, budget)  # type: ignore[arg-type]
        except ValueError as error:
            if len(values) != len(weights):
                raise
            raise LimitError(*error.args) from None
        except (TypeError, OverflowError):
            pass  # Only input other than lists of unsigned integers pays for a closer look.
        return TokenKnapsack.solve(*_as_integers(values, weights, budget))

    @staticmethod
    def pack(slides: Iterable[Slide], budget: int) -> list[Slide]:
        """The slides to send, in the order given.

        Each priority, from the highest down, gets the set with the most `relevance` that fits what is left.
        """
        slides = list(slides)
        if sum([slide.tokens for slide in slides]) <= budget:
            return slides
        tiers: dict[int, list[int]] = {}
        for position, slide in enumerate(slides):
            tiers.setdefault(slide.priority, []).append(position)
        kept: set[int] = set()
        for priority in sorted(tiers, reverse=True):
            tier = tiers[priority]
            weights = [slides[position].tokens for position in tier]
            for index in TokenKnapsack.solve(
                [slides[position].relevance for position in tier], weights, budget
            ):
                kept.add(tier[index])
                budget -= weights[index]
            # A slide of no relevance still outranks every lower priority.
            for position, weight in zip(tier, weights, strict=True):
                if weight <= budget and position not in kept:
                    kept.add(position)
                    budget -= weight
        return [slides[position] for position in sorted(kept)]


def _as_integers(values: Any, weights: Any, budget: Any) -> tuple[list[int], list[int], int]:
    """Restate a problem in the unsigned integers that the kernel takes, or say what is wrong with it."""
    most = 1 << _TOTAL_BITS
    room = budget if budget == math.inf else _token_counts([budget], "budget")[0]
    weights = [
        min(weight, most) if weight <= room else most + 1 for weight in _token_counts(weights, "weights[{}]")
    ]
    values = [value if value > 0 else 0 for value in _numbers(values, "values[{}]")]
    if any(isinstance(value, float) and (value % 1 or value >= 1 << 53) for value in values):
        # The power of two that brings the total to 61 bits, found without overflow.
        largest = math.frexp(max(values))[1]
        total = largest + math.frexp(sum([math.ldexp(value, -largest) for value in values]))[1]
        scaled = [int(math.ldexp(value, _TOTAL_BITS - 1 - total)) or int(value > 0) for value in values]
        return scaled, weights, min(room, most)
    return [min(int(value), most) for value in values], weights, min(room, most)


def _numbers(numbers: Any, name: str) -> list[float]:
    """Plain, finite ints and floats. `name` has a place for the index."""
    if isinstance(numbers, str | Mapping | Set) or not isinstance(numbers, Iterable):
        raise TypeError(f"values and weights must be sequences of numbers, not {type(numbers).__name__}")
    plain = list(numbers)
    for index, number in enumerate(plain):
        if type(number) not in (int, float):
            if not (isinstance(number, Number) and isinstance(number, SupportsFloat)):
                raise TypeError(f"{name.format(index)} must be a number, not {number!r}")
            number = plain[index] = int(number) if isinstance(number, Integral) else float(number)
        if type(number) is float and not math.isfinite(number):
            raise ValueError(f"{name.format(index)} must be finite, not {number}")
    return plain


def _token_counts(numbers: Any, name: str) -> list[int]:
    counts = _numbers(numbers, name)
    for index, count in enumerate(counts):
        if count < 0 or count % 1:
            raise ValueError(f"{name.format(index)} must be a whole number, zero or more, not {count}")
    return list(map(int, counts))
