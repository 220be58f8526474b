import asyncio

import pytest

from cyrrus import StreamChunk
from cyrrus.providers import ollama
from tests.support import facts_of, user_texts


class Streamer:
    def __init__(self, *steps):
        self.steps = steps
        self.is_closed = False

    async def astream(self, messages):
        try:
            for step in self.steps:
                if isinstance(step, Exception):
                    raise step
                yield await step.wait() if isinstance(step, asyncio.Event) else step
        finally:
            self.is_closed = True


async def assert_nothing_stored_and_session_free(bot, llm):
    bot.llm_call = llm
    await asyncio.wait_for(bot.process("next", "u"), 10)
    assert user_texts(llm.last) == ["next"]
    assert await facts_of(bot, "u") == set()


async def test_a_finished_stream_is_a_turn(make_bot):
    bot = make_bot(llm_call=Streamer("Hel", StreamChunk("lo"), StreamChunk("", "stop", {"output_tokens": 2})))
    assert [piece async for piece in bot.aprocess_stream("my name is Ada", "u")] == ["Hel", "lo"]
    assert bot.last_trace["usage"] == {"output_tokens": 2}
    assert (await bot.build_messages("hi", "u"))[2]["content"] == "Hello"
    assert await facts_of(bot, "u") == {("user_name", "Ada")}


async def test_a_model_that_cannot_stream_gives_one_piece(make_bot):
    assert [piece async for piece in make_bot().aprocess_stream("hi", "u")] == ["ok"]


async def test_a_failed_stream(make_bot, llm):
    bot = make_bot(llm_call=Streamer("a", RuntimeError("cut")))
    with pytest.raises(RuntimeError, match="cut"):
        _ = [piece async for piece in bot.aprocess_stream("my name is Ada", "u")]
    await assert_nothing_stored_and_session_free(bot, llm)


@pytest.mark.parametrize("end", ["cancel", "deadline", "close", "drop", "keep"])
async def test_a_stream_that_is_given_up(make_bot, llm, end):
    model = Streamer("first", asyncio.Event())
    bot = make_bot(llm_call=model, timeout=0.5 if end == "deadline" else None)
    stream = bot.aprocess_stream("my name is Ada", "u")
    assert await anext(stream) == "first"
    if end in ("cancel", "deadline"):
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(anext(stream), 0.01 if end == "cancel" else None)
    elif end == "close":
        await stream.aclose()
    elif end == "drop":
        del stream
    await assert_nothing_stored_and_session_free(bot, llm)
    assert model.is_closed == (end != "keep")


@pytest.mark.server
async def test_a_real_model_streams(make_bot, ollama_url):
    bot = make_bot(llm_call=ollama("smol", base_url=ollama_url, max_tokens=8))
    pieces = [piece async for piece in bot.aprocess_stream("Say hello.", "u")]
    assert len(pieces) > 1
    assert bot.last_trace["usage"]["output_tokens"] > 1
    assert (await bot.build_messages("hi", "u"))[2]["content"] == "".join(pieces)
