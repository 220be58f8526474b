"""The unit that routing chooses and packing weighs."""

from dataclasses import dataclass, field

LAMP_ID = "core_lamp"
DEFAULT_PRIORITY = 500


@dataclass(slots=True)
class Slide:
    """A fragment of the prompt."""

    id: str
    type: str
    content: str
    tokens: int
    priority: int
    is_ghost: bool = False
    handler: str | None = None
    active_turns: int | None = None
    tool_estimate_tokens: int = 150
    #: Sent on every turn, in the stable prefix.
    always: bool = field(default=False, kw_only=True)
    #: At most one slide of a group is sent.
    group: str | None = field(default=None, kw_only=True)
    #: The slide's value to the knapsack, among slides of its priority.
    relevance: int = field(default=1, kw_only=True, compare=False)
