"""triggers.jsonl is model-labelled: with one slide on `trigger`, does `message` fire it?"""

import json
import re
import unicodedata
from itertools import product
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cyrrus import IntentRouter
from cyrrus.folding import fold
from cyrrus.routing import negation
from cyrrus.routing.negation import CUES

CASES = [json.loads(line) for line in Path(__file__).with_name("triggers.jsonl").read_bytes().splitlines()]


def router(negation_aware=True, **triggers):
    config = {name: {"content": name, "triggers": words} for name, words in triggers.items()}
    return IntentRouter(config, negation_aware, embedder=False)


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(f"{case['trigger']}: {case['message']}"))
async def test_case(case):
    one, expected = router(slide=[case["trigger"]]), ["slide"] * case["fires"]
    slides, declined = await one.route(case["message"])
    assert one.match(case["message"]) == [slide.id for slide in slides] == expected
    assert declined == ["slide"] * (case["kind"] == "declined" and not case["fires"])


def test_exact_turns_off_inflection_and_nothing_else():
    exact = IntentRouter({"a": {"content": "A", "triggers": ["Bill", "sub*"], "match": "exact"}})
    assert [exact.match(text) for text in ("BILL!", "billing", "subs")] == [["a"], [], ["a"]]


def test_slides_share_a_trigger_and_come_in_config_order():
    assert router(b=["card"], a=["gift card"], c=["card", "gift"]).match("gift card") == ["b", "a", "c"]


def test_negation_can_be_turned_off():
    assert router(False, refund=["refund"]).match("I don't want a refund") == ["refund"]


async def test_a_refusal_covers_the_slides_other_triggers_in_its_clause_only():
    both = router(search=["search", "web"], cats=["cat"])
    assert both.match("don't search the web for cats") == ["cats"]
    assert (await both.route("don't search the web for cats"))[1] == ["search"]
    assert both.match("don't search my files, try the web") == ["search"]


TOPICS = {"a": ["refund", "money back"], "b": ["refund", "card"], "c": ["gift card", "no"], "d": ["退款"]}
MIXED = router(**TOPICS)
WORDS = [
    *[word for words in TOPICS.values() for word in words] * 8,
    *["i", "a", "or", "to", "but", "please", "explain", ",", ".", "?", "\n", ".net", "x" * 60] * 6,
    *CUES,
]


@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
async def test_match_and_route_agree(text):
    slides, declined = await MIXED.route(text)
    assert MIXED.match(text) == sorted(slide.id for slide in slides)
    assert sorted(MIXED.match(text) + declined) == router(False, **TOPICS).match(text)


@pytest.mark.parametrize("cue", [cue for cue, (_, _, only_after) in CUES.items() if only_after])
async def test_match_passes_over_no_cue_that_a_rule_would_take(cue):
    leads = {*re.findall("[a-z][a-z' ]*[a-z]", " ,".join(negation._ENDINGS)), "i want", "i need"}
    for lead, rest in product(leads, ("refund please", "refund, just explain", "issue a refund")):
        for text in (f"{lead} {cue} {rest}", f"explain it {lead} {cue} {rest}"):
            slides, _ = await MIXED.route(text)
            assert MIXED.match(text) == sorted(slide.id for slide in slides), text


@given(st.text(min_size=1, max_size=12), st.sampled_from(["NFC", "NFD"]))
def test_any_trigger_fires_on_itself_in_any_normal_form(trigger, form):
    assume(any(character.isalnum() for character in fold(trigger)) and "\\" not in fold(trigger))
    assert router(False, slide=[trigger]).match(unicodedata.normalize(form, trigger)) == ["slide"]


@pytest.mark.parametrize(
    ("piece", "fires"),
    [("refund ", True), ("no refund please, ", False), ("don't ", True), (" ", True), ("\u0301\u0323", True)],
)
async def test_a_long_message_of_one_repeated_piece(piece, fires):
    """Each would outlast the test's timeout if time grew with hits times slides, or with a run's square."""
    shared = router(**{f"s{index}": ["refund"] for index in range(3000)})
    text = piece * (300_000 // len(piece)) + ". refund" * fires
    slides, declined = await shared.route(text)
    assert (len(shared.match(text)), len(slides), len(declined)) == (
        (3000, 3000, 0) if fires else (0, 0, 3000)
    )
