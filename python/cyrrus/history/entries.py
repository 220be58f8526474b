"""Messages in any accepted shape, and the units in which they stay or go."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ..chat import ChatMessage
from ..message import ROLES, Message
from ..text import repair

SYSTEM_ROLES = ("system", "developer")
_NO_METADATA: dict[str, Any] = {}


class Entry:
    """One message of a conversation."""

    __slots__ = ("index", "metadata", "role", "source", "text")

    def __init__(self, index: int, source: Message | ChatMessage) -> None:
        self.index = index
        self.source = source
        content: object
        if isinstance(source, Message):
            self.role, self.metadata = source.role, source.metadata
            content, calls = source.content, None
        elif isinstance(source, dict | Mapping):
            self.role, self.metadata = source.get("role", ""), source.get("metadata", _NO_METADATA)
            content, calls = source.get("content"), source.get("tool_calls")
            if self.role not in ROLES:
                raise ValueError(
                    f"messages[{index}] needs a role among {', '.join(ROLES)}, not {self.role!r}"
                )
        else:
            raise TypeError(f"messages[{index}] must be a Message or a dict, not {type(source).__name__}")
        #: Everything in it that a reader could use, tool calls included.
        self.text = repair(
            content if isinstance(content, str) and not calls else _text_of(index, content, calls)
        )

    def field(self, name: str) -> Any:
        return None if isinstance(self.source, Message) else self.source.get(name)

    def to_dict(self) -> ChatMessage:
        if isinstance(self.source, Message):
            return self.source.to_dict()
        return {name: value for name, value in self.source.items() if name not in ("metadata", "timestamp")}


def part_text(part: Any) -> str:
    """A content part's text, or a word for what it is."""
    if isinstance(part, str):
        return part
    text = part.get("text", part.get("refusal"))
    return f"[{str(part.get('type', 'attachment')).removesuffix('_url')}]" if text is None else str(text)


def _call_text(call: Any) -> str:
    tool = call.get("function") or call.get("custom") or call
    arguments = tool.get("arguments") or tool.get("input") or ""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return f"[calls {tool.get('name', 'a tool')}({arguments})]"


def _text_of(index: int, content: object, calls: Any) -> str:
    parts = [] if content is None else [content] if isinstance(content, str) else content
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str | Mapping) for part in parts):
        raise TypeError(f"the content of messages[{index}] must be a str, a list of parts or None")
    if calls and not (isinstance(calls, list | tuple) and all(isinstance(call, Mapping) for call in calls)):
        raise TypeError(f"the tool_calls of messages[{index}] must be a list of dicts")
    return "\n".join(filter(None, [*map(part_text, parts), *map(_call_text, calls or ())]))


def entries_of(messages: Iterable[Message | ChatMessage]) -> list[Entry]:
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise TypeError(f"messages must be a list of messages, not {type(messages).__name__}")
    return [Entry(index, message) for index, message in enumerate(messages)]


#: A message, or a tool call with its results.
Unit = list[Entry]


def units_of(entries: Iterable[Entry]) -> list[Unit]:
    """Blank messages are left out, since chat APIs refuse them."""
    units: list[Unit] = []
    for entry in entries:
        if entry.role == "tool" and units and units[-1][0].role == "assistant":
            units[-1].append(entry)
        elif entry.text and not entry.text.isspace():
            units.append([entry])
    return units
