"""A quick test that spares most messages without a fact from being read.

It errs only by letting a message through: each phrase is known by its first two words and one telling word.
"""

from collections.abc import Iterable
from itertools import compress, count

from .english import FILLERS, SPELLINGS, STOPS, words

_FOLD = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_COMMON = (STOPS - words("name names like from into died passed")) | words("go take")
#: How far after a phrase's first word its telling word may stand.
_REACH = 24


def _rough_words(text: str) -> list[bytes]:
    """The runs of ASCII letters and digits in lower case, several times as fast as a pattern finds them."""
    return text.encode("ascii", "replace").translate(_FOLD).split()


def _variants() -> dict[str, list[bytes]]:
    """What shows of each word in its other spellings: b"m" and b"im" for "am"."""
    variants = {"am": [b"be"]}  # "I used to be"
    for variant, standard in SPELLINGS.items():
        pieces = _rough_words(variant)
        variants.setdefault(standard[0], []).append(pieces[0])
        variants.setdefault(standard[-1], []).append(pieces[-1])
    return variants


_VARIANTS = _variants()


def _spellings(spelled: Iterable[str]) -> set[bytes]:
    return {rough for word in spelled for rough in _rough_words(word)[:1] + _VARIANTS.get(word, [])}


#: After these, a phrase's second word may still come.
_PASSED_OVER = _spellings(FILLERS | words("not never no used"))


class _Opening:
    """The telling words of the phrases that share a first word."""

    __slots__ = ("by_second_word", "of_all", "of_open")

    def __init__(self) -> None:
        self.by_second_word: dict[bytes, set[bytes]] = {}
        #: Of the phrases whose second word could be any.
        self.of_open: set[bytes] = set()
        self.of_all: set[bytes] = set()


class Gate:
    def __init__(self) -> None:
        self._openings: dict[bytes, _Opening] = {}
        self._admits_all = False

    def admit(self, path: list[str], marks: frozenset[str]) -> None:
        """Let through what may match these words and placeholders. A value holds one of `marks`, if any."""
        literal = [step for step in path if step[0].isalpha()]
        if literal[:1] != path[:1] or not all(word[:1].isascii() for word in (*literal, *marks)):
            self._admits_all = True
            return
        uncommon = [word for word in literal[1:] if word not in _COMMON]
        telling = _spellings(uncommon[-1:] or marks or literal[-1:])
        has_second = path[0].isascii() and path[0].isalpha() and len(literal) > 1 and literal[1] == path[1]
        for first in _spellings(path[:1]):
            opening = self._openings.get(first) or self._openings.setdefault(first, _Opening())
            opening.of_all |= telling
            if has_second and first == path[0].encode():
                for second in _spellings(path[1:2]):
                    opening.by_second_word.setdefault(second, set()).update(telling)
            else:
                opening.of_open |= telling

    def lets_through(self, text: str) -> bool:
        found = _rough_words(text)
        openings = self._openings
        if openings.keys().isdisjoint(found):
            return self._admits_all
        found.append(b"")
        for at in compress(count(), map(openings.__contains__, found)):
            opening, second, near = openings[found[at]], found[at + 1], found[at : at + _REACH]
            telling = opening.of_all if second in _PASSED_OVER else opening.by_second_word.get(second)
            if (telling and not telling.isdisjoint(near)) or not opening.of_open.isdisjoint(near):
                return True
        return self._admits_all
