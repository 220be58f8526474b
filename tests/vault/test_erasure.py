import asyncio
import random
import time
from pathlib import Path

import pytest

from cyrrus.bridge import run_sync
from tests.support import SLIDES, facts_of, run_python, text_of, until, user_texts


def on_disk():
    # Read by another process, because closing a file drops this process's SQLite locks on it.
    return run_python("import pathlib; print([path.read_bytes() for path in pathlib.Path().glob('*.db*')])")


async def test_an_erasure_in_one_worker_holds_in_all(make_worker):
    first, second = make_worker(recall_tokens=100, history_window=1), make_worker()
    await first.process("my name is Zebedee, and I want a refund", "u")
    await first.process("the code is xylophone", "u")
    await first.process("my name is Bo", "other")
    assert await second.forget_session("u") == 1
    asked = "my name, and the code?"
    assert await first.build_messages(asked, "u") == await first.build_messages(asked, "new")
    assert [trace["session_id"] for trace in first.trace_log] == ["other"]
    await first.process("I live in Rome", "u")
    assert await facts_of(second, "u") == {("user_location", "Rome")}
    assert await facts_of(second, "other") == {("user_name", "Bo")}


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_erasure_wins_against_an_extractor_a_summary_and_a_reply_in_flight(make_worker, llm, elsewhere):
    gate, entered = asyncio.Event(), []

    async def extractor(text):
        await gate.wait()
        return {"said": text}

    async def summarizer(old):
        entered.append(old)
        await gate.wait()
        return text_of(old)

    hooks = {"fact_extractor": extractor, "extractor_mode": "merge", "recall_tokens": 99}
    summarising = make_worker(history_summarizer=summarizer, history_verbatim_turns=0, **hooks)
    replying = make_worker(**hooks)
    await summarising.process("my name is Zebedee", "zeb@example.com")
    llm.gate = gate
    turns = asyncio.gather(
        *(bot.process("Zebedee again", "zeb@example.com") for bot in (summarising, replying))
    )
    await until(lambda: entered and len(llm.requests) == 2)
    await (make_worker() if elsewhere else summarising).forget_session("zeb@example.com")
    gate.set()
    assert await turns == ["ok", "ok"]
    for bot in (summarising, replying):
        await bot.flush()
        assert len(await bot.build_messages("what is my name?", "zeb@example.com")) == 2
        assert await bot.export_facts("zeb@example.com", True) == []
        assert "Zebedee" not in str([bot.trace_log, bot.last_trace])
    assert "Zebedee" not in on_disk()
    assert "zeb@" not in on_disk()


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize("session_id", ["u", "default"])
async def test_messages_that_were_waiting_their_turn_are_erased_too(make_worker, llm, session_id, elsewhere):
    bot, gate = make_worker(), llm.hold()
    turns = asyncio.gather(*(bot.process(text, session_id) for text in ("one", "my name is Ada")))
    await until(lambda: llm.requests)
    await (make_worker() if elsewhere else bot).forget_session(session_id)
    later = asyncio.ensure_future(bot.process("after", session_id))
    gate.set()
    await asyncio.gather(turns, later)
    assert user_texts(await bot.build_messages("x", session_id)) == ["after", "x"]
    assert await facts_of(bot, session_id) == set()
    assert [trace["user_input"] for trace in bot.trace_log] == ["after"]


@pytest.mark.parametrize("session_id", ["u", "default"])
async def test_forgetting_a_fact_removes_its_versions_and_mentions_and_nothing_else(
    make_worker, llm, session_id
):
    bot = make_worker(recall_tokens=200, history_window=2)
    for text in (
        "I live in Zagreb and my name is Ada",
        "I moved to Quimper",
        "is QUIMPER wet?",
        "Quimperlé is near",
    ):
        await bot.process(text, session_id)
    llm.reply, gate = "You live in Quimper.", llm.hold()
    in_flight = asyncio.ensure_future(bot.process("where do I live? I speak Polish", session_id))
    await until(lambda: len(llm.requests) == 5)
    assert await bot.forget_fact(session_id, "user_location") == 2
    gate.set()
    await in_flight
    assert await facts_of(bot, session_id) == {("user_name", "Ada"), ("user_language", "Polish")}
    for worker in (bot, make_worker(recall_tokens=200)):
        sent = text_of(await worker.build_messages("I moved, so where do I live and is it wet?", session_id))
        assert "zagreb" not in sent.lower()
        assert "quimper" not in sent.replace("Quimperlé", "").lower()
    assert "Quimperlé is near" in text_of(await bot.build_messages("x", session_id))
    assert "Zagreb" not in on_disk()
    await bot.process("I live in Quimper", session_id)
    assert ("user_location", "Quimper") in await facts_of(bot, session_id)


