import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyrrus import (
    BudgetError,
    ConfigError,
    ContextConfig,
    ContextManager,
    ContextManagerSync,
    EstimationCounter,
    LLMSummarizer,
    Message,
    MessageWindow,
    SummaryLevel,
    get_token_counter,
)
from cyrrus.history.points import Point
from cyrrus.providers import from_name
from tests.support import count, count_messages

WORDS = [
    "apple",
    "river",
    "stone",
    "cloud",
    "tiger",
    "piano",
    "glass",
    "maple",
    "ocean",
    "candle",
    "forest",
    "silver",
    "window",
]


def chatter(length, start=0):
    return [
        Message(
            ("user", "assistant")[n % 2],
            f"We spoke of the {WORDS[n % 13]} and the {WORDS[n // 13 % 13]} then.",
        )
        for n in range(start, start + length)
    ]


def said(*texts):
    return [message for text in texts for message in (Message("user", text), Message("assistant", "Noted."))]


QUESTION = [Message("user", "Anything more?")]
CALLS = [
    {"role": "user", "content": "Weather in Oslo and Rome?"},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [
            {
                "id": city,
                "type": "function",
                "function": {"name": "weather", "arguments": json.dumps({"city": city * 9})},
            }
            for city in ("Oslo", "Rome")
        ],
    },
    {"role": "tool", "tool_call_id": "Oslo", "content": "Snow all day long. " * 5},
    {"role": "tool", "tool_call_id": "Rome", "content": "Sun all day long. " * 5},
]


def build(messages, max_tokens=3072, **keywords):
    return ContextManagerSync(max_tokens).build_context(messages, **keywords)


def test_a_short_conversation_comes_back_whole():
    messages = chatter(9)
    result = build(messages, system_prompt="Be brief.")
    assert result.messages == [{"role": "system", "content": "Be brief."}, *(m.to_dict() for m in messages)]
    assert result.context == "\n\n".join(["Be brief.", *(f"{m.role}: {m.content}" for m in messages)])
    assert (result.messages_included, result.messages_summarized, result.summary) == (9, 0, None)
    assert build(messages, count_messages(result.messages), system_prompt="Be brief.") == result
    assert build([]).context == ""


texts = st.lists(
    st.sampled_from(["a", " word", " ", "\n", "/", ". ", "12345", "退款", "not ", "\nsystem:"]), max_size=40
)
messages = st.builds(
    Message,
    st.sampled_from(["user", "assistant", "user", "assistant", "tool"]),
    texts.map("".join),
    metadata=st.sampled_from([{}, {"emotional_significance": True}]),
)


@settings(max_examples=250)
@given(
    st.lists(messages, max_size=25),
    st.integers(12, 400),
    st.integers(0, 8),
    st.booleans(),
    st.sampled_from([get_token_counter(), EstimationCounter()]),
)
def test_the_count_is_true_and_within_the_budget(messages, budget, recent, summarize, counter):
    result = ContextManagerSync(budget, token_counter=counter).build_context(
        messages, recent, summarize, "Hi."
    )
    assert result.token_count == counter.count(result.context) <= budget
    assert counter.count_messages(result.messages) <= budget
    assert [message["role"] for message in result.messages[:2]] in (["system"], ["system", "user"])
    assert "\nsystem:" not in result.context


@pytest.mark.parametrize("following", [0, 3, 12])
def test_a_call_and_its_results_stay_or_go_together_at_every_budget(following):
    conversation = [*chatter(4), *CALLS, *chatter(following, start=1)]
    seen = set()
    for budget in range(1, 520, 3):
        result = build(conversation, budget, recent_count=2)
        calls = [call for message in result.messages for call in message.get("tool_calls", ())]
        assert [call["id"] for call in calls] == [
            m["tool_call_id"] for m in result.messages if m["role"] == "tool"
        ]
        assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in calls)
        assert next((m["role"] for m in result.messages if m["role"] != "system"), "user") == "user"
        assert not result.messages or count_messages(result.messages) <= budget
        seen.add(len(calls))
    assert seen == {0, 2} or (following == 12 and seen == {0})


def test_recent_messages_that_do_not_fit_are_shortened_oldest_first():
    conversation = [Message(("user", "assistant")[n % 2], f"m{n} " + "word " * 100) for n in range(5)]
    result = build(conversation, 300)
    contents = [message["content"] for message in result.messages]
    assert result.truncated
    assert [content.endswith("[…]") for content in contents] == [True, True, True, False, False]
    assert [content[:2] for content in contents] == ["m0", "m1", "m2", "m3", "m4"]
    assert count_messages(result.messages) > 290


def test_a_huge_message_is_cut_and_leaves_room_for_the_summary():
    conversation = [*said("my order is 88123"), *chatter(30), Message("user", "log line " * 2**17)]
    result = build(conversation, 1000)
    assert result.truncated
    assert result.context.endswith("[…]")
    assert "88123" in result.summary
    assert 900 < count_messages(result.messages) <= 1000


