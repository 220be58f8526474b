"""Decides which slides a message calls for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..hooks import in_thread
from ..limits import LONG_TEXT_CHARS, checked_text
from ..search.encoder import resolve_encoder
from ..search.query import Query
from ..slide import Slide
from .config import Catalogue, parse_slides
from .examples import MAX_SELECTED, ExampleIndex
from .triggers import Reading, TriggerIndex


@dataclass(slots=True)
class Routing:
    """The decision on one message."""

    #: Best first. Slides that are always sent are not routed.
    slides: list[Slide]
    declined: list[str]
    #: By slide id, why it fired or what kept it out.
    reasons: dict[str, str]


class IntentRouter:
    """Routes a message to slides by their triggers and examples."""

    def __init__(
        self, config: Mapping[str, Any] | Catalogue, negation_aware: bool = True, *, embedder: object = "auto"
    ) -> None:
        self.catalogue = catalogue = config if isinstance(config, Catalogue) else parse_slides(config)
        self.negation_aware = negation_aware
        self._triggers = TriggerIndex(catalogue, negation_aware)
        self._labels = self._triggers.matcher.labels
        encoder = resolve_encoder(embedder)
        self._examples = ExampleIndex(catalogue.examples, encoder) if catalogue.examples else None
        self._place = {slide_id: place for place, slide_id in enumerate(catalogue.slides)}
        self._ruled = {*catalogue.requires, *catalogue.unless}
        self._ruled.update(slide.id for slide in catalogue.slides.values() if slide.group is not None)
        self._declining: dict[str, bool] = {}

    def match(self, text: str) -> list[str]:
        """The ids of the slides that triggers fire, in config order."""
        ids, doubts = self._labels(text)
        if doubts:
            ids = self._triggers.settle(ids, *doubts)
        if self._ruled and not self._ruled.isdisjoint(ids):
            chosen = {slide.id for slide in self._choose(self._triggers.read(text), {}).slides}
            return [slide_id for slide_id in ids if slide_id in chosen]
        return ids

    async def route(self, text: str) -> tuple[list[Slide], list[str]]:
        """The slides for `text`, best first, and the ids of those that it declines."""
        routing = await self.decide(Query(checked_text(text, "text")))
        return routing.slides, routing.declined

    async def rank(self, text: str, limit: int = 3) -> list[tuple[str, float]]:
        """The slides whose examples are closest to `text`, with their scores and no threshold."""
        if limit < 0:
            raise ValueError(f"limit must be at least 0, not {limit}")
        query = Query(checked_text(text, "text"))
        return [] if self._examples is None else await self._examples.rank(query, limit)

    async def decide(self, query: Query, *, use_model: bool = True) -> Routing:
        """What `route` gives, with the reasons. Without `use_model`, it never waits for the embedder."""
        if len(query.text) < LONG_TEXT_CHARS:
            reading = self._triggers.read(query.text)
        else:
            reading = await in_thread(self._triggers.read, query.text)
        if self._examples is None:
            return self._choose(reading, {})
        similar = dict(await self._examples.select(query, use_model))
        if reading.refusals:
            similar = await self._without_refused(self._examples, reading, similar, use_model)
        return self._choose(reading, similar)

    async def _without_refused(
        self, examples: ExampleIndex, reading: Reading, similar: dict[str, float], use_model: bool
    ) -> dict[str, float]:
        """Examples cannot see a "not", so ask them apart about what is refused and about the rest."""
        text, topics, rest, position = reading.text, [], [], 0
        for refusal in reading.refusals:
            topics.append(text[refusal.topic_start : refusal.topic_end])
            rest.append(text[position : refusal.start])
            position = max(position, refusal.clause_end)
        wanted = dict(await examples.select(Query(" ".join([*rest, text[position:]])), use_model))
        topic = Query(" ".join(topics))
        refused = await examples.select(topic, use_model) or await examples.rank(topic, 1, use_model)
        best = next(iter(wanted), None)
        for slide_id, score in refused:
            # To come second for the rest of the message does not outweigh a clearer refusal.
            is_asked = slide_id == best or slide_id in reading.fired or wanted.get(slide_id, 0) >= score
            if (
                not is_asked
                and (slide_id in similar or slide_id in wanted)
                and not self._is_declining(slide_id)
            ):
                reading.declined.setdefault(slide_id, reading.refusals[0])
        kept = [match for match in (similar | wanted).items() if match[0] not in reading.declined]
        return dict(kept[:MAX_SELECTED])

    def _is_declining(self, slide_id: str) -> bool:
        """Whether declining is what the slide is for, as with the example "skip the song"."""
        if slide_id not in self._declining:
            readings = map(self._triggers.read, self.catalogue.examples[slide_id])
            self._declining[slide_id] = any(reading.refusals for reading in readings)
        return self._declining[slide_id]

    def _choose(self, reading: Reading, similar: dict[str, float]) -> Routing:
        catalogue = self.catalogue.slides
        slides, reasons = [], {}
        for slide_id, (_, words) in reading.fired.items():
            slides.append(catalogue[slide_id])
            reasons[slide_id] = f'triggered by "{words}"'
        for slide_id, score in similar.items():
            if slide_id in reasons:
                continue
            if catalogue[slide_id].type == "tool" and len(similar) > 1:
                reasons[slide_id] = f"like its examples ({score:.2f}), but not clearly enough to run a tool"
            else:
                slides.append(catalogue[slide_id])
                reasons[slide_id] = f"like its examples ({score:.2f})"
        if len(slides) > 1:
            slides.sort(
                key=lambda slide: (
                    -slide.priority,
                    -reading.fired.get(slide.id, (0,))[0],
                    -similar.get(slide.id, 0),
                    self._place[slide.id],
                )
            )
        if self._ruled:
            slides = self._apply_rules(slides, reading, reasons)
        for slide_id, refusal in reading.declined.items():
            reasons[slide_id] = f'declined by "{reading.words(refusal.start, refusal.clause_end)}"'
        return Routing(slides, list(reading.declined), reasons)

    def _apply_rules(self, slides: list[Slide], reading: Reading, reasons: dict[str, str]) -> list[Slide]:
        kept = []
        best: dict[str, str] = {}
        for slide in slides:
            if slide.id in reading.barred:
                reasons[slide.id] += f', but ruled out by "{reading.barred[slide.id]}" (unless)'
            elif slide.id in self.catalogue.requires and slide.id not in reading.satisfied:
                reasons[slide.id] += ", but none of the words that it requires appears"
            elif slide.group is not None and best.setdefault(slide.group, slide.id) != slide.id:
                reasons[slide.id] += f", but {best[slide.group]} is the best of group {slide.group}"
            else:
                kept.append(slide)
        return kept
