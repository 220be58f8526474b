"""The default counter."""

import os
from functools import cache
from typing import TYPE_CHECKING

from .._kernels import BpeCounter
from ..errors import ConfigError
from .base import TokenCounter

DEFAULT_ENCODING = "o200k_base"
ENCODINGS = (DEFAULT_ENCODING, "cl100k_base")


def check_encoding(encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise ConfigError(f"encoding must be {' or '.join(map(repr, ENCODINGS))}, not {encoding!r}")
    return encoding


def read_data(encoding: str) -> bytes:
    # Importing pathlib or importlib.resources would take longer than loading the vocabulary does.
    with open(os.path.join(os.path.dirname(__file__), "data", f"{encoding}.bin"), "rb") as file:
        return file.read()


@cache
def _kernel(encoding: str) -> BpeCounter:
    return BpeCounter(encoding, read_data(encoding))


class ExactCounter(TokenCounter):
    """Gives the counts that tiktoken gives. Safe to share between threads."""

    def __init__(self, encoding: str = DEFAULT_ENCODING) -> None:
        self.encoding = check_encoding(encoding)
        self._kernel = _kernel(encoding)
        # A Python frame would add a third to a short count, so calls go straight to the kernel.
        if not TYPE_CHECKING and type(self).count is ExactCounter.count:
            self.count = self._kernel.count

    def count(self, text: str, /) -> int:
        return self._kernel.count(text)

    def __reduce__(self) -> tuple[type["ExactCounter"], tuple[str]]:
        return type(self), (self.encoding,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.encoding!r})"


_shared_counter = cache(ExactCounter)


def get_token_counter(encoding: str = DEFAULT_ENCODING) -> ExactCounter:
    """The shared exact counter for "o200k_base" or "cl100k_base"."""
    return _shared_counter(check_encoding(encoding))
