"""A conversation in its two forms, one text and a list of chat messages, both within one budget."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ..blocks import TOOL_OUTPUT, data_block, defused, quoted_lines
from ..chat import ChatMessage
from ..history.conversation import Conversation, Unit
from ..history.entries import arguments_text, content_text, text_of
from ..message import ROLES
from ..text import CUT_MARK, repair, shorten
from ..tokens import TokenCounter

_POSES_AS_SPEAKER = re.compile(
    rf"([\n\r\v\f\x1c-\x1e\x85\u2028\u2029])(?=[ \t]*(?:{'|'.join(ROLES)})[ \t]*:)", re.IGNORECASE
)


class Passage:
    """A unit, rendered."""

    __slots__ = ("is_shortened", "messages", "text", "tokens", "unit")

    def __init__(
        self, conversation: Conversation, unit: Unit, counter: TokenCounter, limit: int | None = None
    ) -> None:
        """With a `limit`, each message is cut to that many tokens, and loses its attachments if over it."""
        whole = list(map(conversation.message, unit))
        messages = whole if limit is None else [_cut(message, limit, counter) for message in whole]
        self.unit = unit
        self.is_shortened = messages != whole
        texts = map(text_of, messages) if self.is_shortened else conversation.texts[unit.start : unit.stop]
        self.text = "\n\n".join(map(_line, messages, texts))
        self.messages = _paired(list(map(_defused, messages)))
        #: Of `messages`.
        self.tokens = sum(map(counter.count_message, self.messages))


def _line(message: ChatMessage, text: str) -> str:
    text = _POSES_AS_SPEAKER.sub(r"\1> ", text) if ":" in text else text
    return f"{message['role']}: {defused(text)}"


def _paired(messages: list[ChatMessage]) -> list[ChatMessage]:
    """APIs refuse a call that has no result, and a result that answers no call. Both become text."""
    first, *results = messages
    if first["role"] == "tool":
        return [_as_data(first)]
    if not results and "tool_calls" not in first:
        return messages
    caller = dict(first)
    calls = caller.pop("tool_calls", [])
    answered, unanswered = _match(calls, "id", [result.get("tool_call_id") for result in results])
    answers, strays = _match(results, "tool_call_id", [call.get("id") for call in calls])
    if unanswered:
        caller["content"] = defused(text_of({**caller, "tool_calls": unanswered}))
    if not content_text(caller["content"]).strip():
        caller["content"] = None
    if answered:
        caller["tool_calls"] = answered
    return [*([caller] if answered or caller["content"] else []), *answers, *map(_as_data, strays)]


def _match(
    items: list[ChatMessage], key: str, ids: list[object]
) -> tuple[list[ChatMessage], list[ChatMessage]]:
    """The items that each find one of `ids` of their own, and the rest."""
    unused = Counter(ids)
    matched: list[ChatMessage] = []
    rest: list[ChatMessage] = []
    for item in items:
        unused[item.get(key)] -= 1
        (matched if unused[item.get(key)] >= 0 else rest).append(item)
    return matched, rest


def _as_data(result: ChatMessage) -> ChatMessage:
    return {"role": "user", "content": data_block(TOOL_OUTPUT, quoted_lines(text_of(result)))}


def _defused(message: ChatMessage) -> ChatMessage:
    content = message["content"]
    if isinstance(content, list):
        return {**message, "content": _defused_parts(content) or ""}
    return {**message, "content": defused(repair(content))}


def _defused_parts(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Blank parts go, since APIs refuse them. A model reads the rest as one text, so a tag may span two."""
    parts = [part for part in parts if content_text([part]).strip()]
    joined = "".join([part.get("text", "") for part in parts])
    bracket = "<" if defused(joined) == joined else "&lt;"
    return [
        {**part, "text": defused(repair(part["text"])).replace("<", bracket)} if "text" in part else part
        for part in parts
    ]


def _cut(message: ChatMessage, limit: int, counter: TokenCounter) -> ChatMessage:
    cut, content = dict(message), message["content"]
    bare = counter.count_message({"role": "user", "content": ""})
    if isinstance(content, str) or counter.count_message({"role": "user", "content": content}) > bare + limit:
        text = repair(content_text(content))
        cut["content"] = text and (shorten(text, limit, counter.count) or CUT_MARK)
    if calls := message.get("tool_calls"):
        cut["tool_calls"] = [_cut_call(call, limit, counter.count) for call in calls]
    return cut


def _cut_call(call: ChatMessage, limit: int, count: Callable[[str], int]) -> ChatMessage:
    text = arguments_text(call)
    start = shorten(text, limit, count) or CUT_MARK
    if "custom" in call:
        return {**call, "custom": {**call["custom"], "input": text and start}}
    # A function's arguments stay a JSON object, which APIs insist on.
    short = {"shortened": start}
    short_text = json.dumps(short, ensure_ascii=False)
    if "function" not in call or count(short_text) >= count(text):
        return call
    is_text = isinstance(call["function"].get("arguments"), str)
    return {**call, "function": {**call["function"], "arguments": short_text if is_text else short}}


class Transcript:
    def __init__(self, system: str, passages: Sequence[Passage], counter: TokenCounter) -> None:
        self.passages = passages
        self.text = "\n\n".join(filter(None, [system, *[passage.text for passage in passages]]))
        self.text_tokens = counter.count(self.text) if self.text else 0
        opening: list[ChatMessage] = [{"role": "system", "content": system}] if system else []
        if passages and passages[0].messages[0]["role"] != "user":
            # Chat APIs want the user to speak first, and here the assistant did.
            opening.append({"role": "user", "content": CUT_MARK})
        self.messages = opening + [message for passage in passages for message in passage.messages]
        message_tokens = counter.count_messages(opening) + sum([passage.tokens for passage in passages])
        #: Of the longer form.
        self.tokens = max(self.text_tokens, message_tokens if self.messages else 0)
