"""One request of a Projector. Routed context takes its room first, then turns, summary and recall."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from ..blocks import RECALLED_TURNS, data_block
from ..chat import Prompt
from ..history.exchanges import Exchange, as_sent
from ..history.points import Point
from ..packing import TokenKnapsack
from ..slide import Slide
from .assembler import Assembler
from .fitting import summary_blocks, tighter

_SUMMARY_TOKENS_A_TURN = 32
_LEAST_SUMMARY_TOKENS = 128
_MOST_REFILLS = 12
_TOKENS, _REPLY = attrgetter("tokens"), attrgetter("assistant")


@dataclass(slots=True)
class Candidates:
    #: Best first, and the freshly matched before the carried-over.
    slides: list[Slide]
    fresh: int
    ghosts: list[Slide]
    facts: list[Slide]
    #: Ready blocks, by the id of their slide.
    tool_outputs: Mapping[str, str]


class Request:
    __slots__ = (
        "_bare", "_bare_tokens", "_before_user", "_exchanges", "_system_tokens", "_text", "_text_tokens",
        "_turn_count", "_turn_tokens", "_user", "_user_tokens", "assembler", "candidates", "context_tokens",
        "room", "sent", "system", "unsent", "window_length",
    )  # fmt: skip

    def __init__(self, assembler: Assembler, user_text: str) -> None:
        self.assembler = assembler
        self._bare, self._bare_tokens = self.system, self._system_tokens = assembler.bare_system()
        self._user = self._text = as_sent(user_text)
        self._user_tokens = self._text_tokens = assembler.count(self._text)
        self._before_user = ""
        #: What is left of `max_prompt_tokens`.
        self.room = assembler.room(assembler.request_framing + self._bare_tokens + self._text_tokens)
        #: The slides, ghosts and facts that were packed.
        self.sent: tuple[Sequence[Slide], ...] = ()
        self._exchanges: Sequence[Exchange] = ()
        #: Turns of the window that do not go word for word.
        self.unsent: Sequence[Exchange] = ()
        self.context_tokens = self.window_length = self._turn_count = self._turn_tokens = 0

    @property
    def tokens(self) -> int:
        return self.assembler.request_framing + self._system_tokens + self._turn_tokens + self._user_tokens

    def pack(self, candidates: Candidates) -> None:
        self.candidates = candidates
        slides, ghosts, facts = candidates.slides, candidates.ghosts, candidates.facts
        everything = slides + ghosts + facts
        if not everything:
            return
        assembler = self.assembler
        limit = min(assembler.max_context_tokens, self.room)
        is_worth_trying = assembler.knapsack is None and _tokens(everything) <= limit
        if is_worth_trying and self._place(slides, ghosts, facts, candidates.tool_outputs, limit):
            return
        self._pack_tightly(self._weigh(candidates), limit)

    def _pack_tightly(self, weighed: list[Slide], limit: int) -> None:
        def fits(choice: list[Slide]) -> bool:
            ids = {(slide.id, slide.type) for slide in choice}
            every = self.candidates
            slides, ghosts, facts = (
                [slide for slide in group if (slide.id, slide.type) in ids]
                for group in (every.slides, every.ghosts, every.facts)
            )
            return _tokens(choice) <= limit and self._place(slides, ghosts, facts, every.tool_outputs, limit)

        knapsack, budget, step = self.assembler.knapsack, limit, 0
        while True:
            chosen = list((knapsack or TokenKnapsack).pack(weighed.copy(), budget)) if budget > 0 else []
            if not chosen or fits(chosen):
                break
            step += 1
            budget = min(budget, _tokens(chosen)) - tighter(step)
        if step and knapsack is None:
            # What overflowed, such as a fact with its block's tags, may have left room for something else.
            taken, spare = set(map(id, chosen)), limit - _tokens(chosen)
            rest = [slide for slide in weighed if id(slide) not in taken and slide.tokens <= spare]
            for slide in sorted(rest, key=lambda slide: (-slide.priority, -slide.relevance))[:_MOST_REFILLS]:
                if fits([*chosen, slide]):
                    chosen.append(slide)

    def _weigh(self, candidates: Candidates) -> list[Slide]:
        assembler = self.assembler
        slides, facts = candidates.slides, candidates.facts
        fresh, outputs = candidates.fresh, candidates.tool_outputs
        # Within a rank, more slides beat fewer. One fresh match beats all that were carried over.
        carried = len(slides) - fresh
        scale = 2 * carried * carried + 1
        values = [scale * (2 * fresh - rank) for rank in range(fresh)]
        values += [2 * carried - rank for rank in range(carried)]
        weighed = [
            assembler.weighed(
                slide, value, assembler.count(f"{outputs[slide.id]}\n\n") if slide.id in outputs else 0
            )
            for slide, value in zip(slides, values, strict=True)
        ]
        weighed += [
            assembler.weighed(fact, scale * (2 * len(facts) - rank), 0) for rank, fact in enumerate(facts)
        ]
        lowest = min([slide.priority for slide in weighed], default=0) - 1
        for ghost in candidates.ghosts:
            weighed.append(assembler.weighed(ghost, 1, 0))
            weighed[-1].priority = lowest
        return weighed

    def _place(
        self,
        slides: list[Slide],
        ghosts: list[Slide],
        facts: list[Slide],
        outputs: Mapping[str, str],
        limit: int,
    ) -> bool:
        """Render a choice, and keep it if what it really adds is within `limit`."""
        assembler = self.assembler
        routed = assembler.render_routed(slides, ghosts, facts)
        system, before_user = (self._bare, routed) if assembler.is_cached_layout else (routed, "")
        if outputs:
            before_user = _joined(
                before_user, *[outputs[slide.id] for slide in slides if slide.id in outputs]
            )
        system_tokens = self._bare_tokens if system is self._bare else assembler.count_system(system)
        user = f"{before_user}\n\n{self._text}" if before_user else self._text
        user_tokens = assembler.count(user) if before_user else self._text_tokens
        added = system_tokens - self._bare_tokens + user_tokens - self._text_tokens
        if added > limit:
            return False
        self.system, self._system_tokens = system, system_tokens
        self._before_user, self._user, self._user_tokens = before_user, user, user_tokens
        self.room -= added - self.context_tokens
        self.sent, self.context_tokens = (slides, ghosts, facts), added
        return True

    def add_turns(self, window: list[Exchange], turn_count: int) -> None:
        """Add the latest turns word for word, as many as the rule says and the room allows."""
        assembler = self.assembler
        length = min(assembler.verbatim.length(turn_count), len(window))
        while True:
            start = len(window) - length
            exchanges = list(filter(_REPLY, window[start:]))
            tokens = sum(map(_TOKENS, exchanges), assembler.turn_framing * len(exchanges))
            if tokens <= self.room:
                break
            length = assembler.verbatim.shortened(turn_count, self._most_turns(window[start:]))
        self._exchanges, self._turn_tokens, self._turn_count = exchanges, tokens, turn_count
        self.window_length = len(window)
        self.room -= tokens
        self.unsent = window[:start]
        if len(exchanges) < length:
            self.unsent = [*self.unsent, *(exchange for exchange in window[start:] if not exchange.assistant)]

    def _most_turns(self, exchanges: list[Exchange]) -> int:
        room = self.room
        for most, exchange in enumerate(reversed(exchanges)):
            room -= exchange.tokens + self.assembler.turn_framing if exchange.assistant else 0
            if room < 0:
                return most
        return len(exchanges)

    def summary_tokens(self) -> int:
        wanted = max(_SUMMARY_TOKENS_A_TURN * len(self.unsent), _LEAST_SUMMARY_TOKENS)
        return min(wanted, self.room - self.assembler.summary_framing)

    def add_summary(self, points: Sequence[Point], budget: int) -> None:
        for _, block in summary_blocks(points, budget, self.assembler.count):
            if self._append(block, sys.maxsize):
                return

    def add_recall(self, lines: list[str], limit: int) -> bool:
        return self._append(data_block(RECALLED_TURNS, lines), limit)

    def _append(self, block: str, limit: int) -> bool:
        """Add a block of data, if it costs at most `limit` and there is room."""
        assembler = self.assembler
        system, before_user, user = self.system, self._before_user, self._user
        system_tokens, user_tokens = self._system_tokens, self._user_tokens
        if assembler.is_cached_layout:
            before_user = _joined(before_user, block)
            user_tokens = assembler.count(user := f"{before_user}\n\n{self._text}")
        else:
            system_tokens = assembler.count_system(system := f"{system}\n\n{block}")
        added = system_tokens - self._system_tokens + user_tokens - self._user_tokens
        if added > limit or added > self.room:
            return False
        self.system, self._before_user, self._user = system, before_user, user
        self._system_tokens, self._user_tokens = system_tokens, user_tokens
        self.room -= added
        return True

    def first_verbatim(self) -> int:
        """The number of the oldest turn that goes word for word."""
        return self._exchanges[0].turn.number if self._exchanges else self._turn_count + 1

    def prompt(self) -> Prompt:
        prompt = Prompt([{"role": "system", "content": self.system}])
        for exchange in self._exchanges:
            prompt.append({"role": "user", "content": exchange.user})
            prompt.append({"role": "assistant", "content": exchange.assistant})
        if self.assembler.is_cached_layout:
            prompt.cache_points = ((0, len(self.system)), *self._history_cache_points(prompt))
        elif self.system.startswith(self.assembler.base):
            prompt.cache_points = ((0, len(self.assembler.base)),)
        prompt.append({"role": "user", "content": self._user})
        return prompt

    def _history_cache_points(self, prompt: Prompt) -> list[tuple[int, int]]:
        """The end of the previous request's history, to read, and of this one's, if the next will read it."""
        rule = self.assembler.verbatim
        will_grow = rule.length(self._turn_count + 1) > rule.length(self._turn_count)
        ends = (len(prompt) - 3, len(prompt) - 1) if will_grow else (len(prompt) - 3,)
        return [(end, len(prompt[end]["content"])) for end in ends if end > 0 and rule.block > 1]


def _tokens(slides: list[Slide]) -> int:
    return sum(map(_TOKENS, slides))


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
