"""Errors, retries and secrets."""

import logging
import socket
import threading
import time
import traceback
from email.utils import formatdate

import pytest

from cyrrus import ProviderError
from cyrrus.providers import faults
from tests.providers.mock import (
    DROP,
    HELLO,
    KEY,
    Response,
    Server,
    deltas,
    document,
    ending,
    frame,
    stream,
    streamed,
)


@pytest.fixture(params=["plain", "streamed"])
def call(request):
    async def call(provider):
        return await provider(HELLO) if request.param == "plain" else (await streamed(provider))[0]

    return call


@pytest.mark.parametrize("status", [408, 409, 429, 498, 500, 503, 529])
async def test_passing_faults_are_retried_twice(server, connect, call, status):
    server.will(*[document({"error": {"message": "busy"}}, status)] * 5)
    with pytest.raises(ProviderError, match="busy") as raised:
        await call(connect("openai"))
    assert (raised.value.status, len(server.requests)) == (status, 3)
    assert await call(connect("openai")) == "hi"


@pytest.mark.parametrize(
    ("response", "explanation"),
    [
        (document({"error": {"message": "bad field", "code": 400}}, 400), "bad field"),
        (document({"error": "model not found"}, 404), "model not found"),
        (document([{"error": {"message": "in a list"}}], 400), "in a list"),
        (document({"detail": [{"loc": "model"}]}, 422), '"loc": "model"'),
        (document(b"<h1>error code:\n 1010\xff</h1>", 403), "error code: 1010"),
        (document(b"", 413), "no explanation"),
        (Response([b"cut o", DROP], 401), "HTTP 401"),
        (document(b"never", 500, x_should_retry="false"), "never"),
        (document(b"later", 429, retry_after="3600"), "retry in 3600 s"),
        (document({"error": {"message": "pay"}}, 402, x_should_retry="true"), "pay"),
        (document({"error": {"message": "pay", "type": "insufficient_quota"}}, 429), "pay"),
        (document({"error": {"message": "pay", "code": "billing_not_active"}}, 429), "pay"),
        (document({"error": {"message": "pay", "code": "credit_balance_exhausted"}}, 429), "pay"),
        (document({"error": {"message": "pay", "code": "project_spend_limit_exceeded"}}, 429), "pay"),
        (document({"error": {"message": "over your usage limit", "type": "rate_limit_error"}}, 429), "usage"),
    ],
)
async def test_lasting_faults_are_explained_and_not_retried(server, connect, call, response, explanation):
    server.will(response)
    with pytest.raises(ProviderError, match=explanation) as raised:
        await call(connect("openai"))
    assert (raised.value.status, len(server.requests)) == (response.status, 1)
    assert f"HTTP {response.status}" in str(raised.value)


@pytest.mark.parametrize(
    "response",
    [
        Response([DROP], None),
        Response([b"not HTTP\r\n\r\n"], None),
        Response([DROP]),
        Response([5], None),
        Response([5]),
        document(b"", 400, x_should_retry="true"),
        document({"error": {"message": "see billing for more", "code": "rate_limit_exceeded"}}, 429),
    ],
    ids=["hung up", "garbage", "dropped body", "no headers", "no body", "told to", "rate limit"],
)
async def test_faults_before_any_text_are_retried(server, connect, call, response):
    server.will(response)
    assert await call(connect("anthropic", timeout=0.2, max_retries=5)) == "hi"
    assert server.requests[0].body == server.requests[1].body


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        ({"retry-after-ms": "1500", "retry-after": "9"}, 1.5, 1.5),
        ({"retry-after-ms": "soon", "retry-after": "2.5"}, 2.5, 2.5),
        ({"retry-after": 60}, 55, 60),
        ({"retry-after": -60}, 0.375, 0.5),
        ({"retry-after": "nan"}, 0.375, 0.5),
        ({"retry-after": "-1"}, 0.375, 0.5),
    ],
)
def test_the_servers_delay(headers, least, most, monkeypatch):
    monkeypatch.setattr(faults, "FIRST_DELAY", 0.5)
    if isinstance(headers["retry-after"], int):
        headers = {"retry-after": formatdate(time.time() + headers["retry-after"], usegmt=True)}
    assert least <= faults.http_fault(429, headers, b"").pause(0) <= most


def test_backoff_doubles_to_a_ceiling(monkeypatch):
    monkeypatch.setattr(faults, "FIRST_DELAY", 0.5)
    for retries, longest in (1, 1), (3, 4), (5000, 8):
        assert 0.75 * longest <= faults.Fault("").pause(retries) <= longest


async def test_the_delay_is_waited(server, connect):
    server.will(document(b"", 429, retry_after_ms="150"))
    started = time.monotonic()
    await connect("openai")(HELLO)
    assert time.monotonic() - started >= 0.14


@pytest.mark.parametrize(
    ("end", "why"),
    [
        ([], "ended before the reply was complete"),
        ([DROP], "connection failed"),
        ([5], r"timed out after 0\.5 s"),
        ([{"type": "error", "error": {"message": "overloaded"}}], "overloaded"),
        (['{"cut": "sho'], "unexpected reply"),
    ],
)
async def test_a_stream_that_breaks_after_text_raises_and_is_not_repeated(wire, server, connect, end, why):
    seen = threading.Event()
    server.will(stream(wire, *deltas(wire, "one"), seen, *end))
    chunks = connect(wire, timeout=0.5).astream(HELLO)
    assert (await anext(chunks)).text == "one"
    seen.set()
    with pytest.raises(ProviderError, match=why):
        await anext(chunks)
    assert len(server.requests) == 1


