"""Rules compiled into one tree of words, so that a message is read once however many rules there are."""

import re
from collections.abc import Iterable, Iterator
from string import Formatter
from typing import NamedTuple

from cyrrus.errors import ConfigError
from cyrrus.memory.extraction.english import FILLERS, SPELLINGS, STOPS
from cyrrus.memory.extraction.kinds import KINDS, Kind, one_of
from cyrrus.memory.extraction.rules import Rule

#: How a phrase is said: "I work", "I do not work", "I no longer work".
PLAIN, NEGATED, CEASED = range(3)
_MOODS = {"not": NEGATED, "never": NEGATED, "no longer": CEASED, "used to": CEASED}
MOOD_WORDS = frozenset(marker.split()[0] for marker in _MOODS)

_PIECE = re.compile(r"\{[^{}]*\}|[()\[\]|]|[^\s(){}\[\]|]+|\S")
_CLOSERS = {"(": ")", "[": "]"}
_FOLD_ASCII = bytes(
    ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256)
)


class Ending(NamedTuple):
    """A rule as one of its phrases completes it."""

    rule: Rule
    #: The names of the phrase's placeholders, in order.
    names: tuple[str, ...]
    #: Which of them is the value, if any.
    value_at: int | None
    #: The kind of a placeholder that stands before the phrase's first word.
    subject: Kind | None
    #: The phrase tells of a change, which lasts even if it came about today.
    is_event: bool


class Node:
    __slots__ = ("endings", "kinds", "words")

    def __init__(self) -> None:
        self.words: dict[str, Node] = {}
        self.kinds: list[tuple[Kind, Node]] = []
        self.endings: dict[int, list[Ending]] = {}

    def child(self, step: str) -> "Node":
        if step[0] != "{":
            return self.words.get(step) or self.words.setdefault(step, Node())
        kind = _kind(step)
        for existing, node in self.kinds:
            if existing == kind:
                return node
        self.kinds.append((kind, Node()))
        return self.kinds[-1][1]


class Grammar:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.root = Node()
        #: The phrases that may follow a value, by its key.
        self.sequels: dict[str, Node] = {}
        self._cues: dict[bytes, set[bytes]] = {}
        self._has_cue_for_all = True
        for rule in rules:
            for phrase in [rule.phrases] if isinstance(rule.phrases, str) else rule.phrases:
                try:
                    for steps in _spell_out(iter(_PIECE.findall(phrase))):
                        self._add(rule, steps)
                except ValueError as error:
                    raise ConfigError(f"Rule {rule.key!r}, phrase {phrase!r}: {error}") from None

    def may_match(self, text: str) -> bool:
        """A quick test that most messages without a fact fail: both cue words of some phrase are there."""
        found = _rough_words(text)
        for word in self._cues.keys() & found:
            if not self._cues[word].isdisjoint(found):
                return True
        return not self._has_cue_for_all

    def _add(self, rule: Rule, steps: list[str]) -> None:
        names = tuple(step[1:-1].partition("|")[0] for step in steps if step[0] == "{")
        subject = _kind(steps.pop(0)) if steps and steps[0][0] == "{" and not rule.after else None
        if not steps or (steps[0][0] == "{" and not rule.after):
            raise ValueError("it needs a word before or straight after its first placeholder")
        mood, path = _without_mood(steps)
        node = self.sequels.setdefault(rule.after, Node()) if rule.after else self.root
        for step in path:
            node = node.child(step)
        is_event = rule.ends or any(step.endswith("ed") or step in ("got", "bought") for step in path)
        ending = Ending(rule, names, _value_position(rule, names), subject, is_event)
        node.endings.setdefault(mood, []).append(ending)
        if not rule.after:
            self._add_cues(path)

    def _add_cues(self, path: list[str]) -> None:
        """Note the phrase's first word, and the word or words that are least likely to come with it."""
        telling = [step for step in path[1:] if step[0].isalpha() and step not in _COMMON]
        heads = [heads for step in path if step[0] == "{" and (heads := _kind(step).heads)]
        literal = [step for step in path if step[0].isalpha()]
        partners = telling[:1] or (heads[0] if heads else literal[1:2] or literal)
        for first in self._rough_spellings(path[0]):
            cues = self._cues.setdefault(first, set())
            for partner in partners:
                cues.update(self._rough_spellings(partner))

    def _rough_spellings(self, word: str) -> list[bytes]:
        pieces = _rough_words(word)[:1]
        if not pieces:
            self._has_cue_for_all = False
        return pieces + _VARIANTS.get(word, [])


