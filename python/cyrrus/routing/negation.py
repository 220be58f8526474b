"""Tells a topic that the user declines from one that they complain about.

"I don't want a refund" declines it, and "I didn't get a refund" asks for it. A slide that is
wrongly withheld costs more than one that is wrongly sent, so only known ways to decline count.
The matcher finds the cues; the cue's rule then reads the folded text on either side of it.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from .inflection import FUNCTION_WORDS

#: A rule reads this many characters to each side of its cue, so time is linear in the cues.
REACH = 80


class Refusal(NamedTuple):
    """Offsets in the folded text."""

    topic_start: int
    topic_end: int
    #: The start of the cue or of the topic, whichever is first.
    start: int
    clause_end: int


def _any(words: str | Iterable[str]) -> str:
    options = [option.strip() for option in words.split(",")] if isinstance(words, str) else sorted(words)
    return f"(?:{'|'.join(options)})"


def _compile(pattern: str) -> re.Pattern[str]:
    """A space in a pattern stands for any number of them."""
    return re.compile(pattern.replace(" ", "[\t ]+"))


_STOP = r"\n\r,.;:!?()—–。、"
_END = rf"(?![^\s{_STOP}])"
_GAP = r"[^\S\n]*"
_CLAUSE_END = re.compile(rf"[{_STOP}]|\s(?:-|but|and|so|because|just|i)\s|$")
_SENTENCE = re.compile(r"(?s:.*[\n.;!?。])?\s*")

# What is declined: "[talk about] [a] [full] refund [or a voucher]". Other verbs keep their objects,
# because "I don't want to lose my data" is about the data.
_PASSING_VERB = _any("""
    talk about, talking about, hear about, know about, ask about, ask for, think about, worry about,
    tell me about, bother with, go into, bring up, discuss, mention, mentioning, get(?! \\w+ed\\b), have, use,
    using, give, giving, send, show, showing, write, writing, include, including, add, offer, suggest,
    recommend, do, doing, run, running, make, issue, start, open, book, buy, order, request, provide, explain
""")
_DETERMINER = _any("a, an, the, any, another, more, your, my, our, this, that, these, those, help with")
_COMPLAINING = _any("know, have, see, understand, get, remember, recall, think, like, forget, recogni[sz]e")
_OTHER_WORDS = {"give", "send", "tell", "want", "need", "thank", r"\w+n't", r"(?:i|it|that|what)'\w+"}
_WORD = rf"(?!{_any(FUNCTION_WORDS | _OTHER_WORDS)}{_END})\.?[^-\s{_STOP}][^\s{_STOP}]*{_END}"
_THING = rf"(?:{_DETERMINER} ){{0,2}}{_WORD}(?: {_WORD}){{0,2}}"
_THINGS = rf"{_THING}(?:(?:, {_THING}){{0,3}},? n?or {_THING}){{0,2}}"
_DEED = rf"(?:{_PASSING_VERB} (?:me |us )?{_THINGS}|{_WORD}(?: n?or {_WORD})?)"

# What leads up to a cue, from the start of its sentence.
_CLAUSE = r"(?:.*[,:(—–-]\s*)?"
_SOFTLY = _any("please, pls, just, ok, okay, so, no, oh, well, actually, now, also, and, but, then, thanks")
_OPENING = rf"{_CLAUSE}(?:{_SOFTLY} )*"
_ANSWER = _any("""
    answer, explain, tell, give, show, write, reply, respond, describe, summari[sz]e, say, guess, solve, send,
    list, make, do (?:it|this|that), keep, use, try, translate, exchange, replace
