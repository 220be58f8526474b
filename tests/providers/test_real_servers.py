"""Each wire format against Ollama and llama-server."""

import pytest

from cyrrus import ProviderError
from cyrrus.chat import Prompt
from cyrrus.providers import from_name
from tests.providers.mock import streamed

pytestmark = pytest.mark.server

FACT = 'The user\'s name is "Muratha".'
QUESTION = Prompt(
    [{"role": "system", "content": f"{FACT} Be brief."}, {"role": "user", "content": "What is my name?"}]
)
QUESTION.cache_points = ((0, len(FACT)),)


@pytest.fixture
def real(ollama_url, llama_url):
    def real(vendor, host, model="smol", **settings):
        base = {"ollama": ollama_url, "llama": llama_url}[host] + ("/v1" if "openai" in vendor else "")
        return from_name(f"{vendor}/{model}", **{"base_url": base, "api_key": "test-key", **settings})

    return real


@pytest.mark.parametrize(
    ("vendor", "host"),
    [
        ("ollama", "ollama"),
        ("openai_compatible", "ollama"),
        ("anthropic", "ollama"),
        ("openai", "llama"),
        ("anthropic", "llama"),
    ],
)
async def test_plain_and_streamed(real, vendor, host):
    reply = await real(vendor, host, max_tokens=16, temperature=0)(QUESTION)
    assert "Muratha" in reply
    assert reply.usage["input_tokens"] > 20
    text, last = await streamed(real(vendor, host, max_tokens=2, temperature=0), QUESTION)
    assert text
    assert reply.startswith(text)
    assert (last.finish_reason, last.usage["output_tokens"]) == ("length", 2)
    assert last.usage["input_tokens"] == reply.usage["input_tokens"]


async def test_cached_tokens_are_reported(real):
    provider = real("openai_compatible", "llama", max_tokens=1)
    await provider(QUESTION)
    usage = (await provider(QUESTION)).usage
    assert usage["input_tokens"] / 2 < usage["cached_tokens"] <= usage["input_tokens"]


@pytest.mark.parametrize(("vendor", "host"), [("ollama", "ollama"), ("openai_compatible", "llama")])
async def test_a_prompt_that_is_too_long_is_refused_not_cut(real, vendor, host):
    messages = [QUESTION[0], {"role": "user", "content": "word " * 5000}]
    for call in real(vendor, host)(messages), streamed(real(vendor, host), messages):
        with pytest.raises(ProviderError, match="context") as raised:
            await call
        assert raised.value.status == 400


async def test_the_servers_own_explanations(real):
    with pytest.raises(ProviderError, match=r"HTTP 404.*'missing' not found"):
        await real("ollama", "ollama", "missing")(QUESTION)
    with pytest.raises(ProviderError, match=r"HTTP 401.*Invalid API Key"):
        await real("anthropic", "llama", api_key="wrong-key")(QUESTION)
