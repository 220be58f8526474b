"""A turn from its arrival until it is stored or given up."""

import logging
import time
from collections.abc import Sequence

from ..assembly.request import Candidates, Request
from ..chat import Prompt
from ..records import FactId
from ..search.encoder import Encoder
from ..search.query import Query
from ..sessions import Place, Sessions
from ..slide import Slide
from ..storage.changes import Summary, TrayAges
from ..trace import Trace

logger = logging.getLogger("cyrrus")


class Draft(Place):
    __slots__ = (
        "arrival", "chars", "declined", "encoder", "horizon", "is_committed", "matched", "query", "session",
        "shown", "started", "summary", "trace", "tray",
    )  # fmt: skip

    def __init__(self, sessions: Sessions, session_id: str, text: str) -> None:
        self.started = time.perf_counter()
        self.query = Query(text)
        self.horizon = 0.0
        self.is_committed = False
        #: Set once it has proved to work on this turn.
        self.encoder: Encoder | None = None
        #: Roughly how much text the trace holds.
        self.chars = len(text)
        self.matched: list[Slide] = []
        self.declined: Sequence[str] = ()
        self.shown: Sequence[tuple[FactId, str]] = ()
        self.tray: TrayAges | None = None
        self.summary: Summary | None = None
        self.trace: Trace = {
            "session_id": session_id,
            "user_input": text,
            "timestamp": time.time(),
            "latency_s": 0.0,
            "routed_slide_ids": [],
            "negated_slide_ids": [],
            "memory_slide_ids": [],
            "sent_slide_ids": [],
            "dropped_slide_ids": [],
            "reasons": {},
            "messages": [],
            "tool_calls": [],
            "stats": {},
            "usage": None,
            "error": None,
        }
        self.waiter = None
        self.session = sessions.join(session_id, self)
        self.arrival = self.session.profile.arrival()

    def is_overruled(self) -> bool:
        """Whether an erasure came while this turn was in flight."""
        profile = self.session.profile
        if profile.erasures is self.arrival[1]:
            return False
        return (
            profile.erasures_here != self.arrival[0]
            or max(profile.erasures.values(), default=0) > self.horizon
        )

    def describe(
        self,
        request: Request,
        candidates: Candidates,
        prompt: Prompt,
        always_ids: list[str],
        history_turns: int,
    ) -> None:
        """Put into the trace what was sent, what was left out, and why."""
        trace = self.trace
        reasons = trace["reasons"]
        slides, fresh, ghosts, facts, _ = candidates
        for slide in slides[fresh:]:
            reasons[slide.id] = "carried over from an earlier turn"
        for slide in ghosts:
            reasons[slide.id] = "an earlier topic, so only named"
        for slide in facts:
            reasons[slide.id] = "a fact that bears on the message"
        for slide_id in always_ids:
            reasons[slide_id] = "always sent"
        sent_slides, sent_ghosts, sent_facts = request.sent
        if sent_slides is not slides:
            sent = {slide.id for group in request.sent for slide in group}
            trace["dropped_slide_ids"] = [
                slide.id for slide in slides + ghosts + facts if slide.id not in sent
            ]
            for slide_id in trace["dropped_slide_ids"]:
                reasons[slide_id] = f"{reasons.get(slide_id, 'in the tray')}, but dropped: over the budget"
        trace["memory_slide_ids"] = [fact.id for fact in facts]
        trace["sent_slide_ids"] = always_ids + [slide.id for slide in sent_slides + sent_facts]
        trace["messages"] = prompt
        trace["stats"] = {
            "history_turns": history_turns,
            "system_chars": len(request.system),
            "slides_active": len(slides),
            "slides_ghost": len(sent_ghosts),
            "prompt_tokens": request.tokens,
            "context_tokens": request.context_tokens,
        }
        self.chars += len(request.system) + self.session.conversation.chars

    def note_failure(self, part: str, error: BaseException) -> None:
        note_failure(self.trace, part, error)


def note_failure(trace: Trace, part: str, error: BaseException) -> None:
    """Log and trace a failure that the turn survives."""
    logger.warning("The %s failed, and the turn goes on without it: %r", part, error)
    trace_error(trace, part, error)


def trace_error(trace: Trace, part: str, error: BaseException) -> None:
    note = f"{part}: {type(error).__name__}: {error}"
    trace["error"] = f"{trace['error']}; {note}" if trace["error"] else note
