import math
import random
from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus import LimitError, TokenKnapsack
from cyrrus._kernels import _native, knapsack

solve = TokenKnapsack.solve

FAMILIES = {
    "random": lambda rng, weight: rng.randint(0, 1000),
    "tiered": lambda rng, weight: rng.choice((100, 500, 900)),
    "correlated": lambda rng, weight: weight + 50,
    "almost correlated": lambda rng, weight: weight + 50 + rng.randint(-2, 2),
    "inversely correlated": lambda rng, weight: max(weight - 10, 0),
    "subset sum": lambda rng, weight: weight,
}
every_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


def table_optimum(values, weights, budget):
    row = np.zeros(budget + 1, dtype=np.int32)
    for value, weight in zip(values, weights, strict=True):
        if weight <= budget:
            np.maximum(row[weight:], row[: budget + 1 - weight] + value, out=row[weight:])
    return row[budget]


def worth(values, weights, budget):
    chosen = solve(values, weights, budget)
    assert chosen == sorted(set(chosen))
    assert sum(weights[index] for index in chosen) <= budget
    return sum(values[index] for index in chosen)


def brute_force(values, weights, budget):
    choices = (choice for size in range(len(values) + 1) for choice in combinations(range(len(values)), size))
    return max(
        sum(values[i] for i in choice) for choice in choices if sum(weights[i] for i in choice) <= budget
    )


@pytest.mark.parametrize("largest", [12, 2**57])
@given(data=st.data())
def test_matches_brute_force(largest, data):
    number = st.integers(0, largest)
    items = data.draw(st.lists(st.tuples(number, number), max_size=9))
    problem = [value for value, _ in items], [weight for _, weight in items], data.draw(number) * 3
    assert worth(*problem) == brute_force(*problem)
    assert _native.solve_knapsack(*problem) == knapsack.solve_knapsack(*problem)


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=8, max_size=13), st.integers(4, 40))
def test_ties_fall_alike_on_both_sides_of_a_few_items(items, budget):
    values, weights = map(list, zip(*items, strict=True))
    chosen = _native.solve_knapsack(values, weights, budget)
    assert chosen == knapsack.solve_knapsack(values, weights, budget)
    assert sum(values[index] for index in chosen) == table_optimum(values, weights, budget)
    assert all(
        earlier in chosen for index in chosen for earlier in range(index) if items[earlier] == items[index]
    )


@every_family
def test_native_and_twin_make_the_same_best_choice(family):
    rng = random.Random(0)
    for _ in range(150):
        lightest, spread, unit = rng.choice((0, 30)), rng.choice((4, 20, 100)), rng.choice((1, 2))
        weights = [unit * (lightest + rng.randrange(spread)) for _ in range(rng.randrange(120))]
        problem = [family(rng, weight) for weight in weights], weights, rng.randrange(1500)
        assert worth(*problem) == table_optimum(*problem)
        assert _native.solve_knapsack(*problem) == knapsack.solve_knapsack(*problem)


def test_the_search_is_exact_on_the_largest_numbers():
    rng = random.Random(5)
    for _ in range(10):
        values, weights = ([rng.getrandbits(57) for _ in range(13)] for _ in range(2))
        problem = values, weights, rng.randrange(max(weights), sum(weights))
        assert worth(*problem) == brute_force(*problem)
        assert _native.solve_knapsack(*problem) == knapsack.solve_knapsack(*problem)


@every_family
def test_ten_thousand_items_in_a_large_budget(family):
    rng = random.Random(1)
    weights = [rng.randint(11, 1000) for _ in range(10_000)]
    problem = [family(rng, weight) for weight in weights], weights, 128_000
    assert worth(*problem) == table_optimum(*problem)


def test_even_weights_cannot_fill_an_odd_budget():
    rng = random.Random(2)
    weights = [2 * rng.randint(1, 500) for _ in range(10_000)]
    assert worth(weights, weights, 127_999) == 127_998


