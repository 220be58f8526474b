"""Extractive summaries: the sentences most worth keeping, in their own words and order."""

import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from operator import attrgetter

from .._kernels import Matcher
from ..packing import TokenKnapsack
from ..search.stopwords import STOP_TERMS
from ..search.terms import terms
from ..text import CUT_MARK, quote, sentences

# Lengths in characters.
_LONGEST_POINT = 200
_LONGEST_SCAN = 2**16
_MOST_POINTS = 12
#: More lines than this with the same words before their first figure follow a formula: "Step 12".
_MOST_ALIKE = 8
#: In a long message, a denial weighs as a figure of this length does.
_CUE_STRENGTH = 3

_NEGATIONS = "not no never don't dont doesn't didn't won't isn't wasn't can't cannot anymore longer 不 没"
_CORRECTIONS = "actually sorry instead rather meant correction changed wait oops 其实 抱歉 对不起 改成 更正"
_OWN_DENIALS = (
    "i don't,i dont,i do not,i'm not,i am not,i can't,i cannot,i won't,i never,i no longer,我不,我没"
)
#: The ways in which a user takes something back, the most telling first.
CUES = CORRECTION, _, NEGATION = ("correction", "own denial", "negation")
_CUE_WORDS = (_CORRECTIONS.split(), _OWN_DENIALS.split(","), _NEGATIONS.split())
_CUE_MATCHER = Matcher([(words, False, [cue]) for cue, words in enumerate(_CUE_WORDS)], CUES, [])

_FRAME_TERMS = STOP_TERMS | frozenset(terms(f"{_NEGATIONS} {_CORRECTIONS} now please"))
_EXACT_MARK = re.compile(r"[\d@_]")
_ASCII_RUN = re.compile(r"[!-~\d]+")
_IDEOGRAPH_PAIR = re.compile("[\u4e00-\u9fff]{2}")
_DIGITS = string.digits.encode()


def cues_in(text: str) -> list[str]:
    return _CUE_MATCHER.labels(text)[0]


class Point:
    """One line that a summary could hold."""

    __slots__ = ("_subject", "cues", "line", "role", "text", "tokens", "value")

    def __init__(self, role: str, text: str) -> None:
        self.role = role
        self.text = text
        self.line = f"{role}: {quote(text)}"
        #: Empty unless it takes something back.
        self.cues = tuple(cues_in(text)) if role == "user" else ()
        # Worked out when first needed.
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
        return bool(self.cues) or is_exact(self.text)

    @property
    def subject(self) -> frozenset[str]:
        """What it is about, whether it affirms or denies it."""
        if self._subject is None:
            found: Iterable[str] = terms(self.text)
            if not self.text.isascii():  # a denial changes the pairs around it
                found = filterfalse(_IDEOGRAPH_PAIR.match, found)
            self._subject = frozenset(found) - _FRAME_TERMS
        return self._subject

    @property
    def frame(self) -> frozenset[str]:
        """Its subject, whatever the figures."""
        return self.subject.difference(
            [term for term in self.subject if not term.isalpha() and is_exact(term)]
        )


def is_exact(text: str) -> bool:
    """Whether `text` holds a number or an identifier, which no paraphrase could stand in for."""
    return _EXACT_MARK.search(text) is not None or "://" in text


def points_of(role: str, text: str) -> list[Point]:
    if len(text) <= _LONGEST_POINT:
        pieces = statements(text) if role == "user" else [text]
        return [Point(role, piece) for piece in pieces if piece and not piece.isspace()]
    if len(text) > _LONGEST_SCAN:
        text = f"{text[: _LONGEST_SCAN // 2]}\n{text[-_LONGEST_SCAN // 2 :]}"
    pieces = sentences(text)
    # An assistant's prose can be written again. Its opening and its figures cannot.
    wanted = [piece for i, piece in enumerate(pieces) if role == "user" or i == 0 or is_exact(piece)]
    if len(wanted) > _MOST_POINTS:
        strengths = [
            _exactness(piece) + (_CUE_STRENGTH if role == "user" and cues_in(piece) else 0)
            for piece in wanted
        ]
        inner = sorted(range(1, len(wanted) - 1), key=strengths.__getitem__, reverse=True)
        wanted = [wanted[i] for i in (0, *sorted(inner[: _MOST_POINTS - 2]), -1)]
    return [Point(role, _clipped(piece)) for piece in wanted]


