"""The stream parsers on generated input. CYRRUS_FUZZ_EXAMPLES lengthens the run."""

import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyrrus.providers.faults import Fault, http_fault
from cyrrus.providers.formats.anthropic import AnthropicFormat
from cyrrus.providers.formats.ollama import OllamaFormat
from cyrrus.providers.formats.openai import OpenAIFormat
from cyrrus.providers.framing import JsonLines, ServerSentEvents
from cyrrus.providers.thinking import ThinkingFilter
from tests.providers.mock import USAGE, deltas, ending, frame, whole

FORMATS = {"openai": OpenAIFormat("max_tokens"), "anthropic": AnthropicFormat(), "ollama": OllamaFormat()}

fuzz = settings(max_examples=int(os.environ.get("CYRRUS_FUZZ_EXAMPLES", "60")))
wires = st.sampled_from(list(FORMATS))
sizes = st.lists(st.integers(1, 40), min_size=1, max_size=8)
fields = st.sampled_from(["type", "text", "error"])
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(fields, inner),
    max_leaves=4,
)


def cut(content, sizes):
    start = 0
    while start < len(content):
        for size in sizes:
            if piece := content[start : start + size]:
                yield piece
            start += size


def payloads(framing, pieces):
    return [payload for piece in [*pieces, b""] for payload in framing.feed(piece)]


def read(wire, pieces):
    reader = FORMATS[wire].reader()
    text = "".join(map(reader.event, payloads(reader.framing(), pieces)))
    last = reader.finish()
    return text + last.text, last


def damage(data, value):
    """`value` with something else at one place inside it."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 4)):
        place = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value = value.copy()
        value[place] = damage(data, value[place])
        return value
    return data.draw(json_values)


@fuzz
@given(wires, st.lists(st.text()), st.sampled_from(["\n", "\r\n", "\r"]), sizes)
def test_any_text_survives_any_split(wire, pieces, newline, sizes):
    content = b"".join(frame(wire, event, newline) for event in deltas(wire, ".", *pieces) + ending(wire))
    text, last = read(wire, cut(content, sizes))
    assert (text, last.usage) == ("." + "".join(pieces), USAGE)


@fuzz
@given(wires, st.lists(st.text(), max_size=4), st.data())
def test_a_stream_cut_short_is_never_taken_for_a_shorter_reply(wire, pieces, data):
    content = b"".join(frame(wire, event) for event in deltas(wire, ".", *pieces) + ending(wire))
    try:
        text, _ = read(wire, [content[: data.draw(st.integers(1, len(content)))]])
    except Fault:
        return
    assert text == "." + "".join(pieces)


@fuzz
@given(
    st.sampled_from([JsonLines, ServerSentEvents]),
    st.lists(st.sampled_from([b"data:", b"event: error", b"\r", b"\n", b" ", b":"]) | st.binary(max_size=3)),
    sizes,
)
def test_framing_does_not_depend_on_the_split(framing, parts, sizes):
    content = b"x\n" + b"".join(parts)
    assert payloads(framing(), cut(content, sizes)) == payloads(framing(), [content])


@fuzz
@given(wires, st.booleans(), st.data())
def test_a_damaged_reply_is_text_or_a_fault(wire, is_stream, data):
    try:
        if is_stream:
            events = deltas(wire, "hi") + ending(wire)
            place = data.draw(st.integers(0, len(events) - 1))
            events[place] = json.dumps(damage(data, events[place]))
            text, last = read(wire, [frame(wire, event) for event in events])
        else:
            reader = FORMATS[wire].reader()
            text, last = reader.whole(json.dumps(damage(data, whole(wire, "hi"))).encode()), reader.finish()
    except Fault:
        return
    assert type(text) is type(last.finish_reason) is str
    assert all(type(count) is int and count >= 0 for count in (last.usage or {}).values())


@fuzz
@given(json_values.map(json.dumps).map(str.encode) | st.binary(), st.text() | st.floats().map(str))
def test_any_error_response_is_explained(body, delay):
    fault = http_fault(429, {"retry-after": delay}, body)
    assert str(fault)
    assert not fault.passing or 0 < fault.pause(0) <= 120


@fuzz
@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "think>", "</", " ", "\n", "a"])), sizes)
def test_the_thinking_filter_agrees_with_a_pattern(parts, sizes):
    said, thinking = "".join(parts), ThinkingFilter()
    answer = "".join(map(thinking.feed, cut(said, sizes))) + thinking.flush()
    assert answer == re.sub(r"(?s)\A\s*<think>.*?(</think>\s*|\Z)", "", said)


def test_events_as_the_standard_defines_them():
    content = b"\xef\xbb\xbfdata:1\n\n: comment\nid: 7\nretry: 5\ndata: [2,\ndata: 3]\n\ndata\n\nevent: x\n\n"
    assert payloads(ServerSentEvents(), [content]) == [b"1", b"[2,\n3]"]


@pytest.mark.parametrize("wire", FORMATS)
def test_deep_nesting_and_a_very_long_line(wire):
    with pytest.raises(Fault, match="unexpected reply"):
        read(wire, [frame(wire, "[" * 200_000)])
    content = b"".join(frame(wire, event) for event in deltas(wire, "x" * 4_000_000) + ending(wire))
    assert len(read(wire, cut(content, [100]))[0]) == 4_000_000
