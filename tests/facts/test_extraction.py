import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benches.facts import persona_scores
from cyrrus.errors import ConfigError
from cyrrus.memory.extraction import RULES, FactExtractor, Rule, extract_facts, is_essential, reconcile

HERE = Path(__file__).parent
CONVERSATIONS = [json.loads(line) for line in (HERE / "conversations.jsonl").read_text("utf-8").splitlines()]
READINGS = [
    line.replace("\\n", "\n").partition(" =>")[::2]
    for line in (HERE / "readings.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]


def learn(*messages, extractor=None):
    known = {}
    for message in messages:
        known.update(reconcile((extractor or FactExtractor()).read(message), known))
        known = {fact: value for fact, value in known.items() if value is not None}
    return known


@pytest.mark.parametrize("case", CONVERSATIONS, ids=lambda case: " / ".join(case["messages"]))
def test_conversation_leaves_exactly_these_values(case):
    assert sorted(learn(*case["messages"]).values()) == sorted(case["current"])


@pytest.mark.parametrize(("messages", "expected"), READINGS, ids=[messages for messages, _ in READINGS])
def test_reading(messages, expected):
    known = learn(*messages.split(" >> "))
    facts = [f"{key.removeprefix('user_')}={value}" for (key, _), value in known.items()]
    assert ", ".join(facts) == expected.strip()


@pytest.mark.parametrize("name", ["persona_development.tsv", "persona_later.tsv"])
def test_persona_sentences(name):
    _, found, precision = persona_scores(name)
    assert found >= 0.7
    assert precision >= 0.95


async def test_extract_facts_joins_values_and_leaves_out_what_is_taken_back():
    text = "I'm Sam. I speak Polish and Czech. I live in Rome. No, I don't live in Rome."
    assert await extract_facts(text) == {"user_name": "Sam", "user_language": "Polish, Czech"}


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("I use Vim", "I use Vim"),
        ("my name is Alice", "My name is ALICE!"),
        ("I love olives", "i really like olives"),
        ("I have two dogs", "I love my dogs"),
    ],
)
def test_a_repeat_changes_nothing(first, again):
    statements = FactExtractor().read(again)
    assert statements
    assert reconcile(statements, learn(first)) == {}


def test_common_statements_do_not_look_through_the_known_facts():
    class Unlistable(dict):
        def __iter__(self):
            raise AssertionError("looked through every fact")

    known = Unlistable(learn("I love olives and I work at Acme"))
    text = "I can't stand olives. I no longer work at Acme. My name is Bo. I prefer tea. I'm not a nurse."
    assert reconcile(FactExtractor().read(text), known) == {
        ("user_like", "olive"): None,
        ("user_dislike", "olive"): "olives",
        ("user_workplace", ""): None,
        ("user_name", ""): "Bo",
        ("user_preference", "hot drink"): "tea",
    }


def test_essential_keys():
    assert all(map(is_essential, ["user_name", "name", "user_allergy", "user_diet", "food_allergies"]))
    assert not any(map(is_essential, ["user_like", "dog_name", "note_17", ""]))


def test_own_rules_get_lists_negation_and_guards():
    extractor = FactExtractor([Rule("user_team", "i (support|root for) {thing}", several=True), *RULES])
    messages = ["I really support Porto and Ajax", "If I support Roma, why?", "I no longer support Ajax"]
    assert learn(*messages, extractor=extractor) == {("user_team", "porto"): "Porto"}


@pytest.mark.parametrize(
    ("phrase", "text", "value"),
    [
        ("my plan is {free|pro}", "My plan is Pro now", "Pro"),
        ("my plan is {free|pro}", "my plan is to leave", None),
        ("ich heiße {name}", "Ich heiße Jörg", "Jörg"),
        ("меня зовут {name}", "Меня зовут Иван", "Иван"),
        ("i fly from {北京|上海}", "I fly from 上海", "上海"),
    ],
)
def test_own_phrases(phrase, text, value):
    assert learn(text, extractor=FactExtractor([Rule("key", phrase)])).get(("key", "")) == value


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (Rule("key", "i like {nonsense}"), "not one of the kinds"),
        (Rule("key", "i (like {thing}"), "missing"),
        (Rule("key", "i like) {thing}"), "unmatched"),
        (Rule("key", "i like"), "no placeholder for the value"),
        (Rule("key", "{thing}"), "needs a word"),
        (Rule("key_{topic}", "i like {thing}"), "no placeholder {topic}"),
    ],
)
def test_a_bad_rule_is_named_with_its_cause(rule, cause):
    with pytest.raises(ConfigError, match=f"Rule 'key.*{cause}"):
        FactExtractor([rule])


VOCABULARY = sorted({word for messages, _ in READINGS for word in messages.split(" ")})
OPENINGS = ["i am", "I'm not", "my", "i have", "i love", "I used to be", "my name is", "i like to", "i work"]
UNGATED = FactExtractor([*RULES, Rule("never_said", "ъ {thing}")])  # the gate cannot see other scripts


@given(st.lists(st.sampled_from(OPENINGS) | st.sampled_from(VOCABULARY) | st.text(max_size=3), max_size=10))
def test_any_text_is_read_and_values_stay_on_one_short_line(pieces):
    for value in learn(" ".join(pieces), extractor=UNGATED).values():
        assert 0 < len(value) <= 80
        assert not set(value) & set('\n<>"')


def test_the_gate_holds_back_no_fact():
    sentences = [message for messages, _ in READINGS for message in messages.split(" >> ")]
    for path in HERE.glob("persona_*.tsv"):
        sentences += [line.partition("\t")[0] for line in path.read_text("utf-8").splitlines()]
    assert [text for text in sentences if list(FactExtractor().read(text)) != UNGATED.read(text)] == []


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "a",
        "i ",
        "i am ",
        "really ",
        "my ",
        " 'a",
        "“",
        "```",
        "a.",
        "\n\n\t",
        "a of ",
        "and x ",
        "said ",
    ],
)
def test_a_hostile_text_is_read_to_its_end(unit):
    """Quadratic work on these would run into the test's time limit."""
    assert learn(f"my name is Bo. I love {unit * (200_000 // len(unit))}")["user_name", ""] == "Bo"


def test_one_message_cannot_state_endless_facts():
    text = " ".join(f"I love band{number}." for number in range(5000))
    assert len(FactExtractor().read(text)) == 200
