"""Every other public call, on a small and a large input, with no embedding model."""

import argparse
import asyncio
import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from pathlib import Path

from cyrrus import FileStorage, InMemoryStorage, IntentRouter, Projector, SQLiteStorage

from . import workload
from .harness import duration, print_table

Row = tuple[str, str, float, str, float]


class Model:
    pieces = 10

    async def __call__(self, messages: list) -> str:
        return "Certainly, I can help with that."

    async def astream(self, messages: list) -> AsyncIterator[str]:
        for _ in range(self.pieces):
            yield "word "


async def median(call: Callable, inputs: Iterable) -> float:
    times = []
    for item in inputs:
        started = time.perf_counter()
        if inspect.isawaitable(result := call(item)):
            await result
        times.append(time.perf_counter() - started)
    return statistics.median(times)


async def longest_stall(work: Awaitable) -> float:
    """The longest that the event loop is kept from other sessions while `work` runs."""
    task, longest = asyncio.ensure_future(work), 0.0
    while not task.done():
        started = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - started - 0.001)
    await task
    return longest


async def turn_rows(texts: list[str]) -> AsyncIterator[Row]:
    said = iter(workload.messages(len(texts), 10, texts, seed=0))

    def some(count: int = 100) -> list[str]:
        return [next(said) for _ in range(count)]

    def pastes(size: int) -> list[str]:
        return [". ".join(texts[start:] + texts)[:size] for start in range(0, 5000, 1000)]

    async def both(call: Callable) -> tuple:
        return "short", await median(call, some()), "100 KB", await median(call, pastes(10**5))

    async def stream(text: str) -> list[str]:
        return [piece async for piece in bot.aprocess_stream(text, "stream")]

    model = Model()
    async with Projector(workload.slides(10, texts), model, embedder=False) as bot:
        yield "`ask`", *await both(lambda text: bot.ask(text, "ask"))
        yield "`build_messages`", *await both(lambda text: bot.build_messages(text, "build"))
        yield "`record_turn`", *await both(lambda text: bot.record_turn("record", text, "Noted."))
        small, large = [
            await median(lambda text: bot.process(text, len(text)), pastes(n)) for n in (10**5, 10**6)
        ]
        yield "`process` of a paste", "100 KB", small, "1 MB", large
        small, large = [await longest_stall(bot.process(pastes(n)[0], -n)) for n in (10**5, 10**6)]
        yield "Longest wait that a paste causes others", "100 KB", small, "1 MB", large
        small, model.pieces = await median(stream, some()), 1000
        yield "`aprocess_stream`", "10 pieces", small, "1,000", await median(stream, some(20))

        for session in range(50):
            await median(lambda text, session=session: bot.process(text, f"young {session}"), some(9))
        young = await median(lambda session: bot.process(next(said), f"young {session}"), range(50))
        await median(lambda text: bot.process(text, "old"), some(1000))
        yield (
            "`process`",
            "turn 10",
            young,
            "turn 1,000",
            await median(lambda text: bot.process(text, "old"), some()),
        )

        times = []
        for count in (5, 5000):
            for number in range(count):
                await bot.memory.upsert(f"facts {count}", f"note_{number}", texts[number])
            times.append(await median(lambda text, count=count: bot.process(text, f"facts {count}"), some()))
        yield "`process`", "5 facts", times[0], "5,000", times[1]
        times = [await median(bot.export_facts, [f"facts {count}"] * 5) for count in (5, 5000)]
        yield "`export_facts`", "5 facts", times[0], "5,000", times[1]

        times = []
        for count in (0, 100_000):
            for start in range(0, count, 1000):
                await asyncio.gather(
                    *(bot.record_turn(n, texts[n % len(texts)], "Noted.") for n in range(start, start + 1000))
                )
            times.append(await median(bot.forget_session, [f"young {len(times) * 3 + n}" for n in range(3)]))
        yield "`forget_session`", "60 sessions stored", times[0], "100,000", times[1]


async def other_rows(texts: list[str]) -> AsyncIterator[Row]:
    configs = [workload.slides(count, texts) for count in (10, 10_000)]
    small, large = [
        await median(lambda config: IntentRouter(config, embedder=False), [each] * 3) for each in configs
    ]
    yield "Building an `IntentRouter`", "10 slides", small, "10,000", large
    for store in (InMemoryStorage(), FileStorage("store.json"), SQLiteStorage("store.db")):
        stores, retrieves = [], []
        for keys in (range(10), range(10, 2000)):
            await asyncio.gather(*(store.store(f"key {key}", texts[key]) for key in keys))
            stores.append(
                await median(lambda key, store=store: store.store(f"key {key}", texts[-key]), range(10))
            )
            retrieves.append(await median(store.retrieve, [f"key {key}" for key in range(10)]))
        yield f"`{type(store).__name__}.store`", "10 keys", stores[0], "2,000", stores[1]
        yield f"`{type(store).__name__}.retrieve`", "10 keys", retrieves[0], "2,000", retrieves[1]

    async def python(*arguments: str) -> float:
        command = [sys.executable, *arguments]
        return await median(
            lambda _: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), range(3)
        )

    bare = await python("-c", "pass")
    small, large = await python("-c", "import cyrrus"), await python("-c", "from cyrrus import Projector")
    yield "Import, beyond Python's start", "`cyrrus`", max(small - bare, 0), "`Projector`", large - bare
    for name, config in zip(("small.json", "large.json"), configs, strict=True):
        Path(name).write_text(json.dumps(config))
    small, large = [
        await python("-m", "cyrrus", "explain", "--no-embeddings", name, texts[0])
        for name in ("small.json", "large.json")
    ]
    yield "`cyrrus explain`", "10 slides", small, "10,000", large
    times = []
    for count in (100, 10_000):
        said = workload.messages(count, 10, texts, seed=count)
        turns = [{"role": role, "content": text} for text in said for role in ("user", "assistant")]
        lines = [json.dumps({"messages": turns[start : start + 20]}) for start in range(0, len(turns), 20)]
        Path("log.jsonl").write_text("\n".join(lines))
        times.append(await python("-m", "cyrrus", "replay", "--no-embeddings", "small.json", "log.jsonl"))
    yield "`cyrrus replay`", "100 turns", times[0], "10,000", times[1]


async def measure(texts: list[str]) -> list[list[str]]:
    return [
        [call, f"{small}: {duration(small_time)}", f"{large}: {duration(large_time)}"]
        for rows in (turn_rows, other_rows)
        async for call, small, small_time, large, large_time in rows(texts)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    texts, home = workload.requests(parser.parse_args().data), os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print_table(["Call", "Small", "Large"], asyncio.run(measure(texts)))
        os.chdir(home)


if __name__ == "__main__":
    main()