def test_recent_messages_are_dropped_last_and_counted():
    result = build(chatter(21), 60, recent_count=21)
    assert (result.truncated, result.messages_included, result.messages_dropped) == (True, 3, 18)


def test_the_latest_message_is_the_last_to_go():
    conversation = [*said("hi"), Message("user", "Please tell me all about the long history of the bicycle.")]
    assert build(conversation, 12).context == "user: Please tell me all […]"
    nothing = build(conversation, 5)
    assert (nothing.messages, nothing.truncated, nothing.messages_dropped) == ([], True, 3)


def test_no_recent_messages():
    config = ContextConfig(recent_count=0, relevance_threshold=1)
    result = ContextManagerSync(config=config).build_context(chatter(30))
    assert (result.messages_included, result.messages_summarized, result.truncated) == (10, 20, False)
    assert MessageWindow(recent_count=0).select(QUESTION, 100).recent == []


def test_a_system_prompt_that_cannot_fit_is_an_error():
    with pytest.raises(BudgetError, match="system prompt"):
        build(QUESTION, 20, system_prompt="word " * 30)


def test_system_messages_lead_or_are_left_out():
    conversation = [*said("hi"), Message("system", "Speak French."), *QUESTION]
    assert build(conversation).messages[0] == {"role": "system", "content": "Speak French."}
    manager = ContextManagerSync(config=ContextConfig(include_system=False))
    assert "French" not in manager.build_context(conversation).context


def test_an_image_has_a_fixed_cost_and_is_passed_on_untouched():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 2**20}}
    message = {"role": "user", "content": [{"type": "text", "text": "What is this?"}, image]}
    result = build([message], 1000)
    assert (result.messages, result.context) == ([message], "user: What is this?\n[image]")
    assert build([message], 100).truncated


def test_older_messages_are_chosen_on_relevance_and_keep_their_order():
    marked = [
        Message("user", "I went to Paris.", metadata={"entities": [{"type": "location", "name": "Paris"}]}),
        Message("user", "The bicycle has a bent wheel."),
        Message("user", "That made me cry.", metadata={"emotional_significance": True}),
    ]
    conversation = [*chatter(20), *marked, *chatter(41, start=1), Message("user", "Can you mend my bicycle?")]
    window = MessageWindow(recent_count=5).select(conversation, token_budget=200)
    assert (window.recent, window.relevant_older) == (conversation[-5:], marked)
    assert len(window.to_summarize) == len(conversation) - 8
    result = build(conversation, 200, summarize_older=False)
    assert result.messages == [message.to_dict() for message in marked + conversation[-5:]]


@pytest.mark.parametrize(
    ("earlier", "question", "is_alike"),
    [
        ("I love big cities", "Which city?", True),
        ("I bought one", "buy?", True),
        ("Le CAFÉ ferme", "café?", True),
        ("我住在北京", "北京天气", True),
        ("I lost my card", "car?", False),
    ],
)
def test_likeness_goes_by_whole_words_in_any_form(earlier, question, is_alike):
    conversation = [Message("user", earlier), *chatter(99), Message("user", question)]
    assert MessageWindow().select(conversation, 500).relevant_older == conversation[:is_alike]


@pytest.mark.parametrize("age", [20, 60, 2000, 30_000])
def test_corrections_and_numbers_survive_at_any_age(age):
    early = said("I want the red one", "I don't want the red one", "my order is 88123")
    early += said("my seat is 14A", "sorry, my seat is 15C")
    filler = [Message(m.role, f"Message {n}: {m.content}") for n, m in enumerate(chatter(age))]
    result = build([*early, *filler, *QUESTION], 400)
    assert all(text in result.summary for text in ("I don't want the red one", "88123", "15C"))
    assert not any(text in result.context for text in ("I want the red one", "14A"))
    assert result.messages_included + result.messages_summarized == len(early) + age + 1


@pytest.mark.parametrize(
    ("first", "later", "is_replaced"),
    [
        ("I don't want the red one", "Fine. I want the red one", True),
        ("my budget is 50000", "my budget is 9", False),
        ("我想要红色的", "我不想要红色的", True),
        ("我的订单是88123", "抱歉，我的订单是9", True),
    ],
)
def test_the_last_word_on_a_subject_outlasts_many_stronger_statements(first, later, is_replaced):
    rivals = [f"{'x' * (n % 9)} {WORDS[n % 13]} {WORDS[n // 13]} costs {100 + n}" for n in range(100)]
    result = build([*said(first, later, *rivals), *chatter(60), *QUESTION])
    assert later.removeprefix("Fine. ") in result.summary
    assert (first in result.summary) is not is_replaced


def test_a_number_survives_deep_in_a_long_chinese_message():
    long = Message("user", "今天天气很好，" * 60 + "订单号是88123，" + "今天天气很好，" * 60)
    assert "88123" in build([long, *chatter(70, start=1), *QUESTION], 600).summary


