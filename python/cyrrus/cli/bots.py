"""The Projectors that the commands run."""

from argparse import Namespace
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from ..chat import ChatMessage
from ..projector import Projector
from ..routing.config import parse_slides
from ..slide import LAMP_ID
from ..trace import Trace

Config = Mapping[str, Any]

_reply: ContextVar[str] = ContextVar("reply")


def settings_from(arguments: Namespace) -> dict[str, Any]:
    return {
        "max_context_tokens": arguments.budget,
        "max_active_turns": arguments.active_turns,
        "embedder": False if arguments.no_embeddings else "auto",
        "layout": getattr(arguments, "layout", "system"),
    }


def provider_from(arguments: Namespace) -> Any:
    from ..providers import from_name

    given = {"base_url": arguments.base_url, "max_tokens": arguments.max_tokens}
    return from_name(arguments.model, **{name: value for name, value in given.items() if value is not None})


def open_bot(config: Config, llm_call: Any = None, database: str = ":memory:", **settings: Any) -> Projector:
    """Handlers live in the user's program, so here a tool slide gets a note in place of its output."""
    handlers = {slide.handler for slide in parse_slides(config).slides.values() if slide.handler}
    tools = dict.fromkeys(handlers, _tool_note)
    return Projector(config, llm_call, memory_db_path=database, tool_executors=tools, **settings)


async def _tool_note(*_: object) -> str:
    return "(tools are not run from the command line)"


def last_trace(bot: Projector) -> Trace:
    trace = bot.last_trace
    assert trace, "no turn has been taken"
    return trace


def as_static(config: Config) -> Config:
    """The same text with no routing: every slide on every turn. Tools still run only when called for."""
    catalogue = parse_slides(config)
    slides = [slide for slide in (catalogue.lamp, *catalogue.slides.values()) if slide]
    tools = {slide.id: config[slide.id] for slide in slides if slide.handler}
    text = "\n\n".join(slide.content for slide in slides if not slide.handler)
    return {LAMP_ID: {"content": text}, **tools}


class Rehearsal:
    """Plays turns through a Projector with their replies given, and so with no model and no file."""

    def __init__(self, config: Config, **settings: Any) -> None:
        self.bot = open_bot(config, _given_reply, trace_log_size=0, **settings)

    async def play(self, user: str, reply: str, session_id: str = "rehearsal") -> Trace:
        _reply.set(reply)
        await self.bot.process(user, session_id)
        return last_trace(self.bot)


async def _given_reply(_: list[ChatMessage]) -> str:
    return _reply.get()
