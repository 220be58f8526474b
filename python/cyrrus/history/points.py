"""Extractive summaries: the sentences most worth keeping, in their own words and order."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ..packing import TokenKnapsack
from ..search.stopwords import STOP_TERMS
from ..search.terms import terms
from ..text import CUT_MARK, quote, sentences

# Lengths in characters.
_LONGEST_POINT = 200
_LONGEST_SCAN = 2**16
_MOST_POINTS = 12

_NEGATIONS = "not no never don't dont doesn't didn't won't isn't wasn't can't cannot anymore longer"
_CORRECTIONS = "actually sorry instead rather meant correction changed wait oops"
_REVERSAL_WORDS = frozenset(
    spelling + mark
    for word in f"{_NEGATIONS} {_CORRECTIONS}".split()
    for spelling in (word, word.replace("'", "’"))
    for mark in ("", ",", ".", "!", ":")
)
_CORRECTION_TERMS = frozenset(terms(_CORRECTIONS))
_FRAME_TERMS = STOP_TERMS | frozenset(terms(f"{_NEGATIONS} {_CORRECTIONS} now please"))
_EXACT_MARK = re.compile(r"[\d@_]|://")
_DIGITS = str.maketrans("", "", "0123456789")


class Point:
    """One line that a summary could hold."""

    __slots__ = ("_subject", "is_reversal", "line", "role", "text", "tokens", "value")

    def __init__(self, role: str, text: str) -> None:
        self.role = role
        self.text = text
        self.line = f"{role}: {quote(text)}"
        self.is_reversal = role == "user" and not _REVERSAL_WORDS.isdisjoint(text.lower().split())
        # Only a summary that is short of room needs these.
        self.tokens = self.value = 0
        self._subject: frozenset[str] | None = None

    @classmethod
    def written(cls, summary: str) -> "Point":
        """A model's summary, which outranks any extract."""
        point = cls("summary", summary)
        point.value = 2**20
        return point

    @property
    def is_lasting(self) -> bool:
        """Whether it belongs even in the briefest summary."""
        return self.is_reversal or is_exact(self.text)

    @property
    def subject(self) -> frozenset[str]:
        """What it is about, whether it affirms or denies it."""
        if self._subject is None:
            self._subject = frozenset(terms(self.text)) - _FRAME_TERMS
        return self._subject


def is_exact(text: str) -> bool:
    """Whether `text` holds a number or an identifier, which no paraphrase could stand in for."""
    return _EXACT_MARK.search(text) is not None


def points_of(role: str, text: str) -> list[Point]:
    if len(text) <= _LONGEST_POINT:
        pieces = sentences(text) if role == "user" and ". " in text else [text]
        return [Point(role, piece) for piece in pieces if piece and not piece.isspace()]
    if len(text) > _LONGEST_SCAN:
        text = f"{text[: _LONGEST_SCAN // 2]}\n{text[-_LONGEST_SCAN // 2 :]}"
    pieces = sentences(text)
    # An assistant's prose can be written again. Its opening and its figures cannot.
    wanted = [piece for i, piece in enumerate(pieces) if role == "user" or i == 0 or is_exact(piece)]
    if len(wanted) > _MOST_POINTS:
        ends = (0, len(wanted) - 1)
        ranked = sorted(range(len(wanted)), key=lambda i: (i not in ends, -_exactness(wanted[i])))
        wanted = [wanted[i] for i in sorted(ranked[:_MOST_POINTS])]
    return [Point(role, _clipped(piece)) for piece in wanted]


def _clipped(sentence: str) -> str:
    if len(sentence) <= _LONGEST_POINT:
        return sentence
    start = sentence[:_LONGEST_POINT].rsplit(" ", 1)[0]
    exact = [word for word in sentence[len(start) :].split() if len(word) <= 80 and is_exact(word)]
    return " ".join([start, CUT_MARK, *sorted(exact, key=len, reverse=True)[:4]])


def _exactness(text: str) -> int:
    """Grows with the longest number or identifier: "88123" is harder to do without than "2"."""
    if not is_exact(text):
        return 0
    return min(max(len(word.rstrip(".,;:!?)")) for word in text.split() if is_exact(word)), 6)


def _worth(point: Point) -> int:
    exactness = _exactness(point.text)
    worth = 10 + (10 + 6 * exactness**2 if exactness else 0) + (120 if point.is_reversal else 0)
    if point.role == "user":
        worth *= 4 if point.text[:3].lower().startswith(("i ", "i'", "i’", "my ")) else 2
    return worth


def standing(points: Sequence[Point]) -> list[Point]:
    """`points`, less those that a later one repeats, contradicts or corrects."""
    newest_first = list({point.line: point for point in reversed(points)}.values())
    if any(point.is_reversal for point in newest_first):
        newest_first = list(_unreversed(newest_first))
    return newest_first[::-1]


def _unreversed(newest_first: Iterable[Point]) -> Iterable[Point]:
    said: set[frozenset[str]] = set()
    corrected: set[frozenset[str]] = set()
    for point in newest_first:
        if point.role == "user" and (subject := point.subject):
            if subject in said or (
                corrected and is_exact(point.text) and _without_figures(subject) in corrected
            ):
                continue
            said.add(subject)
            # "Sorry, my order is 222" replaces "my order is 111". Without the sorry there may be two orders.
            is_correction = point.is_reversal and not _CORRECTION_TERMS.isdisjoint(terms(point.text))
            if is_correction and is_exact(point.text) and (frame := _without_figures(subject)):
                corrected.add(frame)
        yield point


def _without_figures(subject: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in subject if not is_exact(term))


def condense(points: Sequence[Point], budget: int, count: Callable[[str], int]) -> list[str]:
    """The lines worth most that fit `budget`, at one token a line break."""
    points = standing(points)
    for point in points:
        point.tokens = point.tokens or count(point.line) + 1
    weights = [point.tokens for point in points]
    if sum(weights) <= budget:
        return [point.line for point in points]
    # The hundredth line of one pattern, with other figures in it, tells little.
    patterns = [point.line.translate(_DIGITS) for point in points]
    repeats = Counter(patterns)
    values = []
    for position, (point, pattern) in enumerate(zip(points, patterns, strict=True)):
        point.value = point.value or _worth(point)
        recency = 64 + 32 * position // len(points)
        values.append(point.value * recency // min(repeats[pattern], 16))
    return [points[index].line for index in TokenKnapsack.solve(values, weights, max(budget, 0))]
