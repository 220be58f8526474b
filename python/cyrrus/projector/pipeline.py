"""The two halves of a turn: prepare the request, and commit what was said."""

import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from .. import renderers
from ..assembly.assembler import Assembler
from ..assembly.request import Candidates, Request
from ..chat import Prompt
from ..deadlines import timeout
from ..errors import BudgetError
from ..history.exchanges import VerbatimRule, exchanges_of
from ..hooks import in_thread
from ..limits import LONG_TEXT_CHARS
from ..memory.extraction import Statement
from ..memory.vault import MemoryVault, fact_slides
from ..records import Turn
from ..routing.config import parse_slides
from ..search.encoder import Encoder
from ..slide import Slide
from ..storage.changes import Change
from ..text import redactor
from ..tokens import TokenCounter, get_token_counter
from . import recall
from .draft import Draft
from .learning import Learner
from .selection import Selector
from .settings import Hook, Settings
from .summaries import add_summary, write_summary
from .tools import Tools, pack_outputs

_MOST_FACTS = 5


class Pipeline:
    """Built for one set of slides. Sessions live elsewhere, so new slides only need a new pipeline."""

    def __init__(
        self,
        slides_config: Mapping[str, Any],
        settings: Settings,
        counter: TokenCounter,
        vault: MemoryVault,
        learner: Learner,
        encoder: Encoder | None,
    ) -> None:
        catalogue = parse_slides(slides_config, counter.count)
        is_cached = settings.layout == "cached"
        verbatim = VerbatimRule(settings.history_window, settings.history_verbatim_turns, in_blocks=is_cached)

        def assembler(counter: TokenCounter, renderer: renderers.Renderer | None, knapsack: Any) -> Assembler:
            return Assembler(
                catalogue,
                counter,
                renderer or renderers.default,
                knapsack,
                verbatim,
                is_cached_layout=is_cached,
                max_context_tokens=settings.max_context_tokens,
                max_prompt_tokens=settings.max_prompt_tokens,
            )

        self.assembler = assembler(counter, settings.renderer, settings.knapsack)
        # When the user's parts fail, the turn is assembled without them: the tokenizer is the last to go.
        self._fallbacks = (
            cache(lambda: assembler(counter, None, None)),
            cache(lambda: assembler(get_token_counter(), None, None)),
        )
        self.selector = Selector(catalogue, settings, encoder)
        self._tools = Tools(settings)
        self._settings = settings
        self._vault = vault
        self._learner = learner
        self._keep = None if settings.recall_tokens else settings.history_window

    async def open(self, draft: Draft) -> None:
        """Wait for the session, catch up with other workers, and route the message."""
        if draft.waiter:
            await draft.waiter
        profile = draft.session.profile
        if error := await self._vault.profiles.refresh(profile):
            draft.note_error("store", error)
        draft.horizon = profile.horizon(draft.arrival)
        if draft.forgotten and not draft.is_overruled():  # it only heard of an erasure that came before it
            draft.forgotten = ()
        if len(draft.query.text) > LONG_TEXT_CHARS:
            await in_thread(getattr, draft.query, "terms")
        await self.selector.route(draft)

    async def prepare(self, draft: Draft) -> Prompt:
        await self.open(draft)
        settings, session = self._settings, draft.session
        slides, ghosts = self.selector.preview_tray(draft)
        if session.profile.facts or settings.recall_tokens:
            await self._search(draft)
        tools = [slide for slide in draft.routing.slides if slide.type == "tool"]
        outputs = await self._tools.run(draft, tools) if tools else {}
        if settings.history_summarizer:
            await self._summarise(draft, settings.history_summarizer)
        try:
            return await self._assemble(self.assembler, draft, slides, ghosts, outputs)
        except BudgetError:
            if settings.renderer is None:
                raise
        except Exception as error:
            draft.note_failure("renderer, knapsack or tokenizer", error)
        try:
            return await self._assemble(self._fallbacks[0](), draft, slides, ghosts, outputs)
        except BudgetError:
            raise
        except Exception as error:
            draft.note_failure("tokenizer", error)
            return await self._assemble(self._fallbacks[1](), draft, slides, ghosts, outputs)

    async def _assemble(
        self,
        assembler: Assembler,
        draft: Draft,
        slides: list[Slide],
        ghosts: list[Slide],
        outputs: dict[str, str | None],
    ) -> Prompt:
        settings, session, count = self._settings, draft.session, assembler.count
        facts = fact_slides(draft.shown) if draft.shown else []
        candidates = Candidates(slides, min(len(draft.routing.slides), len(slides)), ghosts, facts, {})
        if outputs:
            request = pack_outputs(assembler, draft.query.text, candidates, outputs)
        else:
            request = Request(assembler, draft.query.text)
            request.pack(candidates)

        turns = self._window(draft)
        if assembler.counter is self.assembler.counter:
            window = session.exchanges = exchanges_of(turns, session.exchanges, count)
        else:
            window = exchanges_of(turns, [], count)
        request.add_turns(window, session.conversation.turn_count)
        if request.unsent:
            add_summary(request, draft.summary, assembler)
        if settings.recall_tokens:
            await recall.add_recall(request, draft, settings.recall_tokens, assembler)
        draft.request = request
        return request.prompt()

    def _window(self, draft: Draft) -> list[Turn]:
        size = self._settings.history_window
        return draft.session.conversation.turns[-size:] if size else []

    async def _summarise(self, draft: Draft, summarizer: Hook) -> None:
        window = self._window(draft)
        verbatim = self.assembler.verbatim.length(draft.session.conversation.turn_count)
        if older := window[: max(len(window) - verbatim, 0)]:
            await write_summary(draft, summarizer, older, draft.patience(self._settings.hook_timeout))

    async def _search(self, draft: Draft) -> None:
        """Find the facts for this turn. If indexing or the embedder is slow, words alone decide."""
        vault, profile = self._vault, draft.session.profile
        if vault.encoder or self._settings.recall_tokens:
            async with self._survivable(draft, "search"):
                await self._index(draft)
                draft.shown = await profile.search(draft.query, _MOST_FACTS, vault.encoder)
                if draft.session.archive and draft.session.archive.turn_count:
                    await draft.query.vector(vault.encoder)
                draft.encoder = vault.encoder
                return
        draft.shown = await profile.search(draft.query, _MOST_FACTS, None)

    async def _index(self, draft: Draft) -> None:
        await self._vault.embed_facts(draft.session.profile, draft.horizon)
        if self._settings.recall_tokens:
            await recall.catch_up(draft, self._vault)

    @asynccontextmanager
    async def _survivable(self, draft: Draft, part: str) -> AsyncIterator[None]:
        try:
            async with timeout(draft.patience(self._settings.hook_timeout)):
                yield
        except Exception as error:
            draft.note_failure(part, error)

    async def commit(self, draft: Draft, answer: str) -> None:
        """Store the turn."""
        session, text, rules = draft.session, draft.query.text, self._learner.rules
        statements: Sequence[Statement] = ()
        if rules:
            statements = (
                rules.read(text) if len(text) <= LONG_TEXT_CHARS else await in_thread(rules.read, text)
            )
        reply = answer
        if draft.forgotten:
            text, reply = map(redactor(draft.forgotten), (text, reply))
        now = time.time()
        change = Change(
            draft.horizon,
            now,
            exchange=(text, reply, now if draft.said_at is None else draft.said_at),
            known=session.profile.facts,
            keep=self._keep,
            tray=draft.tray,
            summary=draft.summary,
        )
        self._learner.learn(draft, statements, change)
        if self._settings.tray_factory:
            self.selector.commit_custom_tray(draft)
        if not session.is_stored:
            if surviving := change.surviving(session.profile.erasures):
                session.conversation.add(surviving)
            change = Change(change.horizon, change.at, change.facts, change.sources)
        draft.committed_reply = answer
        profiles = self._vault.profiles
        if (session.is_stored or change.facts) and (error := await profiles.save(session.profile, change)):
            return draft.note_error("store", error)
        session.profile.settle()
        if draft.shown and not session.is_stored:
            async with self._survivable(draft, "store"):
                await profiles.store.touch(session.profile, list({key: None for (key, _), _ in draft.shown}))
        if self._vault.encoder and (change.facts or self._settings.recall_tokens):
            async with self._survivable(draft, "search"):
                await self._index(draft)
        return None
