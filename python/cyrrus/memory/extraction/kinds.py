"""The kinds of value that a rule can ask for, as in "i live in {place}"."""

import re
from collections.abc import Callable
from typing import NamedTuple

from . import names, things
from . import vocabulary as known
from .english import CLAUSE_ENDS, INDEFINITE, NUMBERS, is_number, words
from .phrases import Phrase

_AGE = re.compile(r"(\d{1,3})(?:-years?-old|yo|y/o)?")
_HEIGHT = re.compile(r"[4-7]'\d{1,2}|[12]\d\dcm|[12]\.\d\dm")
#: "A terrible cook" does not cook for a living.
_SKILL_LEVELS = words("""
    good great bad terrible awful horrible decent poor avid amateur hard safe slow fast careful confident
""")
_AS_A_HOBBY = {("in", "my", "spare"), ("in", "my", "free"), ("as", "a", "hobby")}
_DEGREES = words("""
    big huge massive avid great major diehard die-hard lifelong total real severe serious mild bad slight
    terrible deadly life-threatening strict native fluent
""")


class Kind(NamedTuple):
    #: Gives the part of a phrase that is the value, or None if the phrase is of another kind.
    read: Callable[[Phrase], Phrase | None]
    #: If there are any, the phrase ends in one of these words.
    heads: frozenset[str] = frozenset()
    #: If there are any, the phrase holds one of these words, so a message with none need not be read.
    marks: frozenset[str] = frozenset()


def one_of(heads: frozenset[str]) -> Kind:
    return Kind(things.described, heads)


def _before(heads: str) -> Kind:
    """What qualifies one of the heads: the "jazz" of "a huge jazz fan"."""

    def read(phrase: Phrase) -> Phrase | None:
        start = phrase.start
        while start < phrase.end - 1 and phrase.tokens.words[start] in _DEGREES:
            start += 1
        qualifier = Phrase(phrase.tokens, start, phrase.end - 1, "")
        is_own = qualifier.words and "'s" not in qualifier.text
        return things.anything(qualifier) if is_own else None

    return Kind(read, words(heads))


def _listed_allergen(phrase: Phrase) -> Phrase | None:
    """The "peanut" of "a peanut and shellfish allergy"."""
    for word in phrase.tokens.words[phrase.end : phrase.end + 8]:
        if word in ("allergy", "allergies"):
            return phrase
        if word not in known.ALLERGENS and word not in (",", "and", "&", "tree"):
            break
    return None


def _job(phrase: Phrase) -> Phrase | None:
    head = phrase.words[-1]
    if head not in known.JOBS and not head.endswith(known.JOB_ENDINGS):
        return None
    if phrase.determiner == "my" or (phrase.determiner == "the" and phrase.next_word not in ("of", "at")):
        return None
    if tuple(phrase.tokens.words[phrase.end : phrase.end + 3]) in _AS_A_HOBBY:
        return None
    is_other = _AGE.fullmatch(phrase.words[0]) or not _SKILL_LEVELS.isdisjoint(phrase.words)
    return None if is_other else things.described(phrase)


def _quality(phrase: Phrase) -> Phrase | None:
    """Not as in "short on flour", "the best man" or "a single ticket"."""
    if phrase.determiner in ("the", "my") or phrase.next_word in ("on", "of", "about"):
        return None
    return None if is_number(phrase.words[0]) else things.described(phrase)


def _family_role(phrase: Phrase) -> Phrase | None:
    """Not as in "my mother's carer" or "a dog mom"."""
    is_other = phrase.next_word == "'s" or not known.PETS.isdisjoint(phrase.words)
    return None if is_other else things.described(phrase)


