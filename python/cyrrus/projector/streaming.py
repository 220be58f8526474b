"""The model's side of a streamed turn."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Any

from ..chat import Prompt
from ..hooks import call_hook, in_thread
from .draft import Draft

#: A reader that pauses this long while another turn waits is taken to have walked away.
_IDLE_SECONDS = 2.0


def reply_text(reply: object, draft: Draft) -> str:
    if reply is None:
        return ""
    if not isinstance(reply, str):
        raise TypeError(f"llm_call must return the reply as a str, not {type(reply).__name__}")
    if type(reply) is not str:
        draft.usage = getattr(reply, "usage", draft.usage)
    return str.__str__(reply)


async def pieces(llm_call: Any, prompt: Prompt, draft: Draft) -> AsyncGenerator[str, None]:
    """Text as it arrives. A model that cannot stream gives its whole reply as one piece."""
    if not hasattr(llm_call, "astream"):
        yield reply_text(await call_hook(llm_call, prompt), draft)
        return
    stream = llm_call.astream(prompt)
    if asyncio.iscoroutine(stream):
        stream = await stream
    chunks = aiter(stream) if hasattr(stream, "__aiter__") else _from_thread(iter(stream))
    try:
        async for chunk in chunks:
            draft.usage = getattr(chunk, "usage", None) or draft.usage
            yield reply_text(getattr(chunk, "text", chunk), draft)
    finally:
        if hasattr(chunks, "aclose"):
            await chunks.aclose()


async def _from_thread(chunks: Any) -> AsyncGenerator[object, None]:
    end = object()
    while (chunk := await in_thread(next, chunks, end)) is not end:
        yield chunk


class IdleWatch:
    """Lets other turns go ahead of a stream that is still referenced but no longer read.

    If its reader does come back, the stream goes on and its turn is stored after theirs.
    """

    def __init__(self, is_wanted: Callable[[], bool], release: Callable[[], None]) -> None:
        self._is_wanted = is_wanted
        self._release = release

    def __enter__(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._check)

    def __exit__(self, *exception: object) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        if self._is_wanted():
            self._release()
        else:
            self.__enter__()
