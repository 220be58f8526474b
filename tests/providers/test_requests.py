"""What is sent."""

import copy

import pytest

from cyrrus.chat import Prompt
from tests.providers.mock import HELLO, streamed

ANTHROPIC_MARK = {"cache_control": {"type": "ephemeral"}}
OPENAI_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}

CALL = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": '{"zoom": 2}'}}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
RICH = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "What is this?"}, IMAGE]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "a fox"},
]


def text(content, **mark):
    return {"type": "text", "text": content, **mark}


def prompt(*contents, points):
    roles = ["system", *["user", "assistant"] * len(contents)]
    messages = Prompt({"role": roles[index], "content": content} for index, content in enumerate(contents))
    messages.cache_points = points
    return messages


@pytest.fixture
def sent(server, connect):
    async def sent(vendor, messages=HELLO, model="model", **settings):
        before = copy.deepcopy(messages)
        assert await connect(vendor, model, **settings)(messages) == "hi"
        assert messages == before
        return server.requests[-1].body

    return sent


async def test_only_what_the_caller_set(sent):
    for vendor in ("openai", "groq", "openai_compatible"):
        assert await sent(vendor, temperature=None) == {"model": "model", "messages": HELLO}
    assert await sent("ollama") == {"model": "model", "messages": HELLO, "stream": False, "truncate": False}
    expected = {"model": "model", "system": "Be brief.", "messages": HELLO[1:], "max_tokens": 4096}
    assert await sent("anthropic") == expected


@pytest.mark.parametrize(
    ("vendor", "field"),
    [
        ("openai", "max_completion_tokens"),
        ("groq", "max_completion_tokens"),
        ("openai_compatible", "max_tokens"),
        ("anthropic", "max_tokens"),
    ],
)
async def test_the_output_limit_and_extra_fields(sent, vendor, field):
    body = await sent(vendor, max_tokens=7, top_p=0.5, extra_body={"timeout": 3})
    assert {name: value for name, value in body.items() if "tokens" in name} == {field: 7}
    assert (body["top_p"], body["timeout"]) == (0.5, 3)


async def test_ollama_settings_go_where_it_reads_them(sent):
    body = await sent("ollama", max_tokens=7, temperature=0, stop=".", options={"num_ctx": 99}, think=False)
    assert body["options"] == {"num_predict": 7, "temperature": 0, "stop": ["."], "num_ctx": 99}
    assert body["think"] is False


async def test_stream_usage_is_asked_for_where_that_is_allowed(server, connect):
    for provider in connect("openai"), connect("groq"), connect("openai_compatible", stream_options=None):
        await streamed(provider)
    options = [request.body.get("stream_options") for request in server.requests]
    assert options == [{"include_usage": True}, None, None]


async def test_a_lone_surrogate_is_sent_as_valid_text(sent, wire):
    body = await sent(wire, [{"role": "user", "content": "北京\ud800"}])
    assert body["messages"][0]["content"] == "北京\ufffd"


@pytest.mark.parametrize("messages", [[], "hello", ["hello"], [{"content": "hello"}]])
async def test_malformed_messages(connect, messages):
    with pytest.raises(ValueError, match="non-empty list of dicts"):
        await connect("openai")(messages)


async def test_anthropic_gets_one_system_prompt_and_no_blank_or_repeated_turns(sent):
    turns = [("system", "A"), ("user", "one"), ("assistant", " \n"), ("system", "B"), ("user", "two")]
    body = await sent("anthropic", [{"role": role, "content": content} for role, content in turns])
    assert body["system"] == [text("A"), text("B")]
    assert body["messages"] == [{"role": "user", "content": [text("one"), text("two")]}]


async def test_images_and_tool_calls_in_each_format(sent):
    assert (await sent("openai", RICH))["messages"] == RICH
    assert [message["content"] for message in (await sent("anthropic", RICH))["messages"]] == [
        [
            text("What is this?"),
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        ],
        [{"type": "tool_use", "id": "c1", "name": "look", "input": {"zoom": 2}}],
        [{"type": "tool_result", "tool_use_id": "c1", "content": [text("a fox")]}],
    ]
    system, user, assistant, _ = (await sent("ollama", RICH))["messages"]
    assert (system["role"], user["content"], user["images"]) == ("system", "What is this?", ["AAAA"])
    assert assistant["tool_calls"][0]["function"]["arguments"] == {"zoom": 2}


async def test_ollama_does_not_lose_a_linked_image_silently(connect):
    link = {"type": "image_url", "image_url": {"url": "https://example.com/fox.png"}}
    with pytest.raises(ValueError, match="base64 images only"):
        await connect("ollama")([{"role": "user", "content": [link]}])


async def test_marks_end_exactly_at_the_cache_points(sent):
    messages = prompt("Lamp.\n\nSlide.", "one", "1", "two", points=((0, 5), (2, 1)))
    for vendor, mark in ("anthropic", ANTHROPIC_MARK), ("openai", OPENAI_MARK):
        body = await sent(vendor, messages, "gpt-6-luna")
        contents = [body["system"]] if vendor == "anthropic" else []
        contents += [message["content"] for message in body["messages"]]
        assert contents == [[text("Lamp.", **mark), text("\n\nSlide.")], "one", [text("1", **mark)], "two"]
    assert body["prompt_cache_options"] == {"mode": "explicit"}


async def test_marks_never_make_a_blank_block_or_exceed_four(sent):
    body = await sent("anthropic", prompt("Lamp.\n", "hello", points=((0, 0), (0, 5))))
    assert body["system"] == [text("Lamp.\n", **ANTHROPIC_MARK)]
    body = await sent("anthropic", prompt(*"abcdefgh", points=tuple((index, 1) for index in range(7))))
    assert body["system"] == [text("a", **ANTHROPIC_MARK)]
    assert [each["content"] for each in body["messages"] if isinstance(each["content"], str)] == list("bcdh")


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("openai/gpt-5.6-luna", True),
        ("openai/gpt-6.2-sol", True),
        ("openai/gpt-5.5", False),
        ("openai/gpt-5-mini", False),
        ("openai/gpt-4o-mini", False),
        ("openai/gpt-35-turbo", False),
        ("groq/gpt-6-luna", False),
        ("openai_compatible/gpt-6-luna", False),
        ("ollama/gpt-6-luna", False),
    ],
)
async def test_marks_go_only_where_they_are_accepted(sent, name, marked):
    vendor, model = name.split("/")
    assert ("cache" in str(await sent(vendor, prompt("Lamp.", "hello", points=((0, 5),)), model))) == marked


async def test_with_nothing_stable_nothing_is_written_and_a_plain_list_is_left_alone(sent):
    body = await sent("openai", Prompt(HELLO), "gpt-6-luna")
    assert (body["messages"], body["prompt_cache_options"]) == (HELLO, {"mode": "explicit"})
    assert "cache" not in str(await sent("anthropic", Prompt(HELLO)))
    assert "cache" not in str(await sent("openai", HELLO, "gpt-6-luna"))
