"""Users' own tokenizers as counters."""

from collections.abc import Callable, Sized
from functools import partial
from operator import index
from typing import Any

from ..errors import ConfigError
from .base import TokenCounter
from .exact import get_token_counter


class _FunctionCounter(TokenCounter):
    def __init__(self, count: Callable[[str], Any]) -> None:
        self._count = count

    def count(self, text: str, /) -> int:
        result = self._count(text)
        if not hasattr(result, "__index__") or result < 0:
            raise ConfigError(f"a tokenizer must count 0 or more tokens as an int, but gave {result!r:.60}")
        return index(result)


def as_counter(tokenizer: object = None) -> TokenCounter:
    """Make a counter of None (the default), an object with `count` or `encode`, or a function."""
    if tokenizer is None:
        return get_token_counter()
    if isinstance(tokenizer, TokenCounter):
        return tokenizer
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
    """The way to call `tokenizer` that neither rejects special tokens nor adds any."""
    from inspect import signature

    if hasattr(tokenizer, "encode_ordinary"):  # tiktoken
        return _synchronous(tokenizer.encode_ordinary)
    for setting in ("truncation", "padding"):  # Hugging Face, like add_special_tokens
        if isinstance(getattr(tokenizer, setting, None), dict):
            raise ConfigError(
                f"the tokenizer's {setting} would falsify counts: call its no_{setting}() first"
            )
    encode = _synchronous(tokenizer.encode)
    try:
        adds_special_tokens = "add_special_tokens" in signature(encode).parameters
    except ValueError:  # A native method need not declare its parameters.
        return encode
    return partial(encode, add_special_tokens=False) if adds_special_tokens else encode
