"""Tells a topic that the user declines from one that they complain about.

"I don't want a refund" declines it, and "I didn't get a refund" asks for it. A slide that is
wrongly withheld costs more than one that is wrongly sent, so only known ways to decline count.
The matcher finds the cues; a cue's rules then read the folded text on either side of it.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from .inflection import FUNCTION_WORDS

#: A rule reads this many characters to each side of its cue, so time is linear in the cues.
_REACH = 80


class Refusal(NamedTuple):
    """Offsets in the folded text."""

    topic_start: int
    topic_end: int
    #: The start of the cue or of the topic, whichever is first.
    start: int
    clause_end: int


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]


def _any(options: str | Iterable[str]) -> str:
    return f"(?:{'|'.join(_listed(options) if isinstance(options, str) else sorted(options))})"


def _compile(pattern: str) -> re.Pattern[str]:
    """A space in a pattern stands for any number of them."""
    return re.compile(pattern.replace(" ", " +"))


_STOP = r"\n\r,.;:!?()—–。、"
_PIECE = rf"[^\s{_STOP}]"
_CLAUSE_END = re.compile(rf"[{_STOP}]|\s(?:-|but|and|so|because|just|i)\s|$")
_SENTENCE_START = re.compile(r"(?s:.*[\n.;!?。])?\s*")

# What is declined: "[talk about] [a] [full] refund [or a voucher]". Other verbs keep their objects,
# because "I don't want to lose my data" is about the data.
_PASSING_VERB = _any(r"""
    talk about, talking about, hear about, know about, ask about, ask for, think about, worry about,
    tell me about, bother with, bother, go into, bring up, discuss, mention, mentioning, get(?! \w+ed\b),
    have, use, using, give, giving, send, show, showing, see, write, writing, include, including, add, offer,
    suggest, recommend, do, doing, run, running, make, take, issue, start, open, book, buy, order, request,
    provide, explain, know, hear, tell(?= me (?:an?|any|another)\b)
""")
_DETERMINER = _any("""
    a, an, the, any, another, more, your, my, our, this, that, these, those, help with, anything about,
    (?:kind|sort|type) of, info(?:rmation)? (?:about|on)
""")
_NO_TOPIC = _any(
    {
        *FUNCTION_WORDS,
        *_listed(r"give, send, tell, want, need, thank, really, \w+n't, (?:i|it|that|what)'\w+"),
        *_listed("except, besides"),
    }
)
_WORD = rf"(?!-|{_NO_TOPIC}(?!{_PIECE}))\.?{_PIECE}+(?!{_PIECE})"


def _series(item: str, separator: str, most: int) -> str:
    """One or more items with separators between. The item is spelt once, as long patterns compile slowly."""
    return rf"(?<!{_PIECE})(?:(?:{separator}|(?<!{_PIECE})){item}){{1,{most}}}"


# A verb starts the next clause, even with no comma before it: "I don't want excuses refund me".
_SAME_THING = rf" (?!use\b|\.?{_PIECE}+ (?:me|us|it|my)(?!{_PIECE}))"
_THING = rf"(?:{_DETERMINER} ){{0,3}}{_series(_WORD, _SAME_THING, 3)}"
_THINGS = _series(_THING, r"(?:,? n?or|,(?=[^.;!?\n]{0,40} or )(?! (?:\w+ ){3})) ", 5)
# To fear something is to ask for help with it.
_FEARED = _any("""
    lose, miss, wait, pay, spend, risk, waste, break, get, end up, deal, fail, forget, crash, suffer, hurt,
    harm, kill, die, live, exist, wake, eat, feel, go on, relapse
""")
_DEED = rf"(?:{_PASSING_VERB} (?:me |us )?{_THINGS}|(?!{_FEARED}\b){_series(_WORD, ' n?or ', 2)})"
_GERUND = rf"(?:{_PASSING_VERB} (?:me |us )?)?{_THINGS}"

# What leads up to a cue, from the start of its sentence.
_SOFT_WORDS = "please, pls, just, ok, okay, so, no, oh, well, actually, now, also, and, but, then, thanks"
_SOFTLY = _any(_SOFT_WORDS)
_OPENING = rf"(?:.*[,:(—–-]\s*)?(?:{_SOFTLY} ){{0,3}}"
_ANSWER = _any("""
    answer, explain, tell, give, show, write, reply, respond, describe, summari[sz]e, say, guess, solve, send,
    list, make, do (?:it|this|that), keep, use, try, translate, exchange, replace
