"""The default counter."""

import os

from .._kernels import BpeCounter
from ..errors import ConfigError
from .base import TokenCounter

DEFAULT_ENCODING = "o200k_base"
ENCODINGS = (DEFAULT_ENCODING, "cl100k_base")

_kernels: dict[str, BpeCounter] = {}
_counters: dict[str, "ExactCounter"] = {}


def check_encoding(encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise ConfigError(f"encoding must be {' or '.join(map(repr, ENCODINGS))}, not {encoding!r}")
    return encoding


def read_data(encoding: str) -> bytes:
    # Importing pathlib or importlib.resources would take longer than loading the vocabulary does.
    with open(os.path.join(os.path.dirname(__file__), "data", f"{encoding}.bin"), "rb") as file:
        return file.read()


class ExactCounter(TokenCounter):
    """Gives the counts that tiktoken gives. Safe to share between threads."""

    def __init__(self, encoding: str = DEFAULT_ENCODING) -> None:
        self.encoding = check_encoding(encoding)
        if encoding not in _kernels:
            _kernels.setdefault(encoding, BpeCounter(encoding, read_data(encoding)))
        self._kernel = _kernels[encoding]
        # Unless a subclass has its own `count`, calls go straight to the kernel, with no Python frame.
        if type(self).count is ExactCounter.count:
            self.count = self._kernel.count  # type: ignore[method-assign]

    def count(self, text: str, /) -> int:
        return self._kernel.count(text)

    def __reduce__(self) -> tuple[type["ExactCounter"], tuple[str]]:
        return type(self), (self.encoding,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.encoding!r})"


def get_token_counter(encoding: str = DEFAULT_ENCODING) -> ExactCounter:
    """The shared exact counter for "o200k_base" or "cl100k_base"."""
    if check_encoding(encoding) not in _counters:
        _counters.setdefault(encoding, ExactCounter(encoding))
    return _counters[encoding]
