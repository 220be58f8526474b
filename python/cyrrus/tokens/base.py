"""The counter interface, and what a chat request costs beyond its text."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from ..message import Message

#: The framing of each message, of a message's name, and of the reply that a request asks for.
MESSAGE_TOKENS = 3
NAME_TOKENS = 1
REPLY_TOKENS = 3
#: An image, a sound or a file. Its real cost depends on the model; this is a 1024 x 1024 image on GPT-4o.
MEDIA_TOKENS = 765


def _as_dict(value: Any, what: str) -> dict[str, Any]:
    """A mapping, a `Message` or one of the OpenAI SDK's objects, as a dict."""
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "to_dict"):
        return dict(value.to_dict())
    raise TypeError(f"{what} must be a dict, not {type(value).__name__}")


class TokenCounter(ABC):
    """Counts tokens. A subclass needs only `count`."""

    @abstractmethod
    def count(self, text: str, /) -> int:
        """The tokens in `text`. Special tokens such as <|endoftext|> count as plain text."""

    def count_message(self, message: Mapping[str, Any] | Message) -> int:
        """The tokens of one message: its framing, role, content, name and tool calls."""
        if not isinstance(message, dict):
            message = _as_dict(message, "a message")
        if "role" not in message:
            raise ValueError(f"a message needs a 'role', but this one has the keys {list(message)}")
        total = MESSAGE_TOKENS + self.count(message["role"]) + self._count_content(message.get("content"))
        if name := message.get("name"):
            total += NAME_TOKENS + self.count(name)
        for call in message.get("tool_calls") or ():
            total += self._count_call(call)
        return total

    def count_messages(self, messages: Iterable[Mapping[str, Any] | Message]) -> int:
        """The tokens of a whole request."""
        return sum(map(self.count_message, messages)) + REPLY_TOKENS

    def _count_content(self, content: object) -> int:
        if isinstance(content, str):
            return self.count(content)
        if content is None:
            return 0
        if isinstance(content, (list, tuple)):
            return sum(map(self._count_part, content))
        raise TypeError(f"content must be a str, a list of parts or None, not {type(content).__name__}")

    def _count_part(self, part: object) -> int:
        if isinstance(part, str):
            return self.count(part)
        part = _as_dict(part, "a content part")
        text = part.get("text", part.get("refusal"))
        return MEDIA_TOKENS if text is None else self.count(text)

    def _count_call(self, call: object) -> int:
        call = _as_dict(call, "a tool call")
        tool = call.get("function") or call.get("custom") or call
        arguments = tool.get("arguments") or tool.get("input") or ""
        if not isinstance(arguments, str):  # Ollama gives an object where OpenAI gives its JSON.
            import json

            arguments = json.dumps(arguments, ensure_ascii=False)
        return self.count(tool.get("name") or "") + self.count(arguments)
