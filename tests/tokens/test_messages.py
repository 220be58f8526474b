from types import MappingProxyType

import pytest

from cyrrus import Message, TokenCounter, get_token_counter
from cyrrus.tokens.base import MEDIA_TOKENS


class Characters(TokenCounter):
    def count(self, text):
        return len(text)


IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 2**20}}


def calling(*calls):
    return {"role": "assistant", "content": None, "tool_calls": list(calls)}


@pytest.mark.parametrize(
    ("message", "beyond_framing"),
    [
        ({"role": "user", "content": "hello"}, 4 + 5),
        (Message("user", "hello"), 4 + 5),
        (MappingProxyType({"role": "user", "content": "hello"}), 4 + 5),
        ({"role": "user", "content": "hello", "name": "ann"}, 4 + 5 + 1 + 3),
        ({"role": "assistant", "content": None, "name": None, "tool_calls": None}, 9),
        ({"role": "user", "content": [{"type": "text", "text": "see"}, IMAGE, "it"]}, 4 + 5 + MEDIA_TOKENS),
        ({"role": "user", "content": [{"type": "text", "text": ""}]}, 4),
        ({"role": "assistant", "content": [{"type": "refusal", "refusal": "no"}]}, 9 + 2),
        (calling({"id": "1", "function": {"name": "find", "arguments": '{"q": 1}'}}), 9 + 4 + 8),
        (calling({"function": {"name": "find", "arguments": {"q": "é"}}}), 9 + 4 + 10),
        (calling({"custom": {"name": "sql", "input": "select"}}, {"function": {"name": "now"}}), 9 + 9 + 3),
    ],
)
def test_a_message_costs_its_framing_and_all_its_text(message, beyond_framing):
    assert Characters().count_message(message) == 3 + beyond_framing


def test_a_request_adds_the_start_of_the_reply():
    messages = [{"role": "system", "content": "Be brief."}, Message("user", "Hello, world!")]
    assert get_token_counter().count_messages(iter(messages)) == (3 + 1 + 3) + (3 + 1 + 4) + 3
    assert get_token_counter().count_messages([]) == 3


@pytest.mark.parametrize(
    ("message", "error", "cause"),
    [
        ("hello", TypeError, "a message must be a dict, not str"),
        ({"content": "hello"}, ValueError, "needs a 'role'"),
        ({"role": "user", "content": 5}, TypeError, "content must be .* not int"),
        ({"role": "user", "content": [5]}, TypeError, "a content part must be a dict, not int"),
        (calling("find"), TypeError, "a tool call must be a dict, not str"),
    ],
)
def test_a_bad_message_is_explained(message, error, cause):
    with pytest.raises(error, match=cause):
        Characters().count_message(message)


def test_a_counter_must_define_count():
    with pytest.raises(TypeError, match="abstract"):
        TokenCounter()
