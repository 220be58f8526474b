"""What is remembered about a session."""

from typing import NamedTuple


class Turn(NamedTuple):
    #: Counts from 1 within the session.
    number: int
    user: str
    #: Empty when the model said nothing.
    assistant: str
    #: Seconds since the epoch.
    at: float


#: A fact's key and slot. The slot tells apart the values of a key that can have several, and is otherwise "".
FactId = tuple[str, str]

#: New values by fact. None ends the fact.
FactChanges = dict[FactId, str | None]
