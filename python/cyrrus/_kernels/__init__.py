"""The switch between the Rust kernels and their pure-Python twins."""

import os

from ._native import __version__

TYPE_CHECKING = False  # importing typing would take as long as loading a vocabulary

NATIVE = os.environ.get("CYRRUS_PURE_PYTHON", "") in ("", "0")

if TYPE_CHECKING or NATIVE:
    from ._native import BpeCounter, Matcher, solve_knapsack
else:
    from .counter import BpeCounter
    from .knapsack import solve_knapsack
    from .matcher import Matcher

__all__ = ["NATIVE", "BpeCounter", "Matcher", "__version__", "solve_knapsack"]
