import inspect
import json
import random
import sys
import textwrap

import pytest
from tokenizers import Tokenizer

from cyrrus import ConfigError, EstimationCounter, TiktokenCounter, estimate_tokens, get_token_counter
from cyrrus.tokens import as_counter, reference
from cyrrus.tokens.exact import ENCODINGS
from tests.tokens import oracle


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_tiktoken_counter_agrees_with_tiktoken_as_published(encoding):
    assert reference.PATTERNS[encoding] == oracle.definition(encoding)["pat_str"]
    rng = random.Random(0)
    texts = ["<|endoftext|> \ud800", *(oracle.tangle(rng) for _ in range(200))]
    texts += [" " * size + end for size in (*range(254, 261), *range(511, 517)) for end in ("", "x", "1")]
    _, expected = oracle.real_counters(encoding)
    assert list(map(TiktokenCounter(encoding).count, texts)) == list(map(expected, texts))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_tiktoken_counter_survives_a_megabyte_of_spaces(encoding):
    assert TiktokenCounter(encoding).count(" " * 2**20 + " x") == 2**20 // 128 + 1


def test_tiktoken_counter_names_its_extra(monkeypatch):
    monkeypatch.setattr(reference, "_encodings", {})
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    with pytest.raises(ModuleNotFoundError, match="'tiktoken' extra"):
        TiktokenCounter()


SAMPLES = {
    "english": "Hi, I ordered a pair of boots last Tuesday and they still haven't arrived. Could you check "
    "where the parcel is? If it can't get here by Friday, I'd rather cancel and have my money back.",
    "documentation": inspect.getdoc(textwrap.TextWrapper),
    "code": inspect.getsource(json.decoder),
    "json": json.dumps([{"id": 1000 + n, "name": f"item {n}", "in_stock": True} for n in range(20)]),
    "chinese": "你好，我上周二订了一双靴子，到现在还没有收到。"
    "请帮我查一下包裹在哪里。如果周五之前送不到，我想取消订单并退款。",
    "japanese": "先週の火曜日にブーツを注文しましたが、まだ届いていません。"
    "荷物がどこにあるか確認していただけますか。",
    "korean": "지난 화요일에 부츠를 주문했는데 아직 도착하지 않았습니다. "
    "택배가 어디에 있는지 확인해 주시겠어요?",
    "russian": "Во вторник я заказал ботинки, но они до сих пор не пришли. "
    "Проверьте, пожалуйста, где посылка.",
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_an_estimate_is_within_a_quarter(kind):
    text = SAMPLES[kind]
    assert EstimationCounter().count(text) == pytest.approx(get_token_counter().count(text), rel=0.25)


def test_only_empty_text_is_estimated_as_free():
    assert estimate_tokens("") == 0
    assert [estimate_tokens(text) for text in (" ", "a", "..", "\ud800")] == [1, 1, 1, 1]
    with pytest.raises(TypeError, match="str, not NoneType"):
        estimate_tokens(None)


class Encodes:
    def encode(self, text):
        return text.split()


class Counts:
    def count(self, text):
        return len(text.split())


def hugging_face(**settings):
    """Knows one word, and starts every sequence with a special token."""
    words = {"type": "WordPiece", "vocab": {"?": 0, "[CLS]": 1, "[SEP]": 2, "one": 3}, "unk_token": "?"}
    definition = {
        "version": "1.0",
        "added_tokens": [],
        "model": words | {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    }
    return Tokenizer.from_str(json.dumps(definition | settings))


@pytest.mark.parametrize("make", [Encodes, Counts, lambda: Counts().count, hugging_face])
def test_a_custom_tokenizer_counts_everything(make):
    counter = as_counter(make())
    assert counter.count("one two three") == 3
    assert counter.count_messages([{"role": "user", "content": "one two"}]) == 3 + 1 + 2 + 3


def test_truncation_never_falsifies_a_count():
    truncation = {"max_length": 4, "strategy": "LongestFirst", "stride": 0, "direction": "Right"}
    if hasattr(Tokenizer, "compile"):  # from tokenizers 1.0 on, a call can switch truncation off
        assert as_counter(hugging_face(truncation=truncation)).count("one " * 9) == 9
    always_truncates = Encodes()
    always_truncates.truncation = truncation
    with pytest.raises(ConfigError, match="no_truncation"):
        as_counter(always_truncates)


def test_a_tiktoken_encoding_counts_special_tokens_as_text():
    text = "what does <|endoftext|> mean?"
    assert as_counter(oracle.real("o200k_base")).count(text) == get_token_counter().count(text)


def test_counters_pass_through():
    counter = EstimationCounter()
    assert as_counter(counter) is counter
    assert as_counter(None) is get_token_counter()


async def later(text):
    return 1


@pytest.mark.parametrize("tokenizer", ["cl100k_base", b"", [], 5, Encodes, later])
def test_what_cannot_count_is_refused(tokenizer):
    with pytest.raises(ConfigError, match="tokenizer must"):
        as_counter(tokenizer)


@pytest.mark.parametrize("result", [-1, 1.5, None, ["token"]])
def test_a_count_that_is_not_one_is_refused(result):
    with pytest.raises(ConfigError, match="as an int"):
        as_counter(lambda text: result).count("text")
