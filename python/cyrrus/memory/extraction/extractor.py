"""Reads statements from a message by walking its words through the rules."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from .english import (
    AUXILIARIES,
    CLAUSE_ENDS,
    FILLERS,
    REQUEST_VERBS,
    SENTENCE_ENDS,
    is_number,
    words,
)
from .grammar import (
    CEASED,
    MOOD_WORDS,
    NEGATED,
    PLAIN,
    Ending,
    Grammar,
    Node,
    mood_at,
)
from .keys import is_essential, slot_of
from .phrases import MAX_WORDS, Phrase, noun_phrase, with_qualifier
from .rules import RULES, Rule
from .statements import Statement, reconcile
from .tokens import Tokens
from .vocabulary import COMMANDS, RELATIVES
from .voice import is_asked, is_passing, is_qualified, is_reported, is_withdrawn, own_claims, rest_of_clause

_MAX_LENGTH = 80
_LONG_RUN = 32
#: A long number, an address, or a long run that mixes letters and digits as keys do.
_CONFIDENTIAL = re.compile(rf"\d{{5}}|\d{{3}}[ -]\d\d|[@=]|://|\d\S{{12}}|\S{{12}}\d|\S{{{_LONG_RUN}}}")
_SEPARATORS = words(", and & or nor but plus")
_HESITATIONS = words(", - – — sorry oops no wait actually er")
_AMENDS = {("i", "mean"), ("i", "meant"), ("or", "rather"), ("make", "that")}
_CONTRASTS = words("not over to instead rather")
#: By the mood of the user's words: the mood of the phrases that they match, and whether they affirm those.
_READINGS = {
    PLAIN: [(PLAIN, True)],
    NEGATED: [(NEGATED, True), (PLAIN, False)],
    CEASED: [(CEASED, True), (PLAIN, False), (NEGATED, True)],
}
_CHANGES = words("now instead nowadays switched")
#: After a comma these verbs more often give an order than go on with "I": "I love jazz, play Coltrane".
_ALSO_COMMANDS = words("play use speak read draw write teach sing go like")
_AVERSIONS = ("user_dislike", "user_avoids")
_MAX_SKIPPED = 4
_MAX_LIST = 30
#: Reading stops here, so that one pasted document cannot fill a vault.
_MAX_STATEMENTS = 200
_AFTER_VERB_OR_SUBJECT = AUXILIARIES | words("a an the my me us it them you this")
_THIRD_PERSON = words("""
    says said thinks knows wants needs loves likes hates enjoys prefers lives owns speaks eats takes makes
    gets goes keeps uses teaches
""")
_VERBS_OR_NOUNS = words("plays drinks drives works watches studies reads cooks prefer love hate enjoy eat")


class _Match(NamedTuple):
    endings: list[Ending]
    phrases: tuple[Phrase, ...]
    end: int
    #: False for the negation of a phrase.
    affirms: bool
    #: The node and mood in which the last placeholder was read, from where a list goes on.
    fork: Node | None
    mood: int


class FactExtractor:
    """Learns lasting facts from a user's own words. Of two placeholders, the earlier is tried first."""

    def __init__(self, rules: Iterable[Rule] = RULES) -> None:
        self._grammar = _default_grammar() if rules is RULES else Grammar(rules)

    def read(self, text: str) -> Sequence[Statement]:
        """What the text says about its writer, in order."""
        if not self._grammar.gate.lets_through(text):
            return ()
        return _Reading(self._grammar, Tokens(text)).statements()


async def extract_facts(text: str) -> dict[str, str]:
    """The facts in `text` by key. Several values of a key are joined with ", "."""
    values: dict[str, list[str]] = {}
    for (key, _), value in reconcile(FactExtractor().read(text), {}).items():
        if value is not None:
            values.setdefault(key, []).append(value)
    return {key: ", ".join(found) for key, found in values.items()}


@cache
def _default_grammar() -> Grammar:
    return Grammar(RULES)


