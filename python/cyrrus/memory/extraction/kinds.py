"""The kinds of value that a rule can ask for, as in "i live in {place}"."""

import re
from collections.abc import Callable
from typing import NamedTuple

from cyrrus.memory.extraction import vocabulary as known
from cyrrus.memory.extraction.english import (
    AUXILIARIES,
    CLAUSE_ENDS,
    NUMBERS,
    PREPOSITIONS,
    PRONOUNS,
    SENTENCE_ENDS,
    STOPS,
    words,
)
from cyrrus.memory.extraction.phrases import MAX_WORDS, Phrase, noun_phrase

Reader = Callable[[Phrase], Phrase | None]

_INDEFINITE = ("a", "an")
_CLOCK = re.compile(r"\d+(?::\d+|st|nd|rd|th|[ap]\.?m)|\d+$")
_AGE = re.compile(r"(\d{1,3})(?:-years?-old|yo|y/o)?")
_HEIGHT = re.compile(r"[4-7]'\d{1,2}|[12]\d\dcm|[12]\.\d\dm")
_NOT_YET_OR_NO_MORE = words("former ex future aspiring wannabe fake potential prospective imaginary")
_PARTICIPLES = words("bought sold lost seen met found left taken eaten had brought sent paid told hot")
_POINTERS = words("second third earlier later cheaper previous new latest above following current")
_PLACE_DETERMINERS = ("", "the")


class Kind(NamedTuple):
    #: Gives the part of a phrase that is the value, or None if the phrase is of another kind.
    read: Reader
    #: If there are any, the phrase ends in one of these words.
    heads: frozenset[str] = frozenset()


def one_of(heads: frozenset[str]) -> Kind:
    return Kind(_described, heads)


def _described(phrase: Phrase) -> Phrase | None:
    """A noun with its adjectives, and not with a verb as in "I have called mom"."""
    if len(phrase.words) == 1:
        return phrase
    first = phrase.words[0]
    is_verb = first in _PARTICIPLES or (len(first) > 4 and first.endswith(("ed", "ing")))
    if (is_verb and not phrase.determiner) or not _NOT_YET_OR_NO_MORE.isdisjoint(phrase.words):
        return None
    return phrase


def _anything(phrase: Phrase) -> Phrase | None:
    if not phrase.words or phrase.words[-1] in known.VAGUE or _CLOCK.match(phrase.words[0]):
        return None
    return phrase


def _thing(phrase: Phrase) -> Phrase | None:
    """Whatever can be liked or used, and can be understood outside this conversation."""
    if not phrase.words or phrase.tokens.mentions_secret or phrase.determiner in ("my", "our"):
        return None
    if phrase.determiner == "the" and phrase.words[0] in _POINTERS and phrase.text.islower():
        return None
    if phrase.words[0].endswith("ing") and not phrase.determiner:
        return _with_object(phrase)
    if phrase.words[-1] in ("answers", "replies", "responses", "explanations", "examples", "flights"):
        return phrase if len(phrase.words) > 1 and not phrase.determiner else None
    return _anything(phrase)


def _with_object(phrase: Phrase) -> Phrase | None:
    """A verb with what completes it: "working out", "riding my bike"."""
    if len(phrase.words) > 1:
        return _anything(phrase)
    if phrase.next_word == "out":
        return phrase.resized(2)
    if phrase.next_word in ("a", "an", "the", "my"):
        target = _anything(noun_phrase(phrase.tokens, phrase.end))
        return target and phrase.resized(target.end - phrase.start)
    needs_more = phrase.words[0] in _INCOMPLETE or phrase.next_word in ("you", "it", "that", "this", "them")
    return None if needs_more else phrase


_INCOMPLETE = words("""
    being having getting going doing making taking using trying looking seeing spending staying keeping
    asking saying telling knowing hearing listening watching talking chatting waiting working living
""")


def _things(phrase: Phrase) -> Phrase | None:
    """Things in general, as in "I watch horror movies", and not one occasion, as in "a movie"."""
    if phrase.determiner in (*_INDEFINITE, "some", "any") or phrase.words[-1:] in (["movie"], ["song"]):
        return None
    return _thing(phrase)


def _activity(phrase: Phrase) -> Phrase | None:
    if phrase.words and phrase.words[0] in known.LEISURE_VERBS and not phrase.determiner:
        return _with_object(phrase)
    return None


def _pastime(phrase: Phrase) -> Phrase | None:
    return _activity(phrase) if phrase.words and phrase.words[0] in known.PASTIMES else None


def _doing(phrase: Phrase) -> Phrase | None:
    return phrase if phrase.words and phrase.words[-1].endswith("ing") and not phrase.determiner else None


