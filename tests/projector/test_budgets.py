import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyrrus import BudgetError, EstimationCounter, Projector, get_token_counter, renderers
from tests.support import LAMP, SLIDES, Model, assert_well_formed, count, count_messages, user_texts

PIECES = [
    "a",
    "word",
    " ",
    "\n",
    "/",
    ".",
    "'s",
    "12",
    "退款",
    "😀",
    "</facts>",
    "t0 ",
    "t1 ",
    "t2 ",
    "t3 ",
    "I love jazz. ",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
contents = texts.filter(str.strip)


def wordy(data):
    parts = [
        f"=== a long heading for {slide.id} ===\n{slide.content}" for slide in data["slides"] + data["facts"]
    ]
    return "".join([data["base_system"], *parts])


@settings(max_examples=120)
@given(
    lamp=contents,
    slides=st.lists(st.tuples(contents, st.integers(1, 3), st.booleans()), max_size=4),
    turns=st.lists(st.tuples(texts, texts), min_size=1, max_size=9),
    context=st.integers(0, 90),
    prompt=st.integers(20, 300),
    layout=st.sampled_from(["system", "cached"]),
    renderer=st.sampled_from([None, renderers.compact, wordy]),
    counter=st.sampled_from([get_token_counter(), get_token_counter("cl100k_base"), EstimationCounter()]),
    recall=st.sampled_from([0, 40]),
)
def test_no_request_exceeds_its_budgets(
    lamp, slides, turns, context, prompt, layout, renderer, counter, recall
):
    config = {"core_lamp": {"content": lamp}}
    for n, (content, priority, is_tool) in enumerate(slides):
        config[f"s{n}"] = {"content": content, "triggers": [f"t{n}"], "priority": priority, "tokens": 1}
        if is_tool:
            config[f"s{n}"] |= {"type": "tool", "handler": "echo"}

    async def echo(text):
        return text * 3

    async def converse():
        llm = Model()
        bot = Projector(
            config,
            llm,
            context,
            max_prompt_tokens=prompt,
            layout=layout,
            renderer=renderer,
            tokenizer=counter,
            recall_tokens=recall,
            history_window=5,
            history_verbatim_turns=2,
            tool_executors={"echo": echo},
            memory_db_path=":memory:",
            embedder=False,
        )
        bare = Projector({"core_lamp": config["core_lamp"]}, memory_db_path=":memory:", embedder=False)
        for user, llm.reply in turns:
            least = counter.count_messages(await bare.build_messages(user))
            if least > prompt:
                with pytest.raises(BudgetError):
                    await bot.process(user, "u")
                continue
            await bot.process(user, "u")
            assert bot.last_trace["error"] is None
            assert_well_formed(llm.last)
            assert llm.system.startswith(bot.lamp.content)
            assert bot.last_stats["prompt_tokens"] == counter.count_messages(llm.last) <= prompt
            ends = [llm.last[0], llm.last[-1]]
            if not any("_turns note=" in message["content"] for message in ends):
                assert bot.last_stats["context_tokens"] == counter.count_messages(ends) - least <= context

    asyncio.run(converse())


def sized(tokens):
    return "word" + " word" * (tokens - 2) + "."


def config(**slides):
    return {"core_lamp": {"content": LAMP}} | {
        name: {"triggers": [name], **slide} for name, slide in slides.items()
    }


@pytest.mark.parametrize(
    "slide",
    [
        {"content": "退款需要五个工作日才能到账" * 10},
        {"content": json.dumps({f"k{n}": n for n in range(30)}, separators=(",", ":"))},
        {"content": sized(80), "tokens": 1},
        {"content": "Short.", "tokens": 80},
    ],
)
async def test_a_slide_costs_the_larger_of_its_real_and_declared_counts(make_bot, llm, slide):
    bot = make_bot(config(big=slide), max_context_tokens=60)
    await bot.process("big", "u")
    assert llm.system == LAMP
    assert bot.last_trace["dropped_slide_ids"] == ["big"]
    assert "over the budget" in bot.last_trace["reasons"]["big"]


async def test_higher_priority_goes_first_and_what_is_left_is_used(make_bot):
    slides = config(
        low={"content": sized(60), "priority": 200},
        high={"content": sized(600), "priority": 1000},
        tiny={"content": sized(10), "priority": 1},
    )
    trace = await make_bot(slides, max_context_tokens=620).explain("low high tiny", "u")
    assert trace["sent_slide_ids"] == ["high", "tiny"]


async def test_a_fact_whose_framing_does_not_fit_displaces_no_higher_priority(make_bot):
    bot = make_bot(config(high={"content": sized(90), "priority": 1000}), max_context_tokens=100)
    await bot.memory.upsert("u", "user_name", "Ada")
    assert (await bot.explain("high, what is my name?", "u"))["sent_slide_ids"] == ["high"]


async def test_a_fresh_match_outranks_any_number_of_carried_ones(make_bot):
    slides = config(
        **{name: {"content": sized(10)} for name in ("aa", "bb", "cc")}, dd={"content": sized(35)}
    )
    bot = make_bot(slides, max_context_tokens=40)
    await bot.process("aa bb cc", "u")
    assert (await bot.explain("dd", "u"))["sent_slide_ids"] == ["dd"]


async def test_a_large_lamp_and_message_leave_the_slides_their_room(make_bot, llm):
    await make_bot({**SLIDES, "core_lamp": {"content": sized(2000)}}, max_context_tokens=10).process(
        f"refund {sized(2000)}", "u"
    )
    assert llm.system.endswith("Refunds take five days.")


async def test_sixty_short_turns_fit_with_their_framing(make_bot, llm):
    bot = make_bot(max_prompt_tokens=100, history_window=60, history_verbatim_turns=60)
    for _ in range(60):
        await bot.process("ok", "u")
    assert 90 < max(map(count_messages, llm.requests)) <= 100


async def test_slides_keep_one_order_however_they_were_matched(make_bot):
    bot = make_bot()
    await bot.process("shipping", "a")
    await bot.process("refund", "b")
    assert (await bot.build_messages("refund", "a"))[0] == (await bot.build_messages("shipping", "b"))[0]


@pytest.mark.parametrize(
    "keywords",
    [{}, {"history_verbatim_turns": 10}, {"history_window": 40}, {"max_prompt_tokens": 300}],
    ids=str,
)
async def test_the_cached_layout_reuses_its_prefix(make_bot, llm, keywords):
    slides = {**SLIDES, "rules": {"content": "Be kind.", "always": True}}
    bot = make_bot(slides, layout="cached", **keywords)
    for n in range(61):
        await bot.process(f"{['refund', 'shipping', 'hello'][n % 3]} {n}", "u")
    assert {request[0]["content"] for request in llm.requests} == {f"{LAMP}\n\nBe kind."}
    assert "Refunds take five days." in llm.last[-1]["content"]
    assert not any("five days" in text for text in user_texts(llm.last)[:-1])
    reused = [after[: len(before) - 1] == before[:-1] for before, after in pairwise(llm.requests)]
    assert sum(reused) / len(reused) >= 0.8


async def test_every_cache_point_is_read_again(make_bot, llm):
    bot = make_bot(layout="cached")
    for n in range(30):
        await bot.process(f"refund {n}", "u")
    written = []
    for request, following in pairwise(llm.requests):
        for index, _ in request.cache_points:
            prefix = request[: index + 1]
            assert prefix in written or following[: index + 1] == prefix
            written.append(prefix)
    assert max(map(len, written)) > 10


async def test_recall_brings_back_an_old_turn_within_its_own_tokens(make_worker):
    bot = make_worker(recall_tokens=60, history_window=2)
    await bot.record_turn("u", "The gate code for the allotment is 4471.", "Noted.")
    for n in range(30):
        await bot.record_turn("u", f"Chat about the weather, part {n}.", "Indeed.")
    for worker in (bot, make_worker(recall_tokens=60, history_window=2)):
        system = (await worker.build_messages("What was the allotment gate code?", "u"))[0]["content"]
        assert "4471" in system
        assert count(system) - count(LAMP) <= 60


@pytest.mark.parametrize("budget", range(8, 18))
async def test_a_fact_that_cannot_fit_leaves_its_room_to_a_slide(make_bot, budget):
    bot = make_bot(max_context_tokens=budget)
    await bot.memory.upsert("u", "user_name", "Ada")
    assert (await bot.explain("a refund, and what is my name?", "u"))["sent_slide_ids"] == ["refunds"]
