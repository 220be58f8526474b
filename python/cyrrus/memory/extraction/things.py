"""Readers for things and activities. Each gives the value in a phrase, or None."""

import re

from . import vocabulary as known
from .english import (
    AUXILIARIES,
    INDEFINITE,
    NUMBERS,
    PREPOSITIONS,
    PRONOUNS,
    REQUEST_VERBS,
    SENTENCE_ENDS,
    STOPS,
    words,
)
from .phrases import MAX_WORDS, Phrase, noun_phrase

_CLOCK = re.compile(r"[\d:.]+(?:st|nd|rd|th|[ap]\.?m)?")
_LIKE_A_PASSWORD = re.compile(r"(?=.*\d).{6,}")
_WAYS_IN = words("log logging sign signing unlock unlocking authenticate")
_AFTER_A_TIME = known.MONTHS | {"pm", "o'clock"}
#: From a phrase's last word on, what shows that it is no pet, condition or state of the user's.
_NOT_LITERAL = re.compile(
    r"(blind|deaf) to |engaged (in|with) |married to my (job|work)|separated from my (luggage|bag|group)"
    r"|anxiety about |disabled from |(cancer|diabetes|disease) in (my|the) family|eyes (for|on) "
    r"|\S+ (in|on) (my|the) (oven|fridge|freezer|stove|grill|throat)|monkey on my back"
)
_PARTICIPLES = words("bought sold lost seen met found left taken eaten brought sent paid told hot")
_UNREAL = words("former ex future aspiring wannabe fake potential prospective imaginary childhood stuffed")
_POINTERS = words("second third earlier later cheaper previous new latest following current")
_RELISHED = words("good nice cold hot long")
_AT_HAND = words("here there you at that")
#: "I love the beach" is about beaches. "I love the layout" is about something that the user was shown.
_THE_THINGS = words("""
    beach ocean sea lake water countryside country city forest desert rain snow sun sunshine cold heat dark
    summer winter spring fall autumn gym park zoo theater theatre opera ballet internet radio guitar piano
    violin library mall circus bible
""")
_NO_VALUES = known.VAGUE | NUMBERS | (known.STATES - {"cold", "home"})
#: Vague alone, but not in "short answers".
_MANNERS = words("answers replies responses explanations examples flights hotels jokes")
_STANDING_CHOICES = words("seat mode theme tone style layout format diet")
#: These verbs say nothing without their object.
_INCOMPLETE = words("""
    being having getting going doing making taking using trying looking seeing spending staying keeping
    asking saying telling knowing hearing listening watching waiting working living hang be stay keep spend
""")
#: What can be said of a favourite without naming it: "my favorite song is playing".
_NEWS = words("closed closing broken gone sold playing coming dying leaving losing winning")
_IN_TITLES = words("and & the a in on with to against at of")
_NOT_PROJECTS = words("""
    email letter message note function test query homework dinner lunch breakfast fever rash headache cough
    symptoms project laptop computer weekends credit confidence trust taxes
""")


def anything(phrase: Phrase) -> Phrase | None:
    first = phrase.words[0]
    if phrase.words[-1] in _NO_VALUES and not (len(phrase.words) > 1 and phrase.text.istitle()):
        return None
    is_time = first[0].isdigit() and (_CLOCK.fullmatch(phrase.words[-1]) or phrase.words[-1] in _AFTER_A_TIME)
    return None if is_time else phrase


def described(phrase: Phrase) -> Phrase | None:
    """A noun with its adjectives, and not with a verb as in "I have called mom"."""
    if phrase.next_word in PREPOSITIONS and _NOT_LITERAL.match(
        " ".join(phrase.tokens.words[phrase.end - 1 : phrase.end + 3])
    ):
        return None
    if len(phrase.words) == 1:
        return phrase
    first = phrase.words[0]
    is_verb = first in _PARTICIPLES or (len(first) > 4 and first.endswith(("ed", "ing")))
    if is_verb and not phrase.determiner and first not in ("identical", "retired", "registered", "mixed"):
        return None
    return phrase if _UNREAL.isdisjoint(phrase.words) else None


def thing(phrase: Phrase) -> Phrase | None:
    """Whatever can be liked or used, and can be understood outside this conversation."""
    if phrase.tokens.mentions_secret or phrase.determiner in ("my", "our"):
        return None
    if phrase.determiner == "the" and phrase.text.islower():
        is_general = phrase.words[-1] in _THE_THINGS or phrase.words[-1].endswith("s")
        if not is_general or phrase.words[0] in _POINTERS or phrase.next_word in _AT_HAND:
            return None
    # "I like a refund" is a mistyped request, unlike "I like a good steak".
    if phrase.determiner in INDEFINITE and phrase.words[0] not in _RELISHED and "of" not in phrase.words:
        return None
    if not phrase.determiner:
        if phrase.words[0].endswith("ing"):
            return _with_object(phrase)
        if phrase.words[-1] in _MANNERS and len(phrase.words) > 1:
            return phrase
    return anything(phrase)


