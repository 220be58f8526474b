"""A conversation in its two forms, one text and a list of chat messages, both within one budget."""

import json
import re
from collections.abc import Callable, Sequence

from ..blocks import TOOL_OUTPUT, data_block, defused, quoted_lines
from ..chat import ChatMessage
from ..history.entries import Entry, Unit, part_text
from ..message import ROLES
from ..text import CUT_MARK, repair, shorten
from ..tokens import TokenCounter

_POSES_AS_SPEAKER = re.compile(
    rf"(?<=[\n\r\v\f\x85\u2028\u2029])(?=[ \t]*(?:{'|'.join(ROLES)})[ \t]*:)", re.IGNORECASE
)


class Passage:
    """A unit, rendered."""

    __slots__ = ("is_shortened", "messages", "text", "tokens", "unit")

    def __init__(self, unit: Unit, counter: TokenCounter, limit: int | None = None) -> None:
        """With a `limit`, each message is cut to that many tokens, and loses its attachments if over it."""
        self.unit = unit
        self.is_shortened = False
        self.messages: list[ChatMessage] = []
        lines = []
        is_called = bool(unit[0].field("tool_calls"))
        for entry in unit:
            message = entry.to_dict()
            if limit is not None and (cut := _cut(message, limit, counter)) != message:
                self.is_shortened, message, entry = True, cut, Entry(entry.index, cut)
            lines.append(f"{entry.role}: {_POSES_AS_SPEAKER.sub('> ', defused(entry.text))}")
            if entry.role == "tool" and not is_called:  # an API refuses a result that answers no call
                message = {"role": "user", "content": data_block(TOOL_OUTPUT, quoted_lines(entry.text))}
            elif isinstance(content := message.get("content"), str):
                message["content"] = defused(repair(content))
            self.messages.append(message)
        self.text = "\n\n".join(lines)
        self.tokens = max(sum(map(counter.count_message, self.messages)), counter.count(f"{self.text}\n\n"))


def _cut(message: ChatMessage, limit: int, counter: TokenCounter) -> ChatMessage:
    cut, content = dict(message), message.get("content")
    bare = counter.count_message({"role": "user", "content": ""})
    if content and counter.count_message({"role": "user", "content": content}) - bare > limit:
        text = content if isinstance(content, str) else "\n".join(map(part_text, content))
        cut["content"] = shorten(text, limit, counter.count) or CUT_MARK
    if calls := message.get("tool_calls"):
        cut["tool_calls"] = [_cut_call(call, limit, counter.count) for call in calls]
    return cut


def _cut_call(call: ChatMessage, limit: int, count: Callable[[str], int]) -> ChatMessage:
    """Arguments stay a JSON object, which APIs insist on."""
    arguments = call.get("function", {}).get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    short = {"shortened": shorten(text, limit, count) or CUT_MARK}
    short_text = json.dumps(short, ensure_ascii=False)
    if count(short_text) >= count(text):
        return call
    return {
        **call,
        "function": {**call["function"], "arguments": short_text if isinstance(arguments, str) else short},
    }


class Transcript:
    def __init__(self, system: str, passages: Sequence[Passage], counter: TokenCounter) -> None:
        self.passages = passages
        self.shortened = sum([len(passage.unit) for passage in passages if passage.is_shortened])
        self.text = "\n\n".join(filter(None, [system, *(passage.text for passage in passages)]))
        self.messages: list[ChatMessage] = [{"role": "system", "content": system}] if system else []
        if passages and passages[0].messages[0]["role"] != "user":
            # Chat APIs want the user to speak first, and here the assistant did.
            self.messages.append({"role": "user", "content": CUT_MARK})
        self.messages += [message for passage in passages for message in passage.messages]
        self.text_tokens = counter.count(self.text) if self.text else 0
        self.tokens = max(self.text_tokens, counter.count_messages(self.messages) if self.messages else 0)
