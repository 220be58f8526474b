"""Whole programs, as users write them. Those with an Agent talk to a real model."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import redis.asyncio
from aiohttp import ClientSession, web
from aiohttp.test_utils import TestServer

from cyrrus import Agent, AgentConfig, FileStorage, InMemoryStorage, Memory
from examples import redis_memory

GROQ_MODEL = "groq/llama-3.1-8b-instant"


@pytest.fixture
async def local_groq(llama_url, monkeypatch):
    """llama-server, behind the path at which Groq serves."""

    async def forward(request):
        url, headers = f"{llama_url}/v1/chat/completions", {"authorization": request.headers["authorization"]}
        async with (
            ClientSession() as session,
            session.post(url, json=await request.json(), headers=headers) as sent,
        ):
            return web.json_response(await sent.json(), status=sent.status)

    application = web.Application()
    application.router.add_post("/openai/v1/chat/completions", forward)
    async with TestServer(application) as gateway:
        monkeypatch.setenv("GROQ_BASE_URL", str(gateway.make_url("/")))
        monkeypatch.setenv("GROQ_API_KEY", "test-key")
        yield


async def test_state_for_one_run():
    memory = InMemoryStorage()
    await memory.store("user_name", "Alice")
    await memory.store("preferences", {"language": "Python"})
    assert await memory.retrieve("preferences") == {"language": "Python"}
    assert await memory.retrieve("unknown") is None
    assert await memory.list_keys() == ["user_name", "preferences"]
    await memory.store("anything", Path)
    assert await memory.retrieve("anything") is Path
    await memory.clear()
    assert await memory.list_keys() == []


async def test_state_that_survives_a_restart():
    await FileStorage(path="./data/session.json").store("session_count", 42)
    restarted = FileStorage("./data/session.json")
    assert await restarted.retrieve("session_count") == 42
    await restarted.clear()
    assert not Path("data/session.json").exists()


@pytest.mark.server
@pytest.mark.usefixtures("local_groq")
async def test_a_prompt_built_from_memory():
    memory = InMemoryStorage()
    await memory.store("user_name", "Alice")
    agent = Agent(AgentConfig(model=GROQ_MODEL), memory=memory)
    name = await memory.retrieve("user_name")
    assert "Alice" in await agent.arun(f"The user's name is {name}. What is the user's name?")
    assert await memory.list_keys() == ["user_name"]


@pytest.mark.server
@pytest.mark.usefixtures("local_groq")
async def test_history_carried_between_agents_in_a_file():
    async def visit(message):
        memory = FileStorage("./data/users/7.json")
        history = await memory.retrieve("history") or []
        instructions = f"You are a helpful assistant. Previous context: {json.dumps(history[-5:])}"
        reply = await Agent(AgentConfig(model=GROQ_MODEL, system_prompt=instructions)).arun(message)
        await memory.store("history", [*history, {"user": message, "assistant": reply}])
        return reply

    await visit("Hello, my name is Muratha.")
    assert "Muratha" in await visit("What is my name?")
    assert len(await FileStorage("data/users/7.json").retrieve("history")) == 2
    assert os.listdir() == ["data"]


@pytest.mark.server
def test_a_blocking_run_inside_a_coroutine(ollama_url):
    program = """
import asyncio
from cyrrus import Agent, AgentConfig, InMemoryStorage

async def main():
    memory = InMemoryStorage()
    await memory.store("country", "France")
    agent = Agent(AgentConfig(model="ollama/qwen3:4b"))
    print(agent.run(f"What is the capital of {await memory.retrieve('country')}?"))

asyncio.run(main())
"""
    environment = {**os.environ, "OLLAMA_HOST": ollama_url}
    result = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr, os.listdir()) == (0, "", [])
    assert "Paris" in result.stdout


@pytest.mark.server
async def test_a_back_end_of_ones_own_needs_no_call_to_super(redis_url):
    class PlainRedis(Memory):
        def __init__(self, url):
            self.client, self.prefix = redis.asyncio.from_url(url), uuid.uuid4().hex

        async def store(self, key, value, metadata=None):
            await self.client.set(self.prefix + key, json.dumps(value))

        async def retrieve(self, key):
            return json.loads(await self.client.get(self.prefix + key) or "null")

        async def list_keys(self):
            return [
                key.decode().removeprefix(self.prefix) for key in await self.client.keys(f"{self.prefix}*")
            ]

        async def clear(self):
            await self.client.delete(*await self.client.keys(f"{self.prefix}*"))

    memory = Agent(AgentConfig(model="ollama/llama3.2"), memory=PlainRedis(redis_url)).memory
    await memory.store("a", [1])
    assert (await memory.retrieve("a"), await memory.list_keys()) == ([1], ["a"])
    await memory.clear()
    assert await memory.retrieve("a") is None
    await memory.client.aclose()


@pytest.mark.server
async def test_the_redis_example_counts_its_runs(redis_url, monkeypatch, capsys):
    monkeypatch.setenv("REDIS_URL", redis_url)
    await redis_memory.main()
    await redis_memory.main()
    first, second = (int(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert second == first + 1
