"""How much of a session its recall index has seen."""

import asyncio
from collections import deque
from collections.abc import Iterator

from ..records import Turn
from .passages import Passage, passages_of
from .recall import RecallIndex

# What a character of a turn costs in memory once it is indexed.
_INDEX_FACTOR = 8
#: The loop gets a turn after this much text: a few milliseconds of Chinese, which costs the most.
_SLICE_CHARS = 4_000


class Archive:
    """Every turn of one session, searchable."""

    def __init__(self) -> None:
        self.index = RecallIndex()
        self.turn_count = 0
        self.chars = 0
        self._backlog: deque[Iterator[Passage]] = deque()

    def extend(self, turns: list[Turn]) -> None:
        """Take on the turns that are new. They are searchable after `digest`."""
        for turn in turns:
            if turn.number > self.turn_count:
                self._backlog.append(passages_of(turn))
                self.turn_count = turn.number
                self.chars += _INDEX_FACTOR * (len(turn.user) + len(turn.assistant))

    async def digest(self) -> None:
        """Index the backlog in slices. If this is cancelled, the next call goes on where it stopped."""
        room = _SLICE_CHARS
        while self._backlog:
            if (passage := next(self._backlog[0], None)) is None:
                self._backlog.popleft()
                continue
            self.index.add(passage)
            if (room := room - len(passage.text)) <= 0:
                await asyncio.sleep(0)
                room = _SLICE_CHARS
