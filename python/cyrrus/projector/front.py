"""The Projector's public face."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from datetime import datetime
from functools import partial
from typing import Any, Literal, TypeVar

from ..bridge import run_sync
from ..chat import ChatMessage
from ..deadlines import until
from ..errors import ConfigError
from ..hooks import call_hook, is_async
from ..limits import checked_session_id, checked_text, require_callable
from ..memory.backends import DEFAULT_PATH
from ..memory.vault import MemoryVault, is_auto
from ..renderers import Renderer
from ..search.encoder import resolve_encoder
from ..sessions import DEFAULT_SESSION, SINGLE_USER_SESSION, Sessions
from ..slide import LAMP_ID, Slide
from ..tokens import as_counter
from ..trace import Trace, Tracer
from .draft import Draft
from .learning import Learner
from .pipeline import Pipeline
from .settings import Hook, Settings
from .streaming import IdleWatch, pieces, reply_text

ProjectorT = TypeVar("ProjectorT", bound="Projector")


class Projector:
    """Routes, remembers, packs, sends and learns. docs/api.md describes each argument."""

    def __init__(
        self,
        slides_config: Mapping[str, Any],
        llm_call: Hook | None = None,
        max_context_tokens: int = 800,
        *,
        max_prompt_tokens: int | None = None,
        layout: Literal["system", "cached"] = "system",
        tokenizer: object = None,
        renderer: Renderer | None = None,
        history_window: int = 10,
        history_verbatim_turns: int = 5,
        history_summarizer: Hook | None = None,
        recall_tokens: int = 0,
        max_active_turns: int = 2,
        max_ghost_slides: int = 5,
        fact_extractor: object = None,
        extractor_mode: Literal["replace", "merge"] = "replace",
        memory: MemoryVault | None = None,
        memory_db_path: str | os.PathLike[str] = DEFAULT_PATH,
        memory_max_facts_per_session: int = 10_000,
        memory_max_fact_value_length: int = 500,
        embedder: object = "auto",
        tool_executors: Mapping[str, Hook] | None = None,
        tool_executor_timeout: float = 5.0,
        compress_tool_output: bool = False,
        compressor: object = None,
        router: object = None,
        knapsack: object = None,
        tray_factory: Hook | None = None,
        timeout: float | None = None,
        hook_timeout: float = 10.0,
        max_sessions: int = 10_000,
        trace_file: str | os.PathLike[str] | None = None,
        trace_log_size: int = 200,
    ) -> None:
        self._settings = settings = Settings(
            max_context_tokens=max_context_tokens,
            max_prompt_tokens=max_prompt_tokens,
            layout=layout,
            renderer=renderer,
            history_window=history_window,
            history_verbatim_turns=history_verbatim_turns,
            history_summarizer=history_summarizer,
            recall_tokens=recall_tokens,
            max_active_turns=max_active_turns,
            max_ghost_slides=max_ghost_slides,
            extractor_mode=extractor_mode,
            tool_executors={} if tool_executors is None else tool_executors,
            tool_executor_timeout=tool_executor_timeout,
            compress_tool_output=compress_tool_output,
            compressor=compressor,
            router=router,
            knapsack=knapsack,
            tray_factory=tray_factory,
            timeout=timeout,
            hook_timeout=hook_timeout,
            max_sessions=max_sessions,
            trace_log_size=trace_log_size,
        )
        self.llm_call = llm_call
        self._counter = as_counter(tokenizer)
        self._encoder = resolve_encoder(embedder)
        if memory is None:
            memory = MemoryVault(
                memory_db_path,
                memory_max_facts_per_session,
                memory_max_fact_value_length,
                embedder=self._encoder,
            )
        elif not isinstance(memory, MemoryVault):
            raise ConfigError(
                f"memory must be a MemoryVault, such as MemoryVault(backend=...), not {memory!r}"
            )
        self._memory = memory
        if not is_auto(embedder):
            memory.prefer_encoder(self._encoder)
        self._learner = Learner(memory, fact_extractor, settings)
        self.set_slides(slides_config)
        self._sessions = Sessions(
            memory.profiles, history_window, max_sessions, keeps_all_turns=recall_tokens > 0
        )
        self._tracer = Tracer(trace_log_size, trace_file)
        memory.profiles.listeners.add(self._tracer)

    @classmethod
    def minimal(
        cls: type[ProjectorT], llm_call: Hook, persona: str = "You are a helpful assistant.", **keywords: Any
    ) -> ProjectorT:
        """A Projector with only a lamp."""
        return cls({LAMP_ID: {"content": persona}}, llm_call, **keywords)

    def set_slides(self, slides_config: Mapping[str, Any]) -> None:
        """Use new slides from the next turn on. Sessions are kept, and a bad config changes nothing."""
        self._pipeline = Pipeline(
            slides_config, self._settings, self._counter, self._memory, self._learner, self._encoder
        )

    @property
    def llm_call(self) -> Any:
        return self._llm_call

    @llm_call.setter
    def llm_call(self, llm_call: Any) -> None:
        if llm_call is not None and not hasattr(llm_call, "astream"):
            require_callable("llm_call", llm_call)
        self._llm_call = llm_call
        self._call = llm_call if is_async(llm_call) else partial(call_hook, llm_call)

    @property
    def memory(self) -> MemoryVault:
        return self._memory

    @property
    def router(self) -> Any:
        return self._pipeline.selector.router

    @property
    def lamp(self) -> Slide:
        return self._pipeline.assembler.lamp

    @property
    def trace_log(self) -> deque[Trace]:
        return self._tracer.log

    @property
    def last_trace(self) -> Trace | None:
        """Straight after a turn, that turn's trace, however many others are in flight."""
        return self._tracer.last

    @property
    def last_stats(self) -> dict[str, int]:
        trace = self._tracer.last
        return trace["stats"] if trace else {}

    async def process(self, user_input: str, session_id: str | int = DEFAULT_SESSION) -> str:
        """Answer a message. When this returns, the turn and its built-in facts are committed."""
        return await self._process(self._begin_turn(user_input, session_id))

    def ask(self, user_input: str, session_id: str | int = SINGLE_USER_SESSION) -> str:
        """`process` for blocking code. It also waits for a custom extractor, so a script can simply end."""
        drafts: list[Draft] = []

        async def turn() -> str:
            drafts.append(self._begin_turn(user_input, session_id))
            reply = await self._process(drafts[0])
            await self._learner.flush(drafts[0].session_id)
            return reply

        try:
            return run_sync(turn())
        finally:
            if drafts:
                self._tracer.claim(drafts[0])

    async def aprocess_stream(
        self, user_input: str, session_id: str | int = DEFAULT_SESSION
    ) -> AsyncGenerator[str, None]:
        """Yield the reply as it arrives. The turn is stored only if the stream is read to its end."""
        draft, pipeline = self._begin_turn(user_input, session_id), self._pipeline
        session, reply = draft.session, list[str]()
        idle = IdleWatch(lambda: len(session.line) > 1, lambda: self._sessions.leave(session, draft))
        try:
            prompt = await until(draft.deadline, pipeline.prepare(draft))
            async with aclosing(pieces(self._llm_call, prompt, draft)) as stream:
                while (piece := await until(draft.deadline, anext(stream, None))) is not None:
                    if piece:
                        reply.append(piece)
                        with idle:
                            yield piece
            await pipeline.commit(draft, checked_text("".join(reply), "the reply"))
        except BaseException as error:
            draft.note_error("turn", error)
            raise
        finally:
            self._end_turn(draft)

    async def build_messages(
        self, user_input: str, session_id: str | int = DEFAULT_SESSION
    ) -> list[ChatMessage]:
        """The messages that `process` would send. Runs tools, but calls no model and stores nothing."""
        return await self._rehearse(self._draft(user_input, session_id))

    async def explain(self, user_input: str, session_id: str | int = DEFAULT_SESSION) -> Trace:
        """What `build_messages` does, with the whole trace."""
        draft = self._draft(user_input, session_id)
        await self._rehearse(draft)
        draft.finish()
        return draft.trace

    async def record_turn(
        self, session_id: str | int, user_text: str, assistant_text: str | None, *, at: datetime | None = None
    ) -> None:
        """Store a turn as `process` would, for those who call the model themselves."""
        reply = checked_text("" if assistant_text is None else assistant_text, "assistant_text")
        if not isinstance(at, datetime | None):
            raise TypeError(f"at must be a datetime, not {type(at).__name__}")
        self._require_room()
        draft, pipeline = self._draft(checked_text(user_text, "user_text"), session_id), self._pipeline
        try:
            draft.said_at = at.timestamp() if at else None
            await pipeline.open(draft)
            pipeline.selector.preview_tray(draft)
            await pipeline.commit(draft, reply)
        finally:
            self._sessions.leave(draft.session, draft)

    async def export_facts(
        self, session_id: str | int, include_superseded: bool = False
    ) -> list[dict[str, Any]]:
        return await self._memory.export_facts(session_id, include_superseded)

    async def forget_fact(self, session_id: str | int, key: str) -> int:
        return await self._memory.forget_fact(session_id, key)

    async def forget_session(self, session_id: str | int) -> int:
        return await self._memory.delete_session(session_id)

    async def flush(self) -> None:
        """Wait for background work. Raises StorageError while a write cannot be saved."""
        await self._learner.flush()
        await self._memory.flush()

    async def aclose(self) -> None:
        """Flush, and let go of every connection. They open again if the Projector is used again."""
        try:
            await self._learner.flush()
            await self._memory.aclose()
        finally:
            from ..providers import Provider  # a user's own client is theirs to close

            if isinstance(self._llm_call, Provider):
                await self._llm_call.aclose()

    async def __aenter__(self: ProjectorT) -> ProjectorT:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def _process(self, draft: Draft) -> str:
        try:
            return await until(draft.deadline, self._answer(draft))
        except BaseException as error:
            draft.note_error("turn", error)
            # A deadline that passes while the turn is being saved is no reason to withhold its reply.
            if draft.committed_reply is None or not isinstance(error, asyncio.TimeoutError):
                raise
            return draft.committed_reply
        finally:
            self._end_turn(draft)

    async def _answer(self, draft: Draft) -> str:
        pipeline = self._pipeline
        reply = checked_text(reply_text(await self._call(await pipeline.prepare(draft)), draft), "the reply")
        await pipeline.commit(draft, reply)
        return reply

    async def _rehearse(self, draft: Draft) -> list[ChatMessage]:
        try:
            return await until(draft.deadline, self._pipeline.prepare(draft))
        finally:
            self._sessions.leave(draft.session, draft)

    def _draft(self, user_input: str, session_id: str | int) -> Draft:
        text = checked_text(user_input, "user_input")
        return Draft(self._sessions, checked_session_id(session_id), text, self._settings.timeout)

    def _require_room(self) -> None:
        self._memory.profiles.store.require_room()
        self._learner.require_room()

    def _begin_turn(self, user_input: str, session_id: str | int) -> Draft:
        if self._llm_call is None:
            raise ConfigError(
                "this Projector has no llm_call: pass one, or use build_messages and record_turn"
            )
        self._require_room()
        return self._draft(user_input, session_id)

    def _end_turn(self, draft: Draft) -> None:
        self._sessions.leave(draft.session, draft)
        draft.finish()
        if draft.is_erased:
            self._tracer.claim(draft)
        else:
            self._tracer.record(draft)
