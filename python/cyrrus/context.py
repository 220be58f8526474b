"""Fits a conversation that the caller keeps to a token budget."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from .assembly.conversation import ConversationFitter
from .bridge import run_sync
from .chat import ChatMessage
from .errors import ConfigError
from .history.conversation import Conversation
from .history.summarizer import LLMSummarizer
from .history.window import require_threshold
from .limits import checked_text, require_count
from .message import Message
from .tokens import as_counter


@dataclass(slots=True)
class ContextConfig:
    max_tokens: int = 3072
    #: The last messages, which are always included.
    recent_count: int = 5
    summarize_older: bool = True
    #: Whether system messages in the conversation join the system prompt.
    include_system: bool = True
    #: The least relevance at which an older message goes word for word.
    relevance_threshold: float = 0.5

    def __post_init__(self) -> None:
        require_count("max_tokens", self.max_tokens, least=1)
        require_count("recent_count", self.recent_count)
        require_threshold(self.relevance_threshold)


@dataclass(slots=True)
class ContextResult:
    context: str
    #: The true count of `context`.
    token_count: int
    messages_included: int
    messages_summarized: int
    summary: str | None = None
    #: The same content for a chat API, and within the same budget.
    messages: list[ChatMessage] = field(default_factory=list)
    #: Whether a recent message had to be shortened or left out.
    truncated: bool = False
    #: Neither included nor summarised. The three counts add up to the messages given.
    messages_dropped: int = 0


class _Manager:
    def __init__(
        self,
        max_tokens: int | None = None,
        config: ContextConfig | None = None,
        token_counter: object = None,
        llm_fn: Callable[[str], Any] | None = None,
        *,
        summary_timeout: float = 10.0,
    ) -> None:
        if not isinstance(config, ContextConfig | None):
            raise ConfigError(f"config must be a ContextConfig, not {type(config).__name__}")
        config = config or ContextConfig()
        self.config = config if max_tokens is None else replace(config, max_tokens=max_tokens)
        self.token_counter = as_counter(token_counter)
        self.summarizer = LLMSummarizer(llm_fn, self.token_counter, timeout=summary_timeout)

    @property
    def max_tokens(self) -> int:
        return self.config.max_tokens

    async def _build(
        self,
        messages: Iterable[Message | ChatMessage],
        recent_count: int | None,
        summarize_older: bool | None,
        system_prompt: str | None,
    ) -> ContextResult:
        config = self.config if recent_count is None else replace(self.config, recent_count=recent_count)
        summarizes = config.summarize_older if summarize_older is None else summarize_older
        given = Conversation.of(messages)
        systems, conversation = given.split()
        systems = systems if config.include_system else []
        prompt = "" if system_prompt is None else checked_text(system_prompt, "system_prompt")
        system = "\n\n".join(dict.fromkeys(filter(str.strip, [prompt, *systems])))
        fitter = ConversationFitter(system, conversation, config.max_tokens, self.token_counter)
        transcript, summary, is_truncated = await fitter.fit(
            config.recent_count, config.relevance_threshold, self.summarizer if summarizes else None
        )
        sent = sum([len(passage.unit) for passage in transcript.passages])
        summarized = len(conversation) - sent if summary else 0
        return ContextResult(
            context=transcript.text,
            token_count=transcript.text_tokens,
            messages_included=len(systems) + sent,
            messages_summarized=summarized,
            summary=summary,
            messages=transcript.messages,
            truncated=is_truncated,
            messages_dropped=len(given) - len(systems) - sent - summarized,
        )


class ContextManager(_Manager):
    async def build_context(
        self,
        messages: Iterable[Message | ChatMessage],
        recent_count: int | None = None,
        summarize_older: bool | None = None,
        system_prompt: str | None = None,
    ) -> ContextResult:
        """Never exceeds `max_tokens`. Raises BudgetError if the system prompt alone does."""
        return await self._build(messages, recent_count, summarize_older, system_prompt)


class ContextManagerSync(_Manager):
    def build_context(
        self,
        messages: Iterable[Message | ChatMessage],
        recent_count: int | None = None,
        summarize_older: bool | None = None,
        system_prompt: str | None = None,
    ) -> ContextResult:
        """`ContextManager.build_context` for blocking code."""
        return run_sync(self._build(messages, recent_count, summarize_older, system_prompt))
