"""Real tiktoken to compare with, and text that is hard to split.

`python -m tests.tokens.oracle SECONDS` fuzzes the kernel for longer than the suite does.
"""

import base64
import hashlib
import itertools
import random
import struct
import sys
import time
from functools import cache
from unittest import mock

import tiktoken
from tiktoken_ext import openai_public

from cyrrus._kernels import BpeCounter
from cyrrus._kernels.counter import read_ranks
from cyrrus.tokens import get_token_counter
from cyrrus.tokens.exact import ENCODINGS, read_data

ATOMS = [
    *"aszAZS",
    *"éÉǅʰ中のー한ก𝐀𝐚𠀀",
    *"\u0301\u0e31\ufe0f",
    *"07٣²１",
    *"  \t\n\n\r\x0b\x85\xa0\u3000",
    *"./'_\x00\x1c’。😀\u200d\U0010ffff",
    *("'s", "'T", "'re", "'Ve", "'lL", "'d", "'m", "'ſ", "'l", "\r\n", "    ", " the", "Word", "HTTP"),
]


@cache
def definition(encoding):
    """tiktoken's own definition of an encoding, with our ranks in place of its download."""

    def load(url, expected_hash):
        ranks = read_ranks(read_data(encoding))
        rank_file = b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items())
        assert hashlib.sha256(rank_file).hexdigest() == expected_hash
        return ranks

    with mock.patch.object(openai_public, "load_tiktoken_bpe", load):
        return getattr(openai_public, encoding)()


@cache
def real(encoding):
    return tiktoken.Encoding(**definition(encoding))


@cache
def real_counters(encoding):
    return get_token_counter(encoding).count, lambda text: len(real(encoding).encode_ordinary(text))


@cache
def split_counters(encoding):
    """Ours and tiktoken's on a vocabulary in which any two bytes merge.

    A real vocabulary has few tokens that could span two pieces, so it hides most wrong splits.
    """
    pairs = list(itertools.product(range(0xF5), repeat=2))
    random.Random(0).shuffle(pairs)
    real_data = read_data(encoding)
    classes = real_data[: 4 + 4 * int.from_bytes(real_data[:4], "little")]
    data = classes + bytes(range(256)) + b"".join(struct.pack("<2I", *pair) for pair in pairs)
    theirs = tiktoken.Encoding(
        "pairs", pat_str=definition(encoding)["pat_str"], mergeable_ranks=read_ranks(data), special_tokens={}
    )
    return BpeCounter(encoding, data).count, lambda text: len(theirs.encode_ordinary(text))


@cache
def tokens(encoding):
    return list(definition(encoding)["mergeable_ranks"])


def tangle(rng):
    """A few kinds of character, so that their rare sequences come up, across the edges of blocks."""
    atoms = rng.sample(ATOMS, rng.randint(2, 12))
    repeats = rng.choice([(1,), (1, 1, 1, 2, 3), (1, 1, 1, 1, 5, 21, 70)])
    return "".join(rng.choice(atoms) * rng.choice(repeats) for _ in range(rng.randrange(80)))


def token_soup(rng, encoding):
    """Real tokens run together, mostly of one script, so that merges compete across their edges."""
    by_spelling = _sorted_tokens(encoding)
    start = rng.randrange(len(by_spelling))
    near = by_spelling[start : start + rng.choice([5, 300, 20_000])]
    return b"".join(rng.choices(near, k=rng.randrange(40))).decode(errors="ignore").replace(" ", "")


@cache
def _sorted_tokens(encoding):
    return sorted(tokens(encoding), key=lambda token: token.lstrip(b" "))


def fuzz(encoding, rng):
    """Compare a few random texts, and return how many."""
    cases = [
        (tangle(rng), split_counters),
        (tangle(rng), real_counters),
        (token_soup(rng, encoding), real_counters),
    ]
    for text, counters in cases:
        ours, theirs = counters(encoding)
        assert ours(text) == theirs(text), f"{encoding}, {counters.__name__}: {text!r}"
    return len(cases)


if __name__ == "__main__":
    deadline, rng, texts = time.monotonic() + float(sys.argv[1]), random.Random(), 0
    while time.monotonic() < deadline:
        texts += fuzz(rng.choice(ENCODINGS), rng)
    print(f"{texts:,} texts agreed with tiktoken")
