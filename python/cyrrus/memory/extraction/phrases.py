"""Noun phrases: the stretches of a message that can be a fact's value."""

from .english import (
    AFTERTHOUGHTS,
    AMOUNTS,
    CLAUSE_ENDS,
    DETERMINERS,
    FILLERS,
    IDIOMS,
    NAME_LIKE,
    STOPS,
)
from .tokens import Tokens

MAX_WORDS = 6
_LEAD_INS = DETERMINERS | (FILLERS - {"super", "do", "only"}) | {"own"}


class Phrase:
    """Tokens `start` to `end`. The determiner ("a", "my", or "") stands before them."""

    __slots__ = ("determiner", "end", "start", "tokens", "words")

    def __init__(self, tokens: Tokens, start: int, end: int, determiner: str) -> None:
        self.tokens = tokens
        self.start = start
        self.end = end
        self.determiner = determiner
        self.words = tokens.words[start:end]

    @property
    def text(self) -> str:
        return " ".join(self.tokens.written[self.start : self.end])

    @property
    def next_word(self) -> str:
        return self.tokens.words[self.end]

    def resized(self, length: int) -> "Phrase":
        return Phrase(self.tokens, self.start, self.start + length, self.determiner)


def noun_phrase(tokens: Tokens, at: int) -> Phrase:
    """The phrase that starts at a position. It has no words where none starts."""
    words = tokens.words
    determiner = ""
    for start in range(at, at + MAX_WORDS):
        word = words[start]
        if word in _LEAD_INS:
            if word in NAME_LIKE and _is_part_of_name(tokens, start):
                break
            if word in DETERMINERS:
                determiner = word
        elif (word in AMOUNTS and words[start + 1] == "of") or (word == "little" and determiner == "a"):
            continue
        elif word == "of" and words[start - 1] in AMOUNTS:
            determiner = ""
        else:
            break
    for end in range(start, start + MAX_WORDS + 1):
        word = words[end]
        if word in STOPS:
            if not (_joins(tokens, start, end) or (word in NAME_LIKE and _is_part_of_name(tokens, end))):
                break
        elif not word[0].isalnum() or (end > start and word in AFTERTHOUGHTS and words[end + 1] != "friend"):
            break
    else:
        end = start  # Running on so far, it is not one phrase.
    return Phrase(tokens, start, end, determiner)


def with_qualifier(phrase: Phrase) -> Phrase | None:
    """The phrase and the rest of its clause, if that is short: "coffee without milk"."""
    for end in range(phrase.end + 1, phrase.end + MAX_WORDS + 1):
        word = phrase.tokens.words[end]
        if word in CLAUSE_ENDS or not word[0].isalnum():
            return phrase.resized(end - phrase.start) if end > phrase.end + 1 else phrase
        if word in ("you", "your"):
            break
    return None


def _is_part_of_name(tokens: Tokens, at: int) -> bool:
    written = tokens.written
    return written[at] == "US" or (written[at].istitle() and not written[at - 1][1:].isupper())


def _joins(tokens: Tokens, start: int, at: int) -> bool:
    """Whether a stop word lies inside a phrase: "Lord of the Rings", "Procter & Gamble"."""
    if at == start:
        return False
    words = tokens.words
    if words[at] == "of":
        following = words[at + 2] if words[at + 1] == "the" else words[at + 1]
        return following == "may" or (
            following not in STOPS and following != "course" and following[0].isalpha()
        )
    if words[at] == "&":
        return tokens.written[at - 1].istitle() and tokens.written[at + 1].istitle()
    return (words[at] == "the" and words[at - 1] == "of") or tuple(words[at - 1 : at + 2]) in IDIOMS
