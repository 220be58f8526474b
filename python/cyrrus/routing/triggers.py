"""Reads a message for the triggers and rule words of a catalogue, in one pass of the matcher."""

from collections import defaultdict
from itertools import filterfalse

from .._kernels import Matcher
from ..folding import fold
from .config import Catalogue
from .negation import CUES, Refusal, refusal_at
from .phrases import Phrase, spellings

_QUOTED_LENGTH = 80

#: Start, end, and the number of a cue or a phrase.
_Hit = tuple[int, int, int]
#: Spellings, whether they are prefixes, and the places of the slides that they fire.
_Term = tuple[tuple[str, ...], bool, tuple[int, ...]]


class Reading:
    """What one message says about the slides. The tables are keyed by slide id."""

    __slots__ = ("barred", "declined", "fired", "refusals", "satisfied", "text")

    def __init__(self, text: str) -> None:
        #: The folded message, which the refusals point into.
        self.text = text
        self.refusals: list[Refusal] = []
        #: How many words the triggers found have between them, and the words of the first.
        self.fired: dict[str, tuple[int, str]] = {}
        self.declined: dict[str, Refusal] = {}
        #: The `requires` words and the `unless` words that appear.
        self.satisfied: dict[str, str] = {}
        self.barred: dict[str, str] = {}

    def words(self, start: int, end: int) -> str:
        """A piece of the text, fit to be shown on one line."""
        words = self.text[start : min(end, start + _QUOTED_LENGTH)]
        if words.isascii() and words.isprintable():
            return words
        return " ".join("".join(c if c.isprintable() else " " for c in fold(words)).split())


class TriggerIndex:
    """The triggers and rule words of a catalogue, ready to search for."""

    def __init__(self, catalogue: Catalogue, negation_aware: bool) -> None:
        cues = CUES if negation_aware else {}
        self._cues = len(cues)
        self._has_examples = bool(catalogue.examples)
        numbers: dict[Phrase, int] = {}

        def users(table: dict[str, list[Phrase]]) -> dict[int, tuple[str, ...]]:
            """The slides that use each phrase, by the phrase's number."""
            slides = defaultdict(list)
            for slide_id, phrases in table.items():
                for phrase in dict.fromkeys(phrases):
                    slides[numbers.setdefault(phrase, len(cues) + len(numbers))].append(slide_id)
            return {number: tuple(ids) for number, ids in slides.items()}

        self._triggers = users(catalogue.triggers)
        # A range is asked without touching memory, which counts when there are many.
        self._trigger_numbers = range(len(cues), len(cues) + len(numbers))
        self._requires = users(catalogue.requires)
        self._unless = users(catalogue.unless)
        self._weights = [0] * len(cues) + [phrase.text.count(" ") + 1 for phrase in numbers]
        place = {slide_id: index for index, slide_id in enumerate(catalogue.triggers)}
        # The garbage collector stops tracking tuples. With lists, it would take a third of a large build.
        terms: list[_Term] = [((cue,), False, ()) for cue in cues]
        for phrase, number in numbers.items():
            labels = tuple(map(place.__getitem__, self._triggers.get(number, ())))
            terms.append((spellings(phrase), phrase.is_prefix, labels))
        self.matcher = Matcher(terms, list(place), list(cues.values()))

    def read(self, message: str) -> Reading:
        text, hits = self.matcher.hits(message)
        reading = Reading(text)
        fired = reading.fired
        # Only the first hit of a phrase counts, so the work is the hits plus the slides, not their product.
        seen, has_cues = set(), False
        for start, end, number in hits:
            if number < self._cues:
                has_cues = True
            elif number not in seen:
                seen.add(number)
                words = reading.words(start, end)
                for slide_id in self._triggers.get(number, ()):
                    weight, first_words = fired.get(slide_id) or (0, words)
                    fired[slide_id] = weight + self._weights[number], first_words
                for slide_id in self._requires.get(number, ()):
                    reading.satisfied.setdefault(slide_id, words)
                for slide_id in self._unless.get(number, ()):
                    reading.barred.setdefault(slide_id, words)
        if has_cues and (fired or self._has_examples):  # else there is nothing to decline
            reading.refusals = self._refusals(text, hits)
        if reading.refusals and fired:
            reading.declined = self._declined(hits, reading.refusals)
            for slide_id in reading.declined:
                del fired[slide_id]
        return reading

    def settle(self, ids: list[str], text: str, hits: list[_Hit], doubtful: list[str]) -> list[str]:
        """The matcher's labels, less those among its doubts that are indeed declined."""
        refusals = self._refusals(text, hits)
        if refusals and (declined := self._declined(hits, refusals).keys() & doubtful):
            return list(filterfalse(declined.__contains__, ids))
        return ids

    def _refusals(self, text: str, hits: list[_Hit]) -> list[Refusal]:
        return [refusal for hit in hits if hit[2] < self._cues and (refusal := refusal_at(text, *hit))]

    def _declined(self, hits: list[_Hit], refusals: list[Refusal]) -> dict[str, Refusal]:
        """The slides that are the topic of a refusal, and that no other clause asks for.

        The rest of a refusal's clause neither declines nor asks: "don't search the web" must not
        run a tool by its second trigger.
        """
        ahead = sorted(refusals, reverse=True)
        around: list[Refusal] = []
        refused: dict[int, Refusal] = {}
        asked: set[int] = set()
        for start, _, number in hits:
            if number not in self._trigger_numbers:
                continue
            while ahead and ahead[-1].topic_start <= start:
                around.append(ahead.pop())
            if around:
                around = [refusal for refusal in around if start < refusal.clause_end]
            if not around:
                asked.add(number)
            for refusal in around:
                if start < refusal.topic_end:
                    refused.setdefault(number, refusal)
        if not refused:
            return {}
        wanted = {slide_id for number in asked for slide_id in self._triggers[number]}
        return {
            slide_id: refusal
            for number, refusal in refused.items()
            for slide_id in self._triggers[number]
            if slide_id not in wanted
        }
