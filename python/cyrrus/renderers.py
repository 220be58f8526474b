"""Renderers: functions from what was packed to the text of the system message."""

from collections.abc import Callable
from operator import attrgetter
from typing import TypedDict

from .blocks import FACTS, data_block
from .slide import Slide

__all__ = ["RenderData", "Renderer", "compact", "default"]


class RenderData(TypedDict):
    #: The lamp, and the slides that are always sent.
    base_system: str
    slides: list[Slide]
    #: The content of each is a few words that name it.
    ghosts: list[Slide]
    #: The content of each is one line, with the user's words already quoted.
    facts: list[Slide]


Renderer = Callable[[RenderData], str]

_CONTENT = attrgetter("content")


def _render(data: RenderData, separator: str) -> str:
    parts = [data["base_system"], *map(_CONTENT, data["slides"])]
    if ghosts := data["ghosts"]:
        parts.append(f"Earlier topics: {', '.join(map(_CONTENT, ghosts))}.")
    if facts := data["facts"]:
        parts.append(data_block(FACTS, map(_CONTENT, facts)))
    return separator.join(filter(None, parts))


def default(data: RenderData) -> str:
    """The lamp, each slide, the ghosts and the facts, with a blank line between them."""
    return _render(data, "\n\n")


def compact(data: RenderData) -> str:
    """The lamp, the slides and the facts, with no blank lines and no ghosts."""
    return _render({**data, "ghosts": []}, "\n")
