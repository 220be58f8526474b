import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus.search.lexical import LexicalIndex

WORDS = st.lists(st.sampled_from("abcdef"), max_size=8)


def textbook_bm25(documents, query):
    scores = {}
    for key, words in documents.items():
        for term in set(query) & set(words):
            having = sum(term in other for other in documents.values())
            rarity = math.log(1 + (len(documents) - having + 0.5) / (having + 0.5))
            length = len(words) * len(documents) / sum(map(len, documents.values()))
            count = words.count(term)
            scores[key] = scores.get(key, 0) + rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))
    return scores


@given(st.lists(st.tuples(st.integers(0, 5), st.none() | WORDS)), WORDS)
def test_scores_are_bm25_after_any_edits(edits, query):
    index, documents = LexicalIndex(), {}
    for key, words in edits:
        if words is None:
            index.remove(key)
            documents.pop(key, None)
        else:
            index.add(key, words)
            documents[key] = words
    found = index.search(query, 10)
    assert dict(found) == pytest.approx(textbook_bm25(documents, query))
    assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)
    assert len(index) == len(documents)
    assert {key for key in documents if index.has_any(key, query)} == dict(found).keys()


def test_the_newest_of_equals_is_first():
    index = LexicalIndex()
    for key in "xyz":
        index.add(key, ["tea"])
    assert [key for key, _ in index.search(["tea"], 2)] == ["z", "y"]


def test_a_removed_document_leaves_no_word_behind():
    index = LexicalIndex()
    index.add(1, ["secret", "secret", "tea"])
    index.add(2, ["tea"])
    index.remove(1)
    assert "secret" not in repr([getattr(index, name) for name in index.__slots__])


def test_a_common_term_still_counts_for_an_old_document():
    documents = {0: ["rare", "common", "common"], 1: ["rare", "other", "other"]}
    documents |= {key: ["common"] for key in range(2, 3_000)}
    index = LexicalIndex()
    for key, words in documents.items():
        index.add(key, words)
    assert [key for key, _ in index.search(["rare", "common"], 3)] == [0, 1, 2_999]
    assert len(index.scores({"common": 1})) <= 1_000