def test_stays_exact_where_no_bound_helps():
    """Two weights are 1 past a multiple of 4, so a budget that is 3 past one is never filled."""
    rng = random.Random(3)
    weights = [4 * rng.randint(1, 60) for _ in range(300)] + [5, 9]
    assert worth(weights, weights, 4003) == 4002
    assert _native.solve_knapsack(weights, weights, 4003) == knapsack.solve_knapsack(weights, weights, 4003)


def test_refuses_what_it_cannot_prove():
    rng = random.Random(4)
    weights = [rng.getrandbits(50) for _ in range(60)]
    with pytest.raises(LimitError, match="no best choice could be proven"):
        solve(weights, weights, sum(weights) // 2)


def test_of_identical_items_the_earliest_are_chosen():
    chosen = solve([7, 11] * 50_000, [7, 11] * 50_000, 128_003)
    sevens, elevens = ([index // 2 for index in chosen if index % 2 == kind] for kind in (0, 1))
    assert 7 * len(sevens) + 11 * len(elevens) == 128_003
    assert sevens == list(range(len(sevens)))
    assert elevens == list(range(len(elevens)))


@pytest.mark.parametrize(
    ("values", "weights", "budget", "chosen"),
    [
        ([], [], 5, []),
        ([1, 0, 2], [0, 0, 1], 0, [0]),
        ([-3, 2, -0.5], [1, 1, 0], 9, [1]),
        ([0.6, 0.5, 0.4], [3, 2, 2], 4, [1, 2]),
        ([1e-300, 3e-300], [1, 1], 1, [1]),
        ([1e308, 1.5e308, 1e-300], [2, 2, 1], 3, [1, 2]),
        ([Fraction(1, 3), Decimal("0.34")], [1.0, 1], 1.0, [1]),
        ([2**60, 2**60 + 1, -1], [1, 1, 1], 1, [1]),
        ([1, 1], [5, 10**30], 10, [0]),
        ([1, 1], [5, 6], 10**30, [0, 1]),
        ([1, 1], [5, 6], math.inf, [0, 1]),
        ((1, 2), range(2, 4), 3, [1]),
        (np.array([6, 5, 4]), np.array([3, 2, 2], dtype=np.uint8), np.int64(4), [1, 2]),
        (np.array([0.6, 0.5, 0.4], dtype=np.float32), np.array([3.0, 2.0, 2.0]), 4, [1, 2]),
    ],
)
def test_takes_numbers_of_any_kind(values, weights, budget, chosen):
    assert solve(values, weights, budget) == chosen


def test_takes_iterators():
    assert solve(iter([1, 2.5]), iter([1, 1]), 1) == [1]


@pytest.mark.parametrize(
    ("values", "weights", "budget", "error", "message"),
    [
        ([1, 2], [1], 5, ValueError, "2 values but 1 weights"),
        ([0.5], [1, 2], 5, ValueError, "1 values but 2 weights"),
        ([1, 1], [1, -1], 5, ValueError, r"weights\[1\] must be a whole number"),
        ([1], [1.5], 5, ValueError, r"weights\[0\] must be a whole number"),
        ([1], [1], -1, ValueError, "budget must be a whole number"),
        ([1], [1], None, TypeError, "budget must be a number"),
        ([1, math.nan], [1, 1], 5, ValueError, r"values\[1\] must be finite"),
        (["1"], [1], 5, TypeError, r"values\[0\] must be a number"),
        (np.ones((2, 2)), [1, 1], 5, TypeError, r"values\[0\] must be a number"),
        ({3: 1}, [1], 5, TypeError, "sequences of numbers, not dict"),
        (None, [1], 5, TypeError, "sequences of numbers, not NoneType"),
        ([2**63, 2**63], [1, 1], 1, LimitError, r"less than 2\*\*62"),
        ([10**30], [1], 1, LimitError, r"less than 2\*\*62"),
        ([1], [10**30], 10**40, LimitError, r"less than 2\*\*62"),
    ],
)
def test_bad_input_is_named(values, weights, budget, error, message):
    with pytest.raises(error, match=message):
        solve(values, weights, budget)