def _rough_words(text: str) -> list[bytes]:
    """The runs of ASCII letters and digits in lower case, several times as fast as a pattern finds them."""
    return text.encode("ascii", "replace").translate(_FOLD_ASCII).split()


def _variants() -> dict[str, list[bytes]]:
    """What shows of each word in the rough words of its other spellings: b"m" and b"im" for "am"."""
    variants: dict[str, list[bytes]] = {}
    for variant, standard in SPELLINGS.items():
        pieces = _rough_words(variant)
        variants.setdefault(standard[0], []).append(pieces[0])
        variants.setdefault(standard[-1], []).append(pieces[-1])
    return variants


_VARIANTS = _variants()
_COMMON = (STOPS - {"name", "names", "like", "from", "into", "died", "passed"}) | {"go", "take"}


def mood_at(words: list[str], at: int) -> tuple[int, int]:
    """The mood that the words at a position set, and how many they are."""
    if words[at] in _MOODS:
        return (PLAIN if words[at + 1] in ("only", "just") else NEGATED), 1
    marker = f"{words[at]} {words[at + 1]}"
    return (CEASED, 2) if marker in _MOODS else (PLAIN, 0)


def _without_mood(steps: list[str]) -> tuple[int, list[str]]:
    mood, path, at = PLAIN, [], 0
    padded = [*steps, ""]
    while at < len(steps):
        marked, length = mood_at(padded, at) if steps[at] in MOOD_WORDS else (PLAIN, 0)
        if length:
            mood = marked
            if path[-1:] == ["do"]:
                path.pop()
        elif steps[at] not in FILLERS or steps[at] in ("do", "only"):
            path.append(steps[at])
        at += length or 1
    return mood, path


def _spell_out(pieces: Iterator[str], closer: str = "") -> list[list[str]]:
    """Every sequence of words and placeholders that a phrase stands for."""
    finished: list[list[str]] = [[]] if closer == "]" else []
    current: list[list[str]] = [[]]
    for piece in pieces:
        if piece == closer:
            return finished + current
        if piece == "|":
            finished += current
            current = [[]]
            continue
        if piece in _CLOSERS:
            options = _spell_out(pieces, _CLOSERS[piece])
        elif piece in (")", "]", "{", "}"):
            raise ValueError(f"unmatched {piece!r}")
        else:
            options = [SPELLINGS.get(piece.lower(), [piece.lower()])]
        current = [before + option for before in current for option in options]
    if closer:
        raise ValueError(f"missing {closer!r}")
    return finished + current


def _kind(placeholder: str) -> Kind:
    name = placeholder[1:-1]
    if "|" in name:
        return one_of(frozenset(name.split("|")))
    if name not in KINDS:
        raise ValueError(f"{placeholder} is not one of the kinds {', '.join(sorted(KINDS))}")
    return KINDS[name]


def _value_position(rule: Rule, names: tuple[str, ...]) -> int | None:
    if "{" in rule.key or "{" in rule.value:
        for _, field, _, _ in Formatter().parse(rule.key + rule.value):
            if field is not None and field not in names:
                raise ValueError(f"it has no placeholder {{{field}}}")
    free = [at for at, name in enumerate(names) if f"{{{name}}}" not in rule.key]
    if not (free or rule.value or rule.ends):
        raise ValueError("it has no placeholder for the value, and the rule has no `value`")
    return free[-1] if free else None
