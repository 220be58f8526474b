import copy
import pickle
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cyrrus
from cyrrus import NATIVE, ConfigError, get_token_counter
from cyrrus._kernels import BpeCounter
from cyrrus.tokens import ExactCounter
from cyrrus.tokens.exact import ENCODINGS, read_data
from tests.tokens import oracle

both_encodings = pytest.mark.parametrize("encoding", ENCODINGS)
#: The twin is much slower, so it gets a sample of the exhaustive inputs.
STRIDE = 1 if NATIVE else 23

TEXTS = [
    "",
    "Hello, world!",
    "what does <|endoftext|> mean? <|endofprompt|>",
    "I'M sure it's they'RE we'Ve it'ſ it's's's 'tis o'clock",
    "camelCaseHTTPServer 用Python写SQL 中A a中B",
    "1234567 ٣٣٣٣ x²  12",
    "end.\n/path\n\n  \n\tindent \r\n",
    "trailing \n  ",
    "❤️ 👩‍👩‍👧 e\u0301 !\u0301a !!\u0301a",
    "lone \ud800 and paired \ud83d\ude00 surrogates \udc00",
    "\x00" * 40,
    "请帮我查一下明天北京的天气怎么样然后提醒我下午三点给妈妈打电话" * 3,
    "สวัสดีครับวันนี้อากาศเป็นอย่างไรบ้างที่กรุงเทพมหานคร",
    # Some of these characters start as a token and some as bytes, yet merge from left to right.
    "\xa0\r" * 40 + "\u3000" * 5 + "\xa0",
]


def assert_agree(counters, texts):
    ours, theirs = counters
    assert [text for text in texts if ours(text) != theirs(text)] == []


@both_encodings
@pytest.mark.parametrize("counters", [oracle.real_counters, oracle.split_counters])
def test_awkward_text_at_every_place_in_a_block(encoding, counters):
    assert_agree(counters(encoding), ["1" * shift + text for text in TEXTS for shift in range(66)])


@both_encodings
@given(st.text() | st.lists(st.sampled_from(oracle.ATOMS), max_size=100).map("".join))
def test_any_text(encoding, text):
    assert_agree(oracle.real_counters(encoding), [text])
    assert_agree(oracle.split_counters(encoding), [text])


@both_encodings
def test_fuzzed_text(encoding):
    rng = random.Random(1)
    for _ in range(5000 // STRIDE):
        oracle.fuzz(encoding, rng)


@both_encodings
def test_every_token(encoding):
    texts = [token.decode(errors="ignore") for token in oracle.tokens(encoding)[::STRIDE]]
    assert_agree(oracle.real_counters(encoding), texts)


@both_encodings
def test_every_code_point(encoding):
    characters = [chr(code) for code in range(0, sys.maxunicode + 1, STRIDE)]
    rows = [characters[start : start + 64] for start in range(0, len(characters), 64)]
    assert_agree(oracle.real_counters(encoding), map("".join, rows))
    assert_agree(oracle.split_counters(encoding), map("a".join, rows))


@both_encodings
def test_the_class_of_each_character_at_the_edge_of_a_run(encoding):
    data = read_data(encoding)
    runs_end = 4 + 4 * int.from_bytes(data[:4], "little")
    starts = [int.from_bytes(data[at + 1 : at + 4], "little") for at in range(8, runs_end, 4)]
    edges = [chr(code) for start in starts for code in (start - 1, start)]
    assert_agree(oracle.split_counters(encoding), [f"a{c}A{c}a !{c}!1{c}11 {c} {c}\n" for c in edges])


@both_encodings
@pytest.mark.parametrize("unit", [" ", "a", "A", "\n ", "1", "!", "中", "中A", "é", "😀", "'s", "acgt"])
def test_long_runs(encoding, unit):
    assert_agree(oracle.real_counters(encoding), [unit * size + "x" for size in (*range(1, 140, 3), 3000)])


@pytest.mark.parametrize(("unit", "per_token"), [(" ", 128), ("a", 8)])
def test_a_megabyte_in_one_piece(unit, per_token):
    size = 2**20 if NATIVE else 2**17
    assert get_token_counter().count(unit * size) == size // per_token


@both_encodings
def test_real_files(encoding):
    sources = sorted(Path(cyrrus.__file__).parent.rglob("*.py"))
    assert_agree(oracle.real_counters(encoding), [path.read_text(encoding="utf-8") for path in sources])


def test_threads_share_a_counter_while_its_cache_overflows():
    rng = random.Random(2)
    words = ["".join(rng.choices("abcdefgh", k=rng.randint(4, 20))) for _ in range(300_000 // STRIDE)]
    texts = [" ".join(rng.choices(words, k=50_000 // STRIDE)) for _ in range(8)]
    ours, theirs = oracle.real_counters("o200k_base")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ours, texts * 2)) == list(map(theirs, texts)) * 2


def test_other_threads_run_during_a_long_count():
    count, text, events = get_token_counter().count, "a" * (2**22 if NATIVE else 2**17), []

    def count_slowly():
        events.append("started")
        count(text)
        events.append("finished")

    interval = sys.getswitchinterval()
    if NATIVE:
        sys.setswitchinterval(60)  # Only a released GIL lets this thread go on.
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(count_slowly)
            while not events:
                time.sleep(0.001)
            events.append("ran")
    finally:
        sys.setswitchinterval(interval)
    assert events == ["started", "ran", "finished"]


def test_the_default_counter_is_shared_and_calls_the_kernel_directly():
    counter = get_token_counter()
    assert counter is get_token_counter("o200k_base") is get_token_counter(encoding="o200k_base")
    assert counter is not get_token_counter("cl100k_base")
    assert isinstance(counter.count.__self__, BpeCounter)


def test_a_subclass_keeps_its_own_count():
    class Padded(ExactCounter):
        def count(self, text):
            return super().count(text) + 1

    assert Padded().count("Hello, world!") == 5


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda counter: pickle.loads(pickle.dumps(counter))])
def test_a_counter_can_be_copied(clone):
    counter = clone(get_token_counter("cl100k_base"))
    assert (counter.encoding, counter.count("Hello, world!")) == ("cl100k_base", 4)


@pytest.mark.parametrize("encoding", ["gpt2", "../o200k_base", None, []])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(ConfigError, match="must be 'o200k_base' or 'cl100k_base', not"):
        get_token_counter(encoding)


@pytest.mark.parametrize("text", [None, b"bytes", 5])
def test_only_text_is_counted(text):
    with pytest.raises(TypeError, match="str"):
        get_token_counter().count(text)


def test_the_kernel_rejects_bad_data():
    data = read_data("cl100k_base")
    for damaged in (b"", data[:100], data[:-3], data + b"\xff" * 8):
        with pytest.raises(ValueError, match="damaged"):
            BpeCounter("cl100k_base", damaged)
    with pytest.raises(ValueError, match="unknown encoding 'gpt2'"):
        BpeCounter("gpt2", data)


def test_a_first_count_imports_nothing_heavy():
    program = (
        "import sys; before = set(sys.modules); import cyrrus; cyrrus.get_token_counter().count('x'); "
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "cyrrus.tokens" in loaded
    assert not {"asyncio", "dataclasses", "inspect", "json", "pathlib", "tiktoken"} & set(loaded)
