"""Glue for chat platforms."""

from collections.abc import Callable, Coroutine
from typing import Any

from .projector import Projector

__all__ = ["make_chat"]


def make_chat(bot: Projector) -> Callable[[str | int, str], Coroutine[Any, Any, str]]:
    """A `chat(session_id, user_text)` coroutine, in which the session cannot be left out by mistake."""

    async def chat(session_id: str | int, user_text: str) -> str:
        return await bot.process(user_text, session_id=session_id)

    return chat
