"""TokenKnapsack.solve beside OR-Tools: python -m benches.packing"""

import argparse
import random

from ortools.algorithms.python.knapsack_solver import KnapsackSolver, SolverType

from cyrrus import TokenKnapsack
from cyrrus._kernels.knapsack import solve_knapsack as twin

from .harness import duration, print_table, race

#: Items, budget, and how many problems are timed.
SIZES = [(10, 800, 900), (100, 800, 180), (1_000, 8_000, 18), (10_000, 128_000, 3)]
FAMILIES = {
    "random": lambda rng, weight: rng.randint(1, 1000),
    "tiered": lambda rng, weight: rng.choice((100, 500, 900)),
    "correlated": lambda rng, weight: weight + 50,
    "inversely correlated": lambda rng, weight: weight - 10,
    "subset sum": lambda rng, weight: weight,
}
PEERS = {
    "branch and bound": SolverType.KNAPSACK_MULTIDIMENSION_BRANCH_AND_BOUND_SOLVER,
    "divide and conquer": SolverType.KNAPSACK_DIVIDE_AND_CONQUER_SOLVER,
}
#: Branch and bound can take for ever. It stops here, and is then credited with having finished.
PEER_LIMIT = {10: 0.001, 100: 0.005, 1_000: 0.05, 10_000: 1.0}


def problem(rng, family, items, budget):
    weights = [rng.randint(20, 400) for _ in range(items)]
    return [family(rng, weight) for weight in weights], weights, budget


def or_tools(kind, limit):
    """One solver serves every call, and only the optimum is read back, not the choice."""
    solver = KnapsackSolver(kind, "bench")
    solver.set_time_limit(limit)

    def solve(case):
        values, weights, budget = case
        solver.init(values, [weights], [budget])
        return solver.solve()

    return solve


def check(case, exact):
    values, weights, budget = case
    chosen = TokenKnapsack.solve(*case)
    assert chosen == twin(*case)
    assert sum(weights[index] for index in chosen) <= budget
    assert sum(values[index] for index in chosen) == exact(case)


def measure(rng, family, items, budget, count):
    peers = {name: or_tools(kind, PEER_LIMIT[items]) for name, kind in PEERS.items()}
    for _ in range(max(count // 9, 1)):
        check(problem(rng, family, items, budget), peers["divide and conquer"])
    cases = [problem(rng, family, items, budget) for _ in range(count)]
    ours = {"cyrrus": lambda case: TokenKnapsack.solve(*case), "twin": lambda case: twin(*case)}
    times = race(ours | peers, cases)
    ratio = min(times[name] for name in peers) / times["cyrrus"]
    return [*(duration(seconds) for seconds in times.values()), f"{ratio:.1f}x"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--values", choices=FAMILIES, action="append", help="time only these families")
    parser.add_argument("--data", help="unused: the problems are generated")
    rng = random.Random(0)
    print_table(
        ["Values", "Items / budget", "cyrrus", "Python twin", *PEERS, "Against the better"],
        (
            [name, f"{items:,} / {budget:,}", *measure(rng, FAMILIES[name], items, budget, count)]
            for name in parser.parse_args().values or FAMILIES
            for items, budget, count in SIZES
        ),
    )
    limits = ", ".join(duration(limit) for limit in PEER_LIMIT.values())
    print(f"Weights are 20 to 400. Branch and bound is stopped after {limits}, and counts as finished.")


if __name__ == "__main__":
    main()
