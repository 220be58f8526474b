"""How much of a session its recall index has seen."""

from ..records import Turn
from .recall import RecallIndex

# What a character of a turn costs in memory once it is indexed.
_INDEX_FACTOR = 8


class Archive:
    """Every turn of one session, searchable."""

    def __init__(self) -> None:
        self.index = RecallIndex()
        self.turn_count = 0
        self.chars = 0

    def extend(self, turns: list[Turn]) -> None:
        for turn in turns:
            if turn.number > self.turn_count:
                self.index.add(turn)
                self.turn_count = turn.number
                self.chars += _INDEX_FACTOR * (len(turn.user) + len(turn.assistant))
