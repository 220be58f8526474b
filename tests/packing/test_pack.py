import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus import Slide, TokenKnapsack


def slide(name, tokens, priority=500, relevance=1):
    return Slide(name, "data", name, tokens, priority, relevance=relevance)


def packed(slides, budget):
    return "".join(slide.id for slide in TokenKnapsack.pack(slides, budget))


def test_priority_outranks_any_relevance():
    assert (
        packed([slide("a", 5, relevance=999), slide("b", 5, relevance=999), slide("c", 10, 501)], 10) == "c"
    )


def test_one_priority_gets_its_most_relevant_set():
    assert (
        packed([slide("a", 6, relevance=7), slide("b", 5, relevance=5), slide("c", 5, relevance=5)], 10)
        == "bc"
    )


def test_room_left_over_goes_to_lower_priorities_and_order_is_kept():
    assert packed([slide("a", 3, 1), slide("b", 99, 900), slide("c", 7, 800), slide("d", 4, 2)], 10) == "ac"


def test_a_slide_of_no_relevance_still_outranks_lower_priorities():
    assert packed([slide("a", 5, 1), slide("b", 5, 2, relevance=0)], 5) == "b"


def test_ties_go_to_the_earlier_slide():
    assert packed((slide(name, 4) for name in "abcd"), 9) == "ab"


def test_a_negative_budget_is_named():
    with pytest.raises(ValueError, match="budget"):
        TokenKnapsack.pack([slide("a", 1)], -1)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3), st.integers(0, 9))), st.integers(0, 100))
def test_nothing_left_out_would_fit_in_place_of_lower_priorities(specs, budget):
    slides = [slide(str(number), *spec) for number, spec in enumerate(specs)]
    kept = TokenKnapsack.pack(slides, budget)
    assert sum(slide.tokens for slide in kept) <= budget
    for left_out in (slide for slide in slides if slide not in kept):
        ahead = sum(slide.tokens for slide in kept if slide.priority >= left_out.priority)
        assert ahead + left_out.tokens > budget
