"""Reads a message for the triggers and rule words of a catalogue, in one pass of the matcher."""

from collections import defaultdict
from dataclasses import dataclass, field

from .._kernels import Matcher
from ..folding import fold
from .config import Catalogue
from .negation import CUES, REACH, Refusal, refusal_at
from .phrases import Phrase, spellings

_QUOTED_LENGTH = 80


@dataclass(slots=True)
class _Term:
    """One phrase, and the slides that use it."""

    #: A phrase of more words is better evidence.
    weight: int = 0
    triggers: list[str] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)
    unless: list[str] = field(default_factory=list)


class Reading:
    """What one message says about the slides. The tables are keyed by slide id."""

    __slots__ = ("barred", "declined", "fired", "refusals", "satisfied", "text")

    def __init__(self, text: str) -> None:
        #: The folded message, which the refusals point into.
        self.text = text
        self.refusals: list[Refusal] = []
        #: The weight of the triggers found, and the words of the first.
        self.fired: dict[str, tuple[int, str]] = {}
        #: The words that declined the slide.
        self.declined: dict[str, str] = {}
        #: The `requires` words and the `unless` words that appear.
        self.satisfied: dict[str, str] = {}
        self.barred: dict[str, str] = {}

    def words(self, start: int, end: int) -> str:
        return " ".join(fold(self.text[start : min(end, start + _QUOTED_LENGTH)]).split())


class TriggerIndex:
    """The triggers and rule words of a catalogue, ready to search for."""

    def __init__(self, catalogue: Catalogue, negation_aware: bool) -> None:
        terms: dict[Phrase, _Term] = defaultdict(_Term)
        for role in ("triggers", "requires", "unless"):
            for slide_id, phrases in getattr(catalogue, role).items():
                for phrase in dict.fromkeys(phrases):
                    getattr(terms[phrase], role).append(slide_id)
        for phrase, term in terms.items():
            term.weight = phrase.text.count(" ") + 1
        cues = CUES if negation_aware else ()
        self._cues = len(cues)
        self._terms = list(terms.values())
        place = {slide_id: index for index, slide_id in enumerate(catalogue.triggers)}
        self.matcher = Matcher(
            [([cue], False, []) for cue in cues]
            + [
                (spellings(phrase), phrase.is_prefix, [place[slide_id] for slide_id in term.triggers])
                for phrase, term in terms.items()
            ],
            list(place),
            len(cues),
            REACH,
        )

    def read(self, message: str) -> Reading:
        text, hits = self.matcher.hits(message)
        reading = Reading(text)
        # Only the first hit of a term counts, so the work is the hits plus the slides, not their product.
        first: dict[int, tuple[int, int]] = {}
        for start, end, index in hits:
            if index >= self._cues:
                if index not in first:
                    first[index] = start, end
            elif refusal := refusal_at(text, start, end, index):
                reading.refusals.append(refusal)
        fired = reading.fired
        for index, span in first.items():
            term, words = self._terms[index - self._cues], reading.words(*span)
            for slide_id in term.triggers:
                weight, first_words = fired.get(slide_id) or (0, words)
                fired[slide_id] = weight + term.weight, first_words
            for slide_id in term.requires:
                reading.satisfied.setdefault(slide_id, words)
            for slide_id in term.unless:
                reading.barred.setdefault(slide_id, words)
        if reading.refusals and fired:
            self._decline(reading, hits)
        return reading

    def _decline(self, reading: Reading, hits: list[tuple[int, int, int]]) -> None:
        """Withdraw the slides that are the topic of a refusal, unless another clause asks for them.

        The rest of the refusal's clause neither declines nor asks: "don't search the web" must not
        run a tool by its second trigger.
        """
        ahead = sorted(reading.refusals, key=lambda refusal: refusal.topic_start, reverse=True)
        around: list[Refusal] = []
        refused: dict[int, Refusal] = {}
        asked: set[int] = set()
        for start, _, index in hits:
            if index < self._cues:
                continue
            while ahead and ahead[-1].topic_start <= start:
                around.append(ahead.pop())
            around = [refusal for refusal in around if start < refusal.clause_end]
            if not around:
                asked.add(index)
            for refusal in around:
                if start < refusal.topic_end:
                    refused.setdefault(index, refusal)
        wanted = {slide_id for index in asked for slide_id in self._terms[index - self._cues].triggers}
        for index, refusal in refused.items():
            words = reading.words(refusal.start, refusal.clause_end)
            for slide_id in self._terms[index - self._cues].triggers:
                if slide_id not in wanted and reading.fired.pop(slide_id, None):
                    reading.declined[slide_id] = words