def things(phrase: Phrase) -> Phrase | None:
    """Things in general, as in "I watch horror movies", and not one occasion, as in "a movie"."""
    if phrase.determiner in ("a", "an", "some") or phrase.words[-1] in ("movie", "song"):
        return None
    return thing(phrase)


def bare_things(phrase: Phrase) -> Phrase | None:
    return None if phrase.determiner == "the" else things(phrase)


def tool(phrase: Phrase) -> Phrase | None:
    """Not a password, which people also "use": to log in, or "for my bank"."""
    if phrase.next_word in ("to", "for", "on", "as"):
        purpose = phrase.tokens.words[phrase.end + 1]
        if purpose in _WAYS_IN or (purpose == "my" and _LIKE_A_PASSWORD.fullmatch(phrase.words[-1])):
            return None
    return bare_things(phrase)


def choice(phrase: Phrase) -> Phrase | None:
    """A standing preference. "I prefer the cheaper ride" only picks from what is on offer."""
    if phrase.next_word in ("if", "at"):
        return None
    if phrase.determiner:
        return phrase if phrase.words[-1] in _STANDING_CHOICES and len(phrase.words) > 1 else None
    return thing(phrase)


def _with_object(phrase: Phrase) -> Phrase | None:
    """A verb with what completes it: "working out", "riding my bike"."""
    if len(phrase.words) > 1:
        return anything(phrase)
    if phrase.next_word in ("out", "up", "outside", "in") and phrase.tokens.words[phrase.end + 1] in _PAUSES:
        return phrase.resized(2)
    if phrase.next_word in ("a", "an", "the", "my"):
        target = noun_phrase(phrase.tokens, phrase.end)
        return phrase.resized(target.end - phrase.start) if target.words and anything(target) else None
    needs_more = phrase.words[0] in _INCOMPLETE or phrase.next_word in (
        "you",
        "it",
        "that",
        "this",
        "them",
        "into",
        "up",
    )
    return None if needs_more else phrase


_PAUSES = SENTENCE_ENDS | words(", and at in on with every early")


def activity(phrase: Phrase) -> Phrase | None:
    """A verb after "I like to", which is also how people mistype "I'd like to"."""
    verb = phrase.words[0]
    if phrase.determiner or phrase.tokens.mentions_secret:
        return None
    if verb in known.LEISURE_VERBS:
        return _with_object(phrase)
    is_general = phrase.words[-1].endswith(("s", "people", "doors")) and len(phrase.words) > 1
    return anything(phrase) if is_general and verb not in REQUEST_VERBS else None


def pastime(phrase: Phrase) -> Phrase | None:
    is_one = phrase.words[0] in known.PASTIMES and phrase.next_word not in ("the", "my", "a", "an")
    return activity(phrase) if is_one else None


def doing(phrase: Phrase) -> Phrase | None:
    if phrase.words[0] in known.STATES:
        return None
    return thing(phrase) if any(word.endswith("ing") for word in phrase.words[:2]) else None


def title(phrase: Phrase) -> Phrase | None:
    """All that is left of a short sentence, since a title may hold any word: "gone with the wind"."""
    tokens = phrase.tokens
    if tokens.mentions_secret:
        return None
    if phrase.next_word in _IN_TITLES:
        for end in range(phrase.end, phrase.start + MAX_WORDS + 1):
            word = tokens.words[end]
            if word in SENTENCE_ENDS and tokens.words[end - 1] not in STOPS:
                return phrase.resized(end - phrase.start)
            if not word[0].isalnum() or (word in STOPS and word not in _IN_TITLES):
                break
    is_report = phrase.words[0] in known.STATES or phrase.words[0] in _NEWS
    return None if is_report and len(phrase.words) == 1 else phrase


def topic(phrase: Phrase) -> Phrase | None:
    return phrase if len(phrase.words) <= 3 and all(map(str.isalpha, phrase.words)) else None


def field(phrase: Phrase) -> Phrase | None:
    """A subject of study or a line of work."""
    is_verb = phrase.next_word in PRONOUNS or phrase.next_word in INDEFINITE
    if phrase.determiner or (is_verb and phrase.next_word not in ("i", "every")):
        return None
    return None if phrase.next_word in PREPOSITIONS - {"at", "in", "for", "to", "on"} else anything(phrase)


def project(phrase: Phrase) -> Phrase | None:
    if phrase.words[-1] in _NOT_PROJECTS or phrase.next_word in AUXILIARIES or phrase.determiner == "the":
        return None
    if len(phrase.words) == 1 and phrase.words[0] in known.SOFTWARE:
        return None
    is_task = phrase.words[0].endswith("ing") and not phrase.determiner and phrase.text.islower()
    return None if is_task else anything(phrase)
