"""What comes back, whole and streamed."""

import threading

import pytest

from cyrrus import ProviderError
from tests.providers.mock import DROP, HELLO, USAGE, deltas, document, ending, frame, stream, streamed, whole


async def test_text_reason_and_usage_have_one_shape(wire, connect):
    reply = await connect(wire)(HELLO)
    text, last = await streamed(connect(wire))
    assert (reply, reply.finish_reason, reply.usage) == (text, last.finish_reason, last.usage)
    assert (reply, reply.finish_reason, reply.usage) == ("hi", "stop", USAGE)


async def test_text_is_handed_on_before_the_rest_is_sent(wire, server, connect):
    seen = threading.Event()
    server.will(stream(wire, *deltas(wire, "one"), seen, *deltas(wire, "two"), *ending(wire)))
    chunks = connect(wire, timeout=5).astream(HELLO)
    assert (await anext(chunks)).text == "one"
    seen.set()
    assert [chunk.text async for chunk in chunks] == ["two", ""]


async def test_a_byte_at_a_time_with_crlf(wire, server, connect):
    pieces = [" 北京🦊", "a\u2028b\u0085c", "\n\ndata: [DONE]\n"]
    content = b"".join(frame(wire, event, "\r\n") for event in deltas(wire, *pieces) + ending(wire))
    server.will(stream(wire, *(bytes([byte]) for byte in content)))
    assert (await streamed(connect(wire)))[0] == "".join(pieces)


async def test_an_emoji_split_between_two_events(wire, server, connect):
    events = b"".join(frame(wire, event) for event in deltas(wire, "aHIGH", "LOW LOW", "HIGH"))
    server.will(stream(wire, events.replace(b"HIGH", rb"\ud83e").replace(b"LOW", rb"\udd8a"), *ending(wire)))
    assert (await streamed(connect(wire)))[0] == "a🦊 \ufffd\ufffd"


async def test_chunks_without_text_are_skipped(server, connect):
    empty = [{"choices": choices} for choices in ([], [{}], [{"delta": None}], None)] + [b": ping\n\n"]
    reasoning = {"choices": [{"delta": {"content": None, "reasoning_content": "hmm"}}], "error": None}
    second = {"choices": [{"index": 1, "delta": {"content": "other"}}]}
    server.will(stream("openai", *empty, reasoning, second, *deltas("openai", "hi"), *ending("openai")))
    text, last = await streamed(connect("openai"))
    assert (text, last.usage) == ("hi", USAGE)


async def test_groq_keeps_usage_and_errors_in_its_own_field(server, connect):
    finish = {"choices": [{"finish_reason": "stop"}], "x_groq": {"usage": whole("openai", "")["usage"]}}
    server.will(stream("openai", finish), stream("openai", {"x_groq": {"error": "over capacity"}}))
    assert (await streamed(connect("groq")))[1].usage == USAGE
    with pytest.raises(ProviderError, match="over capacity"):
        await streamed(connect("groq"))


async def test_anthropic_thinking_is_skipped_and_its_counts_are_running_totals(server, connect):
    counts = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    blocks = [{"type": "thinking", "thinking": "hmm"}, *({"type": "text", "text": part} for part in "hi")]
    server.will(
        document({"content": blocks, "stop_reason": "max_tokens", "usage": {**counts, "output_tokens": 9}}),
        stream(
            "anthropic",
            {"type": "message_start", "message": {"usage": {**counts, "output_tokens": 1}}},
            {"type": "ping"},
            {"type": "content_block_start", "content_block": blocks[0]},
            {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "hmm"}},
            {"type": "invented_later"},
            *deltas("anthropic", "hi"),
            {
                "type": "message_delta",
                "delta": {"stop_reason": "max_tokens"},
                "usage": {"input_tokens": None, "output_tokens": 9},
            },
            {"type": "message_stop"},
        ),
    )
    reply = await connect("anthropic")(HELLO)
    text, last = await streamed(connect("anthropic"))
    usage = {"input_tokens": 321, "output_tokens": 9, "cached_tokens": 20, "cache_write_tokens": 300}
    assert (reply, reply.finish_reason, reply.usage) == (text, last.finish_reason, last.usage)
    assert (reply, reply.finish_reason, reply.usage) == ("hi", "length", usage)


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("\n<think>a < b</think>\n\nhi", "hi"),
        ("use <think> tags</think>", "use <think> tags</think>"),
        ("  <thing>", "  <thing>"),
        ("<thi", "<thi"),
    ],
)
async def test_leading_think_tags_are_reasoning(server, connect, said, answer):
    server.will(
        document(whole("openai", said)), stream("openai", *deltas("openai", *said), *ending("openai"))
    )
    assert await connect("groq")(HELLO) == (await streamed(connect("groq")))[0] == answer