""")
_POLITE_WORDS = "can you, could you, would you, will you, you can, let's"
_POLITE_OPENING = rf"{_OPENING}(?:{_any(_POLITE_WORDS)} (?:{_SOFTLY} )?)?"
_WISH = _any("want, need, like, rather, prefer, meant?, ask, asked, asking, looking for, about, please")
# These turn a request into a question, a complaint or a second negation.
_PLAINLY = r"(?!.*(?:\b(?:how|why|if|whether|not|never|got|sent|gave|came|arrived|received|was|were)\b|n't))"
_COMMAND = rf"{_PLAINLY}(?={_POLITE_OPENING}{_ANSWER}\b).*"
_REQUEST = rf"{_PLAINLY}(?={_POLITE_OPENING}{_ANSWER}\b|.*\b{_WISH}\b).*"
_ADVERBS = _any("really, just, actually, definitely, honestly, also, do, still")
_SPEAKER = rf".*\b(?:i|we|im)(?:'m|'re|'d| am| are| would)? (?:{_ADVERBS} ){{0,3}}"
_HEDGE = r"(?:\b(?:if|when|why|whether|unless|case|not|never|do i|do we)\b|n't)"
_IN_EARNEST = rf"(?!.*{_HEDGE}(?!.*(?:,|\b(?:but|so|and|because)\b)))"
_BY_SPEAKER = rf"{_IN_EARNEST}(?:{_SPEAKER}|{_OPENING}(?:do )?)"
_AS_COMMAND = rf"{_POLITE_OPENING}|{_REQUEST} (?:but|and) (?:{_SOFTLY} )?"
_WANTING = "want, need"
_AS_ORDER = rf"{_OPENING}please,? |{_SPEAKER}{_any(_WANTING)} |{_COMMAND}(?:,| but| and) "

#: The only phrases in which these can end, apart from punctuation. The matcher passes over a cue
#: after any other word, so the common "I don't know" and "there is no ..." never reach a rule.
_ENDINGS = {
    _OPENING: _SOFT_WORDS,
    _AS_COMMAND: f"{_SOFT_WORDS}, {_POLITE_WORDS}",
    _AS_ORDER: f"{_SOFT_WORDS}, {_WANTING}",
}

# What may not follow a cue. "I don't want my plan anymore" and "I don't want the fee to rise" are
# about the plan and the fee, and so is "I don't want my plan, cancel it".
_NOT_ASKED = r"(?![^,.;!\n]*\?|[^.;!?\n]*\b(?:right|do i|correct)\?)"
_NOT_THEIR_OWN = rf"(?! (?:my|our|this|these) [^{_STOP}]*(?:more\b|longer\b|ed\b))"
_RIDDING = _any("cancel, stop, return, remove, delete, unsubscribe")
_NOT_TO_BE_RID_OF = rf"(?! (?:my|our|this|these|the|your) .*\b{_RIDDING}\b)"
_NOT_A_SUBJECT = rf"(?! (?!to )(?:{_PIECE}+ ){{1,4}}to )"
_NOT_A_TASK = r"(?! (?:my|our|this|a|next)\b)"
_COMPLAINING = _any("""
    know, have, see, hear, understand, get, receive, remember, recall, think, like, forget, recogni[sz]e,
    work, load, connect, sync, fit, match
""")
# "About my order, not delivered" reports a fault, where "about billing, not shipping" chooses a topic.
_FAILING = _any(r"""
    \w+[^\We]ed, able, sure, happy, sent, paid, found, working, getting, receiving, seeing, showing, loading,
    charging, connecting, syncing, starting, opening, responding, turning, arriving, updating
""")

_OBJECT = (
    rf"{_NOT_ASKED}{_NOT_THEIR_OWN}{_NOT_TO_BE_RID_OF}{_NOT_A_SUBJECT}"
    rf" (?P<topic>to {_DEED}|{_THINGS})"
)
_NO_THANKS = _any(
    [
        rf",? (?:please|pls|thanks|thank you|for me,? thanks)\s*(?:[{_STOP}]|$|just\b)",
        " (?:is )?(?:needed|necessary|required|wanted)",
        rf",? (?:just|only) {_ANSWER}\b",
    ]
)
_ARTICLE = _any("una?, el, l[ao]s?, uma?, [ao]s?, une, de, du, des, les?, il, mi, hacer, hablar de")


class _Rule:
    """`before` must match the sentence up to the cue, and `after` the text that follows it.

    One of them has the group `topic`. They are compiled on first use, which most rules never see.
    """

    def __init__(self, before: str, after: str) -> None:
        self._sources = before, after
        self.looks_back = "<topic>" in before
        self.endings = _ENDINGS.get(before)

    @cached_property
    def _before(self) -> re.Pattern[str]:
        return _compile(self._sources[0])

    @cached_property
    def _after(self) -> re.Pattern[str]:
        return _compile(self._sources[1])

    def read(self, text: str, start: int, end: int) -> Refusal | None:
        after = self._after.match(text, end, end + _REACH)
        sentence = after and _SENTENCE_START.match(text, max(0, start - _REACH), start)
        before = sentence and self._before.fullmatch(text, sentence.end(), start)
        if not (before and after):
            return None
        topic_start, topic_end = (before if self.looks_back else after).span("topic")
        clause = _CLAUSE_END.search(text, max(end, topic_end), end + _REACH)
        return Refusal(topic_start, topic_end, min(start, topic_start), clause.start() if clause else end)


def _cues(starts: str, ends: str) -> str:
    return ", ".join(f"{start} {end}" for start in _listed(starts) for end in _listed(ends))


_DO_NOT = """
    don't, dont, not, don't really, dont really, not really, don't actually, not actually, don't even,
    don't think i, won't, wouldn't
