import re
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyrrus._kernels import Matcher, _native
from cyrrus._kernels import matcher as twin
from cyrrus.folding import fold

# Few enough pieces that terms often occur: words, spaces, symbols, marks, and characters that fold
# to none or to many.
PIECES = [
    *["a", "b", "ab", "A", "n", "n't", "i", "İ", "1", "abcdefgh", "ß", "ж", "Ж", "é", "ﷺ", "𝐚"],
    *[" ", " ", " ", "\n", "\0", "\u00a0", " " * 40, "+", ".", ". ", "? ", "’", "🔥", "退", "가", "각"],
    *["\u0301", "\u0323", "\u0307", "\u093f", "\u00ad", "\ufe0f", "¨"],
]


def joined(pieces, **sizes):
    return st.lists(st.sampled_from(pieces), **sizes).map("".join)


spellings = joined(PIECES, min_size=1, max_size=4).filter(lambda text: fold(text)[:1] > " ")
terms = st.lists(
    st.tuples(st.lists(spellings, max_size=3), st.booleans(), st.lists(st.integers(0, 3), max_size=3)),
    max_size=12,
)
only_after = st.none() | st.lists(st.sampled_from(["a", "ab", "t"]))
cues = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12), only_after), max_size=4)


@settings(max_examples=300)
@given(terms, cues, st.data())
def test_native_and_twin_agree(terms, cues, data):
    native, pure = (engine(terms, list("wxyz"), cues) for engine in (_native.Matcher, twin.Matcher))
    pieces = PIECES + ["\ud83d", "\udd25"] + [text for texts, _, _ in terms for text in texts] * 2
    text = data.draw(joined(pieces, max_size=20)) * data.draw(st.sampled_from([1, 1, 7]))
    assert native.hits(text) == pure.hits(text)
    assert native.labels(text) == pure.labels(text)


def test_native_and_twin_fold_and_split_every_script_alike():
    characters = [*map(chr, range(0x3400)), *map(chr, range(0x3400, sys.maxunicode, 211))]
    text = "".join(f"a{character}a {character}" for character in characters)
    native, pure = (engine([(["a"], False, [])], [], []) for engine in (_native.Matcher, twin.Matcher))
    assert native.hits(text) == pure.hits(text)


@given(
    st.lists(st.from_regex(r"[ab+]{1,2}( ?[ab+]{1,2}){0,3}", fullmatch=True), max_size=8),
    st.text("abAB+ \n", max_size=150),
)
def test_hits_are_those_of_a_regular_expression(phrases, text):
    def expression(phrase):
        body = r"\s+".join(map(re.escape, phrase.split()))
        return r"\b" * phrase[0].isalpha() + body + r"\b" * phrase[-1].isalpha()

    expected = [
        (*found.span(1), term)
        for term, phrase in enumerate(phrases)
        for found in re.finditer(f"(?=({expression(phrase)}))", text.lower())
    ]
    assert Matcher([([phrase], False, []) for phrase in phrases], [], []).hits(text)[1] == sorted(expected)


@given(joined(PIECES, max_size=12))
def test_the_kernel_folds_as_fold_does(text):
    folded, _ = Matcher([], [], []).hits(text)
    assert unicodedata.normalize("NFC", folded) == fold(text)


@pytest.mark.parametrize("term", [([""], False, []), ([" a"], False, []), (["a"], False, [1])])
def test_a_bad_term_is_refused(term):
    with pytest.raises(ValueError, match=r"visible character|does not exist"):
        Matcher([term], ["only"], [])


def test_threads_share_a_matcher_while_it_learns_characters():
    matcher = _native.Matcher([(["end"], False, [0])], ["found"], [])
    texts = ["".join(map(chr, range(start, start + 3000))) + " end" for start in range(0x4E00, 0x5E00, 256)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(matcher.labels, texts)) == [(["found"], None)] * len(texts)


def test_a_large_text_releases_the_gil():
    matcher, text = _native.Matcher([(["a b"], False, [0])], ["found"], []), "a b " * 250_000
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # the other thread now runs only if this one lets go
    try:
        other.start()
        go.set()
        assert any(matcher.labels(text) and ran for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()
