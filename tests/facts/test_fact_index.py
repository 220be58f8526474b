import asyncio
import json
from pathlib import Path

import numpy as np
import pytest

from cyrrus.memory.fact_index import FactIndex
from cyrrus.search.encoder import resolve_encoder
from cyrrus.search.query import Query
from tests.embedders import Thesaurus

CASES = json.loads((Path(__file__).parent / "recall.json").read_text("utf-8"))


def index_of(**facts):
    index = FactIndex()
    for key, value in facts.items():
        index.put((key, ""), value)
    return index


async def keys(index, text, limit=3, encoder=None):
    return [key for key, _ in await index.search(Query(text), limit, encoder)]


class Compass:
    """Places a text on one of three axes, and keeps what it was given."""

    def __init__(self):
        self.batches = []

    def embed(self, texts):
        self.batches.append(texts)
        axes = [0 if "sail" in text or "boat" in text else 1 if "chess" in text else 2 for text in texts]
        return np.eye(3)[axes]


@pytest.mark.parametrize(("text", "key"), CASES["by_words"].items())
async def test_the_fact_that_is_called_for_comes_first(text, key):
    assert (await keys(index_of(**CASES["facts"]), text))[0] == key


@pytest.mark.parametrize("text", [*CASES["unrelated"], "", " ", "\ud800"])
async def test_unrelated_messages_find_nothing(text):
    assert await keys(index_of(**CASES["facts"]), text) == []


@pytest.mark.parametrize(
    ("key", "value", "text"),
    [
        ("user_city", "Porto", "where do I live"),
        ("home", "我住在北京", "北京天气"),
        ("note", "我住在北京", "北京天气"),
        ("food_allergies", "sesame", "suggest a snack"),
        ("note", "allergic to sesame", "what should I cook"),
        ("user_allergy", "shellfish", "can I have lobster"),
        ("user_allergy", "shellfish", "how about oysters or clams"),
        ("user_allergy", "tree nuts", "is this one ok for me"),
        ("user_language", "Tamil", "what languages do I know"),
        ("user_hobby", "tennis", "what sports do i do"),
        ("mother_job", "teacher", "what does my mom do"),
        ("wifi_network", "Attic", "which wifi do we have"),
    ],
)
async def test_an_old_fact_under_any_key_is_found_among_thousands(key, value, text):
    index = index_of(**{key: value}, **{f"item_{number}": f"parcel {number}" for number in range(2000)})
    assert await keys(index, text) == [key]


async def test_safety_facts_outlast_the_limit_and_better_matches():
    index = index_of(**{f"note_{number}": "snack drawer" for number in range(30)})
    allergies = {("user_allergy", food) for food in ("peanuts", "soy", "eggs", "sesame")}
    for fact in allergies:
        index.put(fact, fact[1])
    assert set(await index.search(Query("suggest a snack"), 2, None)) == allergies
    found = await index.search(Query("suggest a snack"), 6, None)
    assert len(found) == 6
    assert allergies < set(found)
    assert await keys(index, "suggest a snack", limit=0) == []


async def test_a_drug_allergy_bears_on_medicine_and_not_on_food():
    index = index_of(user_allergy="penicillin")
    assert await keys(index, "what can I take for a sore throat") == ["user_allergy"]
    assert await keys(index, "suggest a snack") == []


async def test_within_a_large_topic_the_named_fact_leads_and_the_newest_follow():
    index = FactIndex()
    for like in ["jazz", *[f"band{number}" for number in range(100)]]:
        index.put(("user_like", like), like)
    found = await index.search(Query("do I like jazz?"), 3, None)
    assert [slot for _, slot in found] == ["jazz", "band99", "band98"]


async def test_asking_what_is_known_brings_the_name_and_more():
    found = await keys(index_of(**CASES["facts"]), "what do you know about me", limit=20)
    assert found[0] == "user_name"
    assert set(found) == set(CASES["facts"])


async def test_replaced_and_removed_values_are_gone():
    index = index_of(user_location="Lisbon", user_allergy="penicillin")
    index.put(("user_location", ""), "Porto")
    index.put(("user_allergy", ""), "soy")
    assert await keys(index, "Lisbon trams and penicillin") == []
    assert await keys(index, "Porto trams") == ["user_location"]
    for key in ("user_location", "user_allergy", "never_there"):
        index.remove((key, ""))
    assert await keys(index, "where do I live, and what can I eat in Porto") == []


async def test_each_value_is_embedded_once_and_found_by_meaning():
    model = Compass()
    encoder = resolve_encoder(model)
    index = index_of(first="sailing", second="chess")
    await index.embed(encoder.encode)
    await index.embed(encoder.encode)
    assert await keys(index, "a boat", encoder=encoder) == ["first"]
    index.put(("first", ""), "chess clocks")
    await index.embed(encoder.encode)
    assert await keys(index, "a boat", encoder=encoder) == []
    assert [batch for batch in model.batches if batch[0].startswith("first")] == [
        ["first: sailing", "second: chess"],
        ["first: chess clocks"],
    ]


async def test_a_fact_erased_or_changed_while_it_is_embedded_does_not_come_back():
    encoder = resolve_encoder(Compass())
    index = index_of(erased="sailing", changed="sailing", kept="sailing")
    embedding = asyncio.ensure_future(index.embed(encoder.encode))
    await asyncio.sleep(0)
    index.remove(("erased", ""))
    index.put(("changed", ""), "chess")
    await embedding
    assert await keys(index, "a boat", encoder=encoder) == ["kept"]


async def test_without_a_working_model_words_still_match_and_vectors_come_later():
    async def broken(texts):
        return None

    encoder = resolve_encoder(Compass())
    index = index_of(note="sailing")
    await index.embed(broken)
    assert await keys(index, "sails", encoder=encoder) == ["note"]
    await index.embed(encoder.encode)
    assert await keys(index, "a boat", encoder=encoder) == ["note"]


@pytest.mark.model
async def test_the_real_model_finds_what_words_miss():
    encoder = resolve_encoder("auto")
    index = index_of(**CASES["facts"])
    await index.embed(encoder.encode)
    for text in ("day trips in Portugal", "when does the plane to Norway depart"):
        assert await keys(index, text) == []
        assert await keys(index, text, encoder=encoder) == [CASES["by_meaning"][text]]
    assert await keys(index, "what am I working on", encoder=encoder) == ["user_project"]
    for text in ("user manual please", "thanks", "explain quantum entanglement"):
        assert await keys(index, text, encoder=encoder) == []


@pytest.mark.parametrize("bias", [0, 2])
async def test_a_model_that_finds_all_texts_alike_brings_no_unrelated_facts(bias):
    index, encoder = index_of(first="dog", second="piano"), resolve_encoder(Thesaurus(bias=bias))
    await index.embed(encoder.encode)
    assert await keys(index, "a hound", encoder=encoder) == ["first"]
    assert await keys(index, "a volcano", encoder=encoder) == []


async def test_a_failing_model_is_offered_one_page_of_a_backlog_and_a_working_one_gets_all():
    index, offered = index_of(**{f"note{number}": "sails" for number in range(600)}), []

    async def broken(texts):
        offered.append(len(texts))

    await index.embed(broken)
    assert offered == [256]
    model = Thesaurus()
    await index.embed(resolve_encoder(model).encode)
    assert sum("sails" in text for text in model.texts) == 600
