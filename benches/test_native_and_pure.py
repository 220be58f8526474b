"""Each kernel beside its twin, and a whole turn on each, for pytest-benchmark. Needs no data set."""

import asyncio
import inspect
import itertools
import random
import sys

import pytest

from . import workload

TEXTS = [
    " ".join(paragraph.split())
    for module in (asyncio, inspect, itertools, random)
    for member in vars(module).values()
    for paragraph in (inspect.getdoc(member) or "").split("\n\n")
    if len(paragraph) > 40
]


@pytest.fixture(params=["native", "pure"])
def cyrrus(request, monkeypatch):
    """The package, imported afresh with one kind of kernels."""
    monkeypatch.setenv("CYRRUS_PURE_PYTHON", "1" if request.param == "pure" else "0")
    for name in [name for name in sys.modules if name.startswith("cyrrus") and not name.endswith("_native")]:
        del sys.modules[name]
    import cyrrus

    assert (request.param == "native") == cyrrus.NATIVE
    return cyrrus


@pytest.mark.benchmark(group="count")
def test_count(benchmark, cyrrus):
    count, texts = cyrrus.get_token_counter().count, itertools.cycle(TEXTS)
    assert benchmark(lambda: count(next(texts))) > 0


@pytest.mark.benchmark(group="match")
def test_match(benchmark, cyrrus):
    router = cyrrus.IntentRouter(workload.slides(200, TEXTS), embedder=False)
    said = itertools.cycle(f"{workload.word(number)} {text}" for number, text in enumerate(TEXTS[:200]))
    assert benchmark(lambda: router.match(next(said)))


@pytest.mark.benchmark(group="solve")
def test_solve(benchmark, cyrrus):
    weights = random.Random(0).choices(range(10, 200), k=100)
    assert benchmark(cyrrus.TokenKnapsack.solve, [weight + 50 for weight in weights], weights, 800)


@pytest.mark.benchmark(group="500 turns at once")
def test_turns(benchmark, cyrrus, tmp_path):
    async def model(messages):
        return "Certainly."

    async def turns():
        return await asyncio.gather(*(bot.process(next(said), user) for user in range(500)))

    bot = cyrrus.Projector(
        workload.slides(10, TEXTS), model, memory_db_path=tmp_path / "vault.db", embedder=False
    )
    said = itertools.cycle(workload.messages(20_000, 10, TEXTS, seed=0))
    assert set(benchmark(lambda: asyncio.run(turns()))) == {"Certainly."}
    asyncio.run(bot.aclose())
