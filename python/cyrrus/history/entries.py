"""One message in any accepted shape: its text, and the form that chat APIs take."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..chat import ChatMessage
from ..message import ROLES, Message
from ..text import repair

_NOT_IN_A_NAME = re.compile(r"[\s<|\\/>]")
_LONGEST_NAME = 64


def as_dict(index: int, source: object) -> ChatMessage:
    """Checks a message. An SDK's objects become dicts, and lose the null fields that APIs refuse."""
    if isinstance(source, Message):
        source = {**source.to_dict(), "metadata": source.metadata}
    if (message := _fields(source)) is None:
        raise TypeError(f"messages[{index}] must be a Message or a dict, not {type(source).__name__}")
    if (role := message.get("role")) not in ROLES:
        raise ValueError(f"messages[{index}] needs a role among {', '.join(ROLES)}, not {role!r}")
    content = message.setdefault("content", message.get("refusal", ""))
    if not isinstance(content, str):
        message["content"] = _dicts(content, f"the content of messages[{index}] must be a str, None or")
    if calls := message.pop("tool_calls", None):
        message["tool_calls"] = _dicts(calls, f"the tool_calls of messages[{index}] must be")
    return message


def _fields(value: object) -> dict[str, Any] | None:
    if hasattr(value, "model_dump"):
        value = value.model_dump()
    if not isinstance(value, Mapping):
        return None
    return {name: field for name, field in value.items() if field is not None}


def _dicts(items: object, complaint: str) -> list[dict[str, Any]]:
    if isinstance(items, list | tuple):
        found = [{"type": "text", "text": item} if isinstance(item, str) else _fields(item) for item in items]
        if None not in found:
            return list(filter(None, found))
    raise TypeError(f"{complaint} a list of dicts")


def content_text(content: str | list[dict[str, Any]]) -> str:
    """The text, with a word in place of each attachment."""
    return content if isinstance(content, str) else "\n".join(map(_part_text, content))


def _part_text(part: dict[str, Any]) -> str:
    text = part.get("text", part.get("refusal"))
    return f"[{str(part.get('type', 'attachment')).removesuffix('_url')}]" if text is None else str(text)


def arguments_text(call: dict[str, Any]) -> str:
    tool = _tool(call)
    arguments = tool.get("arguments") or tool.get("input") or ""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _tool(call: dict[str, Any]) -> dict[str, Any]:
    return call.get("function") or call.get("custom") or call


def text_of(message: ChatMessage) -> str:
    """Everything in a message that a reader could use, tool calls included."""
    calls = [
        f"[calls {_tool(call).get('name', 'a tool')}({arguments_text(call)})]"
        for call in message.get("tool_calls", ())
    ]
    return repair("\n".join(filter(None, [content_text(message["content"]), *calls])))


def sendable(message: ChatMessage) -> ChatMessage:
    """The fields that chat APIs accept for the message's role."""
    role = message["role"]
    sent = {"role": role, "content": message["content"]}
    if role == "tool" and "tool_call_id" in message:
        sent["tool_call_id"] = message["tool_call_id"]
    if role != "tool" and (name := message.get("name")):
        sent["name"] = _NOT_IN_A_NAME.sub("_", repair(str(name)[:_LONGEST_NAME]))
    if role == "assistant" and "tool_calls" in message:
        sent["tool_calls"] = message["tool_calls"]
    return sent
