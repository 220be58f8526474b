"""Programs in the style that the original cyrrus documents, which must keep working."""

import os

import pytest

from cyrrus import IntentRouter, MemoryVault, Projector, SlideTray
from cyrrus.adapters import make_chat
from cyrrus.providers import anthropic, groq, ollama, openai, openai_compatible
from cyrrus.renderers import compact
from tests.support import facts_of, user_texts

CONFIG = {
    "core_lamp": {"content": "You help with programming."},
    "code_lens": {"content": "Answer with code alone.", "triggers": ["code", "script", "python", "function"]},
    "casual_lens": {"content": "Be brief and friendly.", "triggers": ["hey", "hi", "hello"]},
}


@pytest.mark.server
def test_no_config_and_a_local_model(ollama_url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama_url)
    assert Projector.minimal(llm_call=ollama("llama3.2")).ask("hello").strip()


@pytest.mark.server
@pytest.mark.parametrize(
    ("variable", "path", "provider"),
    [
        ("OLLAMA_HOST", "", lambda: ollama("llama3.2")),
        ("OPENAI_BASE_URL", "/v1", lambda: openai("smol", api_key="sk-test")),
        ("ANTHROPIC_BASE_URL", "", lambda: anthropic("smol", api_key="sk-test")),
        ("LOCAL", "/v1", lambda: openai_compatible(base_url=os.environ["LOCAL"], model="smol")),
    ],
)
async def test_routing_through_a_provider(ollama_url, monkeypatch, variable, path, provider):
    monkeypatch.setenv(variable, ollama_url + path)
    async with Projector(CONFIG, llm_call=provider()) as bot:
        assert (await bot.process("write a sorting function", session_id=str(42))).strip()
    assert bot.last_trace["routed_slide_ids"] == ["code_lens"]
    assert bot.last_trace["usage"]["input_tokens"] > 0


async def test_a_hosted_provider_is_made_without_a_call():
    bot = Projector(CONFIG, llm_call=groq("llama-3.1-8b-instant", api_key="..."))
    assert len(await bot.build_messages("hello")) == 2
    await bot.aclose()


async def test_the_parts_alone():
    memory = MemoryVault()
    assert await memory.retrieve("user_123", "what is my name", limit=3) == []
    await memory.upsert("user_123", "user_name", "Ada")
    assert [
        "Ada" in fact.content for fact in await memory.retrieve("user_123", "what is my name", limit=3)
    ] == [True]
    await memory.aclose()
    slides, negated = await IntentRouter(CONFIG).route("hello, no code please")
    tray = SlideTray(max_active_turns=0, max_ghost_slides=1)
    tray.update(slides)
    assert ([slide.id for slide in tray.active], negated) == (["casual_lens"], ["code_lens"])
    tray.update([])
    assert [(slide.is_ghost, slide.content) for slide in tray.all_slides()] == [(True, "casual lens")]


async def test_memory_history_and_the_chat_adapter(llm):
    async with Projector(CONFIG, llm_call=llm) as bot:
        chat = make_chat(bot)
        said = ["my name is Muratha", "I'm building cyrrus", "I prefer Ollama", "what am I working on"]
        for text in said:
            assert await chat("u1", text) == "ok"
        stored = {("user_name", "Muratha"), ("user_project", "cyrrus"), ("user_preference", "Ollama")}
        assert await facts_of(bot, "u1") == stored
    trace = bot.last_trace
    assert "mem_user_project" in trace["memory_slide_ids"]
    assert (trace["dropped_slide_ids"], trace["stats"]["history_turns"]) == ([], 3)
    assert user_texts(trace["messages"]) == said


class Words:
    def encode(self, text):
        return text.split()


@pytest.mark.parametrize("tokenizer", [Words(), lambda text: max(1, len(text.split()))])
async def test_a_custom_tokenizer(make_bot, tokenizer):
    bot = make_bot(CONFIG, tokenizer=tokenizer, max_context_tokens=4)
    await bot.process("hello, a script please", session_id="u1")
    assert (bot.last_stats["context_tokens"], len(bot.last_trace["dropped_slide_ids"])) == (4, 1)


async def test_renderers(make_bot, llm):
    await make_bot(CONFIG, renderer=compact).process("my name is Ada. A script?", session_id="u1")
    assert llm.system == "You help with programming.\nAnswer with code alone."

    def renderer(data):
        return f"{data['base_system']} | {'; '.join(slide.content for slide in data['facts'])}"

    await make_bot(CONFIG, renderer=renderer).process("what is my name?", session_id="u1")
    assert llm.system == 'You help with programming. | user_name: "Ada"'


@pytest.mark.parametrize(("mode", "built_in"), [("replace", set()), ("merge", {("user_name", "Bo")})])
@pytest.mark.parametrize("is_async", [False, True])
async def test_a_custom_extractor(make_bot, mode, built_in, is_async):
    async def extract(text):
        return {"user_city": "Lisbon"}

    extractor = extract if is_async else lambda text: [("user_city", "Lisbon")]
    async with make_bot(CONFIG, fact_extractor=extractor, extractor_mode=mode) as bot:
        await bot.process("my name is Bo", session_id="u1")
    assert await facts_of(bot, "u1") == {("user_city", "Lisbon")} | built_in


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_custom_summarizer(make_bot, llm, is_async):
    async def summarize(old_messages):
        return "It was about roses."

    summarizer = summarize if is_async else lambda old_messages: "It was about roses."
    bot = make_bot(CONFIG, history_summarizer=summarizer, history_verbatim_turns=2)
    for text in ("pruning", "b", "c", "d"):
        await bot.process(text, session_id="u1")
    assert "It was about roses." in llm.system
    assert "pruning" not in str(llm.last)
