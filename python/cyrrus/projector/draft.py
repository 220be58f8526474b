"""A turn from its arrival until it is stored or given up, and its trace."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from ..assembly.request import Request
from ..chat import Usage
from ..records import FactId
from ..routing.router import Routing
from ..search.encoder import Encoder
from ..search.query import Query
from ..sessions import Place, Sessions
from ..storage.changes import Summary, TrayAges
from ..trace import Trace

logger = logging.getLogger("cyrrus")

_NOT_ROUTED = Routing([], [], {})


class Draft(Place):
    __slots__ = (
        "_trace", "arrival", "chars", "committed_reply", "deadline", "encoder", "error", "horizon",
        "is_erased", "latency", "query", "request", "routing", "said_at", "session", "session_id", "shown",
        "started", "summary", "timestamp", "tool_calls", "tray", "usage",
    )  # fmt: skip

    def __init__(self, sessions: Sessions, session_id: str, text: str, timeout: float | None) -> None:
        super().__init__()
        self.timestamp = time.time()
        self.started = time.perf_counter()
        self.deadline = None if timeout is None else self.loop.time() + timeout
        self.session_id = session_id
        self.query = Query(text)
        #: When an imported turn was said.
        self.said_at: float | None = None

        #: See `Change.horizon`.
        self.horizon = 0.0
        self.routing = _NOT_ROUTED
        #: Set once it has proved to work on this turn.
        self.encoder: Encoder | None = None
        self.shown: Sequence[tuple[FactId, str]] = ()
        self.tool_calls: Sequence[dict[str, Any]] = ()
        self.tray: TrayAges | None = None
        self.summary: Summary | None = None
        self.request: Request | None = None

        self.usage: Usage | None = None
        self.error: str | None = None
        #: Set once the turn will be saved, whatever becomes of its caller.
        self.committed_reply: str | None = None
        self.latency = 0.0
        #: About how much text the trace holds.
        self.chars = 0
        self.is_erased = False
        self._trace: Trace | None = None

        self.session = sessions.join(session_id, self)
        self.arrival = self.session.profile.arrival()

    def patience(self, seconds: float) -> float:
        """How long to wait for a hook. A stuck one must leave the model time to answer."""
        return seconds if self.deadline is None else min(seconds, (self.deadline - self.loop.time()) / 2)

    def is_backdated(self) -> bool:
        turns = self.session.conversation.turns
        return self.said_at is not None and bool(turns) and self.said_at < turns[-1].at

    def finish(self) -> None:
        """Keep only what the trace needs, so that the log holds no session in memory."""
        self.latency = time.perf_counter() - self.started
        if self.is_overruled():
            self.is_erased, self.error = True, "erased while in flight"
            self.query, self.routing, self.tool_calls = Query(""), _NOT_ROUTED, ()
            self.request = self.summary = self.committed_reply = None
            self.shown = self.forgotten = ()
        else:
            self.chars = len(self.query.text) + self.session.conversation.chars
            self.chars += len(self.request.system) if self.request else 0
        del self.session

    def is_overruled(self) -> bool:
        """Whether an erasure came while this turn was in flight."""
        profile = self.session.profile
        erasures_here, erasures, _ = self.arrival
        if profile.erasures is erasures:
            return False
        return (
            profile.erasures_here != erasures_here or max(profile.erasures.values(), default=0) > self.horizon
        )

    def note_failure(self, part: str, error: BaseException) -> None:
        """Log and trace a failure that the turn survives."""
        logger.warning("The %s failed, and the turn goes on without it: %r", part, error)
        self.note_error(part, error)

    def note_error(self, part: str, error: BaseException) -> None:
        note = f"{part}: {type(error).__name__}: {error}"
        self.error = f"{self.error}; {note}" if self.error else note
        if self._trace is not None:
            self._trace["error"] = self.error

    @property
    def trace(self) -> Trace:
        """Put together when first read, since most never are."""
        if self._trace is None:
            self._trace = {
                "session_id": self.session_id,
                "user_input": self.query.text,
                "timestamp": self.timestamp,
                "latency_s": self.latency,
                "routed_slide_ids": [slide.id for slide in self.routing.slides],
                "negated_slide_ids": list(self.routing.declined),
                **_outcomes(self.request, dict(self.routing.reasons)),
                "messages": self.request.prompt() if self.request else [],
                "tool_calls": list(self.tool_calls),
                "usage": self.usage,
                "error": self.error,
            }
        return self._trace


def _outcomes(request: Request | None, reasons: dict[str, str]) -> Trace:
    """What was sent, what was left out, and why."""
    if request is None:
        return {
            "memory_slide_ids": [],
            "sent_slide_ids": [],
            "dropped_slide_ids": [],
            "reasons": reasons,
            "stats": {},
        }
    candidates = request.candidates
    slides, ghosts, facts = candidates.slides, candidates.ghosts, candidates.facts
    always = request.assembler.always_ids
    reasons |= {slide.id: "carried over from an earlier turn" for slide in slides[candidates.fresh :]}
    reasons |= {slide.id: "an earlier topic, so only named" for slide in ghosts}
    reasons |= {slide.id: "a fact that bears on the message" for slide in facts}
    reasons |= dict.fromkeys(always, "always sent")
    sent = {slide.id for group in request.sent for slide in group}
    dropped = [slide.id for slide in slides + ghosts + facts if slide.id not in sent]
    for slide_id in dropped:
        reasons[slide_id] = f"{reasons.get(slide_id, 'in the tray')}, but dropped: over the budget"
    return {
        "memory_slide_ids": [fact.id for fact in facts],
        "sent_slide_ids": always + [slide.id for slide in slides + facts if slide.id in sent],
        "dropped_slide_ids": dropped,
        "reasons": reasons,
        "stats": {
            "history_turns": request.window_length,
            "system_chars": len(request.system),
            "slides_active": len(slides),
            "slides_ghost": len(ghosts),
            "prompt_tokens": request.tokens,
            "context_tokens": request.context_tokens,
        },
    }
