"""The briefest summary: what a stretch of conversation was about."""

import re
from collections import Counter
from collections.abc import Sequence

from ..search.terms import keywords, terms
from .entries import Entry
from .points import Point

_MOST_TOPICS = 12
# An even sample shows the topics as well as the whole does.
_SAMPLED_ENTRIES = 128
_SAMPLED_CHARS = 400
_WORD = re.compile(r"[^\W\d_]{2,24}(?:['’]\w+)?")
_SMALL_TALK = frozenset(
    terms("""yes yeah sure okay ok thanks thank please hi hello hey great good fine sounds like need want
    help would could know think get got really also just else anything something one let well right find""")
)


def topics_point(entries: Sequence[Entry]) -> list[Point]:
    """One line of the words that come up most, or none if there are no words."""
    sample = entries[:: len(entries) // _SAMPLED_ENTRIES + 1]
    sample = [entry for entry in sample if entry.role == "user"] or entries[-_SAMPLED_ENTRIES:]
    words = Counter(_WORD.findall(" ".join([entry.text[:_SAMPLED_CHARS] for entry in sample]).lower()))
    topics: dict[tuple[str, ...], str] = {}
    for word, _ in words.most_common():
        if (stems := tuple(keywords(terms(word)))) and _SMALL_TALK.isdisjoint(stems):
            topics.setdefault(stems, word)
            if len(topics) == _MOST_TOPICS:
                break
    if not topics:
        return []
    point = Point("topics", ", ".join(topics.values()))
    point.value = 2**9
    return [point]