@pytest.mark.parametrize("data", [b'{"message": "overloaded"}', b"overloaded"])
async def test_an_error_event_of_any_shape(server, connect, data):
    server.will(stream("openai", b"event: error\ndata: %s\n\n" % data, "[DONE]"))
    with pytest.raises(ProviderError, match="overloaded"):
        await streamed(connect("groq"))


async def test_the_timeout_bounds_a_plain_call_but_only_the_silences_of_a_stream(server, connect):
    server.will(
        Response([b" ", 0.05] * 40),
        stream("openai", *[*deltas("openai", "."), 0.05] * 12, *ending("openai")),
    )
    provider = connect("openai", timeout=0.5, max_retries=0)
    with pytest.raises(ProviderError, match="timed out"):
        await provider(HELLO)
    assert (await streamed(provider))[0] == "." * 12


async def test_a_server_that_is_down(connect, call):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ProviderError, match=f"{address}.*connection failed") as raised:
            await call(connect("ollama", base_url=address))
    assert raised.value.status is None


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_no_key_follows_a_redirect_to_another_server(wire, server, connect, status):
    with Server() as other:
        server.will(document(b"", status, location=f"{other.url}/v1/messages"))
        with pytest.raises(ProviderError, match="redirected to") as raised:
            await connect(wire)(HELLO)
    assert (raised.value.status, other.requests) == (status, [])


async def test_a_redirect_on_the_same_server_is_followed_but_not_for_ever(server, connect):
    moved = document(b"", 308, location="/moved/v1/messages")
    server.will(moved)
    assert await connect("anthropic")(HELLO) == "hi"
    assert server.requests[1].path == "/moved/v1/messages"
    server.will(*[moved] * 6)
    with pytest.raises(ProviderError, match="too many redirects"):
        await connect("anthropic")(HELLO)


@pytest.mark.parametrize(
    "response",
    [
        document({"error": {"message": f"wrong key {KEY}"}}, 401),
        document(f"{'.' * 590}{KEY}".encode(), 401),
        document(f"\x1b[2J{KEY}".encode()),
        Response([f"{KEY}\r\n\r\n".encode()], None),
    ],
    ids=["quoted", "at the cut", "with control codes", "not HTTP"],
)
@pytest.mark.parametrize("place", ["api_key", "header", "query"])
async def test_no_key_shows_in_an_error_or_a_log(server, connect, response, place, caplog):
    caplog.set_level(logging.DEBUG)
    settings = {
        "api_key": {},
        "header": {"api_key": None, "headers": {"Api-Key": KEY}},
        "query": {"api_key": None, "base_url": f"{server.url}?key={KEY}"},
    }[place]
    server.will(response)
    with pytest.raises(ProviderError) as raised:
        await connect("openai", max_retries=0, **settings)(HELLO)
    error = raised.value
    assert KEY[:9] not in "".join(traceback.format_exception(error)) + caplog.text
    assert not isinstance(error.__context__, faults.Fault)
    assert str(error).isprintable()


async def test_a_huge_error_page_is_cut(server, connect):
    server.will(document(b"<p>" * 1_000_000, 400))
    with pytest.raises(ProviderError) as raised:
        await connect("openai")(HELLO)
    assert len(str(raised.value)) < 800


@pytest.mark.parametrize("quoted", [r"ab\/cd+ef=", r"ab/cd\u002Bef\u003d", "ab%2Fcd%2bef%3D"])
async def test_a_key_is_hidden_however_the_server_escapes_it(server, connect, quoted):
    server.will(document(f"wrong key {quoted}.".encode(), 401))
    with pytest.raises(ProviderError, match=r"wrong key \[hidden\]\.$"):
        await connect("openai", api_key="ab/cd+ef=")(HELLO)


@pytest.mark.parametrize(
    ("login", "quoted"),
    [("bob:hunter%402", "hunter@2"), ("bob:hunter22", "Ym9iOmh1bnRlcjIy"), ("a-token", "a-token")],
)
async def test_a_login_in_the_address_is_hidden(server, connect, login, quoted):
    server.will(document(f"wrong login {quoted}.".encode(), 401))
    with pytest.raises(ProviderError, match=r"wrong login \[hidden\]\.$"):
        await connect("openai", api_key=None, base_url=server.url.replace("//", f"//{login}@"))(HELLO)


@pytest.mark.parametrize(
    "failure",
    [
        b'error: {"code": 500, "message": "out of memory"}\n\n',
        b'data: {"object": "error", "message": "out of memory"}\n\n',
        b'{"error": {"message": "out of memory"}}\n\n',
        b"event: error\ndata: out of memory\n\n",
    ],
)
async def test_an_error_in_a_stream_is_not_passed_over(server, connect, failure):
    server.will(stream("openai", *deltas("openai", "hi"), failure, "[DONE]"))
    with pytest.raises(ProviderError, match=r"\): out of memory$"):
        await streamed(connect("openai"))


async def test_a_stream_that_closes_inside_its_first_event_is_retried(wire, server, connect):
    server.will(stream(wire, frame(wire, *deltas(wire, "lost"))[:-6]))
    assert (await streamed(connect(wire)))[0] == "hi"


async def test_a_stream_that_closes_inside_its_usage_keeps_its_text(server, connect):
    finish, usage, _ = ending("openai")
    server.will(stream("openai", *deltas("openai", "kept"), finish, frame("openai", usage)[:-6]))
    assert (await streamed(connect("openai")))[0] == "kept"
