"""Interleaved timing, shared by the benchmarks that compare cyrrus with a peer."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any


def race(
    contenders: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any], rounds: int = 9
) -> dict[str, float]:
    """Median seconds a call. Each contender sees each input once, and they take turns to go first."""
    rounds = min(rounds, len(inputs))
    names = list(contenders)
    samples: dict[str, list[float]] = {name: [] for name in names}
    gc.collect()
    for index in range(rounds):
        batch = inputs[index * len(inputs) // rounds : (index + 1) * len(inputs) // rounds]
        first = index % len(names)
        for name in names[first:] + names[:first]:
            call = contenders[name]
            started = time.perf_counter()
            for item in batch:
                call(item)
            samples[name].append((time.perf_counter() - started) / len(batch))
    return {name: statistics.median(times) for name, times in samples.items()}


def duration(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    value = seconds * scale
    return f"{value:.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, which is what docs/benchmarks.md is made of."""
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