""")
_COMMAND = rf"{_OPENING}(?:(?:can|could|would|will) you (?:{_SOFTLY} )*)?{_ANSWER}\b"
_WISH = (
    r"(?:.*\b)?(?:want|need|(?:'d|would) (?:like|rather)|prefer|meant?|ask(?:ed|ing)|looking for|'s about)\b"
)
# Nothing in the rest of the request may turn it into a question, a complaint or a second negation.
_PLAINLY = r"(?:(?!\b(?:how|why|if|whether|not|never|got|sent|gave|came|arrived|received|was|were)\b|n't).)*"
_REQUEST = rf"(?:{_COMMAND}|{_WISH}){_PLAINLY}"
_SPEAKER = (
    r"(?:i|we|im)(?:'m|'re|'d| am| are| would)? (?:(?:really|just|actually|definitely|also|do|still) )*"
)
_SUPPOSING = r"(?!.*(?:\b(?:if|when|why|whether|unless|case|not|never|do|mean)\b|n't)[^,]*\b(?:i|we)\b[^,]*$)"

# "I don't want my plan anymore" and "I don't want my order cancelled" are about the plan and the order.
_NOT_THEIR_OWN = r"(?! (?:my|our|this|these) [^,.;!?]*(?:any ?more|any longer|ed\b| to ))"
_NOT_ASKED = r"(?![^,.;!\n]*\?|[^.;!\n]*\b(?:right|do i|correct)\?)"
_POLITELY = rf",? (?:please|pls|thanks|thank you|for me)(?={_GAP}(?:[{_STOP}]|$|just\b))"
_NEEDED = _any("needed, necessary, required, wanted")


class _Rule:
    """`before` must match the sentence up to the cue, and `after` the text that follows it.

    One of them has the group `topic`. They are compiled on first use, which most programs never reach.
    """

    def __init__(self, before: str, after: str) -> None:
        self._sources = before, after
        self.looks_back = "<topic>" in before

    @cached_property
    def _before(self) -> re.Pattern[str]:
        return _compile(self._sources[0])

    @cached_property
    def _after(self) -> re.Pattern[str]:
        return _compile(self._sources[1])

    def read(self, text: str, start: int, end: int) -> Refusal | None:
        limit = end + REACH
        after = self._after.match(text, end, limit)
        if not after:
            return None
        sentence = _SENTENCE.match(text, max(0, start - REACH), start)
        before = sentence and self._before.fullmatch(text, sentence.end(), start)
        if not before:
            return None
        topic_start, topic_end = (after if after.lastgroup else before).span("topic")
        clause = _CLAUSE_END.search(text, max(end, topic_end), limit)
        return Refusal(topic_start, topic_end, min(start, topic_start), clause.start() if clause else end)


_OBJECT = rf"{_NOT_THEIR_OWN}{_NOT_ASKED} (?P<topic>to {_DEED}|{_THINGS})"
_BY_SPEAKER = rf"{_SUPPOSING}(?:{_OPENING}(?:do )?|.*\b{_SPEAKER})"
_AS_COMMAND = rf"{_OPENING}(?:(?:you can|can you|could you|let's) )?|{_REQUEST} (?:but|and) (?:{_SOFTLY} )*"
_ARTICLE = _any("una?, el, l[ao]s?, uma?, [ao]s?, une, de, du, des, les?, il, mi, hacer, hablar de")

_RULES = {
    """don't want, dont want, not want, don't need, dont need, not need, don't require, not require,
    don't wish, not wish, don't care about, not care about, won't need, won't be needing, not interested in,
    not looking for, not looking, not asking for, not asking about, not talking about, not here for,
    no longer need, no longer interested in""": [_Rule(_BY_SPEAKER, _OBJECT)],
    "don't wanna, dont wanna, rather not, prefer not to": [_Rule(_BY_SPEAKER, rf" (?P<topic>{_DEED})")],
    "no need, no need for, no need of, no interest in": [
        _Rule(rf"{_OPENING}(?:there's |there is |i have |we have )?", _OBJECT)
    ],
    "don't, dont, do not": [_Rule(_AS_COMMAND, rf" (?!{_COMPLAINING}\b|want|need|wanna)(?P<topic>{_DEED})")],
    """skip, omit, leave out, ignore, never mind, nevermind, never mind about, forget about, enough about,
    stop talking about""": [_Rule(_AS_COMMAND, rf" (?!(?:my|our|this|a|next)\b)(?P<topic>{_THINGS})")],
    "forget the": [_Rule(_AS_COMMAND, rf" (?P<topic>{_THINGS})")],
    "without, with no": [
        _Rule(_COMMAND + _PLAINLY, rf" (?P<topic>(?:{_PASSING_VERB} )?{_THINGS})"),
        _Rule(_OPENING, rf" (?P<topic>(?:{_PASSING_VERB} )?{_THINGS}),? (?:{_SOFTLY} )*{_ANSWER}\b"),
    ],
    "instead of, rather than, but not, and not, anything but": [_Rule(_REQUEST, rf" (?P<topic>{_THINGS})")],
    "not needed, not necessary, not required, isn't needed, isn't necessary, isn't required": [
        _Rule(rf"{_OPENING}(?P<topic>{_THING}) (?:is |are )?", _NOT_ASKED)
    ],
    """no quiero, no necesito, não quero, não preciso de, non voglio, ne veux pas, pas besoin, will kein,
    will keine, will keinen, möchte kein, möchte keine, möchte keinen, brauche kein, brauche keine,
    brauche keinen, не хочу, не нужен, не нужна, не нужно, не надо""": [
        _Rule(
            rf"{_OPENING}(?:(?:yo|eu|io|je|je n'ai|ich|я|мне) )?",
            rf"{_NOT_ASKED} (?P<topic>(?:{_ARTICLE} ){{0,2}}[^\s{_STOP}]+)",
        )
    ],
    "不要, 不需要, 不用, 不想, 不想要": [
        _Rule(r"(?:.*[,\s])?(?:我|我们|我們|请|請)?", rf"{_NOT_ASKED}(?![^{_STOP}]*[吗嗎])(?P<topic>\w\w?)")
    ],
}
_BY_CUE = {cue.strip(): rules for cues, rules in _RULES.items() for cue in cues.split(",")} | {
    ", not": [_Rule(_REQUEST, rf" (?P<topic>(?:about |for )?{_THINGS})")],
    # "No internet" is a complaint, so a bare "no" needs another sign.
    "no ": [
        _Rule(
            _OPENING,
            rf"(?P<topic>{_THINGS})(?:{_POLITELY}| {_NEEDED}|,? (?:just|only) {_ANSWER}\b)",
        ),
        _Rule(
            rf"{_CLAUSE}please,? |.*\b{_SPEAKER}(?:want|need) |{_COMMAND}{_PLAINLY}(?:,| but| and) ",
            rf"(?P<topic>{_THINGS})",
        ),
    ],
}

#: The phrases that can make a refusal, with how far before and after each its topic can be.
CUES = {cue: (REACH * rules[0].looks_back, REACH) for cue, rules in _BY_CUE.items()}
_RULES_BY_INDEX = tuple(_BY_CUE.values())


def refusal_at(text: str, start: int, end: int, cue: int) -> Refusal | None:
    """What the cue at `text[start:end]` declines, if anything."""
    for rule in _RULES_BY_INDEX[cue]:
        if refusal := rule.read(text, start, end):
            return refusal
    return None
