"""What the wire formats have in common."""

import json
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from ...chat import ChatMessage, StreamChunk, Usage
from ...text import repair
from ..faults import Fault, explain
from ..framing import Framing
from ..thinking import ThinkingFilter

Json = dict[str, Any]

_WHY_NO_TEXT = {
    "length": "the output limit was reached before any text, perhaps by reasoning: raise max_tokens",
    "content_filter": "the reply was withheld by a content filter",
    "refusal": "the model refused",
    "tool_calls": "the model called a tool and gave no text",
}


class WireFormat(ABC):
    @abstractmethod
    def request(self, messages: Sequence[ChatMessage], fields: Json, stream: bool) -> Json:
        """The request's body. `fields` holds the model and the caller's settings."""

    @abstractmethod
    def reader(self) -> "Reader":
        """A fresh reader for one reply."""


class Reader(ABC):
    """Turns one reply, whole or event by event, into text, a finish reason and usage."""

    framing: ClassVar[type[Framing]]

    def __init__(self) -> None:
        self.finish_reason: str | None = None
        self.usage: Usage | None = None
        #: The server's words on why it stopped.
        self.explanation: str | None = None
        #: Whether the server has said that nothing follows.
        self.ended = False
        self._filter = ThinkingFilter()
        self._half_pair = ""
        self._has_text = False

    @abstractmethod
    def _read_whole(self, document: Json) -> str: ...

    @abstractmethod
    def _read_event(self, event: Json) -> str: ...

    def whole(self, payload: bytes) -> str:
        self.ended = True
        return self._read(payload, self._read_whole)

    def event(self, payload: bytes) -> str:
        return self._read(payload, self._read_event)

    def _read(self, payload: bytes, read: Callable[[Json], str]) -> str:
        source = payload.removeprefix(BOM_UTF8).decode(errors="replace")
        try:
            document = json.loads(source)
            if document.get("error") or document.get("object") == "error":
                raise Fault(explain(document))
            text = self._half_pair + string(read(document))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Fault(f"unexpected reply: {source or 'an empty body'}") from None
        # A server that counts in UTF-16 may split an emoji between two events.
        text, self._half_pair = (text[:-1], text[-1]) if "\ud800" <= text[-1:] <= "\udbff" else (text, "")
        text = self._filter.feed(repair(text))
        self._has_text = self._has_text or bool(text.strip())
        return text

    def finish(self) -> StreamChunk:
        """The last chunk, provided that the reply is complete and is an answer."""
        if not (self.ended or self.finish_reason):
            raise Fault("the stream ended before the reply was complete", passing=True)
        reason = self.finish_reason or "stop"
        rest = self._filter.feed(repair(self._half_pair)) + self._filter.flush()
        if self._filter.thinking and reason == "stop":
            raise Fault("the model stopped in the middle of its reasoning")
        if reason != "stop" and not (self._has_text or rest.strip()):
            why = _WHY_NO_TEXT.get(reason, f"the model gave no text and stopped for {reason!r}")
            raise Fault(f"{why}: {self.explanation}" if self.explanation else why)
        return StreamChunk(rest, reason, self.usage)


def string(value: Any) -> str:
    """A JSON string, with null as the empty one."""
    if value is None or isinstance(value, str):
        return value or ""
    raise TypeError(f"expected text, not {type(value).__name__}")


def count(counts: Mapping[str, Any] | None, name: str) -> int:
    """A token count. Every one is optional."""
    value = counts.get(name) if counts else None
    return value if type(value) is int and value > 0 else 0


def text_of(content: Any) -> str:
    """The text of a `content` field, which is a string, null or a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return string(content)


def inline_image(part: Json) -> tuple[str, str] | None:
    """The media type and base64 data of an `image_url` part, unless it is a link."""
    head, found, data = part["image_url"]["url"].partition(";base64,")
    return (head.removeprefix("data:"), data) if found and head.startswith("data:") else None


def arguments_of(tool_call: Json) -> Any:
    arguments = tool_call["function"].get("arguments") or {}
    return json.loads(arguments) if isinstance(arguments, str) else arguments


def with_cache_marks(
    messages: Sequence[ChatMessage], points: Sequence[tuple[int, int]], mark: Json
) -> list[ChatMessage]:
    """Cut the text at each cache point into parts, and put `mark` on the part that ends there."""
    marked = list(messages)
    for index in {index for index, _ in points}:
        text = messages[index]["content"]
        if not isinstance(text, str):
            continue
        parts: list[Json] = []
        start = 0
        for end in (end for where, end in points if where == index):
            # A blank part is refused, so blank text stays with its neighbour.
            end = end if text[end:].strip() else len(text)
            if text[start:end].strip():
                parts.append({"type": "text", "text": text[start:end], **mark})
                start = end
        if text[start:]:
            parts.append({"type": "text", "text": text[start:]})
        marked[index] = {**messages[index], "content": parts}
    return marked
