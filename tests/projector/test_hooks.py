import asyncio
import threading

import pytest

from cyrrus import IntentRouter, MemoryBackend, MemoryVault, Slide, SlideTray, StorageError
from tests.support import LAMP, SLIDES, count_messages, facts_of, text_of, user_texts


def fails(*args, **keywords):
    raise RuntimeError("broken")


def blocks(*args):
    threading.Event().wait(30)


async def hangs(*args):
    await asyncio.Event().wait()


async def cancels_itself(*args):
    raise asyncio.CancelledError


class Broken:
    route = pack = compress = staticmethod(fails)


@pytest.mark.parametrize(
    "hook",
    [
        {"renderer": fails},
        {"renderer": lambda data: None},
        {"router": Broken()},
        {"knapsack": Broken()},
        {"tray_factory": fails},
        {"tokenizer": lambda text: fails() if "refund" in text else len(text)},
        *({"history_summarizer": hook} for hook in (fails, blocks, hangs, cancels_itself)),
        *({"history_summarizer": lambda old, answer=answer: answer} for answer in ("", None, "long " * 5000)),
        *({"fact_extractor": hook} for hook in (fails, blocks, hangs, cancels_itself, lambda text: "a str")),
    ],
    ids=lambda hook: next(iter(hook)),
)
async def test_a_failed_hook_costs_neither_the_reply_nor_the_lamp_nor_a_turn(make_bot, llm, hook, caplog):
    bot = make_bot(history_verbatim_turns=1, hook_timeout=0.05, max_prompt_tokens=400, **hook)
    for text in ("order 88123", "well?", "a refund please"):
        assert await bot.process(text, "u") == "ok"
    await bot.flush()
    assert llm.system.startswith(LAMP)
    assert "88123" in text_of(llm.last)
    assert count_messages(llm.last) <= 400
    assert bot.last_trace["error"]
    assert caplog.records


async def test_the_summariser_gets_the_older_turns_once(make_worker, llm):
    calls = []

    def summarize(old):
        calls.append(user_texts(old))
        return "Gardening."

    for n in range(15):  # a new worker each turn, so the summary has to come from the database
        await make_worker(history_summarizer=summarize, layout="cached").process(f"t{n}", "u")
    assert calls == [["t1", "t2", "t3", "t4", "t5"]]
    assert "Gardening." in llm.last[-1]["content"]


async def test_a_custom_extractor_runs_in_the_background_and_in_order(make_bot):
    gate = asyncio.Event()

    async def extractor(text):
        if text == "first":
            await gate.wait()
        return [("said", text)]

    bot = make_bot(fact_extractor=extractor)
    await bot.process("first", "u")
    await bot.process("my name is Ada", "u")
    assert await facts_of(bot, "u") == set()
    gate.set()
    await bot.flush()
    assert [fact["value"] for fact in await bot.export_facts("u", True)] == ["first", "my name is Ada"]


async def test_merge_lets_custom_facts_win_but_not_over_a_later_message(make_bot):
    gate = asyncio.Event()

    async def extractor(text):
        await gate.wait()
        return {"user_name": "Custom", "user_location": "Rome"} if "Ada" in text else {}

    bot = make_bot(fact_extractor=extractor, extractor_mode="merge")
    await bot.process("my name is Ada and I speak Polish", "u")
    await bot.process("I live in Porto", "u")
    gate.set()
    await bot.flush()
    assert await facts_of(bot, "u") == {
        ("user_name", "Custom"),
        ("user_location", "Porto"),
        ("user_language", "Polish"),
    }


def test_extraction_that_a_closed_loop_cut_short_is_finished_later(llm):
    from cyrrus import Projector

    async def extractor(text):
        await asyncio.sleep(0.05)
        return {"said": text}

    bot = Projector(SLIDES, llm, fact_extractor=extractor, embedder=False)
    asyncio.run(bot.process("hello", "u"))
    asyncio.run(bot.aclose())
    assert asyncio.run(facts_of(bot, "u")) == {("said", "hello")}


async def test_learning_can_be_turned_off(make_bot):
    bot = make_bot(fact_extractor=False)
    await bot.process("my name is Ada", "u")
    assert await facts_of(bot, "u") == set()


async def test_a_custom_router_may_bring_slides_of_its_own(make_bot, llm):
    class Router:
        def route(self, text):
            return [Slide("own", "lens", "Mine.", 2, 500)] if text == "go" else [], []

    bot = make_bot(router=Router())
    await bot.process("go", "u")
    await bot.process("refund", "u")
    assert llm.system == f"{LAMP}\n\nMine."


async def test_the_parts_work_as_their_own_replacements(make_bot):
    custom = make_bot(router=IntentRouter(SLIDES), tray_factory=SlideTray, memory_db_path="other.db")
    default = make_bot()
    for text in ["refund", "shipping", "no shipping please", *"abcd"]:
        await custom.build_messages("refund", "u")
        await custom.process(text, "u")
        await default.process(text, "u")
        assert custom.last_trace["messages"] == default.last_trace["messages"]


