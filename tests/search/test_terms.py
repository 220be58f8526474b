from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus.search import terms as terms_module
from cyrrus.search.query import Query
from cyrrus.search.terms import forget_words, keywords, terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Running, SHOES!", "run shoe"),
        ("Alice’s", "alice"),
        ("'quoted'", "quoted"),
        ("bought children", "buys child"),
        ("cafe\u0301", "CAFÉ"),
        ("ＷＩＦＩ", "wifi"),
        ("книги", "книга"),
        ("किताबें", "किताब"),
        ("user_name e-mail", "user name e mail"),
        ("tea🍵time", "tea time"),
    ],
)
def test_forms_of_a_word_meet(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("text", "related", "unrelated"),
    [
        ("我住在北京", "北京天气", "我的猫在哪"),
        ("我有一只猫", "猫粮", "我有问题"),
        ("コーヒーが好きです", "コーヒーをください", "雨が降ります"),
        ("ฉันชอบแมว", "อาหารแมว", "ฝนตก"),
        ("서울에 살아요", "서울 날씨", "부산 음식"),
        ("我用Python写代码", "python", "java"),
    ],
)
def test_unspaced_scripts_are_searchable(text, related, unrelated):
    held = set(keywords(terms(text)))
    assert held & set(Query(related).keywords)
    assert not held & set(Query(unrelated).keywords)


def test_keywords_leave_out_what_every_text_has():
    assert Query("Why doesn't it have any of the blue ones?").keywords == terms("blue ones")


def test_a_huge_query_keeps_both_its_ends():
    found = Query(f"first {'filler ' * 200_000} last").terms
    assert (found[0], found[-1]) == ("first", "last")
    assert len(found) < 3_000


@given(st.text(st.characters(), max_size=40))
def test_any_text_gives_the_same_terms_cached_or_not(text):
    forget_words()
    fresh = terms(text)
    assert terms(text) == fresh
    assert all(term and " " not in term for term in fresh)


@pytest.mark.parametrize("unit", ["a", "'", "北", "\u0301", "\ud800", "a'"])
def test_a_huge_word_is_neither_slow_nor_kept(unit):
    forget_words()
    assert all(len(term) <= 64 for term in terms(unit * 100_000))
    assert not terms_module._vocabulary


def test_remembered_words_are_bounded_and_can_be_erased(monkeypatch):
    monkeypatch.setattr(terms_module, "_CACHE_BYTES", 10_000)
    terms(" ".join(f"word{number}" for number in range(1_000)))
    assert 0 < len(terms_module._vocabulary) < 100
    forget_words()
    assert not terms_module._vocabulary


def test_threads_agree():
    texts = [" ".join(f"t{thread}n{number}ationally" for number in range(500)) for thread in range(4)]
    expected = list(map(terms, texts))
    forget_words()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(terms, texts)) == expected


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("cuál es el código de la puerta", "código puerta"),
        ("wo ist die Katze", "Katze"),
        ("я не знаю что в мире", "знаю мире"),
        ("when did my son die in LA", "son die LA"),
    ],
)
def test_keywords_leave_out_the_small_words_of_the_text_s_language(text, topic):
    assert keywords(terms(text)) == terms(topic)
