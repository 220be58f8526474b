"""Whole turns beside the original cyrrus, which shares our import name and so runs in its own interpreter."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from .harness import print_table

ROUNDS = 9
#: (slides, sessions, turns a session)
CASES = [(10, 500, 10), (100, 500, 10), (10_000, 500, 10), (10, 1, 1000)]
#: The original takes about a second a turn at 10,000 slides.
ORIGINAL_MOST_SLIDES = 100


class Worker:
    def __init__(self, python: str, data: Path, keywords: dict, **environment: str) -> None:
        self._keywords = keywords
        self._process = subprocess.Popen(
            [python, "-m", "benches.turn_worker", str(data)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **environment},
        )

    def run(self, **job: int) -> dict[str, float]:
        print(json.dumps({**job, "keywords": self._keywords}), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--original", required=True, help="a Python that has the original cyrrus installed")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    workers = {
        "native": Worker(sys.executable, arguments.data, {"embedder": False}),
        "pure": Worker(sys.executable, arguments.data, {"embedder": False}, CYRRUS_PURE_PYTHON="1"),
        "original": Worker(arguments.original, arguments.data, {}, PYTHONPATH=""),
    }
    results: dict[tuple, list[dict[str, float]]] = {}
    for seed in range(arguments.rounds):
        for slides, sessions, turns in CASES:
            for name, worker in workers.items():
                if name != "original" or slides <= ORIGINAL_MOST_SLIDES:
                    result = worker.run(slides=slides, sessions=sessions, turns=turns, seed=seed)
                    if name != "original" and result["right"] < 0.99:
                        raise SystemExit(
                            f"{name} sent the named slide on only {result['right']:.1%} of turns"
                        )
                    results.setdefault((slides, sessions, name), []).append(result)

    def median(key: tuple, field: str) -> float:
        return statistics.median(result[field] for result in results.get(key, [{field: 0}]))

    rows = []
    for slides, sessions, _ in CASES:
        native, pure, original = (median((slides, sessions, name), "rate") for name in workers)
        right = " / ".join(
            f"{median((slides, sessions, name), 'right'):.0%}" for name in ("native", "original")
        )
        compared = [f"{original:,.0f}", f"{native / original:.1f}x", right] if original else ["", "", ""]
        rows.append([f"{slides:,}", sessions, f"{native:,.0f}", f"{pure:,.0f}", *compared])
    header = [
        "Slides",
        "Sessions",
        "Turns/s",
        "Pure mode",
        "Original",
        "Ratio",
        "Named slide sent: ours / original",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
