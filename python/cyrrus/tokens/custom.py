"""Users' own tokenizers as counters."""

from __future__ import annotations

from ..errors import ConfigError
from .base import TokenCounter
from .exact import get_token_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sized
    from typing import Any


class _FunctionCounter(TokenCounter):
    def __init__(self, count: Callable[[str], Any]) -> None:
        self._count = count

    def count(self, text: str, /) -> int:
        result = self._count(text)
        if not hasattr(result, "__index__") or result < 0:
            raise ConfigError(f"a tokenizer must count 0 or more tokens as an int, but gave {result!r:.60}")
        return int(result)


def as_counter(tokenizer: object = None) -> TokenCounter:
    """Make a counter of None (the default), an object with `count` or `encode`, or a function."""
    if tokenizer is None:
        return get_token_counter()
    if isinstance(tokenizer, TokenCounter):
        return tokenizer
    if hasattr(tokenizer, "pre_tokenizer") and hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()  # From tokenizers 1.0 on, only a compiled one encodes.
    # Strings and lists have `count` or `encode` too, and a class has them unbound.
    if not isinstance(tokenizer, (str, bytes, list, tuple, type)):
        if callable(count := getattr(tokenizer, "count", None)):
            return _FunctionCounter(_synchronous(count))
        if callable(getattr(tokenizer, "encode", None)):
            encode = _text_encoder(tokenizer)
            return _FunctionCounter(lambda text: len(encode(text)))
        if callable(tokenizer):
            return _FunctionCounter(_synchronous(tokenizer))
    raise ConfigError(
        "tokenizer must be a counter such as get_token_counter('cl100k_base'), an object with "
        f"count(text) or encode(text), or a function from text to an int, not {tokenizer!r:.60}"
    )


def _synchronous(function: Callable[..., Any]) -> Callable[..., Any]:
    from inspect import iscoroutinefunction

    if iscoroutinefunction(function) or iscoroutinefunction(type(function).__call__):
        raise ConfigError("tokenizer must not be async")
    return function


def _text_encoder(tokenizer: Any) -> Callable[[str], Sized]:
    """The way to call `tokenizer` that neither rejects special tokens, nor adds or drops any tokens."""
    from inspect import signature

    if hasattr(tokenizer, "encode_ordinary"):  # tiktoken
        return _synchronous(tokenizer.encode_ordinary)
    encode = _synchronous(tokenizer.encode)
    try:
        parameters = signature(encode).parameters
    except ValueError:  # A native method need not declare its parameters.
        return encode
    # The rest is for Hugging Face's tokenizers.
    options: dict[str, object] = {"add_special_tokens": False} if "add_special_tokens" in parameters else {}
    for setting in ("truncation", "padding"):
        if setting in parameters and parameters[setting].default is ...:
            options[setting] = None
        elif isinstance(getattr(tokenizer, setting, None), dict):
            raise ConfigError(f"the tokenizer's {setting} would falsify counts: call no_{setting}() first")
    return lambda text: encode(text, **options)
