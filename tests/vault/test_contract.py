"""What a vault does on either database. Projectors from `make_worker` share nothing else."""

import asyncio
import random

import pytest

from cyrrus import MemoryVault, PostgresBackend, SQLiteBackend
from cyrrus.storage import reading, writing
from tests.support import facts_of, text_of, until, user_texts


@pytest.fixture
async def vault(database):
    backend = PostgresBackend(database) if "://" in database else SQLiteBackend(database)
    vault = MemoryVault(backend=backend, max_facts_per_session=4, max_fact_value_length=20, embedder=False)
    yield vault
    await vault.aclose()


async def test_a_new_value_replaces_the_old_one_which_stays_in_history(vault):
    for value in ("Lisbon", "Lisbon", "Porto"):
        await vault.upsert("u", "user_location", value, 7)
    (slide,) = await vault.retrieve("u", "where do I live?")
    assert (slide.id, slide.content) == ("mem_user_location", 'user_location: "Porto"')
    old, new = await vault.get_fact_history("u", "user_location")
    assert (old["value"], old["tokens"], old["invalid_at"]) == ("Lisbon", 7, new["valid_at"])
    assert (new["value"], new["invalid_at"]) == ("Porto", None)
    assert await vault.list_sessions() == [{"session_id": "u", "facts": 1, "turns": 0}]
    assert await vault.delete_session("u") == 2
    assert await vault.list_sessions() == []


async def test_limits_cut_values_and_end_the_oldest_facts_but_not_the_name(vault):
    await vault.upsert("u", "user_name", "A" * 30)
    for n in range(6):
        await vault.upsert("u", f"note{n}", "x")
    facts = await vault.export_facts("u")
    assert [fact["key"] for fact in facts] == ["user_name", "note3", "note4", "note5"]
    assert facts[0]["value"] == "A" * 20


async def test_the_seven_methods(vault):
    backend = vault.backend
    await backend.init_db()
    await backend.upsert("u", "key\0'; --", "value \uffff0", 3, 10, 100)
    await backend.touch("u", ["key"])
    assert await backend.retrieve_current("u") == [("key\0'; --", "value \uffff0", 3)]
    assert len(await backend.get_fact_history("u", "key\0'; --")) == 1
    assert await backend.delete_session("u") == 1
    await backend.close()


async def test_a_repeat_is_one_version_and_replies_teach_nothing(make_worker, llm):
    llm.reply = "I use Emacs. My name is Bot."
    workers = [make_worker(), make_worker()]
    await asyncio.gather(*(workers[n % 2].process("I use Vim", "u") for n in range(20)))
    (fact,) = await workers[0].export_facts("u", include_superseded=True)
    assert (fact["value"], fact["source"]) == ("Vim", "I use Vim")


async def test_a_source_keeps_no_secret(make_worker):
    bot = make_worker()
    await bot.process("My name is Ada and my password is hunter2. I live in Porto.", "u")
    assert [fact["source"] for fact in await bot.export_facts("u")] == ["Ada", "I live in Porto."]


async def test_alternating_workers_send_what_one_worker_would(make_worker, make_bot):
    workers, alone = (
        [make_worker(), make_worker(), make_worker(max_sessions=1)],
        make_bot(memory_db_path=":memory:"),
    )
    lines = [
        "refund",
        "shipping",
        "I live in Rome",
        "I live in Oslo",
        "where do I live?",
        "no refund please",
        "ok",
    ]
    lines += ["I love jazz", "I can't stand jazz", "play some jazz"]
    dice = random.Random(1)
    for _ in range(150):
        worker, text, session_id = dice.choice(workers), dice.choice(lines), dice.choice("ab")
        await worker.process(text, session_id)
        await alone.process(text, session_id)
        assert worker.last_trace["messages"] == alone.last_trace["messages"]


