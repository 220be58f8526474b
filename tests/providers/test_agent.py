import asyncio
import os

import pytest

from cyrrus import Agent, AgentConfig, ConfigError, Memory, ProviderError
from tests.providers.mock import document


class Untouchable(Memory):
    async def store(self, *arguments):
        pytest.fail("the agent used its memory")

    retrieve = list_keys = clear = store


def said(request):
    return [message["content"] for message in request.body["messages"]]


async def test_run_and_arun_hold_one_conversation_and_touch_nothing(server):
    memory = Untouchable()
    config = AgentConfig("groq/maker/model", system_prompt="Be {brief}.", temperature=0, max_tokens=9)
    agent = Agent(config, memory=memory, base_url=server.url)
    assert agent.run("my name is Ada") == await agent.arun("what is my name?") == "hi"
    await agent.aclose()
    body = server.requests[-1].body
    assert (body["model"], body["temperature"], body["max_completion_tokens"]) == ("maker/model", 0, 9)
    assert said(server.requests[-1]) == ["Be {brief}.", "my name is Ada", "hi", "what is my name?"]
    assert agent.memory is memory
    assert os.listdir() == []


def test_agents_share_nothing_and_send_only_what_was_set(server):
    for prompt in ("one", "two"):
        asyncio.run(Agent(AgentConfig("openai_compatible/model"), base_url=server.url).arun(prompt))
    assert said(server.requests[1])[1:] == ["two"]
    assert server.requests[1].body.keys() == {"model", "messages"}


def test_a_failed_turn_raises_and_is_not_remembered(server):
    agent = Agent(AgentConfig("ollama/model"), base_url=server.url)
    server.will(document({"error": "no such model"}, 404))
    with pytest.raises(ProviderError, match="no such model"):
        agent.run("one")
    agent.run("two")
    assert said(server.requests[1])[1:] == ["two"]


def test_a_model_without_a_provider():
    with pytest.raises(ConfigError, match="provider/name"):
        Agent(AgentConfig(model="llama3.2"))


def test_a_model_name_in_place_of_the_config_is_explained():
    with pytest.raises(ConfigError, match="AgentConfig"):
        Agent("ollama/llama3.2")
