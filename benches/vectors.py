"""The HNSW graph against the exact scan: python -m benches.vectors --data DIR

The vectors are the default model's, of distinct messages and sentences from CLINC150, SGD, STAR, xSID and
LoCoMo. Queries are others of the same kind. The first run embeds them all, which takes two minutes more.
"""

import argparse
import asyncio
import json
import random
import time
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
import psutil

from benches.examples import read_lines
from benches.harness import duration, print_table, race
from benches.workload import requests
from cyrrus import Projector
from cyrrus.search import vectors
from cyrrus.search.cache import cache_folder
from cyrrus.search.encoder import resolve_encoder
from cyrrus.text import sentences

SIZES = (1_000, 2_000, 5_000, 10_000, 100_000)
QUERIES = 300


def messages(data):
    for part in json.loads((data / "clinc150" / "data_full.json").read_bytes()).values():
        yield from (text for text, _ in part)
    for name in ("sgd", "star"):
        for dialogue in read_lines(data / name / "dialogues.jsonl"):
            yield from (turn["text"] for turn in dialogue["turns"])
    yield from (row["text"] for row in read_lines(data / "xsid" / "xsid.jsonl"))
    for sample in json.loads((data / "locomo" / "locomo_first5.json").read_bytes()):
        for session in sample["conversation"].values():
            if isinstance(session, list):
                yield from (message["text"] for message in session)


def real_vectors(data):
    path = cache_folder() / "benchmark-vectors.npy"
    if not path.exists():
        distinct = {text for message in messages(data) for text in (message, *sentences(message))}
        texts = random.Random(0).sample(sorted(distinct), SIZES[-1] + QUERIES)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, asyncio.run(resolve_encoder("auto").encode(texts)), allow_pickle=False)
    return np.load(path)


def build(rows, graph_from):
    index = vectors.VectorIndex()
    with patch.object(vectors, "GRAPH_FROM", graph_from):
        index.add(range(len(rows)), rows)
    while index.is_building:
        time.sleep(0.01)
    return index


def measure(rows, queries):
    scan = build(rows, graph_from=len(rows) + 1)
    started = time.perf_counter()
    graph = build(rows, graph_from=0)
    built = time.perf_counter() - started
    exact, near = [], []
    times = race(
        {
            "numpy": lambda query: exact.append((rows @ query).argpartition(-10)[-10:]),
            "scan": lambda query: scan.search(query, 10),
            "graph": lambda query: near.append(graph.search(query, 10)),
        },
        queries,
    )
    recall = mean(
        len(dict(found).keys() & best.tolist()) / 10 for best, found in zip(exact, near, strict=True)
    )
    speedup = f"{min(times['numpy'], times['scan']) / times['graph']:.1f}x"
    return f"{len(rows):,}", *map(duration, times.values()), speedup, f"{recall:.3f}", duration(built)


async def resident_memory(texts):
    """Of a bot that embeds its examples, its facts and every turn."""
    slides = {f"slide_{n}": {"content": "A slide.", "examples": texts[n::100][:10]} for n in range(100)}
    slides["core_lamp"] = {"content": "Be brief."}
    async with Projector(slides, lambda _: "Noted.", memory_db_path=":memory:", recall_tokens=500) as bot:
        for number, text in enumerate(texts):
            await bot.process(text, number % 10)
        if not await bot.memory.encoder.ready():
            raise SystemExit("the embedding model could not be loaded")
        return f"{psutil.Process().memory_info().rss / 2**20:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    memory = asyncio.run(resident_memory(requests(data)[::20][:1000]))  # before the vectors are loaded
    rows = real_vectors(data)
    print_table(
        ["Vectors", "numpy", "Our scan", "Our graph", "Speed-up on the faster scan", "Recall@10", "Build"],
        (measure(rows[:size], list(rows[-QUERIES:])) for size in SIZES),
    )
    print_table(["With the default model", "Resident memory"], [["1,000 examples and 1,000 turns", memory]])


if __name__ == "__main__":
    main()
