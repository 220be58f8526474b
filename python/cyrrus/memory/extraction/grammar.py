"""Rules compiled into one tree of words, so that a message is read once however many rules there are."""

import re
from collections.abc import Iterable, Iterator
from string import Formatter
from typing import NamedTuple

from ...errors import ConfigError
from .english import FILLERS, SPELLINGS
from .gate import Gate
from .kinds import KINDS, Kind, one_of
from .rules import Rule

#: How a phrase is said: "I work", "I do not work", "I no longer work".
PLAIN, NEGATED, CEASED = range(3)
_MOODS = {"not": NEGATED, "never": NEGATED, "no longer": CEASED, "used to": CEASED}
MOOD_WORDS = frozenset(marker.split()[0] for marker in _MOODS)

_PIECE = re.compile(r"\{[^{}]*\}|[()\[\]|]|[^\s(){}\[\]|]+|\S")
_CLOSERS = {"(": ")", "[": "]"}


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
        self.gate = Gate()
        for rule in rules:
            for phrase in [rule.phrases] if isinstance(rule.phrases, str) else rule.phrases:
                try:
                    for steps in _spell_out(iter(_PIECE.findall(phrase))):
                        self._add(rule, steps)
                except ValueError as error:
                    raise ConfigError(f"Rule {rule.key!r}, phrase {phrase!r}: {error}") from None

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
            kinds = [_kind(step) for step in path if step[0] == "{"]
            self.gate.admit(path, (kinds[0].heads or kinds[0].marks) if kinds else frozenset())


def mood_at(words: list[str], at: int) -> tuple[int, int]:
    """The mood that the words at a position set, and how many they are."""
    if words[at] in _MOODS:
        return (PLAIN if words[at + 1] in ("only", "just") else NEGATED), 1
    marker = f"{words[at]} {words[at + 1]}"
    return (CEASED, 2) if marker in _MOODS else (PLAIN, 0)


def _without_mood(steps: list[str]) -> tuple[int, list[str]]:
    path: list[str] = []
    mood, at = PLAIN, 0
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
