"""Which slides a turn could send: the router's matches, and what the tray carries over."""

import asyncio
import copy
from typing import Any

from ..deadlines import timeout
from ..hooks import call_hook_within
from ..routing.config import Catalogue
from ..routing.router import IntentRouter, Routing
from ..routing.tray import SlideTray, advance
from ..search.encoder import Encoder
from ..slide import LAMP_ID, Slide
from .draft import Draft
from .settings import Settings


class Selector:
    def __init__(self, catalogue: Catalogue, settings: Settings, encoder: Encoder | None) -> None:
        self.router: Any = settings.router or IntentRouter(catalogue, embedder=encoder)
        self._uses_model = bool(encoder and catalogue.examples)
        self._settings = settings
        self._known = catalogue.slides if settings.router is None else dict(catalogue.slides)

    async def route(self, draft: Draft) -> None:
        try:
            if self._settings.router is not None:
                draft.routing = await self._ask_custom_router(draft)
            elif self._uses_model:
                draft.routing = await self._decide_in_time(draft)
            else:
                draft.routing = await self.router.decide(draft.query)
        except Exception as error:
            draft.note_failure("router", error)

    async def _decide_in_time(self, draft: Draft) -> Routing:
        router: IntentRouter = self.router
        try:
            async with timeout(draft.patience(self._settings.hook_timeout)):
                return await router.decide(draft.query)
        except asyncio.TimeoutError as error:
            draft.note_failure("embedder", error)
            return await router.decide(draft.query, use_model=False)

    async def _ask_custom_router(self, draft: Draft) -> Routing:
        seconds = draft.patience(self._settings.hook_timeout)
        slides, declined = await call_hook_within(seconds, self.router.route, draft.query.text)
        by_id = {slide.id: slide for slide in slides if slide.id != LAMP_ID}
        self._known.update(by_id)  # its slides need not be ours, and the tray holds only ids
        return Routing(list(by_id.values()), list(declined), dict.fromkeys(by_id, "chosen by the router"))

    def preview_tray(self, draft: Draft) -> tuple[list[Slide], list[Slide]]:
        """The active slides, fresh ones first, and the ghosts. The session's tray changes only on commit."""
        settings = self._settings
        if settings.tray_factory is not None:
            try:
                return self._preview_custom_tray(draft)
            except Exception as error:
                draft.note_failure("tray", error)
        draft.tray, active, ghosts = advance(
            draft.session.conversation.tray,
            self._known,
            draft.routing.slides,
            draft.routing.declined,
            settings.max_active_turns,
            settings.max_ghost_slides,
        )
        return active, ghosts

    def commit_custom_tray(self, draft: Draft) -> None:
        try:
            if draft.session.tray is not None:
                _update(draft.session.tray, draft)
        except Exception as error:
            draft.note_failure("tray", error)

    def _preview_custom_tray(self, draft: Draft) -> tuple[list[Slide], list[Slide]]:
        settings, session = self._settings, draft.session
        if session.tray is None and settings.tray_factory is not None:
            session.tray = settings.tray_factory(settings.max_active_turns, settings.max_ghost_slides)
        tray = copy.deepcopy(session.tray)
        _update(tray, draft)
        held = [slide for slide in tray.all_slides() if slide.id not in draft.routing.declined]
        ranks = {slide.id: rank for rank, slide in enumerate(draft.routing.slides)}
        active = sorted(
            (slide for slide in held if not slide.is_ghost), key=lambda s: ranks.get(s.id, len(ranks))
        )
        return active, [slide for slide in held if slide.is_ghost]


def _update(tray: Any, draft: Draft) -> None:
    if isinstance(tray, SlideTray):
        tray.remove(draft.routing.declined)
    tray.update(draft.routing.slides.copy())
