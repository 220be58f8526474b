"""Which characters count as the same, and which of them make up words.

This is the only source of character classes for matching: the Rust kernel has no Unicode
tables, and asks `describe` about each character the first time that it meets it.
"""

import re
import unicodedata
from collections.abc import Callable

#: A letter or digit of a script that puts spaces between its words.
WORD = "w"
#: Belongs to the character before it.
MARK = "m"
#: A mark whose place among its neighbours is not significant, so they are sorted.
ACCENT = "a"
SPACE = "s"
#: Stands alone: a symbol, or a letter of a script in which a word can start anywhere.
SINGLE = "x"

_LOOK_ALIKES = {
    **dict.fromkeys("‘’‛ʼ´\N{GREEK OXIA}", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‐‑‒−", "-"),
    **dict.fromkeys("\x85\u2028\u2029", "\n"),
    # Turkish pairs I with ı and İ with i, so no two of the four can be told apart.
    "ı": "i",
    "\N{OGHAM SPACE MARK}": " ",
    # As letters, these would join the name that they follow.
    "™": "™",
    "℠": "℠",
}
_OPTIONAL = re.compile(
    "[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"  # variation selectors
    "\u0307\u0345"  # the dot of İ and the iota of ᾳ: marks that one case has and the other lacks
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"  # Hebrew points
    "\u0640\u064b-\u0652\u0670]"  # Arabic stretching and short vowels
)
_UNSPACED = re.compile(
    "[\u0e00-\u109f"  # Thai, Lao, Tibetan, Myanmar
    "\u1100-\u11ff\uac00-\ud7ff"  # Hangul, whose particles join the word
    "\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9ff\uaa60-\uaadf"  # Khmer, Tai, Javanese
    "\u2e80-\ua4cf\uf900-\ufaff\U0001b000-\U0001b2ff\U00020000-\U0003ffff]"  # Han, kana, Yi
)
_SYLLABLE_TAIL = re.compile("[\u1160-\u11ff]")  # the vowel and final consonant of a Hangul syllable
_MANY_MARKS = re.compile(r"([^\w\s]{30})")


class CharacterTable(dict[int, str]):
    """A `str.translate` table that fills itself in, and that no text can grow without bound."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        if len(self) >= 0x10000:
            self.clear()
        translation = self[code] = self._translate(chr(code))
        return translation


def fold_character(character: str) -> str:
    """The decomposed, caseless spelling of one character; empty for one that is not seen."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if unicodedata.category(character) == "Cf":
        return ""
    caseless = _OPTIONAL.sub("", unicodedata.normalize("NFKD", character)).casefold()
    return "".join(_LOOK_ALIKES.get(letter, letter) for letter in unicodedata.normalize("NFKD", caseless))


def kind_of(letter: str) -> str:
    """The part that an already folded character plays in a word."""
    if letter <= " ":
        return SPACE
    category = unicodedata.category(letter)
    if category[0] == "M" or _SYLLABLE_TAIL.match(letter):
        return ACCENT if unicodedata.combining(letter) else MARK
    return WORD if category[0] in "LN" and not _UNSPACED.match(letter) else SINGLE


def describe(character: str) -> list[tuple[str, str, int]]:
    """What `character` folds to: each letter with its kind and its combining class."""
    return [(letter, kind_of(letter), unicodedata.combining(letter)) for letter in fold_character(character)]


FOLDED = CharacterTable(fold_character)


def fold(text: str) -> str:
    """Erase differences of case, width and normal form, and of typographic quotes and hyphens."""
    if text.isascii():
        return text.lower()
    letters = text.translate(FOLDED)
    # Composing takes quadratic time in a run of marks, so a run that no language has is cut up.
    return "".join([unicodedata.normalize("NFC", piece) for piece in _MANY_MARKS.split(letters)])