class _Reading:
    """One pass over one message."""

    __slots__ = ("found", "grammar", "tokens", "words")

    def __init__(self, grammar: Grammar, tokens: Tokens) -> None:
        self.grammar = grammar
        self.tokens = tokens
        self.words = tokens.words
        self.found: list[Statement] = []

    def statements(self) -> list[Statement]:
        openers = self.grammar.root.words
        done = 0
        for start in own_claims(self.words, openers):
            if start >= done:
                mood = NEGATED if self.words[start - 1] in ("not", "never") else PLAIN
                match = self._walk(openers[self.words[start]], start + 1, mood, (), None)
                if match and self.words[start - 1] in ("that", "forget") and is_withdrawn(self.words, start):
                    if match.affirms:
                        self._record(match._replace(affirms=False), start)
                elif match and self._record(match, start):
                    done = self._follow(match, start) - 1
                    if len(self.found) >= _MAX_STATEMENTS:
                        break
        return self.found

    def _walk(
        self, node: Node, at: int, mood: int, phrases: tuple[Phrase, ...], fork: Node | None
    ) -> _Match | None:
        """The match that goes on from a node: by a word if one fits, else by a placeholder, else none."""
        words = self.words
        ahead, mood_ahead = at, mood
        for _ in range(_MAX_SKIPPED):
            word = words[ahead]
            child = node.words.get("am" if word == "be" and mood_ahead == CEASED else word)
            if child and (match := self._walk(child, ahead + 1, mood_ahead, phrases, fork)):
                return match
            if word in FILLERS:
                ahead += 1
            elif word in MOOD_WORDS and (marker := mood_at(words, ahead))[1]:
                mood_ahead = marker[0]
                at = ahead = ahead + marker[1]
            else:
                break
        if node.kinds and (match := self._fill(node, at, mood_ahead, phrases)):
            return match
        if not node.endings:
            return None
        if mood == NEGATED and "anymore" in rest_of_clause(words, at):
            mood = CEASED
        for written_as, affirms in _READINGS[mood]:
            if written_as in node.endings:
                return _Match(node.endings[written_as], phrases, at, affirms, fork, mood)
        return None

    def _fill(self, node: Node, at: int, mood: int, phrases: tuple[Phrase, ...]) -> _Match | None:
        phrase = noun_phrase(self.tokens, at)
        while phrase.words:
            head = phrase.words[-1]
            for (read, heads, _), child in node.kinds:
                if (head in heads or not heads) and (value := read(phrase)):
                    match = self._walk(child, value.end, mood, (*phrases, value), node)
                    if match:
                        return match
            if "of" not in phrase.words:
                break
            phrase = phrase.resized(phrase.words.index("of"))  # "a mother of three" is a mother
        return None

    def _record(self, match: _Match, start: int) -> bool:
        """Add the statements of a match, unless its clause takes them back. Says whether any was added."""
        rest = rest_of_clause(self.words, match.end)
        if is_asked(self.words, start, rest):
            return False
        if rest[-1] == "," and is_reported(self.words, match.end + len(rest)):
            return False
        count = len(self.found)
        is_narrow = is_qualified(self.words, match.end)
        for ending in match.endings:
            rule = ending.rule
            if len(rest) > 1 and is_passing(rest) and not (ending.is_event or is_essential(rule.key)):
                continue
            phrases = match.phrases
            if is_narrow:
                if match.affirms and rule.key in _AVERSIONS and phrases:
                    # To hate "dogs that bark" is not to hate dogs.
                    if whole := with_qualifier(phrases[-1]):
                        phrases = (*phrases[:-1], whole)
                    elif not is_essential(rule.key):
                        continue
                elif match.mood == NEGATED or (rule.ends and "no" in self.words[start : match.end - 1]):
                    continue
            if ending.subject:
                subject = self._subject(start)
                if not (subject := subject and ending.subject.read(subject)):
                    continue
                phrases = (subject, *phrases)
            if match.affirms or not rule.ends:
                is_change = rule.several and not _CHANGES.isdisjoint(self.words[start : match.end + 1])
                self._state(ending, phrases, match.affirms and not rule.ends, is_change)
        return len(self.found) > count

    def _state(
        self, ending: Ending, phrases: tuple[Phrase, ...], holds: bool, is_change: bool = False
    ) -> None:
        rule, names, value_at = ending[:3]
        for phrase in phrases:
            if not COMMANDS.isdisjoint(phrase.words):
                return
        if rule.value:
            value = rule.value.format_map({n: p.text for n, p in zip(names, phrases, strict=True)})
        else:
            value = "" if value_at is None else phrases[value_at].text
        key = rule.key
        if "{" in key:
            key = key.format_map({n: "_".join(p.words) for n, p in zip(names, phrases, strict=True)})
        is_plain = len(value) < _LONG_RUN and value.replace(" ", "").isalpha()  # spares most the search
        if (
            len(key) > _MAX_LENGTH
            or len(value) > _MAX_LENGTH
            or (not is_plain and _CONFIDENTIAL.search(value))
        ):
            return
        slot = slot_of(key, value) if rule.several else ""
        self.found.append(Statement(key, value, slot, holds, is_change))

    def _subject(self, end: int) -> Phrase | None:
        """The phrase that fills its clause up to a position."""
        for start in range(end - 1, max(end - MAX_WORDS, 0) - 1, -1):
            if self.words[start - 1] in CLAUSE_ENDS or self.words[start - 1] == "think":
                phrase = noun_phrase(self.tokens, start)
                return phrase if phrase.words and phrase.end == end and self.words[start - 1] != "i" else None
        return None

    def _follow(self, match: _Match, start: int) -> int:
        """Read what goes on from a match without naming the user again. Gives the position reached."""
        for _ in range(_MAX_LIST):
            if self.words[match.end] in SENTENCE_ENDS:
                break
            following = (
                self._amendment(match)
                or self._sequel(match)
                or self._next_verb(match, start)
                or self._next_item(match)
            )
            if not (following and self._record(following, start)):
                self._contrast(match)
                break
            match = following
        return match.end

    def _amendment(self, match: _Match) -> _Match | None:
        """As in "Rome, I mean Milan" and "not Bob, it's Rob". The value that it replaces is ended."""
        words, at = self.words, match.end
        if words[at] not in _HESITATIONS and words[at + 1] not in ("mean", "meant", "rather", "is"):
            return None
        while words[at] in _HESITATIONS:
            at += 1
        pair = words[at], words[at + 1]
        if pair in _AMENDS or (
            pair == ("it", "is") and not match.affirms and match.endings[0].rule.key == "user_name"
        ):
            at += 2 + (words[at + 2] == ",")
        elif (
            at < match.end + 2
            or words[at - 1] != ","
            or not (is_number(words[at]) or self.tokens.written[at][0].isupper())
        ):
            return None  # "Rome, sorry, Milan", but not "Rome, sorry, typo"
        if words[at] in FILLERS:  # "I mean really allergic" only insists.
            return None
        item = match.fork and self._walk(match.fork, at, PLAIN, match.phrases[:-1], None)
        if not item or item.endings != match.endings or words[item.end] not in CLAUSE_ENDS:
            return None
        if match.affirms:
            self._state(match.endings[0], match.phrases, holds=False)
        return item

    def _sequel(self, match: _Match) -> _Match | None:
        """As in "a nurse at Oakmill"."""
        node = self.grammar.sequels.get(self.found[-1].key)
        return self._walk(node, match.end, PLAIN, (), None) if node and self.found[-1].holds else None

    def _after_separator(self, at: int) -> int | None:
        if self.words[at] in ("years", "year") and self.words[at + 1] == "old":
            at += 2
        if self.words[at] not in _SEPARATORS:
            return None
        return at + 2 if self.words[at + 1] in _SEPARATORS else at + 1

    def _next_verb(self, match: _Match, start: int) -> _Match | None:
        """As in "I'm 34 and live in Leeds"."""
        at = self._after_separator(match.end)
        if at is None or self.words[start] != "i":
            return None
        if self.words[at - 1] == "," and self.words[at] in _ALSO_COMMANDS:
            return None
        mood = match.mood if self.words[at - 1] in ("or", "nor") else PLAIN
        following = self._walk(self.grammar.root.words["i"], at, mood, (), None)
        # One word alone is an item of a list: "I hate running and dance".
        return following if following and following.end > at + 1 else None

    def _next_item(self, match: _Match) -> _Match | None:
        """As in "olives, figs and dates"."""
        at = self._after_separator(match.end)
        if at is None or match.fork is None or (self.words[at - 1] == "but" and match.affirms):
            return None
        mood = PLAIN if self.words[at - 1] == "but" or self.words[at] in ("just", "only") else match.mood
        item = self._walk(match.fork, at, mood, match.phrases[:-1], None)
        if item is None or not item.phrases or self.words[item.end] in _AFTER_VERB_OR_SUBJECT:
            return None
        if self.words[at] in REQUEST_VERBS or self._is_about_another(at, item.end):
            return None
        rule = item.endings[0].rule
        if not rule.several and (rule is match.endings[0].rule or rule.key == "user_name"):
            return None
        if not item.affirms and self.words[at - 1] == "and" and rule is not match.endings[0].rule:
            return None  # "I'm not vegan and allergic to nuts" does not deny the allergy.
        is_remark = self.words[at - 1] == "," and self.words[item.end] not in _SEPARATORS
        if is_remark and not (item.affirms and (is_essential(rule.key) or rule is not match.endings[0].rule)):
            return None
        return item

    def _is_about_another(self, start: int, end: int) -> bool:
        """Whether what looks like an item opens a clause of its own: "and Anna speaks German"."""
        words = self.words
        if not _THIRD_PERSON.isdisjoint(words[start + 1 : end + 1]):
            return True
        if not _VERBS_OR_NOUNS.isdisjoint(words[start + 1 : end - 1]):
            return True
        is_relative = words[start] in ("my", "our") and words[start + 1] in RELATIVES
        return is_relative and (words[end - 1] not in RELATIVES or words[end] in ("too", "to", "as"))

    def _contrast(self, match: _Match) -> None:
        """End the value that a match is set against, as in "coffee, not tea"."""
        at = match.end + (self.words[match.end] in (",", "but"))
        if self.words[at] in _CONTRASTS and match.endings[0].rule.several and match.affirms and match.phrases:
            other = noun_phrase(self.tokens, at + 1 + (self.words[at + 1] in ("of", "than")))
            if other.words and (self.words[at] != "to" or match.endings[0].rule.key == "user_preference"):
                self._state(match.endings[0], (*match.phrases[:-1], other), holds=False)
