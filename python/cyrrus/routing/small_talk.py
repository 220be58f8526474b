"""Words that carry a conversation along without naming a topic."""

import re
from collections.abc import Collection
from functools import cache
from itertools import filterfalse

from ..search.encoder import LONGEST_TEXT
from ..search.query import Query
from ..search.stopwords import FOREIGN_TERMS, STOP_TERMS
from ..search.terms import keywords, terms

_REPLIES = """
yep yup ya yea nope nah sure alright right correct exactly absolutely definitely certainly indeed agreed maybe
perhaps good great fine nice cool perfect excellent awesome wonderful fantastic amazing lovely terrific super
better best sounds seems looks works suits ahead understood sorry well hmm um uh ah wow lol haha k
thx ty cheers appreciate grateful lot alot bunch help helpful assistance bye goodbye later
ja nein danke oui non merci gracias sí grazie obrigado да нет спасибо 好的 谢谢 可以 是的 对 はい ありがとう
"""
_FILLERS = """
need want like think guess see get go now else anything nothing everything something thing enough actually
instead still yet thats that'll that'd it'll dont moment 我要 我想
"""
_VALUES = """
one two three four five six seven eight nine ten eleven twelve first second third half quarter past around
pm o'clock noon midnight morning afternoon evening night today tonight tomorrow next day week weekend month
monday tuesday wednesday thursday friday saturday sunday
january february march april may june july august september october november december
"""

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)")


def to_the_point(query: Query) -> Query:
    """A message without its sentences of small talk, unless it has no others."""
    if len(query.text) > LONGEST_TEXT or len(sentences := _SENTENCE_BREAK.split(query.text)) == 1:
        return query
    kept = [sentence for sentence in sentences if topical(terms(sentence))]
    return Query(" ".join(kept)) if 0 < len(kept) < len(sentences) else query


def topical(all_terms: Collection[str]) -> list[str]:
    """The terms that could name a topic. "Yes, that sounds good" and "at 7 pm" have none."""
    return list(filterfalse(common_terms().__contains__, keywords(all_terms)))


@cache
def common_terms() -> frozenset[str]:
    # A longer number may be the name of something, as 404 is.
    digits = [*map(str, range(100)), *(f"0{number}" for number in range(10))]
    numbers = [number + ending for number in digits for ending in ("", "st", "nd", "rd", "th", "am", "pm")]
    return STOP_TERMS.union(FOREIGN_TERMS, numbers, terms(f"{_REPLIES} {_FILLERS} {_VALUES}"))
