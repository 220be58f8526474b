"""What every request of a Projector has in common, worked out once."""

import sys
from dataclasses import replace
from typing import Protocol

from .. import renderers
from ..blocks import EARLIER_TURNS, RECALLED_TURNS, instruction_block
from ..errors import BudgetError, ConfigError
from ..history.exchanges import VerbatimRule
from ..routing.config import Catalogue
from ..slide import Slide
from ..tokens import ExactCounter, TokenCounter
from .fitting import block_tokens


class Knapsack(Protocol):
    def pack(self, slides: list[Slide], budget: int, /) -> list[Slide]: ...


class Assembler:
    def __init__(
        self,
        catalogue: Catalogue,
        counter: TokenCounter,
        renderer: renderers.Renderer,
        knapsack: Knapsack | None,
        verbatim: VerbatimRule,
        *,
        is_cached_layout: bool,
        max_context_tokens: int,
        max_prompt_tokens: int | None,
    ) -> None:
        if catalogue.lamp is None:
            raise ConfigError("the slides need a 'core_lamp', whose content is sent with every request")
        self.lamp = catalogue.lamp
        self.counter = counter
        self.count = counter.count
        self.knapsack = knapsack
        self.verbatim = verbatim
        self.is_cached_layout = is_cached_layout
        self.max_context_tokens = max_context_tokens
        self.max_prompt_tokens = max_prompt_tokens
        self._renderer = renderer
        self._slides = catalogue.slides
        by_priority = sorted(catalogue.slides.values(), key=lambda slide: -slide.priority)
        self._places = {slide.id: place for place, slide in enumerate(by_priority)}
        self._costs: dict[str, int] = {}

        always = [slide for slide in by_priority if slide.always]
        self.always_ids = [slide.id for slide in always]
        self.base = "\n\n".join([self.lamp.content, *(slide.content for slide in always)])
        self._head = f"{self.base}\n\n"
        self._head_tokens = self.count(self._head) if type(counter) is ExactCounter else None
        self._base_tokens = self.count(self.base)

        def framing(*roles: str) -> int:
            messages = [{"role": role, "content": ""} for role in roles]
            return counter.count_messages(messages) - len(roles) * self.count("")

        self.request_framing = framing("system", "user")
        self.turn_framing = framing("user", "assistant") - framing()
        self.summary_framing = block_tokens(EARLIER_TURNS, self.count)
        self.recall_framing = block_tokens(RECALLED_TURNS, self.count)

    def bare_system(self) -> tuple[str, int]:
        """The system message with nothing routed, and its tokens."""
        if self._renderer in (renderers.default, renderers.compact):
            return self.base, self._base_tokens
        system = self._render(self.base, [], [], [])
        return system, self.count_system(system)

    def render_routed(self, slides: list[Slide], ghosts: list[Slide], facts: list[Slide]) -> str:
        """The system message or, in the cached layout, the text that rides with the user's."""
        if len(slides) > 1:
            last = len(self._places)
            slides = sorted(slides, key=lambda slide: (self._places.get(slide.id, last), slide.id))
        if not self.is_cached_layout:
            return self._render(self.base, slides, ghosts, facts)
        guidance = self._render("", slides, ghosts, []).strip() if slides or ghosts else ""
        known = self._render("", [], [], facts).strip() if facts else ""
        return "\n\n".join(filter(None, (guidance and instruction_block(guidance), known)))

    def _render(self, base: str, slides: list[Slide], ghosts: list[Slide], facts: list[Slide]) -> str:
        text = self._renderer({"base_system": base, "slides": slides, "ghosts": ghosts, "facts": facts})
        if not isinstance(text, str):
            raise TypeError(f"the renderer must return a str, not {type(text).__name__}")
        return text

    def count_system(self, system: str) -> int:
        """Counts a long lamp once: no token spans a blank line unless white space or a slash follows it."""
        if self._head_tokens is not None and system.startswith(self._head):
            rest = system[len(self._head) :]
            if rest and rest[0] != "/" and not rest[0].isspace():
                return self._head_tokens + self.count(rest)
        return self.count(system)

    def weighed(self, slide: Slide, relevance: int, extra_tokens: int) -> Slide:
        """A copy for the knapsack, whose tokens are what the slide is expected to add when rendered."""
        is_ours = self._slides.get(slide.id) is slide
        cost = self._costs.get(slide.id) if is_ours else None
        if cost is None:
            cost = max(slide.tokens, self.count(f"{slide.content}\n\n" if slide.content else ""))
            if is_ours:
                self._costs[slide.id] = cost
        return replace(slide, tokens=cost + extra_tokens, relevance=relevance)

    def room(self, fixed_tokens: int) -> int:
        """What the lamp and the user's message leave of `max_prompt_tokens`."""
        if self.max_prompt_tokens is None:
            return sys.maxsize
        if fixed_tokens > self.max_prompt_tokens:
            raise BudgetError(
                f"the lamp and the user's message take {fixed_tokens:,} tokens, and max_prompt_tokens is "
                f"{self.max_prompt_tokens:,}; neither is ever cut"
            )
        return self.max_prompt_tokens - fixed_tokens
