"""Checks a slides config, and turns it into a catalogue."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from reprlib import repr as brief
from typing import Any, NoReturn

from ..errors import ConfigError
from ..slide import DEFAULT_PRIORITY, LAMP_ID, Slide
from ..text import repair
from ..tokens import get_token_counter
from .phrases import Phrase, parse_phrase

MAX_SLIDES = 1_000_000
MAX_PHRASES = 5_000_000
LAMP_PRIORITY = 1000

TEXT_FIELDS = ("content", "type", "handler", "group", "match")
LIST_FIELDS = ("triggers", "examples", "requires", "unless")
NUMBER_FIELDS = ("priority", "tokens", "tool_estimate_tokens", "active_turns")
_FIELDS = frozenset((*TEXT_FIELDS, *LIST_FIELDS, *NUMBER_FIELDS, "always"))


@dataclass(slots=True)
class Catalogue:
    """A checked config. The tables are keyed by slide id, and hold only the slides that use them."""

    lamp: Slide | None = None
    #: In config order, without the lamp.
    slides: dict[str, Slide] = field(default_factory=dict)
    triggers: dict[str, list[Phrase]] = field(default_factory=dict)
    requires: dict[str, list[Phrase]] = field(default_factory=dict)
    unless: dict[str, list[Phrase]] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)


def parse_slides(config: Mapping[str, Any], count: Callable[[str], int] | None = None) -> Catalogue:
    """Raise `ConfigError`, naming slide and field, for anything that cannot mean what was intended."""
    if not isinstance(config, Mapping):
        raise ConfigError(f"slides must be a mapping, not {brief(config)}; load_slides(path) reads a file")
    if len(config) > MAX_SLIDES:
        raise ConfigError(f"there are {len(config):,} slides, and the limit is {MAX_SLIDES:,}")
    if count is None:
        count = get_token_counter().count
    catalogue = Catalogue()
    phrases = 0
    for slide_id, fields in config.items():
        if not isinstance(slide_id, str) or not slide_id.strip() or not slide_id.isprintable():
            raise ConfigError(f"a slide id must be a line of text, not {brief(slide_id)}")
        if slide_id.startswith("_"):
            continue
        entry = _Entry(slide_id, fields)
        slide = entry.slide(count)
        if slide_id == LAMP_ID:
            slide.type, slide.priority = "lamp", LAMP_PRIORITY
            catalogue.lamp = slide
        else:
            catalogue.slides[slide_id] = slide
        phrases += _add_routes(catalogue, entry, routed=not slide.always and slide_id != LAMP_ID)
        if phrases > MAX_PHRASES:
            entry.refuse("triggers", f"go beyond the limit of {MAX_PHRASES:,} for all slides together")
    return catalogue


def _add_routes(catalogue: Catalogue, entry: "_Entry", routed: bool) -> int:
    """File what the slide is routed by, and return the number of phrases in that."""
    tables = {"triggers": catalogue.triggers, "requires": catalogue.requires, "unless": catalogue.unless}
    total = 0
    for name, table in tables.items():
        if (phrases := entry.phrases(name)) and routed:
            table[entry.id] = phrases
            total += len(phrases)
    if (examples := entry.texts("examples")) and routed:
        catalogue.examples[entry.id] = examples
    if not routed:
        for name in ("requires", "unless", "group", "handler"):
            if entry.fields.get(name):
                entry.refuse(name, "cannot apply to a slide that is always sent")
    return total


class _Entry:
    """Reads the fields of one slide. A field set to None counts as left out."""

    def __init__(self, slide_id: str, fields: object) -> None:
        if not isinstance(fields, Mapping):
            raise ConfigError(
                f'slide {slide_id!r} must be a mapping such as {{"content": "..."}}, not {brief(fields)}'
            )
        self.id = slide_id
        self.fields = fields
        for name in fields:
            if name not in _FIELDS and isinstance(name, str) and (meant := _near_miss(name)):
                self.refuse(name, f"is not a field; did you mean {meant!r}?")
        match = self.text("match")
        if match not in (None, "exact", "inflected"):
            self.refuse("match", f"must be 'exact' or 'inflected', not {brief(match)}")
        self.exact = match == "exact"

    def refuse(self, name: str, problem: str) -> NoReturn:
        raise ConfigError(f"slide {self.id!r}: {name!r} {problem}")

    def slide(self, count: Callable[[str], int]) -> Slide:
        kind, handler = self.text("type") or "lens", self.text("handler")
        if kind == "tool" and handler is None:
            self.refuse("handler", "is missing: a tool slide names one of the tool_executors")
        if kind != "tool" and handler is not None:
            self.refuse("handler", f"needs 'type' to be 'tool', not {kind!r}")
        content = "" if kind == "tool" and self.fields.get("content") in (None, "") else self.text("content")
        if content is None:
            self.refuse("content", "is missing")
        always = self.fields.get("always")
        if not isinstance(always, bool | None):
            self.refuse("always", f"must be true or false, not {brief(always)}")
        priority = self.number("priority")
        slide = Slide(
            self.id,
            kind,
            content,
            tokens=max(self.number("tokens", least=0) or 0, count(content)),
            priority=DEFAULT_PRIORITY if priority is None else priority,
            handler=handler,
            active_turns=self.number("active_turns", least=0),
            always=bool(always),
            group=self.text("group"),
        )
        if estimate := self.number("tool_estimate_tokens", least=1):
            slide.tool_estimate_tokens = estimate
        return slide

    def text(self, name: str) -> str | None:
        value = self.fields.get(name)
        return None if value is None else self._checked(name, value)

    def texts(self, name: str) -> list[str]:
        values = self.fields.get(name)
        if values is None:
            return []
        if isinstance(values, str):
            values = [values]
        elif not isinstance(values, list | tuple | Set):
            self.refuse(name, f"must be a list of strings, not {brief(values)}")
        texts = [self._checked(name, value) for value in values]
        return sorted(texts) if isinstance(values, Set) else texts

    def phrases(self, name: str) -> list[Phrase]:
        phrases = []
        for text in self.texts(name):
            try:
                phrases.append(parse_phrase(text, self.exact))
            except ValueError as error:
                self.refuse(name, f"holds {brief(text)}, which {error}")
        return phrases

    def number(self, name: str, least: int | None = None) -> int | None:
        value = self.fields.get(name)
        if value is None:
            return None
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, int):
            self.refuse(name, f"must be a whole number, not {brief(value)}")
        if least is not None and value < least:
            self.refuse(name, f"must be at least {least}, not {value}")
        return value

    def _checked(self, name: str, value: object) -> str:
        if not isinstance(value, str):
            self.refuse(name, f"takes text, not {brief(value)}")
        if not value or value.isspace():
            self.refuse(name, "has a blank string")
        return repair(value)


@lru_cache(maxsize=256)
def _near_miss(name: str) -> str | None:
    """The field that `name` looks like a slip for. Other unknown fields are the author's own."""
    spelling = name.strip().lower()
    if name.startswith("_") or spelling == "context":
        return None
    shuffled = [known for known in _FIELDS if sorted(known) == sorted(spelling)]
    return next(iter(shuffled or get_close_matches(spelling, _FIELDS, n=1, cutoff=0.82)), None)
