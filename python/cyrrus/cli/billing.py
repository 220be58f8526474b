"""What requests cost under a provider's prompt cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ..chat import Prompt
from ..tokens import get_token_counter
from ..tokens.base import MESSAGE_TOKENS

#: Providers match prefixes in steps of about 128 tokens.
_BLOCK_CHARACTERS = 512

#: The end of a prefix: a message's index, and so many characters of its content.
Cut = tuple[int, int]


@dataclass(frozen=True, slots=True)
class CacheTerms:
    #: The share taken off the price of a token that is read from the cache.
    discount: float = 0.9
    #: Shorter prefixes are not cached.
    minimum: int = 1024
    #: The price of a token written to the cache. Where it is over 1, only marked prefixes are written.
    write_price: float = 1.0


class Bill:
    """Adds up requests, in full-price tokens. The cache is shared by all sessions and never expires."""

    def __init__(self, terms: CacheTerms) -> None:
        self._terms = terms
        self._cached: set[int] = set()
        self.tokens = self.read = self.written = 0

    @property
    def cost(self) -> float:
        return self.tokens - self.read * self._terms.discount + self.written * (self._terms.write_price - 1)

    def add(self, prompt: Prompt, tokens: int) -> None:
        self.tokens += tokens
        if tokens < self._terms.minimum:
            return
        prefixes = dict(_prefixes(prompt))
        hit = next((cut for cut in reversed(prefixes) if prefixes[cut] in self._cached), None)
        read = self._cacheable(prompt, hit) if hit else 0
        self.read += read
        if self._terms.write_price <= 1:
            self._cached.update(prefixes.values())
        elif prompt.cache_points:
            self._cached.update(prefixes[cut] for cut in prompt.cache_points)
            self.written += max(self._cacheable(prompt, prompt.cache_points[-1]) - read, 0)

    def _cacheable(self, prompt: Prompt, cut: Cut) -> int:
        index, end = cut
        texts = [*(message["content"] for message in prompt[:index]), prompt[index]["content"][:end]]
        framing = sum(MESSAGE_TOKENS + count(message["role"]) for message in prompt[: index + 1])
        tokens = framing + sum(map(count, texts))
        return tokens if tokens >= self._terms.minimum else 0


@lru_cache(maxsize=128)
def count(text: str) -> int:
    """Remembers recent texts, as each request repeats most of the one before."""
    return get_token_counter().count(text)


def _prefixes(prompt: Prompt) -> Iterator[tuple[Cut, int]]:
    """Each place where a cached prefix can end, with a hash of all that comes before it."""
    digest = 0
    for index, message in enumerate(prompt):
        content = message["content"]
        marked = {end for at, end in prompt.cache_points if at == index}
        before, start = hash((digest, message["role"])), 0
        for end in sorted(
            {*range(_BLOCK_CHARACTERS, len(content), _BLOCK_CHARACTERS), *marked, len(content)}
        ):
            digest = hash((before, content[start:end]))
            yield (index, end), digest
            # Only whole blocks are chained, so that a mark does not change the hashes after it.
            if end % _BLOCK_CHARACTERS == 0:
                before, start = digest, end
