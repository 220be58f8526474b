"""What passes between cyrrus and a model."""

from dataclasses import dataclass
from typing import Any, TypedDict

#: An OpenAI-style message: `role` and `content`, and perhaps tool calls.
ChatMessage = dict[str, Any]


class Usage(TypedDict):
    """Token counts as the provider billed them. `input_tokens` includes both cache counts."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cache_write_tokens: int


class Prompt(list[ChatMessage]):
    """A list of plain messages that also knows which prefixes are worth caching."""

    #: Where each such prefix ends, as (message index, characters of its content), shortest first.
    cache_points: tuple[tuple[int, int], ...] = ()


class Reply(str):
    """A model's text, carrying what the provider said about it."""

    usage: Usage | None = None
    finish_reason: str | None = None


@dataclass(slots=True)
class StreamChunk:
    """A piece of a streamed reply. The last one has the reason and the usage."""

    text: str = ""
    finish_reason: str | None = None
    usage: Usage | None = None
