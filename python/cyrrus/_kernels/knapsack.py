"""Exact 0/1 knapsack: the twin of rust/knapsack, which explains the method. Both make the same choice."""

from array import array
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from math import gcd
from operator import add, itemgetter
from typing import NamedTuple, TypeAlias

MAX_TOTAL = 1 << 62
MAX_FEW_ITEMS = 10
MAX_STATES = 1 << 19
MAX_WORK = 1 << 27
CELLS_PER_STATE = 16
MAX_ITEM_PRICE = 1 << 90
MAX_TABLE_BUDGET = 1 << 21
MAX_TABLE_CELLS = 1 << 34


class Run(NamedTuple):
    """Identical items, in the order in which they are used."""

    weight: int
    value: int
    indices: tuple[int, ...]


#: So many items of a run, which go in or out together.
Bundle: TypeAlias = tuple[Run, int]
#: The bundles that a state flipped, as a linked list.
Trail: TypeAlias = "tuple[Bundle, Trail] | None"
#: Weight, value and trail.
State: TypeAlias = tuple[int, int, Trail]

_weight = itemgetter(0)


def solve_knapsack(values: Sequence[int], weights: Sequence[int], budget: int, /) -> list[int]:
    """The ascending indices of a most valuable choice whose weights fit `budget`."""
    values, weights, (budget,) = _unsigned(values), _unsigned(weights), _unsigned([budget])
    if len(values) != len(weights):
        raise ValueError(f"got {len(values)} values but {len(weights)} weights")
    free: list[int] = []
    alike: dict[tuple[int, int], list[int]] = {}
    for index, (weight, value) in enumerate(zip(weights, values, strict=True)):
        if value and not weight:
            free.append(index)
        elif value and weight <= budget:
            alike.setdefault((weight, value), []).append(index)
    runs = [Run(weight, value, tuple(indices)) for (weight, value), indices in alike.items()]
    total_weight, total_value = _totals(runs)
    if max(total_weight, total_value) >= MAX_TOTAL:
        raise ValueError("the values, and the weights, must each add up to less than 2**62")
    indices = list(_indices(runs))
    if total_weight <= budget:
        return sorted(free + indices)
    if len(indices) <= MAX_FEW_ITEMS:
        return sorted(free + _try_all(sorted(indices), values, weights, budget))
    return sorted(chain(free, _choose(runs, budget)))


def _unsigned(numbers: Sequence[int]) -> list[int]:
    if not isinstance(numbers, Sequence):
        raise TypeError(f"{type(numbers).__name__} is not a sequence")
    return array("Q", iter(numbers)).tolist()


def _totals(runs: Sequence[Run]) -> tuple[int, int]:
    return sum(w * len(indices) for w, _, indices in runs), sum(v * len(indices) for _, v, indices in runs)


def _indices(runs: Iterable[Run]) -> Iterator[int]:
    return chain.from_iterable(run.indices for run in runs)


def _bundles(runs: Iterable[Run]) -> Iterator[Bundle]:
    """Bundles of 1, 2, 4, ... items, which add up to any number of a run."""
    for run in runs:
        used = 0
        while count := min(used + 1, len(run.indices) - used):
            yield run, count
            used += count


def _unbundle(bundles: Iterable[Bundle]) -> set[int]:
    counts: Counter[Run] = Counter()
    for run, count in bundles:
        counts[run] += count
    return {index for run, count in counts.items() for index in run.indices[:count]}


def _try_all(indices: list[int], values: Sequence[int], weights: Sequence[int], budget: int) -> list[int]:
    """As a bit for each index, the lowest of the best choices."""
    choices = [(0, 0, 0)]
    for bit, index in enumerate(indices):
        weight, value, flag = weights[index], values[index], 1 << bit
        choices += [(w + weight, v + value, flags | flag) for w, v, flags in choices if w + weight <= budget]
    _, _, best = max(choices, key=itemgetter(1))
    return [index for bit, index in enumerate(indices) if best >> bit & 1]