async def test_a_knapsack_that_ignores_the_budget_cannot_break_it(make_bot, llm):
    class Greedy:
        def pack(self, slides, budget):
            return slides

    await make_bot(knapsack=Greedy(), max_context_tokens=7).process("refund shipping", "u")
    assert llm.system == LAMP


class DictBackend(MemoryBackend):
    def __init__(self):
        self.rows, self.calls, self.is_down = {}, [], False

    async def init_db(self):
        self.calls.append("init_db")

    async def upsert(self, session_id, keyword, value, tokens, max_facts_per_session, max_fact_value_length):
        if self.is_down:
            fails()
        self.rows.setdefault(session_id, {})[keyword] = value

    async def retrieve_current(self, session_id, limit=100):
        return (
            fails()
            if self.is_down
            else [(key, value, 1) for key, value in self.rows.get(session_id, {}).items()]
        )

    async def touch(self, session_id, keywords):
        self.calls.append(keywords)

    async def delete_session(self, session_id):
        return len(self.rows.pop(session_id, ()))

    async def get_fact_history(self, session_id, keyword):
        return []

    async def close(self):
        self.calls.append("close")


async def test_seven_methods_make_a_backend(make_bot, llm):
    backend = DictBackend()
    bot = make_bot(memory=MemoryVault(backend=backend))
    for text in ("my name is Ada", "I love olives", "I love jazz", "what is my name?"):
        await bot.process(text, "u")
    assert backend.rows == {"u": {"user_name": "Ada", "user_like": "olives; jazz"}}
    assert "Ada" in llm.system
    assert len(user_texts(llm.last)) == 4
    await bot.aclose()
    assert (backend.calls[0], *backend.calls[-2:]) == ("init_db", ["user_name"], "close")

    bot = make_bot(memory=MemoryVault(backend=backend))
    await bot.process("I can't stand olives", "u")
    await bot.forget_fact("u", "user_name")
    assert await facts_of(bot, "u") == {("user_like", "jazz"), ("user_dislike", "olives")}
    await bot.forget_session("u")
    assert backend.rows == {}
    assert len(await bot.build_messages("hello", "u")) == 2


async def test_a_backend_that_is_down_loses_no_fact(make_bot):
    backend = DictBackend()
    bot, backend.is_down = make_bot(memory=MemoryVault(backend=backend)), True
    assert await bot.process("my name is Ada", "u") == "ok"
    assert "broken" in bot.last_trace["error"]
    with pytest.raises(StorageError, match="broken"):
        await bot.flush()
    backend.is_down = False
    await bot.flush()
    assert backend.rows == {"u": {"user_name": "Ada"}}


async def test_a_backend_that_hangs_holds_up_one_turn_only(make_bot, monkeypatch):
    class Hangs(DictBackend):
        async def retrieve_current(self, session_id, limit=100):
            self.calls.append(session_id)
            await gate.wait()
            return await super().retrieve_current(session_id, limit)

    monkeypatch.setattr("cyrrus.memory.backend_store.STALL_PATIENCE", 0.5)
    gate, backend = asyncio.Event(), Hangs()
    bot = make_bot(memory=MemoryVault(backend=backend))
    for session_id in "abcd":
        assert await bot.process("my name is Ada", session_id) == "ok"
    assert backend.calls == ["init_db", "a", "b"]
    gate.set()
    await bot.flush()
    assert list(backend.rows) == list("abcd")


async def test_hung_hooks_leave_the_model_part_of_the_deadline(make_bot, llm):
    class Embedder:
        embed = staticmethod(hangs)

    slides = {
        **SLIDES,
        "go": {"type": "tool", "handler": "go", "triggers": ["go"], "examples": ["begin now"]},
    }
    bot = make_bot(slides, timeout=2, tool_executors={"go": hangs}, embedder=Embedder())
    assert await bot.process("go, refund", "u") == "ok"
    assert "Refunds" in llm.system


async def test_a_slow_extractor_does_not_undo_a_later_upsert(make_bot):
    entered, gate = asyncio.Event(), asyncio.Event()

    async def extractor(text):
        entered.set()
        await gate.wait()
        return {"plan": "old", "other": "kept"}

    bot = make_bot(fact_extractor=extractor)
    await bot.process("hello", "u")
    await entered.wait()
    await bot.memory.upsert("u", "plan", "new")
    gate.set()
    await bot.flush()
    assert await facts_of(bot, "u") == {("plan", "new"), ("other", "kept")}


async def test_ask_does_not_wait_for_work_on_the_loop_that_it_blocks(make_bot):
    async def slow(argument):
        await asyncio.sleep(0.05)
        return {"said": argument} if isinstance(argument, str) else "ok"

    bot = make_bot(llm_call=slow, fact_extractor=slow)
    await bot.process("one", "u")
    in_flight = asyncio.ensure_future(bot.process("three", "u"))
    await asyncio.sleep(0.01)
    assert bot.ask("two", "u") == "ok"
    await in_flight
    await bot.flush()
    assert [fact["value"] for fact in await bot.export_facts("u", True)] == ["one", "two", "three"]