async def test_no_page_of_a_busy_file_keeps_erased_words(make_bot):
    bot, dice = make_bot(SLIDES, history_window=3), random.Random(2)
    for _ in range(12):
        await asyncio.gather(*(bot.process(f"I love w{n}x. " * dice.randint(1, 60), n) for n in range(200)))
    await asyncio.gather(*map(bot.forget_session, range(0, 200, 2)))
    stored = on_disk()
    assert [n for n in range(200) if f"w{n}x" in stored] == list(range(1, 200, 2))
    assert Path("slides_memory.db-wal").stat().st_size == 0


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_a_reply_in_flight_cannot_bring_a_forgotten_value_back(make_worker, llm, elsewhere):
    bot = make_worker()
    await bot.process("I live in Trondheim", "u")
    await bot.process("my card is 1234", "other")
    llm.reply, gate = "Enjoy Trondheim!", llm.hold()

    async def turn():
        return await bot.process("thanks", "u"), bot.last_trace["session_id"]

    in_flight = asyncio.ensure_future(turn())
    await until(lambda: len(llm.requests) == 3)
    await (make_worker() if elsewhere else bot).forget_fact("u", "user_location")
    gate.set()
    assert await in_flight == ("Enjoy Trondheim!", "u")
    assert "Trondheim" not in text_of(await bot.build_messages("so?", "u")) + str(bot.trace_log) + on_disk()


async def test_a_value_that_is_stated_again_after_another_workers_erasure_is_kept(make_worker):
    first, second = make_worker(), make_worker()
    await first.process("I live in Quimper", "u")
    await second.forget_fact("u", "user_location")
    await first.process("I live in Quimper", "u")
    said = user_texts(await second.build_messages("x", "u"))
    assert said == ["I live in [forgotten]", "I live in Quimper", "x"]
    assert await facts_of(second, "u") == {("user_location", "Quimper")}


async def test_another_workers_erasure_reaches_evicted_and_unnamed_sessions(make_worker):
    bot = make_worker(max_sessions=1)
    for session_id in ("default", "u", "v", "w"):
        await bot.process(f"lemon {session_id}", session_id)
    for session_id in ("default", "u"):
        await make_worker().forget_session(session_id)
        assert len(await bot.build_messages("x", session_id)) == 2
    assert [trace["session_id"] for trace in bot.trace_log] == ["v", "w"]


async def test_a_read_that_arrives_late_undoes_neither_an_erasure_nor_a_turn(make_worker, llm):
    await make_worker().process("my name is Zebedee", "u")
    bot = make_worker()
    await bot.process("hi", "other")
    late = asyncio.ensure_future(bot.build_messages("what is my name?", "u"))
    await asyncio.sleep(0)
    time.sleep(0.1)  # noqa: ASYNC251 - its answer now waits for this loop
    run_sync(bot.forget_session("u"))
    bot.ask("afresh", "u")
    assert user_texts(await late) == ["afresh", "what is my name?"]
    await bot.process("who am I?", "u")
    assert user_texts(llm.last) == ["afresh", "who am I?"]
    assert "Zebedee" not in text_of(llm.last)


async def test_an_erasure_by_a_worker_with_a_fast_clock_spares_later_messages(make_worker, monkeypatch):
    bot, ahead = make_worker(), time.time() + 3600
    await bot.process("before", "u")
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: ahead)
        await make_worker().forget_session("u")
    await bot.process("after", "u")
    assert user_texts(await make_worker().build_messages("x", "u")) == ["after", "x"]
