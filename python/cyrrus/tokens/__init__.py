"""Token counters. The default one is exact and needs no network.

A first count takes less time than importing typing, functools and contextlib, so this package imports
those only where it uses them.
"""

from .base import TokenCounter
from .custom import as_counter
from .estimate import EstimationCounter, estimate_tokens
from .exact import ExactCounter, get_token_counter
from .reference import TiktokenCounter

__all__ = [
    "EstimationCounter",
    "ExactCounter",
    "TiktokenCounter",
    "TokenCounter",
    "as_counter",
    "estimate_tokens",
    "get_token_counter",
]