"""
_RULES = {
    _cues(_DO_NOT, "want, need, require, wish, care about, care for, be needing")
    + ", "
    + _cues("not, not really", "interested in, looking, looking for, asking for, asking about, talking about")
    + ", not here for": [_Rule(_BY_SPEAKER, _OBJECT)],
    "no longer need, no longer interested in": [_Rule(_BY_SPEAKER, _NOT_A_TASK + _OBJECT)],
    "don't wanna, dont wanna, rather not, prefer not to": [_Rule(_BY_SPEAKER, rf" (?P<topic>{_DEED})")],
    "no need, no need for, no need of, no interest in": [
        _Rule(rf"{_OPENING}(?:there's |there is |i have |we have )?", _OBJECT)
    ],
    _cues("you don't, you dont, you do not", "need to, have to"): [_Rule(_OPENING, rf" (?P<topic>{_DEED})")],
    "not about, isn't about": [
        _Rule(rf"{_OPENING}(?:this|it|that|my question)(?:'s| is)? ", rf"{_NOT_ASKED} (?P<topic>{_THINGS})")
    ],
    "don't, dont, do not": [
        _Rule(
            _AS_COMMAND,
            rf"(?<!\bi\sdon't){_NOT_ASKED}(?! (?:{_COMPLAINING}|care|wanna)\b) (?P<topic>{_DEED})",
        )
    ],
    "let's not, lets not": [_Rule(_OPENING, rf"(?! {_COMPLAINING}\b) (?P<topic>{_DEED})")],
    """skip, omit, leave out, ignore, avoid, never mind, nevermind, never mind about, forget the,
    forget about, enough about, stop talking about, stop mentioning, stop offering""": [
        _Rule(_AS_COMMAND, rf"{_NOT_A_TASK} (?P<topic>{_GERUND})")
    ],
    "without, with no": [
        _Rule(_COMMAND, rf" (?P<topic>{_GERUND})"),
        _Rule(_OPENING, rf" (?P<topic>{_GERUND}),? (?:{_SOFTLY} )?{_ANSWER}\b"),
    ],
    "instead of, rather than, but not, and not, anything but": [_Rule(_REQUEST, rf" (?P<topic>{_GERUND})")],
    _cues("not, isn't, aren't, won't be", "needed, necessary, required"): [
        _Rule(rf"{_OPENING}(?P<topic>{_THING}) (?:is |are )?", _NOT_ASKED)
    ],
    _cues("will, möchte, brauche", "kein, keine, keinen")
    + """, no quiero, no necesito, não quero, não preciso de, non voglio, ne veux pas, pas besoin,
    не хочу, не нужен, не нужна, не нужно, не надо""": [
        _Rule(
            rf"{_OPENING}(?:(?:yo|eu|io|je|je n'ai|ich|я|мне) )?",
            rf"{_NOT_ASKED} (?P<topic>(?:{_ARTICLE} ){{0,2}}{_PIECE}+)",
        )
    ],
    "不要, 不需要, 不用, 不想, 不想要": [
        _Rule(r"(?:.*[,\s])?(?:我|我们|我們|请|請)?", rf"{_NOT_ASKED}(?!等|{_PIECE}*[吗嗎])(?P<topic>\w\w?)")
    ],
}
_BY_CUE = {cue: rules for cues, rules in _RULES.items() for cue in _listed(cues)} | {
    ", not": [_Rule(_REQUEST, rf"(?! {_FAILING}\b) (?P<topic>(?:about |for )?{_THINGS})")],
    # "No internet" is a complaint, so a bare "no" needs another sign.
    "no ": [
        _Rule(_OPENING, rf"{_NOT_ASKED}(?P<topic>{_THINGS}){_NO_THANKS}"),
        _Rule(_AS_ORDER, rf"(?P<topic>{_THINGS})"),
    ],
}


def _only_after(rules: list[_Rule]) -> list[str] | None:
    if any(rule.endings is None for rule in rules):
        return None
    return sorted({word for rule in rules for word in re.findall("([a-z]+)(?:,|$)", rule.endings or "")})


#: The phrases that can make a refusal: how far before and after each its topic can be, and the
#: words that it can follow, if they are few.
CUES = {cue: (_REACH * rules[0].looks_back, _REACH, _only_after(rules)) for cue, rules in _BY_CUE.items()}
_RULES_BY_NUMBER = tuple(_BY_CUE.values())


def refusal_at(text: str, start: int, end: int, cue: int) -> Refusal | None:
    """What the cue with this number, found at `text[start:end]`, declines, if anything."""
    for rule in _RULES_BY_NUMBER[cue]:
        if refusal := rule.read(text, start, end):
            return refusal
    return None
