"""A message as a list of words, without what it only quotes."""

import re

from .english import SPELLINGS
from .vocabulary import PETS, RELATIVES, SECRETS

# Unlike \w, this keeps the combining marks and joiners that names in many scripts need.
_LETTER = (
    r"[^\x00-/:-@\[-^`{-\xbf\u0964\u060c\u061f\u2000-\u200b\u200e-\u2bff\u3000-\u3004\u3008-\u3020"
    r"\ud800-\udfff\ufe00-\ufe0f\ufeff-\uff0f\uff1a-\uff20\ufff0-\uffff\U0001f000-\U0001faff\U000e0000-\U000e0fff]"
)
_TOKEN = re.compile(
    rf"{_LETTER}+(?:(?:[-'&/@=]|\.(?![Ii]\b|[Mm]y\b)|:(?=\d)|://){_LETTER}+)*(?:\+\+|#)?|[\S\n]"
)
# Starts with the dot and then looks back, because a search can skip to a literal first character.
_TITLE_DOT = re.compile(
    r"\.(?= [A-Z])(?:(?<=\b(?:Dr|Mr|Ms|St|Mt|Ft)\.)|(?<=\bMrs\.)|(?<=\bProf\.)|(?<=[a-z] [A-HJ-Z]\.))"
)
_MAY_QUOTE = re.compile(r"""["`>“«„「‘#~]|//|\n\n[ \t]|'(?<!\w')""")
# An unclosed quotation runs to the end, so that no opening mark is scanned from twice.
_QUOTED = re.compile(
    r"""
      (```|~~~).*?(?:\1|\Z)
    | ^[ ]{0,3}(?:>|\#|//)[^\n]*
    | (?<=\n\n)(?:(?:[ ]{4}|\t)[^\n]*\n?)+
    | (?<!\w)["`“«„「](?P<double>[^"`”“»」]*)["`”“»」]?
    | (?<!\w)['‘](?=[^\W\d])(?P<single>(?:[^'\n]|'(?=\w))*)'?
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SPLIT_CONTRACTION = re.compile(r"\b(i(?= (?:m|ve)\b)|(?:don|can|didn|won)(?= t\b)) ", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:i|im|my|me|we)\b", re.IGNORECASE)
_LONGEST_TITLE = 60

_OWNERS = PETS | RELATIVES | {"mom", "mum", "dad", "grandma", "grandpa"}
_REWRITES = SPELLINGS | {f"{owner}'s": [*SPELLINGS.get(owner, [owner]), "'s"] for owner in _OWNERS}
#: Closes the list, so that looking a few words ahead, or one behind the first, needs no bounds check.
_PADDING = ["\n"] * 4


class Tokens:
    """`words` are in lower case and standard spelling. `written` has each as the user wrote it."""

    __slots__ = ("mentions_secret", "words", "written")

    def __init__(self, text: str) -> None:
        text = text.replace("’", "'")
        if _MAY_QUOTE.search(text):
            text = _QUOTED.sub(_unquote, text)
        text = _TITLE_DOT.sub("", text)
        if " m " in text or " t " in text or " ve " in text:
            text = _SPLIT_CONTRACTION.sub(r"\1'", text)
        self.written: list[str] = _TOKEN.findall(text)
        self.words = " ".join(self.written).lower().split(" ")
        if not _REWRITES.keys().isdisjoint(self.words):
            self._respell()
        self.words += _PADDING
        self.written += _PADDING
        self.mentions_secret = not SECRETS.isdisjoint(self.words)

    def _respell(self) -> None:
        words: list[str] = []
        written: list[str] = []
        for word, original in zip(self.words, self.written, strict=False):
            if word in _REWRITES:
                standard = _REWRITES[word]
                words += standard
                written += standard if len(standard) > 1 else [original]
            else:
                words.append(word)
                written.append(original)
        self.words, self.written = words, written


def _unquote(match: re.Match[str]) -> str:
    """Keep a quoted name or title. Anything else is somebody else's words, or code."""
    inner = match["double"] or match["single"]
    if inner and len(inner) <= _LONGEST_TITLE and not _FIRST_PERSON.search(inner):
        return inner
    return " … "