def _choose(runs: list[Run], budget: int) -> set[int]:
    greedy = _Greedy(runs, budget)
    (_, value, trail), proven = _search(greedy)
    flipped = []
    while trail:
        bundle, trail = trail
        flipped.append(bundle)
    chosen = set(_indices(greedy.taken)) ^ _unbundle(flipped)
    if proven:
        return chosen
    rest, budget, _ = greedy.undecided(value)
    return chosen.difference(_indices(rest)) | _fill_table(rest, budget)


class _Greedy:
    """The most efficient items, up to the first that does not fit. Both sides list the nearest first."""

    def __init__(self, runs: list[Run], budget: int) -> None:
        self.budget = budget - budget % gcd(*(run.weight for run in runs))
        self.step = gcd(*(run.value for run in runs))
        self.size = sum(len(run.indices) for run in runs)
        # With this many more bits, rounding never makes two different ratios equal.
        shift = 2 * budget.bit_length()
        runs.sort(key=lambda run: (-((run.value << shift) // run.weight), run.weight))
        filled = [0, *accumulate(run.weight * len(run.indices) for run in runs)]
        stop = bisect_right(filled, self.budget) - 1
        weight, value, indices = runs[stop]
        fitting = (self.budget - filled[stop]) // weight
        taken = [*runs[:stop], Run(weight, value, indices[:fitting])]
        self.taken = [Run(w, v, indices[::-1]) for w, v, indices in reversed(taken) if indices]
        self.left_out = [Run(weight, value, indices[fitting:]), *runs[stop + 1 :]]
        self.weight, self.value = _totals(self.taken)

    def may_flip(self, target: int) -> Callable[[Run], bool]:
        """A test of whether a choice worth `target` could treat an item otherwise than greedy does."""
        weight, value, _ = self.left_out[0]
        slack = (self.value - target) * weight + (self.budget - self.weight) * value
        return lambda run: abs(run.value * weight - run.weight * value) <= slack

    def undecided(self, target: int) -> tuple[list[Run], int, int]:
        """The runs that a choice worth `target` may flip, their budget, and the value of the rest."""
        may_flip = self.may_flip(target)
        weight, value = _totals([run for run in self.taken if not may_flip(run)])
        return list(filter(may_flip, self.taken + self.left_out)), self.budget - weight, value


def _search(greedy: _Greedy) -> tuple[State, bool]:
    """The best state found, and whether it is proven best."""
    budget = greedy.budget
    max_work = MAX_WORK
    if _table_fits(greedy.size, budget):
        max_work = min(max_work, greedy.size * budget // CELLS_PER_STATE)
    best: State = (greedy.weight, greedy.value, None)
    states = [best]
    sides = {1: deque(_bundles(greedy.left_out)), -1: deque(_bundles(greedy.taken))}
    work, next_review, turn = 0, 2 * greedy.size, 1
    while True:
        target = best[1] + greedy.step
        may_flip = greedy.may_flip(target)
        for side in sides.values():
            while side and not may_flip(side[0][0]):
                side.popleft()
        to_add, to_remove = (side[0][0] if side else None for side in sides.values())
        fitting = bisect_right(states, budget, key=_weight)
        mendable = bisect_right(states, budget + greedy.weight, key=_weight)
        states = [
            *_promising(states[:fitting], to_add, budget, target),
            *_promising(states[fitting:mendable], to_remove, budget, target),
        ]
        if not states:
            return best, True
        work += len(states)
        if work >= next_review:
            next_review = work + work // 2
            best = _look_ahead(states, sides, budget, best)
            stop = greedy.left_out[0]
            if _count_rules_out(greedy, best[1] + greedy.step, to_add or stop, to_remove or stop):
                return best, True
        if work > max_work or len(states) > MAX_STATES:
            return best, False
        sign = turn if sides[turn] else -turn
        states, turn = _branch(states, sides[sign].popleft(), sign), -turn
        fitting = bisect_right(states, budget, key=_weight)
        if fitting and states[fitting - 1][1] > best[1]:
            best = states[fitting - 1]


def _look_ahead(states: list[State], sides: dict[int, deque[Bundle]], budget: int, best: State) -> State:
    """Try each item beyond the core as one last flip, which often fills the budget exactly."""
    for sign, side in sides.items():
        for run, _ in side:
            if fitting := bisect_right(states, budget - sign * run.weight, key=_weight):
                weight, value, trail = states[fitting - 1]
                if value + sign * run.value > best[1]:
                    best = weight + sign * run.weight, value + sign * run.value, ((run, 1), trail)
    return best


def _promising(states: list[State], upcoming: Run | None, budget: int, target: int) -> list[State]:
    """The states that reach `target` if all further items are as good as the next."""
    if not upcoming:
        return []
    weight, value, _ = upcoming
    least = target * weight - budget * value
    return [state for state in states if state[1] * weight - state[0] * value >= least]


def _branch(states: list[State], bundle: Bundle, sign: int) -> list[State]:
    """Merge the states with their copies that flip `bundle`, keeping those that beat every lighter one."""
    run, count = bundle
    weight, value = sign * count * run.weight, sign * count * run.value
    flipped: list[State] = [(w + weight, v + value, (bundle, trail)) for w, v, trail in states]
    merged: list[State] = []
    last_weight = last_value = -1
    for state in sorted(states + flipped, key=_weight):
        if state[1] > last_value:
            if state[0] == last_weight:
                merged.pop()
            merged.append(state)
            last_weight, last_value, _ = state
    return merged


def _count_rules_out(greedy: _Greedy, target: int, a: Run, b: Run) -> bool:
    """Whether no choice is worth `target`, shown by pricing items on the line through `a` and `b`."""
    light, heavy = sorted((a, b), key=_weight)
    scale, weight_price = heavy.weight - light.weight, heavy.value - light.value
    item_price = light.value * scale - light.weight * weight_price
    if scale == 0 or weight_price < 0 or abs(item_price) > MAX_ITEM_PRICE:
        return False
    runs, budget, settled_value = greedy.undecided(target)
    needed = target - settled_value
    if item_price > 0:
        weights = sorted(run.weight for run in runs for _ in run.indices)
        count = bisect_right(list(accumulate(weights)), budget)
    else:
        values = sorted((run.value for run in runs for _ in run.indices), reverse=True)
        count = bisect_right(list(accumulate(values)), needed - 1) + 1
    excess = sum(max(v * scale - w * weight_price - item_price, 0) * len(indices) for w, v, indices in runs)
    return budget * weight_price + count * item_price + excess < needed * scale


def _table_fits(items: int, budget: int) -> bool:
    return budget <= MAX_TABLE_BUDGET and items * budget <= MAX_TABLE_CELLS


def _fill_table(runs: list[Run], budget: int) -> set[int]:
    runs.sort(key=lambda run: (run.weight, -run.value))
    # The greedy stop may have cut a run in two.
    whole = [
        Run(weight, value, tuple(sorted(_indices(parts))))
        for (weight, value), parts in groupby(runs, key=itemgetter(0, 1))
    ]
    bundles = list(_bundles(whole))
    if not _table_fits(len(bundles), budget):
        raise ValueError(
            "no best choice could be proven: on input this hard, the budget can be at most 2**21, "
            "and the budget times the number of items at most 2**34"
        )
    return _unbundle(_share(bundles, budget))


def _share(bundles: list[Bundle], budget: int) -> list[Bundle]:
    """A best choice, found by working out how the two halves of the bundles share the budget."""
    if sum(run.weight * count for run, count in bundles) <= budget:
        return bundles
    if len(bundles) == 1 or not budget:
        return []
    first, second = bundles[: len(bundles) // 2], bundles[len(bundles) // 2 :]
    totals = list(map(add, reversed(_best_values(first, budget)), _best_values(second, budget)))
    room = totals.index(max(totals))
    return _share(first, budget - room) + _share(second, room)


def _best_values(bundles: list[Bundle], budget: int) -> list[int]:
    """The most value that fits each budget from 0 to `budget`."""
    row = [0] * (budget + 1)
    for run, count in bundles:
        weight, value = run.weight * count, run.value * count
        row[weight:] = [
            without if without > rest + value else rest + value
            for without, rest in zip(row[weight:], row, strict=False)
        ]
    return row
