import asyncio
from types import SimpleNamespace
from unittest.mock import ANY

import pytest

from cyrrus import IntentRouter
from cyrrus.search.query import Query
from tests.embedders import Thesaurus


def router(**slides):
    return IntentRouter(
        {name: {"content": name, **fields} for name, fields in slides.items()}, embedder=False
    )


async def routed(router, text):
    return [slide.id for slide in (await router.route(text))[0]]


async def test_best_first_is_priority_then_words_matched_then_config_order():
    shop = router(
        low={"triggers": ["gift card balance"], "priority": 1},
        one={"triggers": ["card"]},
        other={"triggers": ["gift"]},
        two={"triggers": ["gift card"]},
        high={"triggers": ["balance"], "priority": 900},
        fixed={"triggers": ["card"], "always": True},
    )
    assert await routed(shop, "gift card balance gift gift") == ["high", "two", "one", "other", "low"]


RULED = router(
    snake={"triggers": ["python"], "requires": ["pet", "zoo"]},
    code={"triggers": ["python"], "unless": ["pet", "monty*"]},
    formal={"triggers": ["sir"], "group": "tone", "priority": 600, "unless": ["lol"]},
    casual={"triggers": ["hey"], "group": "tone"},
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("python", ["code"]),
        ("PETS such as a python", ["snake"]),
        ("python at the zoo", ["snake", "code"]),
        ("Montypython and python", []),
        ("a pet", []),
        ("hey sir", ["formal"]),
        ("hey sir lol", ["casual"]),
    ],
)
async def test_rules(text, expected):
    assert await routed(RULED, text) == RULED.match(text) == expected


async def test_reasons_give_the_words():
    assert (await RULED.decide(Query("Hey sir, Monty Pythons"))).reasons == {
        "casual": 'triggered by "hey", but formal is the best of group tone',
        "formal": 'triggered by "sir"',
        "snake": 'triggered by "pythons", but none of the words that it requires appears',
        "code": 'triggered by "pythons", but ruled out by "monty" (unless)',
    }
    declined = await RULED.decide(Query("please skip the python\x1b[0m, thanks"))
    assert declined.reasons["code"] == 'declined by "skip the python [0m"'


EXAMPLES = {
    "refund": {"examples": ["I want my money back", "refund my purchase", "can I get a refund"]},
    "parcel": {"examples": ["where is my parcel", "track my delivery", "has the parcel been shipped"]},
    "song": {"examples": ["skip the song", "play the next song", "another song"]},
}


async def test_examples_route_beside_triggers():
    shop = router(**EXAMPLES, hello={"triggers": ["hello"]})
    assert await routed(shop, "hello, where is my parcel") == ["hello", "parcel"]
    assert shop.match("hello, where is my parcel") == ["hello"]
    assert [slide_id for slide_id, _ in await shop.rank("track the parcel", limit=1)] == ["parcel"]
    assert await RULED.rank("python") == []


@pytest.mark.parametrize("triggers", [[], ["refund"]])
async def test_a_declined_topic_is_not_routed_by_its_examples(triggers):
    shop = router(**{**EXAMPLES, "refund": {**EXAMPLES["refund"], "triggers": triggers}})
    assert await shop.route("I don't want a refund") == ([], ["refund"])
    assert await routed(shop, "I don't want a refund or my money back, where is my parcel") == ["parcel"]


async def test_a_slide_whose_examples_decline_is_still_routed():
    assert await routed(router(**EXAMPLES), "please skip the song") == ["song"]


async def test_a_fear_is_not_a_refusal():
    shop = router(**EXAMPLES, backup={"examples": ["will I lose my data", "back up my data", "lost files"]})
    assert await routed(shop, "I don't want to lose my data") == ["backup"]


async def test_rules_apply_to_examples():
    shop = router(**{**EXAMPLES, "parcel": {**EXAMPLES["parcel"], "unless": ["land"]}})
    assert await routed(shop, "where is my parcel of land") == []


async def test_examples_run_a_tool_only_on_a_clear_match():
    tool = {**EXAMPLES["parcel"], "type": "tool", "handler": "track"}
    assert await routed(router(refund=EXAMPLES["refund"], tool=tool), "where is my parcel") == ["tool"]
    unclear = await router(**EXAMPLES, tool=tool).decide(Query("where is my parcel"))
    assert [slide.id for slide in unclear.slides] == ["parcel"]
    assert "not clearly enough" in unclear.reasons["tool"]


async def test_a_message_must_be_text():
    with pytest.raises(TypeError, match="str"):
        RULED.match(None)
    with pytest.raises(TypeError, match="str"):
        await RULED.route(b"python")


async def test_a_refusal_of_something_unknown_declines_no_slide():
    assert await router(**EXAMPLES).route("I don't want zzz from the refund") == (ANY, [])


async def test_turns_go_by_wording_once_one_has_given_up_on_the_embedder(tmp_path, monkeypatch):
    monkeypatch.setenv("CYRRUS_CACHE_DIR", str(tmp_path))
    calls, release = [], asyncio.Event()

    async def embed(texts):
        calls.append(texts)
        await release.wait()
        return Thesaurus().embed(texts)

    slides = {name: {"content": "...", **slide} for name, slide in EXAMPLES.items()}
    shop = IntentRouter({"core_lamp": {"content": "Hi"}, **slides}, embedder=SimpleNamespace(embed=embed))
    await shop.decide(Query("I don't want socks, reimburse me"), use_model=False)
    assert not calls
    with pytest.raises(asyncio.TimeoutError):
        await asyncio.wait_for(shop.decide(Query("reimburse me")), 0.05)
    assert await asyncio.wait_for(routed(shop, "reimburse me"), 5) == []
    release.set()
    await shop._examples._learning[0]
    assert await routed(shop, "reimburse me") == ["refund"]
