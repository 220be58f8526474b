"""A Projector's turns, as they reach a strict server and come back."""

import pytest

from cyrrus import Projector, ProviderError
from tests.providers.mock import USAGE, deltas, document, stream, whole

SLIDES = {"core_lamp": {"content": "Be brief."}, "tea": {"content": "Steep it.", "triggers": ["tea"]}}


@pytest.mark.parametrize("layout", ["system", "cached"])
async def test_a_long_conversation_is_accepted_and_routed_text_is_never_marked(server, connect, layout):
    server.will(document(whole("anthropic", "")), document(whole("anthropic", " ")))
    async with Projector(SLIDES, connect("anthropic"), layout=layout, embedder=False) as bot:
        for turn in range(25):
            await bot.process(f"I have {turn} cups of tea", "ada")
        assert bot.last_trace["usage"] == USAGE
    for request in server.requests:
        contents = [request.body["system"], *(message["content"] for message in request.body["messages"])]
        blocks = [block for each in contents for block in (each if isinstance(each, list) else [each])]
        last_mark = max(index for index, block in enumerate(blocks) if "cache_control" in block)
        assert "Steep it." not in str(blocks[: last_mark + 1])
        assert "Steep it." in str(blocks[last_mark + 1 :])


async def test_a_stream_without_an_end_stores_no_turn(wire, server, connect):
    server.will(stream(wire, *deltas(wire, "half")))
    async with Projector(SLIDES, connect(wire), embedder=False) as bot:
        with pytest.raises(ProviderError, match="ended before"):
            _ = [piece async for piece in bot.aprocess_stream("one", "ada")]
        assert [piece async for piece in bot.aprocess_stream("two", "ada")] == ["h", "i"]
        assert bot.last_trace["usage"] == USAGE
        assert [message["content"] for message in bot.last_trace["messages"][1:]] == ["two"]
