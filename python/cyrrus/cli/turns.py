"""What a turn's trace says, for people and as JSON."""

from typing import Any

from ..trace import Trace
from .terminal import compared, say


def decisions(trace: Trace) -> list[dict[str, str]]:
    """Each slide and fact that was considered, with its fate and the reason. What was sent comes first."""
    outcomes = {
        "sent": trace["sent_slide_ids"],
        "dropped": trace["dropped_slide_ids"],
        "declined": trace["negated_slide_ids"],
        "not sent": trace["reasons"],
    }
    found: dict[str, dict[str, str]] = {}
    for outcome, ids in outcomes.items():
        for slide_id in ids:
            reason = trace["reasons"].get(slide_id, "")
            found.setdefault(slide_id, {"id": slide_id, "outcome": outcome, "reason": reason})
    return list(found.values())


def summary(trace: Trace, static: Trace | None = None) -> dict[str, Any]:
    return {
        "user": trace["user_input"],
        "slides": decisions(trace),
        "context_tokens": trace["stats"]["context_tokens"],
        "prompt_tokens": trace["stats"]["prompt_tokens"],
        **({"static_prompt_tokens": static["stats"]["prompt_tokens"]} if static else {}),
        "messages": trace["messages"],
    }


def request_size(turn: dict[str, Any]) -> str:
    size = f"{turn['prompt_tokens']:,} tokens"
    if static := turn.get("static_prompt_tokens"):
        return f"{size}, {compared(turn['prompt_tokens'], static)} than the {static:,} of a static prompt"
    return size


def print_summary(turn: dict[str, Any]) -> None:
    width = max((len(slide["id"]) for slide in turn["slides"]), default=0)
    for slide in turn["slides"]:
        say(f"    {slide['outcome']:<9} {slide['id']:<{width}}  {slide['reason']}")
    if not turn["slides"]:
        say("    no slide is needed")
    say(f"    {'request':<9} {request_size(turn)}")
