"""`cyrrus explain`: what one message would send, and why."""

import asyncio
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from ..routing.config import parse_slides
from ..routing.files import load_slides
from ..trace import Trace
from .bots import Config, Rehearsal, as_static, settings_from
from .terminal import print_json, print_table, rich_console, say
from .turns import request_size, summary

if TYPE_CHECKING:
    from rich.console import Console

_BAR_WIDTH = 40


def run(arguments: Namespace) -> None:
    console = None if arguments.json else rich_console()
    config = load_slides(arguments.slides)
    turn = summary(*(asyncio.run(_trace(slides, arguments)) for slides in (config, as_static(config))))
    slides = parse_slides(config).slides
    for decision in turn["slides"]:
        slide = slides.get(decision["id"])
        decision.update(tokens=slide and slide.tokens, priority=slide and slide.priority)
    turn["budget"] = arguments.budget
    if console:
        _show(console, turn)
    else:
        print_json(turn)


async def _trace(config: Config, arguments: Namespace) -> Trace:
    rehearsal = Rehearsal(config, **settings_from(arguments))
    async with rehearsal.bot:
        for earlier in arguments.after:
            await rehearsal.play(earlier, "(the reply)")
        return await rehearsal.play(arguments.message, "")


def _show(console: "Console", turn: dict[str, Any]) -> None:
    if turn["slides"]:
        fields = ("id", "outcome", "tokens", "priority", "reason")
        rows = ([slide[field] for field in fields] for slide in turn["slides"])
        print_table(console, ["Slide", "Outcome", ">Tokens", ">Priority", "Why"], rows)
    else:
        say("No slide fired.\n")
    used, budget = turn["context_tokens"], turn["budget"]
    filled = min(-(-_BAR_WIDTH * used // max(budget, 1)), _BAR_WIDTH)
    full, empty = "#." if console.options.ascii_only else "█░"
    say(f"Budget   {full * filled}{empty * (_BAR_WIDTH - filled)}  {used:,} of {budget:,} tokens")
    say(f"Request  {request_size(turn)}")
    for message in turn["messages"]:
        say()
        console.rule(message["role"], align="left")
        say(message["content"])