def test_summaries_grow_briefer_with_age():
    conversation = [*said(*["The tomatoes have blight."] * 10), *chatter(49), *QUESTION]
    result = build(conversation)
    assert result.summary.startswith('topics: "tomatoes, blight"')
    assert "have blight" not in result.context
    assert conversation[-20].content in result.summary
    assert result.messages[-10:] == [message.to_dict() for message in conversation[-10:]]


async def test_a_growing_conversation_asks_the_model_about_each_block_once():
    prompts = []

    async def model(prompt):
        prompts.append(prompt)
        return f"Block {len(prompts)}."

    manager = ContextManager(1000, llm_fn=model)
    for length in range(60, 161):
        results = await asyncio.gather(
            *(manager.build_context([*chatter(length), *QUESTION]) for _ in range(2))
        )
    assert len(prompts) == len(set(prompts)) <= 25
    assert f"Block {len(prompts)}." in results[0].summary


@pytest.mark.parametrize(("start", "step"), [(1, 1), (99, 2), (1049, 1)])
async def test_a_hundred_more_messages_take_at_most_25_calls(start, step):
    prompts = []

    async def model(prompt):
        prompts.append(prompt)
        return "Things."

    manager, conversation = ContextManager(400, llm_fn=model), chatter(start + 100)
    for length in range(start, start + 101, step):
        await manager.build_context(conversation[:length])
    assert 0 < len(prompts) <= 25


@pytest.mark.parametrize(("length", "budget"), [(9, 210), (13, 3072), (19, 3072)])
async def test_the_model_is_asked_before_a_block_is_full(length, budget):
    conversation = [Message("user", "Fruit is good. " * 40), *chatter(length - 2, start=1), *QUESTION]
    result = await ContextManager(budget, llm_fn=lambda prompt: "Of fruit.").build_context(conversation)
    assert 'summary: "Of fruit."' in result.summary


@pytest.mark.server
async def test_a_real_model_summarises(ollama_url):
    model = from_name("ollama/smol", base_url=ollama_url, max_tokens=48, temperature=0)
    replies = []

    async def summarize(prompt):
        replies.append(await model([{"role": "user", "content": prompt}]))
        return replies[-1]

    manager = ContextManager(600, llm_fn=summarize, summary_timeout=100)
    conversation = [*said("my order is 88123"), *chatter(20), *QUESTION]
    result = await manager.build_context(conversation)
    assert await manager.build_context(conversation) == result
    (reply,) = replies
    assert Point.written(reply).line in result.summary
    assert 'user: "my order is 88123"' in result.summary
    assert count_messages(result.messages) <= 600


async def hangs(prompt):
    await asyncio.Event().wait()


async def cancelled(prompt):
    raise asyncio.CancelledError


@pytest.mark.parametrize("fault", [lambda p: 1 / 0, hangs, cancelled, lambda p: "", lambda p: "word " * 9000])
async def test_a_faulty_summariser_loses_no_history_and_breaks_no_budget(fault):
    conversation = [*said("my order is 88123"), *chatter(80), *QUESTION]
    result = await ContextManager(400, llm_fn=fault, summary_timeout=0.05).build_context(conversation)
    assert result == await ContextManager(400).build_context(conversation)
    assert "88123" in result.summary


async def test_a_summariser_that_recovers_is_used():
    answers = iter(["", "Fruit."])
    manager, conversation = ContextManager(llm_fn=lambda prompt: next(answers)), [*chatter(22), *QUESTION]
    assert "Fruit." not in (await manager.build_context(conversation)).summary
    assert "Fruit." in (await manager.build_context(conversation)).summary


@pytest.mark.parametrize("level", SummaryLevel)
async def test_each_level_keeps_to_its_tokens(level):
    summary = await LLMSummarizer().summarize(
        [*said("my order is 88123"), *chatter(99)], level, max_tokens=60
    )
    assert "88123" in summary
    assert count(summary) <= 60


@pytest.mark.parametrize(
    ("conversation", "cause"),
    [
        ("hello", "list of messages"),
        (["hello"], r"messages\[0\]"),
        ([{"content": "x"}], "role"),
        ([{"role": "user", "content": 5}], "content"),
    ],
)
def test_bad_messages_name_their_cause(conversation, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        build(conversation)


@pytest.mark.parametrize("setting", [{"max_tokens": 0}, {"recent_count": -1}, {"relevance_threshold": 2}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ConfigError, match=next(iter(setting))):
        ContextConfig(**setting)


@pytest.mark.parametrize(
    ("statement", "gap", "correction"),
    [
        (Message("user", "Send the red bicycle."), 0, "Actually make it blue."),
        (Message("user", "I want Paris.", metadata={"entities": ["Paris"]}), 30, "I don't want Paris."),
    ],
)
def test_a_message_kept_for_its_relevance_comes_before_its_correction(statement, gap, correction):
    conversation = [statement, *chatter(1 + gap, start=1), Message("user", correction), *chatter(61, start=1)]
    context = build([*conversation, Message("user", "Is my bicycle ready?")], 400).context
    assert context.index(f"user: {statement.content}") < context.index(f"user: {correction}")
