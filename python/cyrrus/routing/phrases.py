"""The syntax of a trigger, and the spellings that it stands for."""

import re
from typing import NamedTuple

from ..folding import fold
from .inflection import inflections

MAX_PHRASE_LENGTH = 500

_BLANKS = re.compile(r"[\0- ]+")
_INNER_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
_PARTICLES = (" in", " out", " up", " off")
# Articles, conjunctions and prepositions that these scripts write as part of the next word.
_CLITICS = {
    re.compile("[\u0621-\u064a]"): ("ال", "و", "ب", "ل", "ف", "وال", "بال", "لل"),
    re.compile("[\u05d0-\u05ea]"): ("ה", "ו", "ב", "ל", "מ", "ש", "וה"),
}
# Greek capitals drop their accents, and Russian mostly does without the dots of ё.
_UNACCENTED = str.maketrans("άέήίόύώё", "αεηιουωе")


class Phrase(NamedTuple):
    """A trigger, or a word of a rule."""

    text: str
    is_prefix: bool
    exact: bool


def parse_phrase(written: str, exact: bool) -> Phrase:
    """Raise `ValueError`, with the rest of a sentence about the phrase, if it can match nothing."""
    if len(written) > MAX_PHRASE_LENGTH:
        raise ValueError(f"is longer than {MAX_PHRASE_LENGTH} characters")
    text = _BLANKS.sub(" ", fold(written)).strip()
    is_prefix = False
    if text.endswith("\\*"):
        text = text[:-2] + "*"
    elif text.endswith("*"):
        text, is_prefix = text.rstrip("* "), True
    if not text:
        raise ValueError("has nothing to match")
    return Phrase(text, is_prefix, exact or is_prefix)


def spellings(phrase: Phrase) -> tuple[str, ...]:
    """Every way to write the phrase that folding does not already make the same."""
    text = phrase.text
    if phrase.exact and not phrase.is_prefix:
        return (text,)
    written = [text]
    if "-" in text:
        written += [_INNER_HYPHEN.sub(" ", text), _INNER_HYPHEN.sub("", text)]
    if text.endswith(_PARTICLES) and text.count(" ") == 1:
        written.append(text.replace(" ", ""))
    if "n't" in text:
        written.append(text.replace("n't", "nt"))
    if not text.isascii():
        written.append(text.translate(_UNACCENTED))
        for script, clitics in _CLITICS.items():
            if script.match(text):
                written += [clitic + text for clitic in clitics]
    if not phrase.is_prefix:
        written = [form for variant in written for form in _inflected(variant)]
    if text.count(" ") == 1:
        written.append(text.replace(" ", "-"))
    return tuple(dict.fromkeys(written))


def _inflected(text: str) -> list[str]:
    """English inflects a phrase at one of its ends: "gift cards", "logged in"."""
    if " " not in text:
        return list(inflections(text))
    first, _, after = text.partition(" ")
    before, _, last = text.rpartition(" ")
    return [f"{before} {form}" for form in inflections(last)] + [
        f"{form} {after}" for form in inflections(first)[1:]
    ]