def _title(phrase: Phrase) -> Phrase | None:
    """All that is left of a short sentence, since a title may hold any word: "gone with the wind"."""
    tokens = phrase.tokens
    if tokens.mentions_secret or tokens.words[phrase.start] in PRONOUNS | AUXILIARIES:
        return None
    start = phrase.start + (tokens.words[phrase.start] == "to")
    if phrase.words and phrase.next_word not in _IN_TITLES:
        return _anything(phrase)
    for end in range(start, start + MAX_WORDS + 1):
        word = tokens.words[end]
        if word in SENTENCE_ENDS and end > start and tokens.words[end - 1] not in STOPS:
            return Phrase(tokens, start, end, "") if phrase.words or start > phrase.start else None
        if not word[0].isalnum() or (word in STOPS and word not in _IN_TITLES):
            break
    return _anything(phrase)


_IN_TITLES = words("and & the a in on with to against at of n")


def _topic(phrase: Phrase) -> Phrase | None:
    return phrase if 0 < len(phrase.words) <= 3 and all(map(str.isalpha, phrase.words)) else None


def _capitalised_part(phrase: Phrase) -> Phrase | None:
    """The leading words that are written as a name, in a script with capitals or without."""
    length = 0
    for count, word in enumerate(phrase.tokens.written[phrase.start : phrase.end], 1):
        if word[0].isalpha() and not word.islower():
            length = count
        elif word not in known.NAME_PARTICLES and word not in ("of", "the", "&"):
            break
    if length == len(phrase.words):
        return phrase if length else None
    return phrase.resized(length) if length else None


def _name(phrase: Phrase) -> Phrase | None:
    """What follows words that announce a name, however it is written."""
    if not phrase.words or phrase.determiner or phrase.words[0] in known.STATES:
        return None
    name = _capitalised_part(phrase)
    if name is None:
        first = phrase.words[0]
        is_verb = len(first) > 5 and first.endswith(("ed", "ing"))
        if first not in known.GIVEN_NAMES and (is_verb or phrase.next_word in ("to", "on", "than", "for")):
            return None
        name = phrase if len(phrase.words) <= 3 else phrase.resized(1)
    is_possessive = name.words[-1].endswith("'s") or name.next_word == "'s"
    return None if is_possessive or not name.words[0][0].isalpha() else name


def _evident_name(phrase: Phrase) -> Phrase | None:
    """A name that looks like one, where other words could stand too: "I'm Sam", "call me Sam"."""
    if not phrase.words:
        return None
    first, written = phrase.words[0], phrase.tokens.written[phrase.start]
    if first not in known.GIVEN_NAMES:
        if written.islower() or written.isupper() or first.endswith(("ing", "ed")) or first in STOPS:
            return None
        if first in known.NATIONALITIES or first in known.VAGUE:
            return None
    name = _name(phrase)
    return name if name and name.end == phrase.end else None


def _place(phrase: Phrase) -> Phrase | None:
    if (
        not phrase.words
        or phrase.determiner not in _PLACE_DETERMINERS
        or phrase.words[-1] in known.NOT_PLACES
    ):
        return None
    if name := _capitalised_part(phrase):
        return None if name.words[0] in known.VAGUE else name
    is_named_city = len(phrase.words) > 1 and not phrase.determiner
    if phrase.words[-1] in known.DWELLINGS and not is_named_city:
        return None
    return None if phrase.determiner and phrase.words[-1] not in _THE_PLACES else _anything(phrase)


_THE_PLACES = words("""
    us usa u.s u.s.a uk u.k uae states kingdom netherlands philippines bahamas republic bronx midwest south
    north east west northwest northeast southwest southeast caribbean
""")


def _proper_name(phrase: Phrase) -> Phrase | None:
    name = _capitalised_part(phrase) if phrase.determiner in _PLACE_DETERMINERS else None
    return name and _anything(name)


def _employer(phrase: Phrase) -> Phrase | None:
    if phrase.words and phrase.words[-1] in _NOT_EMPLOYERS:
        return None
    return _proper_name(phrase) or (phrase if phrase.words[-1:] == ["hotel"] else _anything(phrase))


_NOT_EMPLOYERS = known.RELATIVES | words("""
    free fun money living night nights noon midnight hours days weeks months years morning mornings evening
    evenings afternoon weekend weekends pace speed desk silence home tips peanuts wage shifts times while
""")


def _job(phrase: Phrase) -> Phrase | None:
    if not phrase.words or phrase.determiner in ("my", "the"):
        return None
    head = phrase.words[-1]
    if head not in known.JOBS and not head.endswith(known.JOB_ENDINGS):
        return None
    return _described(phrase) if _SKILL_LEVELS.isdisjoint(phrase.words) else None


#: "A terrible cook" does not cook for a living.
_SKILL_LEVELS = words("good great bad terrible awful horrible decent poor avid amateur hard safe slow fast")


def _age(phrase: Phrase) -> Phrase | None:
    """A number that nothing but a unit of age follows."""
    if not phrase.words:
        return None
    first = phrase.words[0]
    if first[0].isdigit():
        match = _AGE.fullmatch(first)
        if not match or not 2 < int(match[1]) < 120:
            return None
        length = 1
    elif first.partition("-")[0] in NUMBERS and first != "one":
        length = 2 if phrase.tokens.words[phrase.start + 1] in NUMBERS else 1
    else:
        return None
    unit = phrase.tokens.words[phrase.start + length : phrase.start + length + 2]
    if unit[0] in ("year", "years", "yr", "yrs"):
        return phrase.resized(length) if unit[1] in ("old", "of") else None
    is_bare = not phrase.determiner and (unit[0] in CLAUSE_ENDS or unit[0] in ("now", "yo", "today", "not"))
    return phrase.resized(length) if is_bare or first.endswith("old") else None


