import time

import hnswlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus.search import vectors
from cyrrus.search.vectors import VectorIndex, unit

ROWS = unit(np.random.default_rng(0).standard_normal((3_000, 16), np.float32))


def nearest(keys, vector, limit):
    return sorted(keys, key=lambda key: -float(ROWS[key] @ vector))[:limit]


def found(index, vector, limit):
    return [key for key, _ in index.search(vector, limit)]


def settle(index):
    while index.is_building:
        time.sleep(0.005)


@pytest.fixture
def graph_searches(monkeypatch):
    """Makes small indexes use real hnswlib, and lists the searches that reach it."""
    searches = []

    class Watched(hnswlib.Index):
        def knn_query(self, *args, **options):
            searches.append(args)
            return super().knn_query(*args, **options)

    monkeypatch.setattr(vectors, "GRAPH_FROM", 500)
    monkeypatch.setattr(hnswlib, "Index", Watched)
    return searches


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 12))), st.integers(0, 15))
def test_the_scan_is_exact_after_any_edits(edits, limit):
    index, keys = VectorIndex(), set()
    for adding, key in edits:
        if adding:
            index.add([key], ROWS[[key]])
            keys.add(key)
        else:
            index.remove(key)
            keys.discard(key)
    assert found(index, ROWS[99], limit) == nearest(keys, ROWS[99], limit)
    assert len(index) == len(keys)


def test_a_key_keeps_only_its_last_vector():
    index = VectorIndex()
    index.add(["a", "b", "a"], ROWS[:3])
    assert dict(index.search(ROWS[2], 5)) == pytest.approx({"a": 1, "b": ROWS[1] @ ROWS[2]})
    with pytest.raises(ValueError, match="1 keys came with 2 vectors"):
        index.add(["c"], ROWS[:2])


def test_the_graph_finds_what_the_scan_finds(graph_searches):
    index = VectorIndex()
    for start in range(0, 2_900, 100):
        index.add(range(start, start + 100), ROWS[start : start + 100])
        assert found(index, ROWS[start], 1) == [start]  # at once, however far the graph has come
    settle(index)
    graph_searches.clear()
    shared = [set(found(index, row, 10)) & set(nearest(range(2_900), row, 10)) for row in ROWS[-20:]]
    assert sum(map(len, shared)) >= 0.95 * 200
    assert len(graph_searches) == 20


@pytest.mark.parametrize("removed", [range(0, 2_000, 7), range(1_990)])
def test_removed_keys_never_come_back_from_the_graph(graph_searches, removed):
    index = VectorIndex()
    index.add(range(2_000), ROWS[:2_000])
    for key in removed[::2]:
        index.remove(key)
    settle(index)
    for key in removed[1::2]:
        index.remove(key)
    for key in removed[:20]:
        keys = found(index, ROWS[key], 10)
        assert len(keys) == 10
        assert not any(key in removed for key in keys)


def test_asking_for_more_than_the_graph_holds_gives_everything(graph_searches):
    index = VectorIndex()
    index.add(range(600), ROWS[:600])
    settle(index)
    assert sorted(found(index, ROWS[0], 1_000)) == list(range(600))


@pytest.mark.parametrize("fault", ["missing", "failing"])
def test_the_scan_answers_without_a_graph(graph_searches, monkeypatch, caplog, fault):
    monkeypatch.setattr(hnswlib, "Index", None)
    monkeypatch.setattr(vectors, "_has_hnswlib", lambda: fault == "failing")
    index = VectorIndex()
    index.add(range(1_000), ROWS[:1_000])
    settle(index)
    assert found(index, ROWS[-1], 5) == nearest(range(1_000), ROWS[-1], 5)
    assert ("hnswlib failed" in caplog.text) == (fault == "failing")
