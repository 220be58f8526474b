import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus.folding import CharacterTable, fold


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Straße", "strasse"),
        ("İADE ışık", "iade işik"),
        ("ＡＰＩ ｶﾞ", "api ガ"),
        ("CAFE\u0301", "café"),
        ("can’t Wi‑Fi", "can't wi-fi"),
        ("re\u00adfund ❤\ufe0f", "refund ❤"),
        ("환불", "환불"),
    ],
)
def test_fold(text, folded):
    assert fold(text) == folded


@given(st.text(max_size=12), st.sampled_from(["NFC", "NFD"]))
def test_normal_form_makes_no_difference(text, form):
    assert fold(unicodedata.normalize(form, text)) == fold(text)


def test_a_long_run_of_marks_loses_none():
    assert len(fold("x" + "\u0301\u0323" * 200_000)) == 400_001


def test_a_table_stays_bounded():
    table, text = CharacterTable(str), "".join(map(chr, range(0x10000, 0x28000)))
    assert text.translate(table) == text
    assert len(table) <= 0x10000


def test_every_decomposable_character_folds_as_its_parts_do():
    whole = [character for character in map(chr, range(0x30000)) if unicodedata.decomposition(character)]
    assert [c for c in whole if fold(c) != fold(unicodedata.normalize("NFD", c))] == []