def _height(phrase: Phrase) -> Phrase | None:
    if not phrase.words or not (phrase.words[0][0].isdigit() or phrase.words[0] in NUMBERS):
        return None
    if phrase.words[-1] == "tall" and len(phrase.words) > 1:
        return phrase
    return phrase.resized(1) if _HEIGHT.fullmatch(phrase.words[0]) else None


def _vehicle(phrase: Phrase) -> Phrase | None:
    if phrase.determiner in _INDEFINITE and phrase.words and phrase.words[-1] in known.VEHICLES:
        return phrase
    return _make_of_car(phrase)


def _make_of_car(phrase: Phrase) -> Phrase | None:
    return None if known.CAR_MAKES.isdisjoint(phrase.words) or phrase.words[-1] in known.VAGUE else phrase


def _project(phrase: Phrase) -> Phrase | None:
    if phrase.words and phrase.words[-1] in _NOT_PROJECTS:
        return None
    return None if phrase.next_word in AUXILIARIES or phrase.determiner == "the" else _anything(phrase)


_NOT_PROJECTS = words("""
    email letter message note function test query homework dinner lunch breakfast fever rash headache cough
    symptoms weekends credit confidence trust
""")


def _with_name(phrase: Phrase) -> Phrase | None:
    """A pet or relative, with any name that follows: "dog named Rex"."""
    if not _described(phrase):
        return None
    if phrase.next_word in ("named", "called") and (
        name := _name(noun_phrase(phrase.tokens, phrase.end + 1))
    ):
        return phrase.resized(name.end - phrase.start)
    return phrase


def _before(heads: str) -> Kind:
    """What qualifies one of the heads: the "jazz" of "a huge jazz fan"."""

    def read(phrase: Phrase) -> Phrase | None:
        start = phrase.start
        while phrase.tokens.words[start] in _DEGREES:
            start += 1
        return _anything(Phrase(phrase.tokens, start, phrase.end - 1, ""))

    return Kind(read, words(heads))


_DEGREES = words("""
    big huge massive avid great major diehard die-hard lifelong total real severe serious mild bad slight
    terrible deadly life-threatening strict native fluent
""")


def _subject(phrase: Phrase) -> Phrase | None:
    return None if phrase.determiner or phrase.next_word in PREPOSITIONS - {"at", "in"} else _anything(phrase)


def _date(phrase: Phrase) -> Phrase | None:
    return None if known.MONTHS.isdisjoint(phrase.words) else phrase


KINDS = {
    # Open kinds: any short phrase of the right shape.
    "anything": Kind(_anything),
    "thing": Kind(_thing),
    "things": Kind(_things),
    "title": Kind(_title),
    "topic": Kind(_topic),
    "name": Kind(_name),
    "evident_name": Kind(_evident_name),
    "proper_name": Kind(_proper_name),
    "place": Kind(_place),
    "employer": Kind(_employer),
    "project": Kind(_project),
    "subject": Kind(_subject),
    "age": Kind(_age),
    "height": Kind(_height),
    "doing": Kind(_doing),
    # Closed kinds: the vocabulary decides.
    "activity": Kind(_activity),
    "pastime": Kind(_pastime),
    "job": Kind(_job),
    "date": Kind(_date),
    "color": one_of(known.COLORS),
    "vehicle": Kind(_vehicle),
    "make_of_car": Kind(_make_of_car),
    "pet": Kind(_with_name, known.PETS),
    "relative": Kind(_with_name, known.RELATIVES),
    "family_role": one_of(known.FAMILY_ROLES),
    "marital_state": one_of(known.MARITAL_STATES),
    "gender": one_of(known.GENDERS),
    "job_state": one_of(known.JOB_STATES),
    "school": one_of(known.SCHOOLS),
    "degree": one_of(known.DEGREES),
    "diet": one_of(known.DIETS),
    "condition": one_of(known.CONDITIONS),
    "medicine": one_of(known.MEDICINES),
    "feature": one_of(known.FEATURES),
    "trait": one_of(known.TRAITS),
    "language": one_of(known.LANGUAGES),
    "nationality": one_of(known.NATIONALITIES),
    "dwelling": one_of(known.DWELLINGS),
    "possession": one_of(known.POSSESSIONS),
    "reading": one_of(known.READING),
    "x_fan": _before("fan lover enthusiast addict buff fanatic junkie"),
    "x_allergy": _before("allergy allergies"),
    "x_intolerance": _before("intolerant intolerance"),
    "x_speaker": _before("speaker"),
    "x_major": _before("major"),
    "x_diet": _before("diet"),
}
