"""The pieces of a conversation that recall finds, and how the best of them fill a budget."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timezone
from typing import NamedTuple

from ..records import Turn
from ..search.compress import ExtractiveCompressor
from ..search.query import Query
from ..search.terms import terms
from ..text import quote

#: A longer message is cut into passages, at sentence ends where it has any, and otherwise at spaces.
_WHOLE_MESSAGE = 800
_PASSAGE = re.compile(r".{1,500}\Z|.{200,500}(?:[.!?](?=\s)|[。！？\n])|.{200,500}\s|.{1,500}", re.DOTALL)
_WORD = re.compile(r"\S{1,16}")
# In a group chat, messages start with who wrote them: "Ana: ..." or "Ana (9:14): ...".
_SIGNATURE = re.compile(r"(\w{1,30})(?: \([^()]{1,60}\))?: (?=\S)")
#: Packing stops after this many passages did not fit.
_MISSES = 12


class Passage(NamedTuple):
    """A message, or a part of a long one."""

    turn: int
    #: The ordinal of the UTC date.
    day: int
    role: str
    text: str
    #: Counts from 1 within a message that was cut, and is 0 for a whole one.
    part: int

    @property
    def speaker(self) -> str:
        """The name that the text starts with, if it does."""
        return signature[1] if (signature := _SIGNATURE.match(self.text)) else ""

    @property
    def body(self) -> str:
        return self.text[signature.end() :] if (signature := _SIGNATURE.match(self.text)) else self.text

    @property
    def asks(self) -> bool:
        return "?" in self.text or "？" in self.text


def passages_of(turn: Turn) -> Iterator[Passage]:
    day = datetime.fromtimestamp(turn.at, timezone.utc).toordinal()
    for role, text in (("user", turn.user), ("assistant", turn.assistant)):
        is_cut = len(text) > _WHOLE_MESSAGE
        pieces = (match[0] for match in _PASSAGE.finditer(text)) if is_cut else [text]
        for part, piece in enumerate(pieces, is_cut):
            if piece and not piece.isspace():
                yield Passage(turn.number, day, role, piece, part)


def pack(
    passages: Sequence[Passage],
    ranking: Sequence[int],
    question: Query,
    budget: int,
    count: Callable[[str], int],
) -> list[str]:
    """The lines of the best passages that fit, in time order, under their dates."""
    chosen: dict[int, str] = {}
    days: set[int] = set()
    room, misses = budget + count("\n"), 0  # the last line has no line break
    for rank, position in enumerate(_without_repeats(passages, ranking)):
        passage = passages[position]
        heading = 0 if passage.day in days else count(f"{_heading(passage.day)}\n")
        # The best passage is worth having even in part.
        for line in _shortenings(passage, question) if rank == 0 else [_line(passage)]:
            if (cost := heading + count(f"{line}\n")) <= room:
                chosen[position] = line
                days.add(passage.day)
                room -= cost
                break
        else:
            misses += 1
            if misses == _MISSES:
                break

    # Counts need not add up across joins, so the whole has the last word.
    while (lines := _lines(passages, chosen)) and count("\n".join(lines)) > budget:
        chosen.popitem()
    return lines


def _without_repeats(passages: Sequence[Passage], ranking: Sequence[int]) -> list[int]:
    """What was said more than once keeps its best rank and its latest place."""

    def content(position: int) -> tuple[str, str]:
        before = passages[position - 1] if position else None
        # Two questions may each get a "yes".
        return passages[position].text, before.text if before and before.asks else ""

    contents = {position: content(position) for position in ranking}
    latest = {contents[position]: position for position in sorted(ranking)}
    return list(dict.fromkeys(latest[contents[position]] for position in ranking))


def _shortenings(passage: Passage, question: Query) -> Iterator[str]:
    """Ever shorter lines: the whole, its best sentences, then what surrounds a word of the question."""
    yield _line(passage)
    for sentences in (3, 1):
        text = ExtractiveCompressor().compress(passage.text, question.text, sentences)
        yield _line(passage._replace(text=text, part=1))
    asked = set(question.keywords)
    hits = (word.start() for word in _WORD.finditer(text) if not asked.isdisjoint(terms(word[0])))
    middle = next(hits, 0)
    for reach in (120, 60, 30):
        yield _line(passage._replace(text=text[max(middle - reach, 0) : middle + reach], part=1))


def _lines(passages: Sequence[Passage], chosen: dict[int, str]) -> list[str]:
    lines, day = [], None
    for position in sorted(chosen):
        if passages[position].day != day:
            day = passages[position].day
            lines.append(_heading(day))
        lines.append(chosen[position])
    return lines


def _heading(day: int) -> str:
    return date.fromordinal(day).isoformat()


def _line(passage: Passage) -> str:
    return f"{passage.role}{' (excerpt)' if passage.part else ''}: {quote(passage.text)}"