async def test_a_refusal_is_its_text_or_else_an_error(server, connect):
    refusal = {"content": None, "refusal": "I can't help."}
    server.will(
        document({"choices": [{"message": refusal, "finish_reason": "stop"}]}),
        stream("openai", {"choices": [{"delta": refusal}]}, *ending("openai")),
        document({**whole("anthropic", "", "refusal"), "stop_details": {"explanation": "against policy"}}),
    )
    reply = await connect("openai")(HELLO)
    text, last = await streamed(connect("openai"))
    assert (reply, reply.finish_reason) == (text, last.finish_reason) == ("I can't help.", "refusal")
    with pytest.raises(ProviderError, match="refused: against policy"):
        await connect("anthropic")(HELLO)


async def test_a_model_may_choose_to_say_nothing(wire, server, connect):
    server.will(document(whole(wire, None)))
    assert await connect(wire)(HELLO) == ""


@pytest.mark.parametrize(
    ("wire", "said", "reason", "why"),
    [
        ("openai", None, "length", "raise max_tokens"),
        ("openai", "<think>still going", "length", "raise max_tokens"),
        ("openai", "<think>still going", "stop", "middle of its reasoning"),
        ("openai", None, "content_filter", "content filter"),
        ("openai", None, "tool_calls", "called a tool"),
        ("anthropic", "", "max_tokens", "raise max_tokens"),
        ("ollama", "", "load", "'load'"),
    ],
)
async def test_no_text_for_any_other_reason_is_explained(server, connect, wire, said, reason, why):
    server.will(document(whole(wire, said, reason)), stream(wire, *deltas(wire, said), *ending(wire, reason)))
    for call in connect(wire)(HELLO), streamed(connect(wire)):
        with pytest.raises(ProviderError, match=why) as raised:
            await call
        assert raised.value.status == 200
    assert len(server.requests) == 2


@pytest.mark.parametrize("body", [b"", b"<p>Sign in</p>", b"[]", b"{}", b'{"choices": [], "content": 5}'])
async def test_a_success_that_is_no_reply(wire, server, connect, body):
    server.will(document(body))
    with pytest.raises(ProviderError, match="unexpected reply"):
        await connect(wire)(HELLO)


@pytest.mark.parametrize("wire", ["openai", "anthropic"])
async def test_one_document_in_answer_to_a_stream(wire, server, connect):
    server.will(document(whole(wire, "hi")), document({"error": {"message": "no credit"}}))
    assert (await streamed(connect(wire)))[0] == "hi"
    with pytest.raises(ProviderError, match="no credit"):
        await streamed(connect(wire))


async def test_content_parts_and_missing_usage(server, connect):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "hi"}]
    server.will(document({"choices": [{"message": {"content": parts}}]}))
    reply = await connect("openai_compatible")(HELLO)
    assert (reply, reply.finish_reason, reply.usage) == ("hi", "stop", None)


@pytest.mark.parametrize(
    "end",
    [
        ["[DONE]"],
        [b"data: [DONE]"],
        ending("openai")[:1],
        [*ending("openai")[:1], 0.02, DROP],
        ["[DONE]", 30],
    ],
    ids=["marker", "unterminated marker", "reason", "reason then drop", "marker then silence"],
)
async def test_a_reason_or_a_marker_completes_a_stream(server, connect, end):
    server.will(stream("openai", *deltas("openai", "hi"), *end))
    text, last = await streamed(connect("openai", timeout=5))
    assert (text, last.finish_reason) == ("hi", "stop")
