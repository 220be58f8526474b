"""Counting with tiktoken itself, on the vocabularies that cyrrus carries."""

from .base import TokenCounter
from .exact import DEFAULT_ENCODING, check_encoding, read_data

TYPE_CHECKING = False
if TYPE_CHECKING:
    import tiktoken

#: tiktoken's own patterns. It only hands them out together with a download.
PATTERNS = {
    "o200k_base": (
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
        r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "cl100k_base": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
}
# The first keeps a backtracking point for each space, and tiktoken panics at a million of them.
# The second matches the same text and keeps one for every few hundred.
_SPACES = r"\s+(?!\S)"
_SPACES_IN_STRIDES = r"(?:(?>\s{256})(?=\s\s))*\s+(?!\S)"


_encodings: dict[str, "tiktoken.Encoding"] = {}


def _load(encoding: str) -> "tiktoken.Encoding":
    from ..extras import needs_extra

    with needs_extra("tiktoken", "TiktokenCounter"):
        import tiktoken
    from .._kernels.counter import read_ranks

    return tiktoken.Encoding(
        encoding,
        pat_str=PATTERNS[encoding].replace(_SPACES, _SPACES_IN_STRIDES),
        mergeable_ranks=read_ranks(read_data(encoding)),
        special_tokens={},
    )


class TiktokenCounter(TokenCounter):
    """Counts with the real tiktoken, offline. The default counter gives the same counts faster."""

    def __init__(self, encoding: str = DEFAULT_ENCODING) -> None:
        self.encoding = check_encoding(encoding)
        if encoding not in _encodings:
            _encodings[encoding] = _load(encoding)
        self._encode = _encodings[encoding].encode_ordinary

    def count(self, text: str, /) -> int:
        return len(self._encode(text))
