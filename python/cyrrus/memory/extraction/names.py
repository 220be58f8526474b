"""Readers for the names of people, places and employers. Each gives the value in a phrase, or None."""

from . import vocabulary as known
from .english import FILLERS, REQUEST_VERBS, STOPS, is_number, words
from .phrases import Phrase, noun_phrase
from .things import anything, described

_LINKS = known.NAME_PARTICLES | {"of", "the", "&"}
_BEFORE_NAMES = FILLERS | {"am", "me"}
_NOT_NAMES = known.NATIONALITIES | known.VAGUE | STOPS
_THE_PLACES = words("""
    us usa u.s u.s.a uk u.k uae states kingdom netherlands philippines bahamas republic bronx midwest south
    north east west northwest northeast southwest southeast caribbean
""")
_NOT_PLACES = (
    known.SOFTWARE
    | known.MONTHS
    | words("""
    fear hope pain denial peace harmony poverty luxury sin hell chaos shame past present future world
    bubble shadow reality dreams step page section line folder directory branch tab screen support sales
    billing premium basic pro checking savings paperless production style money wealth beginnings care pajamas
    sweatpants
""")
)
_NOT_EMPLOYERS = known.RELATIVES | words("""
    free fun money living night nights noon midnight morning mornings evening evenings afternoon weekend
    weekends pace speed desk silence home tips peanuts wage shifts while years months
""")


def _capitalised_part(phrase: Phrase) -> Phrase | None:
    """The leading words that are written as a name, in a script with capitals or without."""
    length = 0
    for count, word in enumerate(phrase.tokens.written[phrase.start : phrase.end], 1):
        if word[0].isalpha() and not word.islower():
            length = count
        elif word not in _LINKS:
            break
    if not length:
        return None
    return phrase if length == len(phrase.words) else phrase.resized(length)


def name(phrase: Phrase) -> Phrase | None:
    """What follows words that announce a name, however it is written."""
    first = phrase.words[0]
    if phrase.determiner or first in known.STATES or not first[0].isalpha():
        return None
    found = _capitalised_part(phrase)
    if found is None:
        is_verb = len(first) > 5 and first.endswith(("ed", "ing"))
        if first not in known.GIVEN_NAMES and (is_verb or phrase.next_word in ("to", "on", "than", "for")):
            return None
        runs_on = len(phrase.words) > 4 or not REQUEST_VERBS.isdisjoint(phrase.words[1:])
        found = phrase.resized(1) if runs_on else phrase
    is_possessive = found.words[-1].endswith("'s") or found.next_word == "'s"
    return None if is_possessive else found


def evident_name(phrase: Phrase) -> Phrase | None:
    """A name that looks like one, where other words could stand too: "I'm Sam", "call me Sam"."""
    first, written = phrase.words[0], phrase.tokens.written[phrase.start]
    if first not in known.GIVEN_NAMES:
        if written.islower() or written.isupper() or first in _NOT_NAMES:
            return None
        if first.endswith(("ing", "ed", "ful", "ous", "less", "able")) or _is_all_title_case(phrase):
            return None
    found = name(phrase)
    return found if found and found.end == phrase.end else None


def _is_all_title_case(phrase: Phrase) -> bool:
    """In "I Am Quite Calm" the capitals say nothing."""
    return (
        phrase.tokens.words[phrase.start - 1] in _BEFORE_NAMES
        and phrase.tokens.written[phrase.start - 1].istitle()
    )


def proper_name(phrase: Phrase) -> Phrase | None:
    found = _capitalised_part(phrase) if phrase.determiner in ("", "the") else None
    return found and anything(found)


def place(phrase: Phrase) -> Phrase | None:
    head = phrase.words[-1]
    if phrase.determiner not in ("", "the") or head in _NOT_PLACES:
        return None
    if found := proper_name(phrase):
        return found
    if phrase.determiner:
        return phrase if head in _THE_PLACES else None
    if phrase.words[0] in REQUEST_VERBS:
        return None
    return None if head in known.DWELLINGS and len(phrase.words) == 1 else anything(phrase)


def employer(phrase: Phrase) -> Phrase | None:
    head = phrase.words[-1]
    if head in _NOT_EMPLOYERS or phrase.determiner in ("my", "our"):
        return None
    is_premises = head == "hotel" or (head in ("place", "service") and len(phrase.words) > 1)
    return proper_name(phrase) or (phrase if is_premises else anything(phrase))


def premises(phrase: Phrase) -> Phrase | None:
    """The "hospital" of "I work in a hospital", but not the city of "I work in Leeds"."""
    return employer(phrase) if phrase.determiner else None


def pet(phrase: Phrase) -> Phrase | None:
    """An animal that can be counted, unlike that in "I have chicken and rice"."""
    is_counted = phrase.determiner or phrase.tokens.words[phrase.start - 1] in ("my", "no")
    if not (is_counted or phrase.words[-1].endswith("s") or is_number(phrase.words[0])):
        return None
    return None if phrase.next_word == "to" else with_name(phrase)


def with_name(phrase: Phrase) -> Phrase | None:
    """A pet or relative, with any name that follows: "dog named Rex"."""
    if not described(phrase) or (phrase.next_word == "'s" and phrase.determiner):
        return None
    if phrase.next_word in ("named", "called"):
        following = noun_phrase(phrase.tokens, phrase.end + 1)
        if following.words and (found := name(following)):
            return phrase.resized(found.end - phrase.start)
    return phrase
