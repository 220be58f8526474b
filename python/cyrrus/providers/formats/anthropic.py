"""Anthropic's Messages API."""

from collections.abc import Sequence

from ...chat import ChatMessage, Prompt, Usage
from ..framing import ServerSentEvents
from .base import (
    Json,
    Reader,
    WireFormat,
    arguments_of,
    count,
    inline_image,
    string,
    text_of,
    with_cache_marks,
)

MAX_CACHE_MARKS = 4

_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
}


class AnthropicFormat(WireFormat):
    def request(self, messages: Sequence[ChatMessage], fields: Json, stream: bool) -> Json:
        if isinstance(messages, Prompt):
            # The first prefix is shared between sessions, and the last ones save the most.
            first, later = messages.cache_points[:1], messages.cache_points[1:]
            messages = with_cache_marks(messages, first + later[1 - MAX_CACHE_MARKS :], _CACHE_MARK)
        system: list[Json] = []
        turns: list[Json] = []
        for message in messages:
            blocks = _blocks(message)
            role = "user" if message["role"] == "tool" else message["role"]
            if role in ("system", "developer"):
                system += blocks
            elif turns and turns[-1]["role"] == role:
                turns[-1]["content"] += blocks
            elif blocks:
                turns.append({"role": role, "content": blocks})
        for turn in turns:
            turn["content"] = _simplest(turn["content"])
        return {"system": _simplest(system) or None, "messages": turns, "stream": stream or None, **fields}

    def reader(self) -> Reader:
        return _AnthropicReader()


def _blocks(message: ChatMessage) -> list[Json]:
    """The message's content as blocks, without the blank text that the service refuses."""
    content = message.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    blocks = [_block(part) for part in parts if part["type"] != "text" or part["text"].strip()]
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}]
    return blocks + [
        {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": arguments_of(call)}
        for call in message.get("tool_calls") or ()
    ]


def _block(part: Json) -> Json:
    if part["type"] != "image_url":
        return part
    if image := inline_image(part):
        return {"type": "image", "source": {"type": "base64", "media_type": image[0], "data": image[1]}}
    return {"type": "image", "source": {"type": "url", "url": part["image_url"]["url"]}}


def _simplest(blocks: list[Json]) -> str | list[Json]:
    if len(blocks) == 1 and blocks[0].keys() == {"type", "text"}:
        return string(blocks[0]["text"])
    return blocks


class _AnthropicReader(Reader):
    framing = ServerSentEvents

    def __init__(self) -> None:
        super().__init__()
        self._counts: Json = {}

    def _read_whole(self, document: Json) -> str:
        self._read_stop(document)
        self._read_usage(document)
        return text_of(document["content"])

    def _read_event(self, event: Json) -> str:
        match event.get("type"):
            case "content_block_delta" if event["delta"].get("type") == "text_delta":
                return string(event["delta"]["text"])
            case "content_block_start":
                return text_of([event["content_block"]])
            case "message_start":
                self._read_usage(event["message"])
            case "message_delta":
                self._read_stop(event["delta"])
                self._read_usage(event)
            case "message_stop":
                self.ended = True
        return ""

    def _read_stop(self, holder: Json) -> None:
        if reason := string(holder.get("stop_reason")):
            self.finish_reason = _FINISH_REASONS.get(reason, reason)
            details = holder.get("stop_details") or {}
            self.explanation = details.get("explanation") or details.get("category")

    def _read_usage(self, holder: Json) -> None:
        if not holder.get("usage"):
            return
        # Later counts are running totals, and leave out or null what has not changed.
        self._counts |= {name: value for name, value in holder["usage"].items() if value is not None}
        read = count(self._counts, "cache_read_input_tokens")
        written = count(self._counts, "cache_creation_input_tokens")
        self.usage = Usage(
            input_tokens=count(self._counts, "input_tokens") + read + written,
            output_tokens=count(self._counts, "output_tokens"),
            cached_tokens=read,
            cache_write_tokens=written,
        )
