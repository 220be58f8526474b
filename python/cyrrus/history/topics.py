"""The briefest summary: what a stretch of conversation was about."""

import re
from collections import Counter
from collections.abc import Sequence

from ..search.stopwords import STOP_TERMS
from ..search.terms import keywords, terms
from .conversation import Conversation
from .points import Point

_MOST_TOPICS = 12
# An even sample shows the topics as well as the whole does.
_SAMPLED_TEXTS = 32
_SAMPLED_CHARS = 400
_WORD = re.compile(r"[^\W\d_]{2,24}(?:['’]\w+)?")
_SMALL_TALK = frozenset(
    terms("""yes yeah sure okay ok thanks thank please hi hello hey great good fine sounds like need want
    help would could know think get got really also just else anything something one let well right find""")
)


def topics_point(conversation: Conversation, positions: Sequence[int]) -> list[Point]:
    """One line of the words that come up most, or none if there are no words."""
    roles, texts = conversation.roles, conversation.texts
    positions = [position for position in positions if roles[position] == "user"] or positions
    sample = positions[:: len(positions) // _SAMPLED_TEXTS + 1]
    words = Counter(
        _WORD.findall(" ".join([texts[position][:_SAMPLED_CHARS] for position in sample]).lower())
    )
    topics: dict[tuple[str, ...], str] = {}
    for word, _ in words.most_common():
        if word in STOP_TERMS:
            continue
        if (stems := tuple(keywords(terms(word)))) and _SMALL_TALK.isdisjoint(stems):
            topics.setdefault(stems, word)
            if len(topics) == _MOST_TOPICS:
                break
    if not topics:
        return []
    point = Point("topics", ", ".join(topics.values()))
    point.value = 2**9
    return [point]
