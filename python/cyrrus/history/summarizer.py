"""Summaries that a model writes."""

import asyncio
import enum
import hashlib
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..blocks import EARLIER_TURNS, data_block
from ..cache import BoundedCache
from ..chat import ChatMessage
from ..hooks import call_hook_within
from ..limits import require_callable, require_count, require_seconds
from ..message import Message
from ..text import quote, repair, shorten
from ..tokens import TokenCounter, as_counter, get_token_counter
from .conversation import Conversation
from .lasting import lasting_points
from .points import Point, condense, points_of
from .topics import topics_point

logger = logging.getLogger("cyrrus")

#: How much of the conversation one call may read.
_MOST_INPUT_TOKENS = 8000
_CACHED_SUMMARIES = 10_000

#: A role and a text.
Entry = tuple[str, str]


class SummaryLevel(enum.Enum):
    FULL = "full"
    KEY_POINTS = "key_points"
    TOPICS = "topics"


_TASKS = {
    SummaryLevel.KEY_POINTS: "List the key points of this conversation: what was asked, stated and decided.",
    SummaryLevel.TOPICS: "Name the topics of this conversation, and nothing else.",
}


class TooLongError(ValueError):
    pass


def checked_summary(text: object, max_tokens: int, counter: TokenCounter | None = None) -> str:
    """A summary that is blank or too long is refused: cutting one would lose the turns that it ends on."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"it returned {'no text' if isinstance(text, str) else type(text).__name__}")
    if (counter or get_token_counter()).count(text := repair(text.strip())) > max_tokens:
        raise TooLongError(f"it returned more than {max_tokens} tokens")
    return text


def _lines(entries: Sequence[Entry]) -> list[str]:
    return [f"{role}: {quote(text)}" for role, text in entries]


def _points(entries: Sequence[Entry]) -> list[Point]:
    return [point for role, text in entries for point in points_of(role, text)]


class LLMSummarizer:
    """Asks `llm_fn(prompt)` for a summary. Without one, or if it fails, the summary is extractive."""

    def __init__(
        self,
        llm_fn: Callable[[str], Any] | None = None,
        token_counter: object = None,
        *,
        timeout: float = 10.0,
    ) -> None:
        if llm_fn is not None:
            require_callable("llm_fn", llm_fn)
        require_seconds("timeout", timeout)
        self.llm_fn = llm_fn
        self.counter = as_counter(token_counter)
        self._timeout = timeout
        self._lock = threading.Lock()
        self._cache: BoundedCache[bytes, str] = BoundedCache(_CACHED_SUMMARIES, 2**24)
        self._in_flight: dict[tuple[asyncio.AbstractEventLoop, bytes], asyncio.Task[str]] = {}

    async def summarize(
        self,
        messages: Iterable[Message | ChatMessage],
        level: SummaryLevel | str = SummaryLevel.KEY_POINTS,
        max_tokens: int = 500,
    ) -> str:
        """A summary of at most `max_tokens`."""
        require_count("max_tokens", max_tokens, least=1)
        level, conversation, count = SummaryLevel(level), Conversation.of(messages), self.counter.count
        entries = list(zip(conversation.roles, conversation.texts, strict=True))
        if level is SummaryLevel.FULL:
            whole = "\n".join(_lines(entries))
            if count(whole) <= max_tokens:
                return whole
            level = SummaryLevel.KEY_POINTS
        if entries and (written := await self.write(entries, level, max_tokens)):
            return written
        if level is SummaryLevel.TOPICS:
            everything = range(len(conversation))
            lasting = lasting_points(conversation, everything, max_tokens)
            points = topics_point(conversation, everything)
            points += [point for position in sorted(lasting) for point in lasting[position]]
        else:
            points = _points(entries)
        lines = condense(points, max_tokens, count) or [point.line for point in points[-1:]]
        return shorten("\n".join(lines), max_tokens, count)

    async def write(self, entries: Sequence[Entry], level: SummaryLevel, max_tokens: int) -> str:
        """The model's summary, or "" if there is none to use. The same entries are asked about once."""
        if self.llm_fn is None:
            return ""
        content = repr((level.value, max_tokens, entries))
        key = hashlib.blake2b(content.encode(), digest_size=16).digest()
        with self._lock:
            if (cached := self._cache.take(key)) is not None:
                self._cache.put(key, cached, len(cached))
                return cached
        flight = asyncio.get_running_loop(), key
        if flight not in self._in_flight:
            task = self._in_flight[flight] = asyncio.ensure_future(self._ask(key, entries, level, max_tokens))
            task.add_done_callback(lambda _: self._in_flight.pop(flight))
        return await asyncio.shield(self._in_flight[flight])

    async def _ask(self, key: bytes, entries: Sequence[Entry], level: SummaryLevel, max_tokens: int) -> str:
        assert self.llm_fn is not None
        try:
            answer = await call_hook_within(
                self._timeout, self.llm_fn, self._prompt(entries, level, max_tokens)
            )
            summary = checked_summary(answer, max_tokens, self.counter)
        except Exception as error:
            logger.warning("The summariser failed, so the summary is extractive: %r", error)
            if not isinstance(error, TooLongError):  # asking again may help with the others
                return ""
            summary = ""
        with self._lock:
            self._cache.put(key, summary, len(summary))
        return summary

    def _prompt(self, entries: Sequence[Entry], level: SummaryLevel, max_tokens: int) -> str:
        count = self.counter.count
        lines = _lines(entries)
        if sum(map(count, lines)) > _MOST_INPUT_TOKENS:
            lines = condense(_points(entries), _MOST_INPUT_TOKENS, count)
        return (
            f"{_TASKS[level]} Keep numbers and identifiers exactly. Where statements conflict, keep the "
            f"later one. Use at most {max(max_tokens // 3, 1)} words.\n\n{data_block(EARLIER_TURNS, lines)}"
        )
