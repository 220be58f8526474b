"""Tells what users assert about themselves from what they ask, suppose or report."""

from collections.abc import Container, Iterator

from .english import (
    AUXILIARIES,
    CLAUSE_ENDS,
    PASSING,
    QUESTION_WORDS,
    SENTENCE_ENDS,
    WEEKDAYS,
    nouns,
    words,
)

# How far the word that frames them keeps the following words from being the user's own claim.
_NOWHERE, _CLAUSE, _SENTENCE, _MESSAGE = range(4)
_FRAMES = {
    **dict.fromkeys(words("if unless whether until wish maybe perhaps hope doubt lest"), _CLAUSE),
    **dict.fromkeys(
        words("""
            say says said saying tell tells told wrote writes ask asks asked claim claims claimed think thinks
            thought believe believes assume assumes assuming suppose supposing dreamt dreamed lied reads
            example e.g repeat spell type print text texted reply replied quote sentence phrase lyrics titled
        """),
        _SENTENCE,
    ),
    **dict.fromkeys(
        words("""
            pretend pretending imagine hypothetically hypothetical roleplay role-play roleplaying translate
            proofread paraphrase rephrase rewrite forwarded
        """),
        _MESSAGE,
    ),
}
#: With these before it, a verb of saying or thinking still carries the user's own claim.
_OWN_SOURCES = words("i doctor doctors allergist")
_OWN_VERBS = words("say said tell told think believe suppose says translate type write ask imagine")
#: A colon after these words introduces the user's own words. After others it may introduce anybody's.
_OWN_LABELS = words("""
    me myself note fyi btw ps update correction edit context background remember know info fact facts thing
    things question reminder important also sorry hi hello way profile details
""")
_PASTED = nouns("""
    email letter message text review post story essay paragraph passage sentence transcript dialogue bio
    script poem song grammar ticket comment document article resume character
""") | words("wrote said says writes summarize summarise")
#: Straight before "I", these make a question or a subordinate clause: "can I", "where I live".
_INVERTERS = AUXILIARIES | QUESTION_WORDS | words("whenever wherever once before after than or to far")
_DOUBTS = words("sure true mean certain that")
_DISPUTES = {("it", "true"), ("wrong", "that"), ("false", "that")}
#: Straight before "I" or "that", these leave open whether what follows is so: "I'm worried I have gout".
_HEDGES = words("""
    worried worry chance chances odds possible likely sign signs idea show shows noted posted case
""")
#: What is said after "in my novel" is true only there.
_FICTIONS = words("novel story game dream scenario script simulation exercise poem")
_JOKES = words("kidding joking jk")
_MARKS = frozenset(_FRAMES) | SENTENCE_ENDS | _DOUBTS | _HEDGES | _FICTIONS | words(", ; : but because since")
_LOOK = 12


def own_claims(message: list[str], openers: Container[str]) -> Iterator[int]:
    """The positions of the openers that stand where users speak for themselves."""
    if not _JOKES.isdisjoint(message) and _is_a_joke(message):
        return
    framed = _NOWHERE
    for at, word in enumerate(message):
        if word in openers:
            if not framed and not _is_subordinate(message, at):
                yield at
        elif word in _MARKS:
            if word in SENTENCE_ENDS:
                framed = _NOWHERE
            elif word in (",", ";", "but", "because", "since"):
                if framed == _CLAUSE and message[at + 1] not in ("and", "or"):
                    framed = _NOWHERE
            else:
                framed = max(framed, _reach(message, at))
                if framed == _MESSAGE:
                    return


def _is_subordinate(message: list[str], at: int) -> bool:
    if message[at] == "as":  # "As a nurse, I", but not "act as a nurse, I"
        return message[at - 1] not in CLAUSE_ENDS
    if message[at] != "i":
        return False
    if message[at - 1] == "time":
        return message[at - 2] in ("next", "last", "every", "each", "any", "the")
    if message[at - 1] == "as":
        return message[at - 2] in ("soon", "long")
    if message[at - 1] == "know":  # "How do I know I am pregnant"
        return message[at - 2] == "i" and message[at - 3] in AUXILIARIES
    return message[at - 1] in _INVERTERS or (message[at - 1] == "like" and message[at - 2] not in CLAUSE_ENDS)


