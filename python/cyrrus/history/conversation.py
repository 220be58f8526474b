"""A conversation held as columns, so that a long one costs a few passes and no object for each message."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, groupby
from typing import Any

from ..chat import ChatMessage
from ..message import ROLES, Message
from ..text import repair
from .entries import as_dict, sendable, text_of

#: The positions of a message, or of a tool call and its results. A unit stays or goes as a whole.
Unit = range


class Conversation:
    def __init__(self, sources: list[Any], roles: list[str], texts: list[str], metadata: list[Any]) -> None:
        self.sources = sources
        self.roles = roles
        self.texts = texts
        self.metadata = metadata
        self._calls = (
            {position: unit for unit in _calls(roles) for position in unit} if "tool" in roles else {}
        )

    @classmethod
    def of(cls, messages: Iterable[object]) -> "Conversation":
        if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
            raise TypeError(f"messages must be a list of messages, not {type(messages).__name__}")
        sources = list(messages)
        roles, texts, metadata = [], [], []
        for index, source in enumerate(sources):
            text: object = None
            marks: object
            if isinstance(source, Message):
                role, text, marks = source.role, source.content, source.metadata
            elif isinstance(source, dict) and not source.get("tool_calls"):
                role, text, marks = source.get("role", ""), source.get("content"), source.get("metadata")
            if not isinstance(text, str) or role not in ROLES:
                message = as_dict(index, source)
                role, text, marks = message["role"], text_of(message), message.get("metadata")
            roles.append(role)
            texts.append(text if text.isascii() else repair(text))
            metadata.append(marks)
        return cls(sources, roles, texts, metadata)

    def __len__(self) -> int:
        return len(self.roles)

    def split(self) -> tuple[list[str], "Conversation"]:
        """The texts of the system messages, and the rest less what is blank, which chat APIs refuse."""
        systems, is_kept = [], [True] * len(self)
        for position, (role, text) in enumerate(zip(self.roles, self.texts, strict=True)):
            if not text or text.isspace():
                is_kept[position] = position in self._calls
            elif role == "system" or role == "developer":
                is_kept[position] = False
                systems.append(text)
        columns: tuple[list[Any], ...] = self.sources, self.roles, self.texts, self.metadata
        if all(is_kept):
            return systems, self
        return systems, Conversation(*[list(compress(column, is_kept)) for column in columns])

    def message(self, position: int) -> ChatMessage:
        """A new dict, for a chat API."""
        source = self.sources[position]
        plain = {"role": self.roles[position], "content": self.texts[position]}
        is_plain = source.content == plain["content"] if isinstance(source, Message) else source == plain
        return plain if is_plain else sendable(as_dict(position, source))

    def unit(self, position: int) -> Unit:
        return self._calls.get(position) or range(position, position + 1)

    def units(self, start: int, stop: int) -> list[Unit]:
        return list(dict.fromkeys(map(self.unit, range(start, stop))))

    def start_of_last(self, count: int) -> int:
        """Where the fewest units that hold the last `count` messages start."""
        return self.unit(max(len(self) - count, 0)).start

    def user_before(self, position: int) -> int | None:
        return next((before for before in reversed(range(position)) if self.roles[before] == "user"), None)


def _calls(roles: list[str]) -> Iterator[Unit]:
    """Each assistant's message that tool results follow, with them."""
    start = 0
    for role, run in groupby(roles):
        stop = start + len(list(run))
        if role == "tool" and start and roles[start - 1] == "assistant":
            yield range(start - 1, stop)
        start = stop
