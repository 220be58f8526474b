"""A Projector's window of turns: which go word for word, and which are summarised."""

from collections.abc import Callable, Sequence

from ..blocks import defused
from ..records import Turn
from .points import Point, points_of

# In the cached layout the prefix changes once a block.
_SHORTEST_BLOCK, _LONGEST_BLOCK = 6, 10


def as_sent(text: str) -> str:
    """A message's text as a model gets it. Chat APIs refuse a blank one."""
    return defused(text) if text and not text.isspace() else f"{text}(blank message)"


class Exchange:
    """A stored turn, with what later requests would otherwise work out again."""

    __slots__ = ("_points", "assistant", "tokens", "turn", "user")

    def __init__(self, turn: Turn, count: Callable[[str], int]) -> None:
        self.turn = turn
        self.user = as_sent(turn.user)
        #: Empty if the model said nothing. Such a turn can only be summarised.
        self.assistant = "" if turn.assistant.isspace() else defused(turn.assistant)
        self.tokens = count(self.user) + count(self.assistant)
        self._points: list[Point] | None = None

    @property
    def points(self) -> list[Point]:
        if self._points is None:
            self._points = points_of("user", self.turn.user) + points_of("assistant", self.turn.assistant)
        return self._points


def exchanges_of(turns: Sequence[Turn], known: list[Exchange], count: Callable[[str], int]) -> list[Exchange]:
    """An exchange for each turn, taken from `known` where the turn is the same."""
    # As a rule the window has gained one turn, and perhaps lost one.
    kept = known[1 - len(turns) :] if len(turns) > 1 else []
    if len(kept) == len(turns) - 1 and (
        not kept or (kept[0].turn is turns[0] and kept[-1].turn is turns[-2])
    ):
        return [*kept, Exchange(turns[-1], count)]
    by_turn = {exchange.turn: exchange for exchange in known}
    return [by_turn.get(turn) or Exchange(turn, count) for turn in turns]


class VerbatimRule:
    """How many of the latest turns go word for word.

    A sliding window changes the start of every request. Trimming `in_blocks` lets it grow and then drop a
    whole block, so that a prompt cache can reuse it in between.
    """

    def __init__(self, window: int, verbatim: int, *, in_blocks: bool) -> None:
        verbatim = min(verbatim, window)
        block = min(max(window - verbatim + 1, _SHORTEST_BLOCK), _LONGEST_BLOCK, window)
        self.block = block if in_blocks and verbatim else 1
        self._fewest = min(verbatim, window - self.block + 1)

    def length(self, turn_count: int) -> int:
        if turn_count <= self._fewest:
            return turn_count
        return self._fewest + (turn_count - self._fewest) % self.block

    def shortened(self, turn_count: int, most: int) -> int:
        """At most `most` turns, from a start that stays put for as many turns as it can."""
        step = next(step for step in (self.block, 3, 2, 1) if step <= min(self.block, max(most, 1)))
        return most - (most - turn_count) % step
