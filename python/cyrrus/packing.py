"""Choosing what fits a token budget."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from numbers import Integral
from typing import Any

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
    room = budget if budget == math.inf else _token_count(budget, "budget")
    weights = [_token_count(weight, name) for name, weight in _named(weights, "weights")]
    weights = [min(weight, most) if weight <= room else most + 1 for weight in weights]
    values = [max(_finite(value, name), 0) for name, value in _named(values, "values")]
    if any(value % 1 or (isinstance(value, float) and value >= 1 << 53) for value in values):
        largest = math.frexp(max(values))[1]
        total = largest + math.frexp(math.fsum(math.ldexp(value, -largest) for value in values))[1]
        values = [value and max(round(math.ldexp(value, _TOTAL_BITS - 1 - total)), 1) for value in values]
    return [min(int(value), most) for value in values], weights, min(room, most)


def _named(numbers: Any, name: str) -> Iterable[tuple[str, Any]]:
    if isinstance(numbers, str | Mapping | Set) or not isinstance(numbers, Iterable):
        raise TypeError(f"{name} must be a sequence of numbers, not {type(numbers).__name__}")
    return ((f"{name}[{index}]", number) for index, number in enumerate(numbers))


def _finite(number: Any, name: str) -> float:
    if isinstance(number, Integral):
        return int(number)
    if not hasattr(number, "__float__") or isinstance(number, Sized):
        raise TypeError(f"{name} must be a number, not {number!r}")
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {number}")
    return float(number)


def _token_count(number: Any, name: str) -> int:
    count = _finite(number, name)
    if count < 0 or count % 1:
        raise ValueError(f"{name} must be a whole number, zero or more, not {number}")
    return int(count)
