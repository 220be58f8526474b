"""OpenAI's Chat Completions, which Groq and most local servers speak too."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...chat import ChatMessage, Prompt, Usage
from ..faults import Fault, explain
from ..framing import ServerSentEvents
from .base import Json, Reader, WireFormat, count, string, text_of, with_cache_marks

_CACHE_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}


@dataclass(frozen=True)
class OpenAIFormat(WireFormat):
    #: The name of the output limit.
    limit_field: str
    #: Whether a stream's usage has to be asked for.
    asks_for_usage: bool = True
    cache_marks: bool = False

    def request(self, messages: Sequence[ChatMessage], fields: Json, stream: bool) -> Json:
        body: Json = {"messages": messages}
        if self.cache_marks and isinstance(messages, Prompt):
            body["messages"] = with_cache_marks(messages, messages.cache_points, _CACHE_MARK)
        if stream:
            body["stream"] = True
            if self.asks_for_usage:
                body["stream_options"] = {"include_usage": True}
        body |= fields
        if body["messages"] is not messages:
            # Otherwise the service also writes the whole prompt, at a premium, and its tail is never read.
            body["prompt_cache_options"] = {"mode": "explicit", **(fields.get("prompt_cache_options") or {})}
        if not stream:
            body.pop("stream_options", None)
        if (limit := body.pop("max_tokens", None)) is not None:
            body[self.limit_field] = limit
        return body

    def reader(self) -> Reader:
        return _OpenAIReader()


class _OpenAIReader(Reader):
    framing = ServerSentEvents

    _refused = False

    def event(self, payload: bytes) -> str:
        if payload == b"[DONE]":
            self.ended = True
            return ""
        return super().event(payload)

    def _read_whole(self, document: Json) -> str:
        self._read_usage(document.get("usage"))
        choice = document["choices"][0]
        return self._read_choice(choice, choice["message"])

    def _read_event(self, event: Json) -> str:
        groq = event.get("x_groq") or {}
        if groq.get("error"):
            raise Fault(explain(groq))
        self._read_usage(event.get("usage") or groq.get("usage"))
        for choice in event.get("choices") or ():
            if not choice.get("index"):
                return self._read_choice(choice, choice.get("delta") or {})
        return ""

    def _read_choice(self, choice: Json, message: Json) -> str:
        reason = string(choice.get("finish_reason"))
        if choice.get("error") or reason == "error":
            raise Fault(explain(choice))
        refusal = string(message.get("refusal"))
        self._refused = self._refused or bool(refusal)
        if reason:
            self.finish_reason = "refusal" if self._refused else reason
        return text_of(message.get("content")) or refusal

    def _read_usage(self, counts: Json | None) -> None:
        if counts:
            details = counts.get("prompt_tokens_details")
            self.usage = Usage(
                input_tokens=count(counts, "prompt_tokens"),
                output_tokens=count(counts, "completion_tokens"),
                cached_tokens=count(details, "cached_tokens"),
                cache_write_tokens=count(details, "cache_write_tokens"),
            )
