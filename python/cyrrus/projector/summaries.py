"""The summary of the window's older turns: the user's summariser where it works, and otherwise extractive."""

from ..assembly.assembler import Assembler
from ..assembly.request import Request
from ..history.points import Point
from ..history.summarizer import checked_summary
from ..hooks import call_hook_within
from ..records import Turn
from ..storage.changes import Summary
from .draft import Draft
from .settings import Hook

_MOST_WRITTEN_TOKENS = 512


async def write_summary(draft: Draft, summarizer: Hook, older: list[Turn], seconds: float) -> None:
    stored = draft.session.conversation.summary
    if stored and stored.through == older[-1].number:
        draft.summary = stored
        return
    messages = [
        {"role": role, "content": text}
        for turn in older
        for role, text in (("user", turn.user), ("assistant", turn.assistant))
        if text
    ]
    try:
        text = checked_summary(await call_hook_within(seconds, summarizer, messages), _MOST_WRITTEN_TOKENS)
        draft.summary = Summary(text, older[-1].number)
    except Exception as error:
        draft.note_failure("history_summarizer", error)


def add_summary(request: Request, summary: Summary | None, assembler: Assembler) -> None:
    unsent, budget = request.unsent, request.summary_tokens()
    if summary:
        written = Point.written(summary.text)
        room, tokens = request.room - assembler.summary_framing, assembler.count(written.line) + 1
        if tokens <= room:
            # Turns that max_prompt_tokens pushed out were not among those that the summariser saw.
            unseen = [point for each in unsent if each.turn.number > summary.through for point in each.points]
            return request.add_summary([written, *unseen], min(budget + tokens, room))
    return request.add_summary([point for exchange in unsent for point in exchange.points], budget)
