"""`cyrrus demo`: a sample conversation through the real pipeline."""

import asyncio
from argparse import Namespace
from typing import Any

from ..routing.files import load_slides
from .bots import Rehearsal, as_static, last_trace, open_bot, provider_from
from .init import template_path
from .terminal import print_json, say
from .turns import print_summary, request_size, summary

#: What the customer says, and the reply that stands in when there is no model.
CONVERSATION = [
    ("Hi, my name is Sam and I live in Toronto.", "Hello Sam! How can I help?"),
    ("How much is shipping for a bicycle?", "Bicycles travel by freight, which costs $49."),
    ("And for two of them?", "That would be $98 in all."),
    ("Which frame would fit me? I am 181 cm.", "Size L, which fits riders of 178 to 188 cm."),
    (
        "I don't want a refund, but the fork of my old bike is cracked.",
        "Please stop riding it at once. Send photos and the order number, and we will check the warranty.",
    ),
    ("Thanks. Can I pay monthly for the new one?", "Yes, in 6 or 12 instalments on orders over $500."),
    ("Do you remember my name?", "Of course: you are Sam."),
]


def run(arguments: Namespace) -> None:
    asyncio.run(_play(arguments))


async def _play(arguments: Namespace) -> None:
    config = load_slides(template_path("support"))
    script = iter(reply for _, reply in CONVERSATION)
    model = (lambda _: next(script)) if arguments.model is None else provider_from(arguments)
    static = Rehearsal(as_static(config), embedder=False)
    turns: list[dict[str, Any]] = []
    async with open_bot(config, model, embedder=False) as bot, static.bot:
        if not arguments.json:
            replies = (
                f"come from {arguments.model}" if arguments.model else "are scripted; --model gets real ones"
            )
            say(f"A bicycle shop's support bot, with {len(config) - 1} slides. The replies {replies}.\n")
        for message, _ in CONVERSATION:
            reply = await bot.process(message, "demo")
            turns.append(summary(last_trace(bot), await static.play(message, reply)) | {"reply": reply})
            if not arguments.json:
                say(f"user> {message}")
                print_summary(turns[-1])
                say(f"bot> {reply}\n")

    routed = sum(turn["prompt_tokens"] for turn in turns)
    whole = sum(turn["static_prompt_tokens"] for turn in turns)
    totals = {"prompt_tokens": routed, "static_prompt_tokens": whole}
    if arguments.json:
        print_json({"model": arguments.model, "turns": turns, **totals})
    else:
        say(f"In all: {request_size(totals)}.")
        say("To edit these slides: cyrrus init --template support")
