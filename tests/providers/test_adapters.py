"""make_chat, and the Discord and FastAPI examples, over a provider."""

from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from cyrrus import Projector
from cyrrus.adapters import make_chat
from examples import discord_bot, fastapi_app
from tests.providers.mock import document, whole

NAME = "my name is Muratha"


@pytest.fixture
async def bot(connect):
    async with Projector(discord_bot.SLIDES, llm_call=connect("ollama"), embedder=False) as bot:
        yield bot


async def test_chat_keeps_sessions_apart(bot, server):
    chat = make_chat(bot)
    assert await chat(1, NAME) == "hi"
    await chat(session_id="1", user_text="what is my name?")
    await chat(2, "what is my name?")
    assert ["Muratha" in str(request.body) for request in server.requests] == [True, True, False]


class Channel:
    def __init__(self, id):
        self.id, self.sent = id, []

    async def send(self, text):
        assert 0 < len(text.strip()) <= 2000
        self.sent.append(text)


@pytest.fixture
async def say(bot):
    async with discord_bot.Bot(bot) as client:
        assert client.intents.message_content
        assert client.allowed_mentions.to_dict() == {"parse": []}

        async def say(channel, content, author=7, is_bot=False):
            author = SimpleNamespace(id=author, bot=is_bot)
            await client.on_message(SimpleNamespace(channel=channel, author=author, content=content))

        yield say


async def test_discord_keeps_a_private_message_out_of_public_channels(say, server):
    private, public = Channel(1), Channel(2)
    await say(private, f"!{NAME}")
    await say(public, "!what is my name?")
    await say(private, "!what is my name?", author=8)
    await say(private, "!what is my name?")
    assert ["Muratha" in str(request.body) for request in server.requests] == [True, False, False, True]
    assert public.sent == ["hi"]


async def test_discord_ignores_what_is_not_for_it(say, server):
    channel = Channel(1)
    for content in ("hello", "", "! "):
        await say(channel, content)
    await say(channel, "!hello", is_bot=True)
    assert channel.sent == server.requests == []


async def test_discord_with_long_empty_and_failed_replies(say, server):
    server.will(
        document(whole("ollama", "x" * 4500)), document(whole("ollama", "")), document(b"secret", 404)
    )
    channel = Channel(1)
    for _ in range(3):
        await say(channel, "!hello")
    *parts, apology = channel.sent
    assert "".join(parts) == "x" * 4500
    assert apology.startswith("I can't reach")


@pytest.fixture
def web(server, monkeypatch):
    monkeypatch.setenv("MODEL", "ollama/model")
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    with TestClient(fastapi_app.app) as client:
        yield client


def test_fastapi_remembers_and_forgets_a_visitor(web, server):
    assert web.post("/chat/stream", json={"text": NAME}).text == "hi"
    question = {"text": "what is my name?"}
    assert web.post("/chat", json=question).json() == {"reply": "hi"}
    first_visitor = dict(web.cookies)
    web.cookies.clear()
    web.post("/chat", json=question)
    web.cookies = first_visitor
    web.post("/chat", json=question)
    web.cookies = first_visitor
    assert web.delete("/chat").status_code == 204
    web.post("/chat", json=question)
    assert ["Muratha" in str(request.body) for request in server.requests] == [True, True, False, True, False]


@pytest.mark.parametrize("path", ["/chat", "/chat/stream"])
def test_fastapi_statuses(web, server, path):
    assert web.post(path, json={"text": " "}).status_code == 422
    server.will(document(b"internal detail", 404))
    response = web.post(path, json={"text": "hello"})
    assert (response.status_code, response.json()) == (502, {"detail": "The model is unavailable."})
    assert web.post(path, json={"text": "hello"}).status_code == 200
