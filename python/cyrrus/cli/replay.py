"""`cyrrus replay`: what each way of prompting would have sent, and cost, on a log."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..routing.config import parse_slides
from ..routing.files import load_slides
from .billing import CacheTerms
from .bots import Config, settings_from
from .logs import LoggedTurn, read_log
from .simulation import LAYOUTS, Tally, simulate
from .terminal import compared, counted, print_json, print_table, rich_console, say

if TYPE_CHECKING:
    from rich.console import Console

_LABELS = {"static": "a static prompt", "system": 'layout="system"', "cached": 'layout="cached"'}
_MOST_SHOWN = 30


def run(arguments: Namespace) -> None:
    console = None if arguments.json else rich_console()
    config, turns = load_slides(arguments.slides), read_log(arguments.log)
    terms = CacheTerms(arguments.cache_discount, arguments.cache_minimum, arguments.cache_write)
    played = _with_progress(turns) if console and sys.stderr.isatty() else turns
    tallies = asyncio.run(simulate(config, played, terms, **settings_from(arguments)))
    report = _report(config, turns, terms, tallies)
    if console:
        _show_costs(console, report)
        _show_routing(console, report)
    else:
        print_json(report)


def _with_progress(turns: list[LoggedTurn]) -> Iterable[LoggedTurn]:
    from rich.progress import track

    return track(turns, "Replaying", console=rich_console(stderr=True), transient=True)


def _report(
    config: Config, turns: list[LoggedTurn], terms: CacheTerms, tallies: dict[tuple[str, str], Tally]
) -> dict[str, Any]:
    # The static prompt gets whichever way of trimming history suits it, as the layouts do.
    static_layout = min(LAYOUTS, key=lambda layout: tallies["static", layout].bill.cost)
    plans = {
        "static": tallies["static", static_layout],
        **{name: tallies["routed", name] for name in LAYOUTS},
    }
    routed = plans["system"]
    slides = parse_slides(config).slides
    return {
        "conversations": len({turn.conversation for turn in turns}),
        "turns": len(turns),
        "cache": asdict(terms),
        "plans": {
            name: {
                "prompt_tokens": tally.bill.tokens,
                "cached_tokens": tally.bill.read,
                "billed_tokens": round(tally.bill.cost),
            }
            for name, tally in plans.items()
        },
        "static_history": "blocks" if static_layout == "cached" else "window",
        # A tie goes to the static prompt, which never misses.
        "recommended": min(plans, key=lambda name: plans[name].bill.cost),
        "fired": {slide_id: routed.fired[slide_id] for slide_id in slides if routed.fired[slide_id]},
        "never_fired": [
            slide.id for slide in slides.values() if not (slide.always or routed.fired[slide.id])
        ],
        "turns_with_expected": sum(bool(turn.expected) for turn in turns),
        "unknown_expected": sorted({name for turn in turns for name in turn.expected if name not in config}),
        "misses": routed.misses,
    }


def _show_costs(console: "Console", report: dict[str, Any]) -> None:
    cache, plans, best = report["cache"], report["plans"], report["recommended"]
    say(f"{counted(report['turns'], 'turn')} in {counted(report['conversations'], 'conversation')}.")
    writes = f", and writes cost {cache['write_price']:g}x" if cache["write_price"] > 1 else ""
    say(f"Cached prefixes of {cache['minimum']:,} tokens or more are {cache['discount']:.0%} off{writes}.\n")
    static = plans["static"]

    def against(plan: dict[str, int], name: str, less: str) -> str:
        return "" if plan is static else compared(plan[name], static[name], less)

    rows = (
        [
            name,
            plan["prompt_tokens"],
            against(plan, "prompt_tokens", "fewer"),
            plan["cached_tokens"],
            plan["billed_tokens"],
            against(plan, "billed_tokens", "less"),
        ]
        for name, plan in plans.items()
    )
    print_table(console, ["Prompt", ">Tokens", ">vs static", ">From cache", ">Billed as", ">vs static"], rows)
    blocks = best == "static" and report["static_history"] == "blocks"
    say(f"Cheapest: {_LABELS[best]}{', with history trimmed in blocks' if blocks else ''}.")


def _names(ids: list[str]) -> str:
    more = f" and {len(ids) - _MOST_SHOWN:,} more (--json lists them)" if len(ids) > _MOST_SHOWN else ""
    return ", ".join(ids[:_MOST_SHOWN]) + more


def _show_routing(console: "Console", report: dict[str, Any]) -> None:
    say(f"Never fired: {_names(report['never_fired'])}." if report["never_fired"] else "Every slide fired.")
    if report["unknown_expected"]:
        say(f"Expected, but not in the slide file: {_names(report['unknown_expected'])}.")
    labelled, misses = report["turns_with_expected"], report["misses"]
    if labelled:
        hits = labelled - len(misses)
        say(f"Expected slides were sent on {hits:,} of {counted(labelled, 'turn')} ({hits / labelled:.1%}).")
    if misses:
        say()
        rows = (
            [miss["line"], miss["user"][:200], ", ".join(miss["missing"]), ", ".join(miss["sent"])]
            for miss in misses[:_MOST_SHOWN]
        )
        print_table(console, [">Line", "Message", "Missing", "Sent"], rows)
    if len(misses) > _MOST_SHOWN:
        say(f"--json lists all {len(misses):,} misses.")