def _age(phrase: Phrase) -> Phrase | None:
    """A number that nothing but a unit of age follows."""
    first, all_words = phrase.words[0], phrase.tokens.words
    if first[0].isdigit():
        match = _AGE.fullmatch(first)
        if not match or not 4 < int(match[1]) < 120:
            return None
        length = 1
    elif first.partition("-")[0] in NUMBERS and first not in ("one", "two", "three", "four"):
        length = 2 if all_words[phrase.start + 1] in NUMBERS else 1
    else:
        return None
    unit, after_unit = all_words[phrase.start + length : phrase.start + length + 2]
    if unit in ("year", "years", "yr", "yrs"):
        return phrase.resized(length) if after_unit in ("old", "of") else None
    is_bare = not phrase.determiner and (unit in CLAUSE_ENDS or unit in ("now", "yo", "today", "last", "not"))
    return phrase.resized(length) if is_bare or first.endswith("old") else None


def _height(phrase: Phrase) -> Phrase | None:
    first = phrase.words[0]
    if not is_number(first):
        return None
    if phrase.words[-1] == "tall":
        return phrase
    return phrase.resized(1) if _HEIGHT.fullmatch(first) else None


def _make_of_car(phrase: Phrase) -> Phrase | None:
    is_car = not known.CAR_MAKES.isdisjoint(phrase.words[-2:]) and phrase.words[-1] not in known.VAGUE
    return things.described(phrase) if is_car and phrase.determiner else None


def _vehicle(phrase: Phrase) -> Phrase | None:
    is_own = phrase.determiner in INDEFINITE and phrase.words[-1] in known.VEHICLES
    return phrase if is_own else _make_of_car(phrase)


def _date(phrase: Phrase) -> Phrase | None:
    return None if known.MONTHS.isdisjoint(phrase.words) else phrase


KINDS = {
    # The shape of the phrase decides.
    "anything": Kind(things.anything),
    "thing": Kind(things.thing),
    "things": Kind(things.things),
    "bare_things": Kind(things.bare_things),
    "tool": Kind(things.tool),
    "choice": Kind(things.choice),
    "title": Kind(things.title),
    "topic": Kind(things.topic),
    "field": Kind(things.field),
    "project": Kind(things.project),
    "doing": Kind(things.doing),
    "activity": Kind(things.activity),
    "name": Kind(names.name),
    "evident_name": Kind(names.evident_name),
    "proper_name": Kind(names.proper_name),
    "place": Kind(names.place),
    "employer": Kind(names.employer),
    "premises": Kind(names.premises),
    "age": Kind(_age),
    "height": Kind(_height),
    "date": Kind(_date),
    # The vocabulary decides.
    "pastime": Kind(things.pastime, marks=known.PASTIMES),
    "job": Kind(_job),
    "vehicle": Kind(_vehicle),
    "make_of_car": Kind(_make_of_car, marks=known.CAR_MAKES),
    "pet": Kind(names.pet, known.PETS),
    "relative": Kind(names.with_name, known.RELATIVES),
    "listed_allergen": Kind(_listed_allergen, known.ALLERGENS),
    "gender": Kind(_quality, known.GENDERS),
    "trait": Kind(_quality, known.TRAITS),
    "marital_state": Kind(_quality, known.MARITAL_STATES),
    "family_role": Kind(_family_role, known.FAMILY_ROLES),
    "job_state": one_of(known.JOB_STATES),
    "school": one_of(known.SCHOOLS),
    "degree": one_of(known.DEGREES),
    "diet": one_of(known.DIETS),
    "condition": one_of(known.CONDITIONS),
    "allergen": one_of(known.ALLERGENS),
    "medicine": one_of(known.MEDICINES),
    "feature": one_of(known.FEATURES),
    "color": one_of(known.COLORS),
    "language": one_of(known.LANGUAGES),
    "nationality": one_of(known.NATIONALITIES),
    "dwelling": one_of(known.DWELLINGS),
    "possession": one_of(known.POSSESSIONS),
    "reading": Kind(things.bare_things, known.READING),
    "group": one_of(known.GROUPS),
    "armed_force": one_of(known.ARMED_FORCES),
    # What stands before a given noun.
    "x_fan": _before("fan lover enthusiast addict buff fanatic junkie"),
    "x_allergy": _before("allergy allergies"),
    "x_intolerance": _before("intolerant intolerance"),
    "x_speaker": _before("speaker"),
    "x_major": _before("major"),
    "x_grade": _before("grade"),
    "x_diet": _before("diet"),
}