def _reach(message: list[str], at: int) -> int:
    word, previous = message[at], message[at - 1]
    if word == ":":
        if previous in _OWN_LABELS or not (message[at + 1][0].isalpha() or message[at + 1] == "\n"):
            return _NOWHERE
        return _SENTENCE if _PASTED.isdisjoint(message[max(at - _LOOK, 0) : at]) else _MESSAGE
    if word in _FICTIONS:
        is_setting = message[at - 2] == "in" or (message[at - 2], previous) == ("for", "this")
        return _SENTENCE if is_setting or message[at + 1] == "where" else _NOWHERE
    if word in _HEDGES:
        is_aside = previous in ("no", "that", "any", "this", "which", "good", "great")  # "in that case I"
        return _CLAUSE if message[at + 1] in ("i", "that") and not is_aside else _NOWHERE
    if word in _DOUBTS:
        is_doubted = previous == "not" or (previous, word) in _DISPUTES
        return _CLAUSE if is_doubted else _NOWHERE
    if word in _OWN_VERBS and (previous in _OWN_SOURCES or message[at + 1] in ("me", "you")):
        return _NOWHERE if previous in _OWN_SOURCES or word == "tell" else _SENTENCE
    # Most of these words are also nouns or take other objects. They report only what follows closely.
    if _FRAMES[word] == _SENTENCE and not _reports(message, at):
        return _NOWHERE
    return _FRAMES[word]


def _reports(message: list[str], at: int) -> bool:
    for word in message[at + 1 : at + 6]:
        if word in ("i", "my", "we", "that", ":", "hi", "hello", "call"):
            return True
        if word in ("and", "but", "because", "since") or word in SENTENCE_ENDS:
            break
    return False


def _is_a_joke(message: list[str]) -> bool:
    return any(
        word == "jk" or (word in _JOKES and message[at - 1] in ("just", "only", "am", "was"))
        for at, word in enumerate(message)
    )


def rest_of_clause(message: list[str], at: int) -> list[str]:
    """The words from a position up to and including the one that ends their clause."""
    for end in range(at, at + _LOOK):
        word = message[end]
        if word in CLAUSE_ENDS or word in _INVERTERS:
            break
    return message[at : end + 1]


def is_asked(message: list[str], start: int, rest: list[str]) -> bool:
    """Whether the clause is itself the question, and not an aside in one: "any tips, I'm vegan?"."""
    return rest[-1] == "?" and message[start - 1] not in (",", "since", "because", "as", "that", "remember")


def is_reported(message: list[str], at: int) -> bool:
    """Whether the words from a position give those before them to somebody else: "she said", "says Ann"."""
    tag = rest_of_clause(message, at)
    if _SAYINGS.isdisjoint(tag) or tag[-1] not in SENTENCE_ENDS or not _OWN_SOURCES.isdisjoint(tag):
        return False
    return tag[0] in _SAYINGS or tag[-2] in _SAYINGS or tag[-3:-1] == ["told", "me"]


_SAYINGS = words("said says told wrote writes replied")


def is_withdrawn(message: list[str], start: int) -> bool:
    """Whether the claim follows an order to drop it: "forget that I live in Rome"."""
    at = start - 1 - (message[start - 1] == "that")
    if message[at] == "fact":
        at -= 2
    if message[at] not in ("forget", "delete", "remove", "erase"):
        return False
    is_request = message[at - 1] == "you" and message[at - 2] in ("can", "could", "please")
    return is_request or message[at - 1] in SENTENCE_ENDS or message[at - 1] in (",", "please", "now")


def is_qualified(message: list[str], at: int) -> bool:
    """Whether what follows narrows a denial: "on Sundays" and "very well" do, "at all" does not."""
    return message[at] in _QUALIFIERS and _EMPHASES.isdisjoint(message[at + 1 : at + 3])


_QUALIFIERS = words("""
    that who on at in to with without after before during when very well fluently except besides other apart
""")
_EMPHASES = words("all any much fact general honest moment present passion least slightest speak why")


def is_passing(rest: list[str]) -> bool:
    """Whether the clause ties itself to one occasion: "today", "this week", "on Friday"."""
    if not PASSING.isdisjoint(rest):
        return True
    return ("this" in rest or "next" in rest or "on" in rest) and not _OCCASIONS.isdisjoint(rest)


_OCCASIONS = words("week weekend morning afternoon evening time trip") | {
    day for day in WEEKDAYS if not day.endswith("s")
}