def statements(text: str) -> list[str]:
    """The parts of a user's message that can be taken back one by one."""
    return sentences(text) if ". " in text or "。" in text or len(text) > _LONGEST_POINT else [text]


def _figures(text: str) -> list[str]:
    """The words that are numbers or identifiers, also in a script without spaces."""
    words = text.split() if text.isascii() else _ASCII_RUN.findall(text)
    return list(filter(is_exact, filterfalse(str.isalpha, words)))


def _clipped(sentence: str) -> str:
    if len(sentence) <= _LONGEST_POINT:
        return sentence
    start = sentence[:_LONGEST_POINT]
    # Half a number would read as a different one.
    start = start.rsplit(" ", 1)[0] if " " in start else start.rstrip(string.digits)
    figures = [word for word in _figures(sentence[len(start) :]) if len(word) <= 80]
    return " ".join([start, CUT_MARK, *sorted(figures, key=len, reverse=True)[:4]])


def _exactness(text: str) -> int:
    """Grows with the longest number or identifier: "88123" is harder to do without than "2"."""
    if not is_exact(text):
        return 0
    return min(max([len(word.rstrip(".,;:!?)")) for word in _figures(text)]), 6)


def _worth(point: Point) -> int:
    exactness = _exactness(point.text)
    worth = 10 + (10 + 6 * exactness**2 if exactness else 0) + (120 if point.cues else 0)
    if point.role == "user":
        worth *= 4 if point.text[:3].lower().startswith(("i ", "i'", "i’", "my ", "我")) else 2
    return worth


def standing(points: Sequence[Point]) -> list[Point]:
    """`points`, less those that a later one repeats, contradicts or corrects."""
    newest_first = {point.line: point for point in reversed(points)}.values()
    if not any(map(attrgetter("cues"), newest_first)):
        return list(reversed(newest_first))
    kept = []
    said: set[frozenset[str]] = set()
    corrected: set[frozenset[str]] = set()
    for point in newest_first:
        if point.role == "user" and (subject := point.subject):
            if subject in said or (corrected and is_exact(point.text) and point.frame in corrected):
                continue
            said.add(subject)
            # "Sorry, my order is 222" replaces "my order is 111". Without the sorry there may be two orders.
            if CORRECTION in point.cues and is_exact(point.text) and (frame := point.frame):
                corrected.add(frame)
        kept.append(point)
    return kept[::-1]


def condense(points: Sequence[Point], budget: int, count: Callable[[str], int]) -> list[str]:
    """The lines worth most that fit `budget`, at one token a line break."""
    points = standing(points)
    for point in points:
        point.tokens = point.tokens or count(point.line) + 1
    weights = [point.tokens for point in points]
    if sum(weights) <= budget:
        return [point.line for point in points]
    # The hundredth line of one pattern or formula, with other figures in it, tells little.
    patterns = [point.line.encode(errors="replace").translate(None, _DIGITS) for point in points]
    openings = [_EXACT_MARK.split(point.line, 1)[0] for point in points]
    repeats, alike = Counter(patterns), Counter(openings)
    values = []
    for position, (point, pattern) in enumerate(zip(points, patterns, strict=True)):
        point.value = point.value or _worth(point)
        recency = 64 + 32 * position // len(points)
        staleness = min(repeats[pattern], 16) * (4 if alike[openings[position]] > _MOST_ALIKE else 1)
        values.append(point.value * recency // staleness)
    return [points[index].line for index in TokenKnapsack.solve(values, weights, max(budget, 0))]
