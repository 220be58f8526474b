"""Addresses, keys and settings. Hosted addresses are compared, never called."""

import pickle

import pytest

from cyrrus import ConfigError
from cyrrus.providers import anthropic, from_name, groq, ollama, openai, openai_compatible
from tests.providers.mock import HELLO, KEY, Server, streamed


@pytest.mark.parametrize(
    ("vendor", "url"),
    [
        (openai, "https://api.openai.com/v1/chat/completions"),
        (anthropic, "https://api.anthropic.com/v1/messages"),
        (groq, "https://api.groq.com/openai/v1/chat/completions"),
    ],
)
def test_hosted_addresses_need_a_key(vendor, url):
    assert vendor("model", KEY).url == url
    with pytest.raises(ConfigError, match=f"{vendor.__name__.upper()}_API_KEY"):
        vendor("model")


@pytest.mark.parametrize(
    ("host", "base"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (":9000", "http://127.0.0.1:9000"),
        (" box:9000/prefix/ ", "http://box:9000/prefix"),
        ("http://box", "http://box"),
        ("https://box", "https://box"),
        ("[::1]", "http://[::1]:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("http://0.0.0.0:9000", "http://127.0.0.1:9000"),
        ("::", "http://[::1]:11434"),
        ("https://user:password@box", "https://box"),
        ("http://box:11434/v1", "http://box:11434"),
    ],
)
def test_forms_of_ollama_host(host, base, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama("model").url == f"{base}/api/chat"


@pytest.mark.parametrize(
    ("vendor", "base", "url"),
    [
        ("openai_compatible", "http://box/v1/", "http://box/v1/chat/completions"),
        ("openai_compatible", "http://box/v1/chat/completions", "http://box/v1/chat/completions"),
        ("anthropic", "http://box/v1", "http://box/v1/messages"),
        ("anthropic", "http://v1", "http://v1/v1/messages"),
        ("groq", "http://box/openai/v1", "http://box/openai/v1/chat/completions"),
    ],
)
def test_a_base_url_may_already_hold_part_of_the_path(vendor, base, url):
    assert from_name(f"{vendor}/model", base_url=base).url == url


@pytest.mark.parametrize(
    ("vendor", "address", "path"),
    [
        ("openai", "OPENAI_BASE_URL", "/chat/completions"),
        ("anthropic", "ANTHROPIC_BASE_URL", "/v1/messages"),
        ("groq", "GROQ_BASE_URL", "/openai/v1/chat/completions"),
        ("ollama", "OLLAMA_HOST", "/api/chat"),
    ],
)
async def test_the_vendors_variables(vendor, address, path, server, monkeypatch):
    monkeypatch.setenv(address, server.url)
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", f"{KEY}\n")
    assert await from_name(f"{vendor}/maker/model:tag")(HELLO) == "hi"
    assert (await streamed(from_name(f"{vendor}/model", api_key="given")))[0] == "hi"
    first, second = server.requests
    assert (first.path, first.body["model"]) == (path, "maker/model:tag")
    assert first.headers["user-agent"].startswith("cyrrus/")
    assert first.headers["authorization"] == f"Bearer {KEY}"
    assert second.headers["authorization"] == "Bearer given"


async def test_openai_compatible_borrows_nothing(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "GROQ_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    await openai_compatible(base_url=f"{server.url}/v1?version=1", model="model")(HELLO)
    await openai("model", base_url=server.url, headers={"X-Title": "shop"})(HELLO)
    compatible, own = server.requests
    assert KEY not in repr(compatible)
    assert compatible.path == "/v1/chat/completions?version=1"
    assert own.headers["openai-organization"] == own.headers["openai-project"] == KEY
    assert own.headers["x-title"] == "shop"


async def test_anthropic_keys_and_versions(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "token")
    await anthropic("model", base_url=server.url)(HELLO)
    await anthropic("model", KEY, base_url=server.url, temperature=0)(HELLO)
    token, key = (request.headers for request in server.requests)
    assert (token["authorization"], token.get("x-api-key")) == ("Bearer token", None)
    assert (key["authorization"], key["x-api-key"]) == (f"Bearer {KEY}", KEY)
    assert (token["anthropic-version"], key["anthropic-version"]) == ("2026-10-21", "2023-06-01")


async def test_proxy_settings(server, connect, monkeypatch):
    with Server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//user:password@"))
        await connect("groq")(HELLO)
        await connect("ollama")(HELLO)  # this machine's Ollama is never proxied
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        await connect("openai")(HELLO)
    (proxied,) = proxy.requests
    assert proxied.path == f"{server.url}/openai/v1/chat/completions"
    assert proxied.headers["proxy-authorization"] == "Basic dXNlcjpwYXNzd29yZA=="
    assert [request.path for request in server.requests] == ["/api/chat", "/chat/completions"]


async def test_a_socks_proxy_is_refused_rather_than_bypassed(server, connect, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http", "socks5"))
    with pytest.raises(ConfigError, match="only HTTP proxies"):
        await connect("openai")(HELLO)
    assert not server.requests


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"timeout": 0}, "timeout"),
        ({"timeout": "5"}, "timeout"),
        ({"max_retries": -1}, "max_retries"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"stream": True}, "stream"),
        ({"api_base": "http://box"}, "use base_url"),
        ({"host": "box"}, "use base_url"),
        ({"apiKey": KEY}, "use api_key"),
        ({"temperature": float("nan")}, "temperature"),
        ({"client": object()}, "client"),
        ({"api_key": f"{KEY}\r\nx: y"}, "api_key"),
        ({"api_key": KEY.encode()}, "api_key"),
        ({"headers": {"bad name\n": "x"}}, "header"),
        ({"base_url": "ftp://box"}, "base_url"),
        ({"base_url": "http://box:port"}, "base_url|address"),
        ({"base_url": f"http://user:{KEY}@box"}, "not both"),
    ],
)
def test_bad_settings_are_named_at_once(wire, connect, settings, named):
    with pytest.raises(ConfigError, match=named) as raised:
        connect(wire, **settings)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("name", ["llama3.2", "ollama/", "gemini/flash", None])
def test_bad_names(name):
    with pytest.raises(ConfigError, match="provider/name"):
        from_name(name)


def test_what_is_required():
    with pytest.raises(ConfigError, match="base_url"):
        from_name("openai_compatible/model")
    with pytest.raises(ConfigError, match="name of a model"):
        ollama("")


async def test_a_used_provider_can_be_sent_to_another_process(wire, connect):
    provider = connect(wire)
    await provider(HELLO)
    assert await pickle.loads(pickle.dumps(provider))(HELLO) == "hi"
    assert KEY not in repr(provider) + repr(vars(provider))
