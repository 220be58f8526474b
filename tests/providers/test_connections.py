"""The pool, across calls, loops, forks and exit."""

import asyncio
import os
import subprocess
import sys
import threading

import pytest

from cyrrus.providers import pool
from tests.providers.mock import HELLO, deltas, document, ending, stream, streamed, whole


async def until(condition):
    for _ in range(1000):
        if condition():
            return
        await asyncio.sleep(0.005)
    pytest.fail("the condition never held")


async def test_calls_and_providers_share_a_connection_but_no_cookies(wire, server, connect, monkeypatch):
    monkeypatch.setattr("cyrrus.providers.provider.CLOSING_TIME", 5)
    base_url = server.url.replace("127.0.0.1", "localhost")  # no cookie jar takes an address's cookies
    server.will(document(whole(wire, "hi"), set_cookie="id=1"), stream(wire, *ending(wire), 0.01))
    await connect(wire, base_url=base_url)(HELLO)
    await streamed(connect(wire, base_url=base_url))
    await connect(wire, base_url=base_url)(HELLO)
    assert len({request.port for request in server.requests}) == 1
    assert "cookie" not in server.requests[-1].headers


async def test_more_calls_at_once_than_aiohttp_allows_by_default(server, connect):
    gate = threading.Event()
    server.will(*[stream("openai", gate, *deltas("openai", "hi"), *ending("openai"))] * 110)
    calls = asyncio.gather(*(streamed(connect("openai")) for _ in range(110)))
    await until(lambda: len(server.requests) == 110)
    gate.set()
    assert {text for text, _ in await calls} == {"hi"}


async def test_aclose_spares_calls_in_flight_and_leaves_the_provider_usable(server, connect):
    gate, provider = threading.Event(), connect("openai")
    server.will(stream("openai", gate, *deltas("openai", "late"), *ending("openai")))
    call = asyncio.ensure_future(streamed(provider))
    await until(lambda: server.requests)
    await provider.aclose()
    gate.set()
    assert (await call)[0] == "late"
    await until(lambda: not server.connections)
    assert await provider(HELLO) == "hi"
    await provider.aclose()
    await provider.aclose()
    await until(lambda: not server.connections)


@pytest.mark.parametrize("how", ["closed", "dropped", "cancelled"])
async def test_a_stream_left_early_hangs_up_on_the_server(server, connect, how):
    server.will(stream("openai", *deltas("openai", "."), *[b": ping\n\n", 0.01] * 2000))
    chunks = connect("openai").astream(HELLO)
    await anext(chunks)
    if how == "closed":
        await chunks.aclose()
    elif how == "dropped":
        del chunks
    else:
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(anext(chunks), 0.02)
    await until(lambda: not server.connections)
    assert len(server.requests) == 1


def test_pools_of_finished_loops_are_let_go(connect):
    provider = connect("openai")
    for _ in range(5):
        assert asyncio.run(provider(HELLO)) == "hi"
    assert sum(loop.is_closed() for loop in pool._pools) <= 1


PROGRAMS = {
    "several loops": """
for run in asyncio.run, asyncio.run, run_sync, run_sync, asyncio.new_event_loop().run_until_complete:
    assert run(provider(HELLO)) == "hi"
""",
    "unfinished streams": """
kept = []
async def main():
    for _ in range(2):
        kept.append(provider.astream(HELLO))
        await anext(kept[-1])
    await provider.aclose()
for _ in range(40):  # a loop closes its generators in no fixed order
    asyncio.run(main())
run_sync(main())
""",
    "fork": """
run_sync(provider(HELLO))
if not os.fork():
    assert run_sync(provider(HELLO)) == asyncio.run(provider(HELLO)) == "hi"
    gc.collect()
    sys.exit()
assert os.wait()[1] == 0
assert run_sync(provider(HELLO)) == "hi"
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_that_never_closes_exits_quietly(server, name):
    if name == "fork" and not hasattr(os, "fork"):
        pytest.skip("needs fork")
    program = f"""
import asyncio, gc, os, sys
from cyrrus.bridge import run_sync
from cyrrus.providers import ollama
assert "aiohttp" not in sys.modules
HELLO, provider = {HELLO}, ollama("model", "{server.url}", max_retries=0, timeout=10)
{PROGRAMS[name]}"""
    flags = ["-W", "error::ResourceWarning", "-W", "ignore::DeprecationWarning"]
    result = subprocess.run(
        [sys.executable, *flags, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stderr) == (0, "")
    if name == "fork":
        parent, child, _, parent_again = (request.port for request in server.requests)
        assert parent == parent_again != child