async def test_two_workers_that_answer_at_once_lose_neither_turn(make_worker, llm):
    first, second, gate = make_worker(), make_worker(), llm.hold()
    turns = asyncio.gather(first.process("my name is Ada", "u"), second.process("I live in Rome", "u"))
    await until(lambda: len(llm.requests) == 2)
    gate.set()
    await turns
    for worker in (first, second):
        assert sorted(user_texts(await worker.build_messages("x", "u"))) == [
            "I live in Rome",
            "my name is Ada",
            "x",
        ]
        assert await facts_of(worker, "u") == {("user_name", "Ada"), ("user_location", "Rome")}


async def test_freshness_checks_and_commits_are_grouped(make_worker, monkeypatch):
    bot, jobs = make_worker(), []
    save, snapshots = writing.save, reading.snapshots
    monkeypatch.setattr(writing, "save", lambda *args: jobs.append("write") or save(*args))
    monkeypatch.setattr(reading, "snapshots", lambda *args: jobs.append("read") or snapshots(*args))
    for _ in range(2):
        await asyncio.gather(*(bot.process("hi", n) for n in range(500)))
    assert 0 < jobs.count("write") < 200
    assert 0 < jobs.count("read") < 200


@pytest.mark.parametrize(("recall_tokens", "stored"), [(0, 3), (100, 8)])
async def test_turns_beyond_the_window_are_kept_only_for_recall(make_worker, recall_tokens, stored):
    bot = make_worker(history_window=3, recall_tokens=recall_tokens)
    for n in range(8):
        await bot.record_turn("u", f"t{n}", "ok")
    assert (await bot.memory.list_sessions())[0]["turns"] == stored


class Letters:
    """An embedder whose vectors count letters."""

    def __init__(self, letters="aeiou"):
        self.letters, self.seen = letters, []

    def embed(self, texts):
        self.seen += texts
        return [[1 + text.count(letter) for letter in self.letters] for text in texts]

    def saw(self, word):
        return sum(word in text for text in self.seen)


async def test_texts_are_embedded_once_for_each_model(make_worker):
    first, same, other = Letters(), Letters(), Letters("rstln")
    writer = make_worker(embedder=first, recall_tokens=100, history_window=0)
    await writer.record_turn("u", "The ferry leaves at noon", "Noted")
    await writer.memory.upsert("u", "boat", "a catamaran")
    for embedder in (first, same, other):
        trace = await make_worker(embedder=embedder, recall_tokens=100).explain(
            "tell me about travelling", "u"
        )
        assert trace["error"] is None
    assert [(each.saw("ferry"), each.saw("catamaran")) for each in (first, same, other)] == [
        (1, 1),
        (0, 0),
        (1, 1),
    ]


async def test_a_hung_embedder_leaves_search_by_words(make_worker):
    class Hangs:
        async def embed(self, texts):
            await asyncio.Event().wait()

    bot = make_worker(embedder=Hangs(), hook_timeout=0.2)
    await bot.process("I live in Porto", "u")
    assert 'user_location: "Porto"' in text_of(await bot.build_messages("where do I live?", "u"))


@pytest.mark.model
async def test_the_real_model_finds_a_fact_by_meaning(make_worker):
    await make_worker(embedder="auto", hook_timeout=100).process("I drive a Corolla", "u")
    bot = make_worker(embedder="auto", hook_timeout=100)
    await bot.memory.upsert("u", "instrument", "cello")
    assert bot.memory.encoder is not None
    assert (await bot.explain("which violin strings should I buy?", "u"))["memory_slide_ids"] == [
        "mem_instrument"
    ]


async def test_an_empty_value_ends_a_fact_and_an_unstorable_count_is_refused(vault):
    await vault.upsert("u", "plan", "gold")
    with pytest.raises(ValueError, match="tokens"):
        await vault.upsert("u", "plan", "silver", 2**63)
    await vault.upsert("u", "plan", "")
    assert await vault.export_facts("u") == []
