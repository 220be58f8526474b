"""The words that a fact came from."""

import re

from ..records import FactChanges, FactId
from ..text import sentences

_MAX_CHARS = 300
_SECRET = re.compile(
    r"pass(?:word|code|phrase)|secret|token|\b(?:key|pin|cvv|ssn|otp)\b|\d(?:[ -]?\d){5}|\S{24}"
)


def sources_of(facts: FactChanges, message: str) -> dict[FactId, str]:
    """For each new value, the message or, if that is long or holds a secret, the sentence that states it.

    A source outlives the history window, so it must not keep what no fact would.
    """
    values = {fact: value for fact, value in facts.items() if value}
    if len(message) <= _MAX_CHARS and not _SECRET.search(message.lower()):
        return dict.fromkeys(values, message)
    sources = {}
    for fact, value in values.items():
        if (at := message.find(value)) >= 0:
            nearby = sentences(message[max(at - _MAX_CHARS // 2, 0) : at + len(value) + _MAX_CHARS // 2])
            sentence = next((each for each in nearby if value in each), value)
            sources[fact] = value if _SECRET.search(sentence.lower()) else sentence
    return sources
