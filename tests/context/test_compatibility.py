"""Programs in the style that lilith-ml-context-manager documents, with the import changed."""

from datetime import datetime

import pytest

from cyrrus import (
    ContextConfig,
    ContextManager,
    ContextManagerSync,
    EstimationCounter,
    LLMSummarizer,
    Message,
    MessageWindow,
    SummaryLevel,
    TiktokenCounter,
    get_token_counter,
)

MESSAGES = [Message(role=("user", "assistant")[n % 2], content=f"This is message {n}.") for n in range(121)]


async def test_building_a_context():
    manager = ContextManager(max_tokens=3072, config=None, token_counter=None, llm_fn=None)
    result = await manager.build_context(
        messages=MESSAGES, recent_count=5, summarize_older=True, system_prompt="Be brief."
    )
    assert result.context.startswith("Be brief.")
    assert all(message.content in result.context for message in MESSAGES[-5:])
    assert result.summary in result.context
    assert result.token_count == get_token_counter().count(result.context)
    assert result.messages_included + result.messages_summarized == len(MESSAGES)
    assert ContextManagerSync(max_tokens=3072).build_context(MESSAGES, system_prompt="Be brief.") == result


async def test_a_config_and_its_overrides():
    config = ContextConfig(
        max_tokens=300, recent_count=5, summarize_older=False, include_system=True, relevance_threshold=0.5
    )
    manager = ContextManager(config=config)
    assert (await manager.build_context(MESSAGES)).messages_included == 5
    assert (await manager.build_context(MESSAGES, recent_count=3)).messages_included == 3
    assert 100 < (await manager.build_context(MESSAGES, summarize_older=True)).token_count <= 300


def test_metadata_and_the_window():
    entities = [{"type": "location", "name": "Paris"}]
    paris = Message(
        role="user",
        content="About Paris.",
        timestamp=datetime.now(),
        metadata={"entities": entities, "emotional_significance": False},
    )
    assert (paris.is_user, paris.is_assistant, paris.is_system) == (True, False, False)
    assert (paris.has_entity("location"), paris.has_entity("date"), paris.has_emotional_marker()) == (
        True,
        False,
        False,
    )
    result = MessageWindow(recent_count=5, relevance_threshold=0.5).select(
        [paris, *MESSAGES], token_budget=2048
    )
    assert (result.recent, result.relevant_older, result.to_summarize) == (
        MESSAGES[-5:],
        [paris],
        MESSAGES[:-5],
    )


async def test_a_model_summarises():
    async def model(prompt):
        return "Numbered messages." if "message 7." in prompt else ""

    summarizer = LLMSummarizer(llm_fn=model)
    result = await summarizer.summarize(messages=MESSAGES, level=SummaryLevel.KEY_POINTS, max_tokens=500)
    assert result == "Numbered messages."


@pytest.mark.parametrize("make", [get_token_counter, TiktokenCounter, EstimationCounter])
def test_counters(make):
    assert 3 <= make().count("Hello, world!") <= 5
    assert make().count_messages(MESSAGES[:2]) > make().count_messages(MESSAGES[:1]) > 0
