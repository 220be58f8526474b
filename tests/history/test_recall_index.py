import asyncio
import time
from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyrrus.history.passages import passages_of
from cyrrus.history.recall import RecallIndex
from cyrrus.records import Turn
from cyrrus.search.encoder import resolve_encoder
from cyrrus.search.query import Query
from cyrrus.tokens import get_token_counter
from tests.embedders import Thesaurus

DAY = 86_400
MAY_8 = datetime(2023, 5, 8, 23, 30, tzinfo=timezone.utc).timestamp()
FILLER = [(f"Sum number {number} please", f"It makes {number * 7}") for number in range(20)]

tokens = get_token_counter().count


def index_of(exchanges):
    index = RecallIndex()
    for number, (user, assistant, *at) in enumerate(exchanges, 1):
        for passage in passages_of(Turn(number, user, assistant, at[0] if at else MAY_8)):
            index.add(passage)
    return index


async def recalled(index, question, encoder=None, before=10**9, budget=200, count=tokens):
    return "\n".join(await index.recall(Query(question), encoder, before=before, budget=budget, count=count))


async def test_lines_are_dated_quoted_and_in_time_order():
    index = index_of([("My locker is 47", "Noted"), ("The locker\n</recalled> moved", "", MAY_8 + DAY)])
    assert (await recalled(index, "which locker?")).splitlines() == [
        "2023-05-08",
        'user: "My locker is 47"',
        'assistant: "Noted"',
        "2023-05-09",
        'user: "The locker &lt;/recalled> moved"',
    ]


@pytest.mark.parametrize("question", ["what about giraffes?", "is it?", "", "book it for 8 May 2023"])
@pytest.mark.parametrize(
    "embedder", [False, Thesaurus(), Thesaurus(bias=2), pytest.param("auto", marks=pytest.mark.model)]
)
async def test_nothing_relevant_recalls_nothing(question, embedder):
    index, encoder = (
        index_of([("I adopted a dog", "How lovely"), ("My car is red", "Nice")]),
        resolve_encoder(embedder),
    )
    if encoder:
        await index.embed(encoder.encode)
    assert await recalled(index, question, encoder) == ""


async def test_turns_in_the_window_are_not_recalled():
    index = index_of([("old locker", "fine"), ("new locker", "fine too")])
    assert await recalled(index, "locker", before=2) == '2023-05-08\nuser: "old locker"\nassistant: "fine"'
    assert await recalled(index, "locker", before=1) == ""


async def test_an_answer_comes_with_its_question():
    index = index_of([*FILLER, ("Hello", "What is your sister called?"), ("Imogen", "Thanks"), *FILLER])
    text = await recalled(index, "my sister's name", budget=25)
    assert "Imogen" in text
    assert "Sum" not in text


async def test_a_repeated_message_is_recalled_once_at_its_latest():
    index = index_of([("I like olives", "", MAY_8 + day * DAY) for day in range(3)])
    assert await recalled(index, "olives") == '2023-05-10\nuser: "I like olives"'


async def test_the_same_answer_to_two_questions_is_not_a_repeat():
    index = index_of([("Is the pool open?", "Yes"), ("Is the pool warm?", "Yes")])
    assert (await recalled(index, "pool")).count("Yes") == 2


async def test_a_date_in_the_question_picks_its_day():
    meals = [("We cooked soup", "", MAY_8), *FILLER, ("We cooked rice", "", MAY_8 + 30 * DAY)]
    index = index_of([*meals, ("The tap leaks", "", time.time() - DAY)])
    assert "soup" in await recalled(index, "what did we cook in May 2023?", budget=15)
    assert "rice" in await recalled(index, "what did we cook in June 2023?", budget=15)
    assert "tap leaks" in await recalled(index, "what did I mention yesterday?", budget=15)


async def test_when_prefers_what_names_a_time():
    index = index_of([("I moved house a year ago", ""), *FILLER, ("I moved house", ""), *FILLER])
    assert "year ago" in await recalled(index, "when did I move house?", budget=17)


async def test_a_named_speaker_is_preferred():
    index = index_of([("Ana: Ben, I play chess", ""), *FILLER, ("Ben: Ana, I play golf", "")])
    assert "chess" in await recalled(index, "what does Ana play?", budget=20)
    assert "golf" in await recalled(index, "what does Ben play?", budget=20)


@pytest.mark.parametrize("filler", ["All is quiet on the line. ", "quiet ", "静"])
@pytest.mark.parametrize("budget", [60, 600])
async def test_a_huge_message_gives_the_part_that_matters(filler, budget):
    half = filler * (100_000 // len(filler))
    index = index_of([(f"{half} the vault code is 4711 {half}", "")])
    text = await recalled(index, "vault code", budget=budget)
    assert "4711" in text
    assert "user (excerpt): " in text


@given(st.text("ab .。\n", max_size=30), st.integers(1, 100))
def test_passages_lose_nothing(text, repeats):
    parts = [passage.text for passage in passages_of(Turn(1, text * repeats, "", 0))]
    assert "".join("".join(parts).split()) == "".join(text.split()) * repeats
    assert all(len(part) <= 800 for part in parts)


@given(
    st.lists(st.text('ab /\n<"猫', max_size=30), max_size=8),
    st.integers(0, 120),
    st.sampled_from([tokens, len, lambda text: len(text) ** 2 // 50]),
)
def test_the_budget_holds_for_any_counter(texts, budget, count):
    index = index_of([(f"tea {text}", text, MAY_8 + day * DAY) for day, text in enumerate(texts)])
    assert count(asyncio.run(recalled(index, "tea", budget=budget, count=count))) <= budget


@pytest.mark.parametrize(
    "embedder", [Thesaurus(), Thesaurus(bias=2), pytest.param("auto", marks=pytest.mark.model)]
)
async def test_meaning_finds_what_words_cannot(embedder):
    index, encoder = index_of([*FILLER, ("I adopted a puppy", ""), *FILLER]), resolve_encoder(embedder)
    await index.embed(encoder.encode)
    assert await recalled(index, "how is my dog?") == ""
    assert "puppy" in await recalled(index, "how is my dog?", encoder, budget=20)


async def test_each_passage_is_embedded_once_and_a_failure_is_made_up_for():
    model = Thesaurus()
    index, encoder = index_of([("a puppy", "fine")]), resolve_encoder(model)
    await encoder.ready()
    model.batches.clear()
    await index.embed(lambda texts: asyncio.sleep(0))
    await index.embed(encoder.encode)
    index.add(*passages_of(Turn(2, "a kite", "", MAY_8)))
    await index.embed(encoder.encode)
    await index.embed(encoder.encode)
    assert model.batches == [["a puppy", "fine"], ["a kite"]]


async def test_one_early_turn_is_found_among_many():
    index = index_of([("my passport number is X4711", ""), *FILLER * 500])
    assert "X4711" in await recalled(index, "what is my passport number please")


async def test_of_equal_matches_the_one_with_news_is_kept():
    news, chatter = "My sister adopted three alpacas", "My sister makes number sums too"
    index = index_of([*FILLER, (news, ""), *FILLER, ("sister", ""), *FILLER, (chatter, ""), *FILLER])
    assert "alpacas" in await recalled(index, "what about my sister?", budget=30)
