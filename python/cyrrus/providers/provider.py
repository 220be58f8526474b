"""A model behind an HTTP API: one call, plain or streamed, with its retries."""

from __future__ import annotations

import asyncio
import itertools
import json
import math
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, Any

from ..chat import ChatMessage, Reply, StreamChunk
from ..errors import ConfigError, ProviderError
from ..limits import require_count, require_seconds
from ..text import repair
from . import pool
from .attempt import Attempt
from .endpoint import Endpoint
from .faults import Fault
from .formats.base import Reader, WireFormat
from .framing import ServerSentEvents

if TYPE_CHECKING:
    from aiohttp import ClientResponse

MAX_EXPLANATION_LENGTH = 600
#: How long a finished stream may take to close. Only then can its connection be used again.
CLOSING_TIME = 0.05

_DOCUMENT_TYPES = ("application/json", "text/html")
#: Other clients' names for our settings. As fields of the request, they would leave it going elsewhere.
_MEANT = {
    **dict.fromkeys(("api_base", "baseurl", "endpoint", "host", "url"), "base_url"),
    **dict.fromkeys(("apikey", "api_token", "auth_token", "key", "token"), "api_key"),
    **dict.fromkeys(("default_headers", "extra_headers"), "headers"),
}


class Provider:
    """An `llm_call`. Make one with `ollama`, `openai`, `anthropic`, `groq` or `openai_compatible`.

    Keywords other than those named go into the request's body, as does `extra_body`. None leaves a field out.
    """

    def __init__(
        self,
        vendor: str,
        model: str,
        wire_format: WireFormat,
        endpoint: Endpoint,
        /,
        *,
        timeout: float | None = 600.0,
        max_retries: int = 2,
        max_tokens: int | None = None,
        extra_body: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> None:
        if not isinstance(model, str) or not model.strip():
            raise ConfigError(f"{vendor} needs the name of a model, not {model!r}")
        require_count("max_retries", max_retries)
        if timeout is not None:
            require_seconds("timeout", timeout)
        if max_tokens is not None:
            require_count("max_tokens", max_tokens, least=1)
        for name in fields:
            if meant := _MEANT.get(name.lower()):
                raise ConfigError(f"{name} is not a setting: use {meant}, or extra_body for a request field")
        self._fields = {"model": model, "max_tokens": max_tokens, **fields, **(extra_body or {})}
        for name, value in self._fields.items():
            if name in ("messages", "stream"):
                raise ConfigError(f"{name} is not a setting: call the provider, or its astream method")
            try:
                json.dumps(value, allow_nan=False)
            except (TypeError, ValueError) as error:
                raise ConfigError(f"{name} would go into the request, but is not JSON: {error}") from None
        self.vendor = vendor
        self.model = model
        self.timeout = None if timeout == math.inf else timeout
        self.max_retries = max_retries
        self._format = wire_format
        self._endpoint = endpoint

    @property
    def url(self) -> str:
        return self._endpoint.url

    def __repr__(self) -> str:
        return f"<{self.vendor} provider of {self.model!r} at {self.url}>"

    async def __call__(self, messages: Sequence[ChatMessage]) -> Reply:
        (chunk,) = [chunk async for chunk in self._chunks(messages, stream=False)]
        reply = Reply(chunk.text)
        reply.finish_reason, reply.usage = chunk.finish_reason, chunk.usage
        return reply

    def astream(self, messages: Sequence[ChatMessage]) -> AsyncGenerator[StreamChunk]:
        """Yield text as it arrives. The last chunk has the finish reason and the usage."""
        return self._chunks(messages, stream=True)

    async def aclose(self) -> None:
        """Close the running loop's connections once calls in flight are done. It stays usable."""
        await pool.release(asyncio.get_running_loop())

    async def _chunks(self, messages: Sequence[ChatMessage], stream: bool) -> AsyncGenerator[StreamChunk]:
        body = self._encode(messages, stream)
        handed_on = False
        for retries in itertools.count():
            reader = self._format.reader()
            try:
                async with Attempt(self._endpoint, body, self.timeout, stream) as response:
                    text = ""
                    if stream and not _is_whole(response, reader):
                        async with aclosing(_pieces(response, reader)) as pieces:
                            async for piece in pieces:
                                handed_on = True
                                yield StreamChunk(piece)
                    else:
                        text = reader.whole(await response.read())
                    last = reader.finish()
            except Fault as fault:
                if fault.passing and not handed_on and retries < self.max_retries:
                    await asyncio.sleep(fault.pause(retries))
                    continue
                error = self._error(fault)
            else:
                last.text = text + last.text
                yield last
                return
            raise error from None  # outside the handler, so that it does not carry the uncleaned fault

    def _encode(self, messages: Sequence[ChatMessage], stream: bool) -> bytes:
        if not messages or not all(isinstance(message, dict) and "role" in message for message in messages):
            raise ValueError('messages must be a non-empty list of dicts with "role" and "content"')
        request = self._format.request(messages, self._fields, stream)
        body = {name: value for name, value in request.items() if value is not None}
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        try:
            return text.encode()
        except UnicodeEncodeError:
            return repair(text).encode()

    def _error(self, fault: Fault) -> ProviderError:
        words = " ".join(self._endpoint.redact(str(fault)).split())
        if len(words) > MAX_EXPLANATION_LENGTH:
            words = words[:MAX_EXPLANATION_LENGTH] + "…"
        words = "".join(character if character.isprintable() else "\ufffd" for character in words)
        status = f" (HTTP {fault.status})" if fault.status else ""
        return ProviderError(f"{self.vendor} at {self.url}{status}: {words}", fault.status)


def _is_whole(response: ClientResponse, reader: Reader) -> bool:
    """Whether a request for events got one document: an error page, or a server that cannot stream."""
    return reader.framing is ServerSentEvents and response.content_type in _DOCUMENT_TYPES


def _is_cut_off(payload: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(payload)
        return False
    return payload.startswith(b"{")


async def _pieces(response: ClientResponse, reader: Reader) -> AsyncGenerator[str]:
    framing = reader.framing()
    while not reader.ended:
        try:
            data = await response.content.readany()
        except Exception:
            if reader.finish_reason:
                return  # the text is complete, and only its usage is lost
            raise
        for payload in framing.feed(data):
            if not data and _is_cut_off(payload):
                return  # the reader knows whether the reply was complete before it
            if not reader.ended and (text := reader.event(payload)):
                yield text
        if not data:
            return
    if not response.content.is_eof():
        with suppress(Exception):
            await asyncio.wait_for(response.content.wait_eof(), CLOSING_TIME)
