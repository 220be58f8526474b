"""Plays a log through a static prompt and both layouts, and adds up what each sends."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ..errors import LimitError
from ..slide import LAMP_ID
from ..trace import Trace
from .billing import Bill, CacheTerms, count
from .bots import Config, Rehearsal, as_static
from .logs import LoggedTurn
from .terminal import CommandError

LAYOUTS = ("system", "cached")
#: Turns that are played together share commits. Those of one conversation still run in order.
_TURNS_AT_ONCE = 128


@dataclass(slots=True)
class Tally:
    """What one way of prompting sent, over all turns."""

    bill: Bill
    #: The tokens of the system message.
    system_tokens: int = 0
    fired: Counter[str] = field(default_factory=Counter)
    #: The turns that lacked an expected slide.
    misses: list[dict[str, Any]] = field(default_factory=list)

    def add(self, turn: LoggedTurn, trace: Trace) -> None:
        prompt, sent = trace["messages"], trace["sent_slide_ids"]
        self.bill.add(prompt, trace["stats"]["prompt_tokens"])
        self.system_tokens += count(prompt[0]["content"])
        self.fired.update(trace["routed_slide_ids"])
        if missing := [slide_id for slide_id in turn.expected if slide_id not in (LAMP_ID, *sent)]:
            self.misses.append({"line": turn.line, "user": turn.user, "missing": missing, "sent": sent})


async def simulate(
    config: Config, turns: Iterable[LoggedTurn], terms: CacheTerms, **settings: Any
) -> dict[tuple[str, str], Tally]:
    """Tallies by ("static" or "routed", layout). The layout also decides how history is trimmed."""
    plans = {
        (kind, layout): (Rehearsal(slides, **settings | {"layout": layout}), Tally(Bill(terms)))
        for kind, slides in (("routed", config), ("static", as_static(config)))
        for layout in LAYOUTS
    }
    async with AsyncExitStack() as stack:
        for rehearsal, _ in plans.values():
            await stack.enter_async_context(rehearsal.bot)
        remaining = iter(turns)
        while batch := list(islice(remaining, _TURNS_AT_ONCE)):
            for rehearsal, tally in plans.values():
                traces = await asyncio.gather(*(_play(rehearsal, turn) for turn in batch))
                for turn, trace in zip(batch, traces, strict=True):
                    tally.add(turn, trace)
    return {name: tally for name, (_, tally) in plans.items()}


async def _play(rehearsal: Rehearsal, turn: LoggedTurn) -> Trace:
    try:
        trace = await rehearsal.play(turn.user, turn.assistant, str(turn.conversation))
    except LimitError as error:
        raise CommandError(f"line {turn.line} of the log: {error}") from None
    # A Projector carries on past a part that fails, but the figures would then mislead.
    if trace["error"]:
        raise CommandError(f"line {turn.line} of the log: {trace['error']}")
    return trace
